"""Rough counts of hash calls, to tell what is quick and when a run has hung. In no result."""

from hbsm4.catalog import Scheme
from hbsm4.targets import Target

_LEAVES_PER_SIGNATURE = 6  # at each level: more than any traversal here takes
_MESSAGE_BYTES_PER_CALL = 16  # Gimli's rate, the lowest
_CALLS_WITHOUT_CHAINS = 1000  # what a scheme that has no Winternitz chains is taken to cost


def is_too_tall(scheme: Scheme, target: Target) -> bool:
    """Whether one of its trees takes too long to build there."""
    if scheme.stateful:
        return max(scheme.heights) > target.tallest_tree
    return scheme.signs_on_host_only


def verifying(scheme: Scheme, message_bytes: int) -> int:
    leaves = sum(map(scheme.leaf_calls, range(len(scheme.widths))))
    fors = scheme.fors_trees * scheme.fors_height
    return (leaves + fors or _CALLS_WITHOUT_CHAINS) + message_bytes // _MESSAGE_BYTES_PER_CALL


def rounds(scheme: Scheme, messages: int, message_bytes: int, tallest: int = 64) -> int:
    """Making keys, and signing and verifying so many messages with them."""
    keys = -(-messages // (scheme.signatures or 1))
    each = _LEAVES_PER_SIGNATURE * verifying(scheme, message_bytes)
    return keys * scheme.building_calls(tallest) + messages * each
