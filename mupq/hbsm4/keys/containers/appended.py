"""xmss-reference's signed messages: the raw signature, and then the message."""

from collections.abc import Sequence

from hbsm4.catalog import families
from hbsm4.keys.containers.base import Container, Signed, of_families
from hbsm4.keys.contents import PublicKey

_KIND = "an XMSS signature with its message after it"


def read(data: bytes, keys: Sequence[PublicKey]) -> list[Container]:
    """One for each of the keys' sets that the bytes could be of."""
    found = []
    for scheme in (scheme for key in keys for scheme in key.schemes):
        size = scheme.signature_bytes
        if scheme.binding.folder == "xmss" and len(data) > size:
            index = families.of(scheme).index_of(scheme, data[:size])
            if index is not None and index < (scheme.signatures or 0):
                checked = f"the {len(data) - size:,} bytes after the signature"
                signed = Signed(data[:size], of_families(scheme.family), lambda c: c, checked)
                found.append(Container(_KIND, [signed], data[size:]))
    return found
