"""The sizes that common/core gives to the families that are built on its trees of one-time keys."""

from collections.abc import Sequence

WORD_BYTES = 4
"""Of a type code, an OID, a leaf's number and a count of levels, in RFC 8391 and RFC 8554."""
PRIVATE_USE = 0xE000_0000
"""Both RFCs leave the type codes from 0xDDDDDDDD up to private use."""

KEY_OVERHEAD_BYTES = 20 + 16 + 16
"""common/core/key.h: the header and two checksums."""
POSITION_BYTES = 8
"""common/core/stateful.c: of each level's position in its trees."""
TIER_HEIGHT = 5
TIER_HEIGHTS = range(1, 11)
TREE_HEIGHTS = range(1, 26)
WIDTHS = range(1, 9)
"""Bits of a Winternitz digit."""


def digest_digits(n: int, width: int) -> int:
    """Zeros fill up the last."""
    return -(-8 * n // width)


def chain_count(n: int, width: int) -> int:
    """RFC 8554, appendix B; FIPS 205, section 5."""
    digits = digest_digits(n, width)
    return digits + -(-(digits * ((1 << width) - 1)).bit_length() // width)


def tiers(height: int, tier_height: int = TIER_HEIGHT) -> list[range]:
    """The heights that each tier of a tree's traversal covers (common/core/fractal.c)."""
    lows = [0, *range(tier_height, height - 1, tier_height)]
    return [range(low, top) for low, top in zip(lows, [*lows[1:], height], strict=True)]


def fractal_nodes(heights: Sequence[int], tier_height: int = TIER_HEIGHT) -> int:
    every = (tier for height in heights for tier in tiers(height, tier_height))
    return sum(heights) + sum(2 ** len(tier) + tier.start for tier in every)


def secret_key_bytes(n: int, heights: Sequence[int], other_bytes: int) -> int:
    """other_bytes are the seed, the public key, and the signatures of the upper levels."""
    nodes = fractal_nodes(heights)
    return KEY_OVERHEAD_BYTES + other_bytes + POSITION_BYTES * len(heights) + n * nodes
