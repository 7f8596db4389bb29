"""Pairs what an image printed with what the simulator saw of it, call by call."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hbsm4 import simulator
from hbsm4.errors import Error
from hbsm4.measure.transcript import Transcript
from hbsm4.results.raw import LABELS
from hbsm4.simulator.hashing import Counts
from hbsm4.targets import Target

_LABELS = (*LABELS.values(), "subtree", "digest")
"""Under which the firmware prints its measurements."""
_METER_OVERHEAD_AT_MOST = 1000
"""Cycles between the firmware's readings of its counter that are not the measured call's."""


@dataclass(frozen=True)
class Cost:
    """Of one call. None is what the target cannot see."""

    cycles: int
    stack_bytes: int
    hash_calls: int | None = None
    hashing_cycles: int | None = None
    painted_bytes: int | None = None
    """The stack as the target itself measured it, if it did."""
    stack_pointer: int | None = None
    """As the call began."""


def cost_of(call: simulator.Call, counts: Counts) -> Cost:
    """A count that inlining or a missing name has spoilt is left out."""
    return Cost(
        call.cycles,
        call.stack_bytes,
        call.hash_calls if counts.calls_are_whole else None,
        call.hashing_cycles if counts.share_is_whole else None,
        stack_pointer=call.stack_pointer,
    )


@dataclass(frozen=True)
class Readings:
    """Of one run to its end."""

    target: Target
    image: Path
    transcript: Transcript
    simulated: simulator.Run | None
    """The same image and inputs in the simulator: the run itself, or else its rehearsal."""
    painted: Transcript | None = None
    """Of a second run, in which a target that is not the simulator painted its stack."""

    @property
    def followed_stack(self) -> bool:
        """If not, no simulator could run the image, and its stack is only painted."""
        return bool(self.simulated and self.simulated.spans)

    @cached_property
    def costs(self) -> dict[str, list[Cost]]:
        """By the firmware's label, such as keypair, sign, verify or subtree.

        Paint misses what a frame leaves unwritten, so a painted stack is the deeper of that and
        the rehearsal's.
        """
        target, painted = self.target, self.painted
        seen = _spans(self.simulated) if self.simulated else {}
        counts = simulator.counts_hashes(self.image) if target.observes else Counts(False, False)

        costs = {}
        for label in _LABELS:
            cycles = [
                target.count(reading) for reading in self.transcript.numbers(f"{label} cycles")
            ]
            calls = seen.get(label, [])
            if target.observes:
                pairs = zip(calls, cycles, strict=True)
                costs[label] = [replace(cost_of(call, counts), cycles=n) for call, n in pairs]
            else:
                paint_depth = max(
                    painted.numbers(f"{label} stack usage") if painted else (), default=0
                )
                depth = max([paint_depth, *(call.stack_bytes for call in calls)])
                start = min((call.stack_pointer for call in calls), default=None)
                costs[label] = [
                    Cost(n, depth, painted_bytes=paint_depth, stack_pointer=start) for n in cycles
                ]
        return costs


def _spans(run: simulator.Run) -> dict[str, list[simulator.Call]]:
    """What the simulator saw of each measured call, which must be what the firmware counted."""
    readings = Transcript.parse(run.output).readings([f"{label} cycles" for label in _LABELS])
    if len(readings) != len(run.spans):
        raise Error(
            f"{len(run.spans)} calls were measured, but {len(readings)} counts were sent; "
            "a scheme may not print lines such as 'sign cycles:' itself"
        )
    seen: dict[str, list[simulator.Call]] = {}
    for (line, counted), span in zip(readings, run.spans, strict=True):
        label = line.removesuffix(" cycles")
        if not 0 <= counted - span.cycles <= _METER_OVERHEAD_AT_MOST:
            raise Error(
                f"{label} takes {span.cycles:,} cycles, but the firmware's counter read "
                f"{counted:,}, as a board's would; leave SysTick alone, and mask interrupts for "
                "less than 2^24 cycles at a time"
            )
        seen.setdefault(label, []).append(span)
    return seen
