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


def chain_count(n: int, width: int) -> int:
    """RFC 8554, appendix B."""
    digits = 8 * n // width
    return digits + -(-(digits * ((1 << width) - 1)).bit_length() // width)


def tiers(height: int) -> list[range]:
    """The heights that each tier of a tree's traversal covers (common/core/fractal.c)."""
    lows = list(range(0, height - 1, TIER_HEIGHT))
    return [range(low, top) for low, top in zip(lows, [*lows[1:], height], strict=True)]


def fractal_nodes(heights: Sequence[int]) -> int:
    return sum(h + sum(2 ** len(tier) + tier.start for tier in tiers(h)) for h in heights)


def secret_key_bytes(n: int, heights: Sequence[int], other_bytes: int) -> int:
    """other_bytes are the seed, the public key, and the signatures of the upper levels."""
    nodes = fractal_nodes(heights)
    return KEY_OVERHEAD_BYTES + other_bytes + POSITION_BYTES * len(heights) + n * nodes
