"""MCUboot's images. Its pull request 2707 adds LMS: a bare signature on the image's SHA-256."""

import hashlib
import struct
from dataclasses import dataclass
from typing import NamedTuple, Self

from hbsm4.catalog.trees import WORD_BYTES
from hbsm4.keys.containers.base import Container, Signed, limit, of_families
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed, Mismatch
from hbsm4.native.callbacks import Data

MAGIC = (0x96F3B83D).to_bytes(4, "little")
HEADER = struct.Struct("<4sIHHIIBBHI4x")
_TLV = struct.Struct("<HH")
_PROTECTED_AREA, _AREA = 0x6908, 0x6907
_KEY_HASH, _KEY, _SHA256, _ECDSA, _LMS = 0x01, 0x02, 0x10, 0x22, 0x26
_OTHER_DIGESTS = (0x11, 0x12)
_OTHER_SIGNATURES = {0x20: "RSA", 0x23: "RSA", 0x24: "Ed25519", 0x25: "Ed25519"}
_OF_THE_SIGNER = (_KEY_HASH, _KEY, _SHA256, _ECDSA, _LMS, *_OTHER_DIGESTS, *_OTHER_SIGNATURES)
_ENCRYPTED = 0x04 | 0x08
_MAX_AREA_BYTES = 0xFFFF
_CUT_SHORT = "it begins like an MCUboot image, but is damaged or cut short"


class Version(NamedTuple):
    major: int = 0
    minor: int = 0
    revision: int = 0
    build: int = 0

    def __str__(self) -> str:
        return "{}.{}.{}+{}".format(*self)


@dataclass(frozen=True)
class Image:
    signed: bytes
    """The header, the firmware and the protected TLVs."""
    version: Version
    tlvs: tuple[tuple[int, bytes], ...] = ()
    """The unprotected ones: each a type and a value."""
    padding: bytes = b""
    """What follows them, up to the end of the slot's trailer."""

    @classmethod
    def around(cls, firmware: bytes, version: Version, header_bytes: int) -> Self:
        header = HEADER.pack(MAGIC, 0, header_bytes, 0, len(firmware), 0, *version)
        return cls(header.ljust(header_bytes, b"\xff") + firmware, version)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            _, _, header_bytes, protected, firmware_bytes, flags, *version = HEADER.unpack_from(
                data
            )
            start = at = header_bytes + firmware_bytes + protected
            if protected and _TLV.unpack_from(data, start - protected) != (
                _PROTECTED_AREA,
                protected,
            ):
                raise Malformed(_CUT_SHORT)
            magic, total = _TLV.unpack_from(data, at)
            tlvs, at = [], at + _TLV.size
            while at < start + total:
                kind, length = _TLV.unpack_from(data, at)
                at += _TLV.size + length
                tlvs.append((kind, data[at - length : at]))
        except struct.error:
            raise Malformed(_CUT_SHORT) from None
        if magic != _AREA or at != start + total or at > len(data) or header_bytes < HEADER.size:
            raise Malformed(_CUT_SHORT)
        if flags & _ENCRYPTED:
            raise Malformed(
                "this MCUboot image is encrypted, and its signature is of the plain one"
            )
        return cls(data[:start], Version(*version), tuple(tlvs), data[at:])

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(self.signed).digest()

    def values(self, kind: int) -> list[bytes]:
        return [value for each, value in self.tlvs if each == kind]

    def with_signature(self, public_key: bytes, signature: bytes) -> bytes:
        """In place of any that it has. Both are of HSS with one level."""
        key_hash = hashlib.sha256(public_key[WORD_BYTES:]).digest()
        tlvs = [(_SHA256, self.digest), (_KEY_HASH, key_hash), (_LMS, signature[WORD_BYTES:])]
        tlvs += (tlv for tlv in self.tlvs if tlv[0] not in _OF_THE_SIGNER)
        body = b"".join(_TLV.pack(kind, len(value)) + value for kind, value in tlvs)
        growth = len(body) - sum(_TLV.size + len(value) for _, value in self.tlvs)
        if _TLV.size + len(body) > _MAX_AREA_BYTES:
            raise Malformed("its TLVs would be too large with this signature")
        padding = self.padding[:1] * -growth + self.padding[max(growth, 0) :]
        if self.padding and (
            not padding or self.padding[: max(growth, 0) + 1].strip(self.padding[:1])
        ):
            raise Malformed("its padding has no room for this signature; make it without --pad")
        return self.signed + _TLV.pack(_AREA, _TLV.size + len(body)) + body + padding


def lms_signature(data: bytes) -> bytes:
    """An image's, as HSS has it. Empty if there is none."""
    try:
        found = Image.parse(data).values(_LMS) if data.startswith(MAGIC) else []
    except Malformed:
        return b""
    return bytes(WORD_BYTES) + found[0] if found else b""


def read(data: bytes) -> Container | None:
    if not data.startswith(MAGIC):
        return None
    image = Image.parse(data)
    found = [_signed(image, kind, value) for kind, value in image.tlvs if kind in (_LMS, _ECDSA)]
    limit(len(found))
    others = [name for kind, name in _OTHER_SIGNATURES.items() if image.values(kind)]
    if not found and others:
        raise Malformed(f"this MCUboot image is signed with {others[0]}, which hbsm4 does not have")
    if not found:
        raise Malformed("this MCUboot image has no signature; 'hbsm4 sign --image' adds one")
    if not image.values(_SHA256):
        raise Malformed("this MCUboot image has no SHA-256 digest, and hbsm4 takes no other")
    return Container(f"an MCUboot image, version {image.version}", found, image.signed, True)


def _signed(image: Image, kind: int, signature: bytes) -> Signed:
    def admit(given: PublicKey) -> PublicKey:
        key = of_families("lms" if kind == _LMS else "ecdsa")(given)
        named = key.raw[WORD_BYTES:] if kind == _LMS else der.write_key(der.EC, key.raw)
        hashes = image.values(_KEY_HASH) + [hashlib.sha256(k).digest() for k in image.values(_KEY)]
        if key.lower_levels or hashlib.sha256(named).digest() not in hashes:
            raise Mismatch("the image names another key")
        return key

    def message(_: Data) -> Data:
        if set(image.values(_SHA256)) != {image.digest}:
            raise Mismatch("the image has another digest than the one that it states")
        return image.digest

    checked = (
        f"an MCUboot image, version {image.version}: the {len(image.signed):,} bytes of its "
        "header, "
        "firmware and protected TLVs"
    )
    return Signed(signature, admit, message, checked, is_digest=True)
