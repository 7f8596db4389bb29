"""Opens the token that a pkcs11: URI names, with the user's PIN."""

from contextlib import AbstractContextManager

from hbsm4.cli import _secrets
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.pkcs11 import client
from hbsm4.keys.pkcs11.uri import Uri


def opened(uri: Uri, *, for_private_key: bool = False) -> AbstractContextManager[client.Token]:
    def pin(is_needed: bool) -> str | None:
        given = _secrets.given(uri.pin_file, _secrets.PIN)
        return given or (_secrets.asked(f"PIN for {uri}: ") if is_needed else None)

    return client.opened(uri, pin, for_private_key=for_private_key)


def public_key(uri: Uri) -> PublicKey:
    with opened(uri) as token:
        return token.pair().public
