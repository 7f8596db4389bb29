"""A COSE_Key (RFC 9052, section 7): HSS's of RFC 8778, or P-256's."""

import io
from typing import Any

from hbsm4.catalog.families.ecdsa import P256
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats.raw import untyped_set
from hbsm4.keys.problems import Malformed, Private

RANK = 120

_SMALL_MAPS = range(0xA2, 0xAA)  # RFC 8949, section 3.1
_MAX_DEPTH, _MAX_KEY_BYTES = 8, 1 << 12
_KEY_TYPE, _EC2, _HSS_LMS = 1, 2, 5
_PUBLIC, _CURVE, _X, _Y, _D, _P256 = -1, -1, -2, -3, -4, 1
_COSTLY_TAGS = (0, 1, 2, 3, 4, 5, 25, 28, 29, 30, 35, 36, 37, 52, 54, 100, 256, 258, 260, 261, 1004)
"""cbor2 would make numbers, patterns and the like of these. COSE has no use for them."""


def decoded(data: bytes, what: str) -> Any:
    import cbor2  # slow to import

    def refuse(*_: object) -> None:
        raise Malformed(f"it has a CBOR tag that {what} does not")

    file = io.BytesIO(data)
    try:
        value = cbor2.CBORDecoder(
            file,
            semantic_decoders=dict.fromkeys(_COSTLY_TAGS, refuse),
            max_depth=_MAX_DEPTH,
            allow_duplicate_keys=False,
        ).decode()
    except (cbor2.CBORError, ValueError, TypeError, OverflowError, MemoryError):
        raise Malformed(
            f"it begins like {what}, but is damaged, cut short or nested too deeply"
        ) from None
    if stray := len(data) - file.tell():
        raise Malformed(f"{stray} stray bytes follow its CBOR")
    return value


def read_key(contents: Contents) -> Contents | None:
    data = contents.data
    if data[0] not in _SMALL_MAPS or len(data) > _MAX_KEY_BYTES or contents.has_key_size:
        return None
    try:
        key = decoded(data, "a COSE key")
    except Malformed:
        if untyped_set(len(data)):  # a raw key can begin with anything
            return None
        raise
    kind = key.get(_KEY_TYPE)
    if kind == _HSS_LMS and isinstance(key.get(_PUBLIC), bytes) and key[_PUBLIC]:
        return contents.inner(key[_PUBLIC], "COSE key", family="lms")
    if _D in key:
        raise Private
    x, y = key.get(_X), key.get(_Y)
    if (
        (kind, key.get(_CURVE)) == (_EC2, _P256)
        and isinstance(x, bytes)
        and isinstance(y, bytes | bool)
    ):
        point = b"\x04" + x + y if isinstance(y, bytes) else bytes([2 + y]) + x
        return contents.inner(point, "COSE key", scheme=P256)
    raise Malformed("this COSE key is neither HSS-LMS nor P-256, and hbsm4 reads no other")
