"""The key files of a folder as PKCS #11's objects. It reads no secret."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hbsm4.keys import files, private
from hbsm4.keys.formats import hss
from hbsm4.keys.key import Key
from hbsm4.keys.pkcs11 import standard
from hbsm4.keys.pkcs11.standard import CKA, NO, YES, Attributes, ulongs
from hbsm4.keys.problems import Malformed

SIGNATURE_BYTES = 0x80000001
"""An attribute of our own, from which module.c knows a signature's length."""
_MOST_REMAINING = (1 << 32) - 1
_NEVER = (CKA.PRIVATE, CKA.MODIFIABLE, CKA.COPYABLE, CKA.DESTROYABLE, CKA.DERIVE, CKA.LOCAL)
_NEVER_PRIVATELY = (CKA.EXTRACTABLE, CKA.DECRYPT, CKA.UNWRAP, CKA.ALWAYS_AUTHENTICATE)


@dataclass(frozen=True)
class Pair:
    path: Path
    key: Key
    kind: standard.Kind

    def handle(self, object_class: int) -> int:
        """The same in every process, and never that of a file which takes this one's name."""
        named = ulongs(object_class) + self.key.record.public_key + bytes(self.path)
        return standard.numbers_in(hashlib.sha256(named).digest())[0] >> 1 or 1

    def objects(self) -> dict[int, Attributes]:
        scheme, raw, name = self.key.scheme, self.key.record.public_key, bytes(Path(self.path.stem))
        is_ecdsa = self.kind is standard.ECDSA
        both, of_private = standard.parameters(scheme)
        both |= dict.fromkeys(_NEVER, NO) | {CKA.TOKEN: YES, CKA.LABEL: name, CKA.ID: name}
        both[CKA.KEY_TYPE] = ulongs(self.kind.key_type)
        both[CKA.ALLOWED_MECHANISMS] = ulongs(self.kind.sign, *[standard.ECDSA_SHA256] * is_ecdsa)
        both[SIGNATURE_BYTES] = ulongs(scheme.signature_bytes)
        of_public: Attributes = {CKA.VERIFY: YES, CKA.ENCRYPT: NO, CKA.WRAP: NO}
        if is_ecdsa:
            of_public[CKA.EC_POINT] = standard.POINT_PREFIX + raw
        else:
            of_public[CKA.VALUE] = raw
        if self.kind is standard.HSS:
            top_lms, top_ots = hss.codes_of(scheme)[0]
            of_public[CKA.HSS_LEVELS] = of_private[CKA.HSS_LEVELS]
            of_public |= {CKA.HSS_LMS_TYPE: ulongs(top_lms), CKA.HSS_LMOTS_TYPE: ulongs(top_ots)}
        of_private |= dict.fromkeys(_NEVER_PRIVATELY, NO) | {CKA.SIGN: YES, CKA.SENSITIVE: YES}
        of_private |= {CKA.ALWAYS_SENSITIVE: NO, CKA.NEVER_EXTRACTABLE: NO}  # it is in a file
        if scheme.stateful:
            of_private[CKA.HSS_KEYS_REMAINING] = ulongs(min(self.key.left, _MOST_REMAINING))
        halves = {standard.PUBLIC_KEY: of_public, standard.PRIVATE_KEY: of_private}
        return {self.handle(c): {CKA.CLASS: ulongs(c), **both, **a} for c, a in halves.items()}


def pairs_in(folder: Path) -> Iterator[Pair]:
    """Leaves out what PKCS #11 cannot name, and what cannot be read."""
    for path in sorted(folder.glob("*.prv")):
        with suppress(Malformed, OSError):
            key = Key(private.decode(files.read_small(path) if path.is_file() else b""))
            if (kind := standard.kind_of(key.scheme)) and not key.prehash:
                yield Pair(path, key, kind)
