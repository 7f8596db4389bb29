"""Rough counts of hash calls, to tell what is quick and when a run has hung. In no result."""

from hbsm4.catalog import Scheme
from hbsm4.catalog.trees import chain_count
from hbsm4.targets import Target

_FORS_CALLS_PER_LEAF = 3  # its secret, the leaf and one node
_LEAVES_PER_SIGNATURE = 6  # at each level: more than any traversal here takes
_MESSAGE_BYTES_PER_CALL = 16  # Gimli's rate, the lowest
_CALLS_WITHOUT_CHAINS = 1000  # what a scheme that has no Winternitz chains is taken to cost


def _leaves(scheme: Scheme) -> list[int]:
    return [
        scheme.calls_per_step * chain_count(scheme.n, width) << width for width in scheme.widths
    ]


def is_too_tall(scheme: Scheme, target: Target) -> bool:
    """Whether one of its trees takes too long to build there."""
    return scheme.stateful and max(scheme.heights) > target.tallest_tree


def building(scheme: Scheme, tallest: int = 64) -> int:
    """A key and its first signature: one tree at each level, cut to the given height."""
    trees = zip(_leaves(scheme), scheme.heights, strict=True)
    fors = _FORS_CALLS_PER_LEAF * scheme.fors_trees << scheme.fors_height
    return fors + sum(leaf << min(height, tallest) for leaf, height in trees)


def verifying(scheme: Scheme, message_bytes: int) -> int:
    return (
        sum(_leaves(scheme)) or _CALLS_WITHOUT_CHAINS
    ) + message_bytes // _MESSAGE_BYTES_PER_CALL


def rounds(scheme: Scheme, messages: int, message_bytes: int, tallest: int = 64) -> int:
    """Making keys, and signing and verifying so many messages with them."""
    keys = -(-messages // (scheme.signatures or 1))
    each = _LEAVES_PER_SIGNATURE * verifying(scheme, message_bytes)
    return keys * building(scheme, tallest) + messages * each
