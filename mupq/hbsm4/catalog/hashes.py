"""The hashes that a scheme's name can hold. A new hash is one more line of HASHES."""

import difflib
from dataclasses import dataclass

from hbsm4.errors import UsageError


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
    strength: int
    """The most bits of security against preimages that it has: for a sponge, half its capacity."""
    simplepre_function: str | None = None
    """What XMSS's simplepre variant hashes with, if it has that form."""


CHACHA12_NUMBER = 11
"""Taken by the one set of families/xmss.py that has that hash."""

HASHES = {
    entry.name: entry
    for entry in (
        Hash("sha256", "sha256", 32, 104, 1, 256, "sha256"),
        Hash("sha512", "sha512", 64, 208, 2, 512),
        Hash("shake128", "shake128", 32, 208, 3, 128),
        Hash("shake256_512", "shake256", 64, 208, 4, 256),
        Hash("sha256_192", "sha256", 24, 104, 5, 256),
        Hash("shake256", "shake256", 32, 208, 6, 256),
        Hash("shake256_192", "shake256", 24, 208, 7, 256),
        Hash("gimli", "gimli", 32, 56, 8, 128, "gimli"),
        Hash("keccak800r22", "keccak800r22", 32, 104, 9, 128, "keccak800r22_rate512"),
        Hash("keccak800r12", "keccak800r12", 32, 104, 10, 128, "keccak800r12_rate512"),
    )
}


def hash_named(name: str, given: str) -> Hash:
    """given is the name of the scheme, for the advice."""
    if name not in HASHES:
        close = difflib.get_close_matches(name, HASHES, n=1)
        cure = f"did you mean '{given.replace(name, close[0])}'?" if close else None
        raise UsageError(
            f"no scheme matches '{given}'; {cure or 'the hashes are ' + ', '.join(HASHES)}"
        )
    numbers = [CHACHA12_NUMBER, *(hash_.number for hash_ in HASHES.values())]
    if numbers.count(HASHES[name].number) > 1:
        raise UsageError(
            f"two hashes have the number {HASHES[name].number}, and so the same type codes; "
            f"give the new one {max(numbers) + 1} in catalog/hashes.py"
        )
    return HASHES[name]
