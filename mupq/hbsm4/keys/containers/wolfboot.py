"""wolfBoot's signed images: a header of tags, whose size is a setting of the build, and then the
firmware. The signature is on a digest of the firmware and of the tags before that digest."""

import hashlib
import struct
from collections.abc import Iterator
from typing import NamedTuple

from hbsm4.keys.containers.base import Container, Signed, of_families
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.problems import Malformed, Mismatch
from hbsm4.native.callbacks import Data

MAGIC = b"WOLF"
_TAG = struct.Struct("<HH")
_FIRST_TAG_AT, _MAX_HEADER_BYTES, _PADDING = 8, 1 << 17, 0xFF
_VERSION, _TYPE, _KEY_HINT, _SIGNATURE = 0x01, 0x04, 0x10, 0x20
_DIGESTS = {0x03: "sha256", 0x13: "sha3_384", 0x14: "sha384"}
_PARTITION_MASK = 0x0F
_ECC256 = 2
_OTHER_ALGORITHMS = {1: "Ed25519", 5: "Ed448", 6: "P-384", 7: "P-521"}
_OTHER_ALGORITHMS |= dict.fromkeys((3, 4, 8, 12, 13, 14), "RSA") | {11: "ML-DSA"}
_CUT_SHORT = "it begins like a wolfBoot image, but is damaged or cut short"


class _Tag(NamedTuple):
    at: int
    value: bytes


def _tags(header: bytes) -> Iterator[tuple[int, _Tag]]:
    """Up to the signature's."""
    at = _FIRST_TAG_AT
    while at + _TAG.size <= len(header):
        if header[at] == _PADDING or at % 2:
            at += 1
            continue
        kind, length = _TAG.unpack_from(header, at)
        end = at + _TAG.size + length
        if kind == 0 or end > len(header):
            return
        yield kind, _Tag(at, header[end - length : end])
        if kind == _SIGNATURE:
            return
        at = end


def read(data: bytes) -> Container | None:
    if not data.startswith(MAGIC):
        return None
    size = int.from_bytes(data[len(MAGIC) : _FIRST_TAG_AT], "little")
    rest = len(data) - size
    tags = dict(reversed([*_tags(data[: max(0, min(rest, _MAX_HEADER_BYTES))])]))  # the first wins
    digest_tag = next((kind for kind in _DIGESTS if kind in tags), None)
    if digest_tag is None or _SIGNATURE not in tags:
        raise Malformed(f"{_CUT_SHORT}, or has no signature")
    hash_name, stated, signature = _DIGESTS[digest_tag], tags[digest_tag], tags[_SIGNATURE]

    def number(kind: int) -> int:
        is_signed = kind in tags and tags[kind].at < stated.at
        return int.from_bytes(tags[kind].value[:8], "little") if is_signed else 0

    algorithm, partition = number(_TYPE) >> 8 & 0xFF, number(_TYPE) & _PARTITION_MASK
    if other := _OTHER_ALGORITHMS.get(algorithm):
        raise Malformed(f"this wolfBoot image is signed with {other}, which hbsm4 does not have")

    # A dump of a partition has bytes after the firmware, and then a header's usual sizes are tried.
    least = signature.at + _TAG.size + len(signature.value)
    usual = [
        1 << bits for bits in range(_MAX_HEADER_BYTES.bit_length()) if least <= 1 << bits < rest
    ]
    contents = (data[: stated.at] + data[start : start + size] for start in (rest, *usual))
    content = next(
        (c for c in contents if hashlib.new(hash_name, c).digest() == stated.value), None
    )
    if content is None and rest & (rest - 1) and data[rest : rest + 1] in (b"\xff", b""):
        raise Malformed(_CUT_SHORT)

    def admit(given: PublicKey) -> PublicKey:
        families = ["ecdsa"] if algorithm == _ECC256 else ["lms", "hss", "xmss", "xmssmt"]
        key = of_families(*families)(given)
        stored = key.raw[1:] if algorithm == _ECC256 else key.raw
        if (
            _KEY_HINT not in tags
            or tags[_KEY_HINT].value != hashlib.new(hash_name, stored).digest()
        ):
            raise Mismatch("the image names another key")
        if not key.partitions >> partition & 1:
            raise Mismatch(f"the key store does not let its key sign for partition {partition}")
        return key

    def message(_: Data) -> Data:
        if content is None:
            raise Mismatch("the image has another digest than the one that it states")
        return stated.value[:32] if algorithm == _ECC256 else stated.value

    kind = f"a wolfBoot image, version {number(_VERSION)}"
    checked = f"{kind}: its {size:,} bytes of firmware, and the tags before its digest"
    return Container(kind, [Signed(signature.value, admit, message, checked, True)], b"", True)
