"""Key generation and signing with trees too tall to build: mupq/crypto_sign/project.c.

The firmware runs the real operations, but skips the building of subtrees and counts their leaves.
Each such leaf, with the one node that comes with it, is charged what it measurably costs: the
difference between a small subtree and a single leaf, over the difference in their leaves.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from hbsm4.catalog import Scheme
from hbsm4.measure import effort
from hbsm4.measure.programs import Rig
from hbsm4.measure.readings import Cost, Readings

PROGRAM = "project"
_GROWING = ("cycles", "hash_calls", "hashing_cycles")
_TALLEST_BUILT = 6  # the single leaves that are not skipped: the traversal's lowest row


def run(rig: Rig, scheme: Scheme, image: Path, messages: int) -> Readings:
    work = effort.rounds(scheme, messages, rig.config.message_bytes, _TALLEST_BUILT)
    return rig.measure(image, [messages], work)


def costs(scheme: Scheme, readings: Readings) -> dict[str, list[Cost]]:
    """Of each "keypair" and each "sign" in the run."""
    levels = len(scheme.heights)
    rates = _per_leaf(readings.costs["subtree"], readings.transcript.numbers("subtree leaves"))

    projected = {}
    for label in ("keypair", "sign"):
        skipped = readings.transcript.numbers(f"{label} skipped leaves")
        projected[label] = [
            _with_leaves(cost, skipped[call * levels : (call + 1) * levels], rates)
            for call, cost in enumerate(readings.costs[label])
        ]
    return projected


def _per_leaf(subtrees: Sequence[Cost], leaves: Sequence[int]) -> list[dict[str, Fraction]]:
    """For each level, from its smaller and its larger subtree."""
    return [
        {
            name: Fraction(getattr(large, name) - getattr(small, name), many - few)
            for name in _GROWING
            if getattr(large, name) is not None
        }
        for small, large, few, many in zip(
            subtrees[::2], subtrees[1::2], leaves[::2], leaves[1::2], strict=True
        )
    ]


def _with_leaves(cost: Cost, skipped: Sequence[int], rates: list[dict[str, Fraction]]) -> Cost:
    grown = {
        name: getattr(cost, name)
        + round(sum(count * rate[name] for count, rate in zip(skipped, rates, strict=True)))
        for name in rates[0]
    }
    return replace(cost, **grown)
