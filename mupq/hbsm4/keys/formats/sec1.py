"""The encodings of a point of P-256, which is an ECDSA public key."""

from hbsm4.catalog.families.ecdsa import P256
from hbsm4.keys.contents import RAW, Contents, PublicKey
from hbsm4.keys.problems import Malformed, wrong_length

RANK = 210

# SP 800-186, section 3.2.1.3, and SEC 1, section 2.3.3.
_PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
_B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
_COMPRESSED, _UNCOMPRESSED = (b"\x02", b"\x03"), b"\x04"
_COORDINATE_BYTES = 32


def _y_squared(x: int) -> int:
    return (x**3 - 3 * x + _B) % _PRIME


def _uncompressed(raw: bytes) -> bytes:
    """From a compressed point, or two bare coordinates. Anything else comes back as it is."""
    if len(raw) == 2 * _COORDINATE_BYTES and _is_on_curve(_UNCOMPRESSED + raw):
        return _UNCOMPRESSED + raw
    if len(raw) == 1 + _COORDINATE_BYTES and raw.startswith(_COMPRESSED):
        y = pow(_y_squared(int.from_bytes(raw[1:])), (_PRIME + 1) // 4, _PRIME)
        y = y if y % 2 == raw[0] % 2 else _PRIME - y
        return _UNCOMPRESSED + raw[1:] + y.to_bytes(_COORDINATE_BYTES)
    return raw


def _is_on_curve(raw: bytes) -> bool:
    x, y = int.from_bytes(raw[1:-_COORDINATE_BYTES]), int.from_bytes(raw[-_COORDINATE_BYTES:])
    in_range = raw.startswith(_UNCOMPRESSED) and max(x, y) < _PRIME
    return in_range and y * y % _PRIME == _y_squared(x)


def read_key(contents: Contents) -> PublicKey | None:
    is_named = (contents.scheme or contents.named) == P256
    if contents.family or (contents.stated and not is_named):
        return None
    saved, raw, size = contents.data, _uncompressed(contents.data), P256.public_key_bytes
    if len(raw) == size and _is_on_curve(raw):
        return PublicKey(raw, (P256,), form=RAW if raw == saved else "a point in another encoding")
    if is_named and len(raw) != size:
        raise Malformed(wrong_length(len(raw), size, f"a {P256.name} key"))
    if is_named or (len(saved) == size and saved.startswith(_UNCOMPRESSED)):
        raise Malformed("it is not a point of P-256: it is damaged, or for another curve")
    return None
