"""HashSLH-DSA (FIPS 205, section 10.2.2): the library signs a digest and its hash's OID."""

import hashlib
from collections.abc import Iterable

from hbsm4.catalog import Scheme

_NIST_HASH_ARC = bytes.fromhex("06096086480165030402")  # 2.16.840.1.101.3.4.2 in DER, one arc short

HASHES = {
    # The last arc of the OID, hashlib's name, and a sponge's output in bytes.
    "sha256": (1, "sha256", None),
    "sha384": (2, "sha384", None),
    "sha512": (3, "sha512", None),
    "sha3-256": (8, "sha3_256", None),
    "sha3-384": (9, "sha3_384", None),
    "sha3-512": (10, "sha3_512", None),
    "shake128": (11, "shake_128", 32),
    "shake256": (12, "shake_256", 64),
}
BY_OID = {f"2.16.840.1.101.3.4.2.{arc}": name for name, (arc, _, _) in HASHES.items()}


def is_too_weak(name: str, scheme: Scheme) -> bool:
    """FIPS 205, section 10.2: it needs 8n bits of strength against collisions, so 2n bytes."""
    return len(digest(name, [])) < 2 * scheme.n


def oid(name: str) -> bytes:
    return _NIST_HASH_ARC + bytes([HASHES[name][0]])


def digest(name: str, pieces: Iterable[bytes]) -> bytes:
    _, algorithm, length = HASHES[name]
    state = hashlib.new(algorithm)
    for piece in pieces:
        state.update(piece)
    return state.digest(*([length] if length else []))
