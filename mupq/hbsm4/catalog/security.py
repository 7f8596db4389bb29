"""Bits of security by the generic bounds. docs/reference/parameters.md gives the method."""

import math
from functools import cache
from itertools import count

from hbsm4.catalog.scheme import Scheme

_MOST_SIGNATURE_BITS = 64  # FIPS 205, section 1
_CATEGORIES = {256: 5, 192: 3, 128: 1}  # NIST's: as hard as finding an AES key of so many bits
_MOST_TERMS = 1 << 12


@cache
def fors_bits(signatures: int, h: int, a: int, k: int) -> float:
    """-log2 of the chance that one digest names only FORS leaves that earlier signatures showed.

    That is the sum over g of the chance that its FORS key has signed g times, which is Poisson's,
    and (1 - (1 - 2^-a)^g)^k.
    """
    mean = signatures / 2**h

    def shown(times: float) -> float:
        return k * math.log(-math.expm1(times * math.log1p(-(2.0**-a))))

    if mean > _MOST_TERMS:  # then nearly every key has signed about that often
        return -shown(mean) / math.log(2)
    terms: list[float] = []
    for g in count(1):
        terms.append(g * math.log(mean) - mean - math.lgamma(g + 1) + shown(g))
        if g > 1 and terms[-1] < terms[-2] and terms[-1] < max(terms) - 40:
            break
    largest = max(terms)
    return -(largest + math.log(sum(math.exp(term - largest) for term in terms))) / math.log(2)


def lifetime(full: int, h: int, a: int, k: int) -> int:
    """2^h signatures, or as many more as keep the full bits of security, up to 2^64."""
    bits = min(h, _MOST_SIGNATURE_BITS)
    while bits < _MOST_SIGNATURE_BITS and round(fors_bits(2 << bits, h, a, k)) >= full:
        bits += 1
    return 1 << bits


def bits(scheme: Scheme, signatures: int | None = None) -> int:
    """Against a classical attacker who has seen so many signatures: by default, all of a key's."""
    if not scheme.fors_trees:
        return scheme.strength
    shape = sum(scheme.heights), scheme.fors_height, scheme.fors_trees
    return min(scheme.strength, round(fors_bits(signatures or scheme.lifetime, *shape)))


def category(scheme: Scheme, signatures: int | None = None) -> int | None:
    """NIST's. None for a set below the lowest, and for one that a quantum computer breaks."""
    reached = (number for least, number in _CATEGORIES.items() if bits(scheme, signatures) >= least)
    return None if scheme.baseline else next(reached, None)


def rated_signatures(scheme: Scheme) -> str:
    """How many a key gives, or is designed for, as a power of two."""
    signatures = scheme.signatures or scheme.lifetime
    return f"2^{(signatures - 1).bit_length()}" if signatures else "any"


def in_words(scheme: Scheme) -> str:
    if scheme.baseline:
        return f"{bits(scheme)} bits, and none against a quantum computer"
    return f"{bits(scheme)} bits for {rated_signatures(scheme)} signatures"
