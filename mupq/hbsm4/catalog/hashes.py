"""The hashes that a scheme's name can hold. A new hash is one more line of HASHES."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hash:
    name: str
    function: str
    """The C library calls it hbs_<function>."""
    n: int
    """The bytes of its output that a set keeps."""
    state_bytes: int
    """Of its state in C, which hbs/limits.h must have room for."""
    number: int
    """Part of the type codes of research sets, so it never changes and is never reused."""
    simplepre_function: str | None = None
    """What XMSS's simplepre variant hashes with, if it has that form."""


CHACHA12_NUMBER = 11
"""Taken by the one set of fixed.py that has that hash."""

HASHES = {
    entry.name: entry
    for entry in (
        Hash("sha256", "sha256", 32, 104, 1, "sha256"),
        Hash("sha512", "sha512", 64, 208, 2),
        Hash("shake128", "shake128", 32, 208, 3),
        Hash("shake256_512", "shake256", 64, 208, 4),
        Hash("sha256_192", "sha256", 24, 104, 5),
        Hash("shake256", "shake256", 32, 208, 6),
        Hash("shake256_192", "shake256", 24, 208, 7),
        Hash("gimli", "gimli", 32, 56, 8, "gimli"),
        Hash("keccak800r22", "keccak800r22", 32, 104, 9, "keccak800r22_rate512"),
        Hash("keccak800r12", "keccak800r12", 32, 104, 10, "keccak800r12_rate512"),
    )
}
