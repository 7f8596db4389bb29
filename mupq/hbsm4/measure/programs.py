"""Runs the mains of mupq/crypto_sign, and pairs what they print with what the target sees."""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hbsm4 import build, simulator
from hbsm4.errors import Error, Refused
from hbsm4.measure.transcript import Transcript
from hbsm4.results.raw import LABELS
from hbsm4.simulator.hashing import Counts
from hbsm4.simulator.image import Image
from hbsm4.targets import Limit, Outcome, Target
from hbsm4.toolchain import elf

Input = int | bytes
"""A word or a string of mupq/crypto_sign/inputs.h."""

METER_CYCLES, METER_STACK = 0, 1
_INPUTS_MAGIC = b"hbs4"
_WORD_BYTES = 4
_RAM_START = 0x20000000  # ARMv7-M Architecture Reference Manual, B3.1

_LABELS = (*LABELS.values(), "subtree")
"""Under which the firmware prints its measurements."""
_METER_OVERHEAD_AT_MOST = 1000
"""Cycles between the firmware's readings of its counter that are not the measured call's."""

# A run that passes its limit has hung. Unoptimised Keccak in C stays well inside it.
_LIMIT_CYCLES_PER_HASH_CALL = 1_000_000
_LIMIT_CYCLES_PER_RUN = 1_000_000_000
# Nothing is known of a hand-written scheme's work, so each of its operations gets the same limit.
DEFAULT_TIMEOUT_SECONDS = 60
_LIMIT_CYCLES_OF_UNKNOWN_WORK = 10**11


@dataclass(frozen=True)
class Cost:
    """Of one call. None is what the target cannot see."""

    cycles: int
    stack_bytes: int
    hash_calls: int | None = None
    hashing_cycles: int | None = None
    painted_bytes: int | None = None
    """The stack as the target itself measured it, if it did."""


@dataclass(frozen=True)
class Readings:
    image: Path
    transcript: Transcript
    costs: Mapping[str, Sequence[Cost]]
    """By the firmware's label, such as keypair, sign, verify or subtree."""
    followed_stack: bool
    """If not, no simulator could run the image, and its stack is only painted."""


def cycle_limit(hash_calls: int) -> int:
    return _LIMIT_CYCLES_PER_RUN + _LIMIT_CYCLES_PER_HASH_CALL * hash_calls


def cost_of(call: simulator.Call, counts: Counts) -> Cost:
    """A count that inlining or a missing name has spoilt is left out."""
    return Cost(
        call.cycles,
        call.stack_bytes,
        call.hash_calls if counts.calls_are_whole else None,
        call.hashing_cycles if counts.share_is_whole else None,
    )


def encode(inputs: Sequence[Input]) -> bytes:
    pieces = [_INPUTS_MAGIC]
    for item in inputs:
        if isinstance(item, int):
            pieces.append(struct.pack("<I", item))
        else:
            pieces += [struct.pack("<I", len(item)), item, bytes(-len(item) % _WORD_BYTES)]
    return b"".join(pieces)


@dataclass(frozen=True)
class Rig:
    """A target, and how its firmware is built."""

    target: Target
    config: build.Config

    def limit(self, hash_calls: int | None) -> Limit:
        """hash_calls is a rough estimate of the work, if there is one."""
        if hash_calls is None:
            seconds = self.target.timeout or DEFAULT_TIMEOUT_SECONDS
            return Limit(_LIMIT_CYCLES_OF_UNKNOWN_WORK, seconds)
        return Limit(cycle_limit(hash_calls), self.target.timeout)

    def run(
        self,
        scheme: build.Entry,
        program: str,
        inputs: Sequence[Input],
        hash_calls: int | None = None,
    ) -> Transcript:
        image = build.image(scheme, program, self.config)
        return self._run(image, inputs, hash_calls)[0]

    def measure(
        self,
        image: Path,
        inputs: Sequence[Input],
        hash_calls: int | None,
        stack_inputs: Callable[[Transcript], Sequence[Input]] | None = None,
        paint: bool = True,
    ) -> Readings:
        """Runs a main whose first input is the kind of meter; inputs are the others.

        A target that is not the simulator runs it a second time, to paint the stack. Paint misses
        what a frame leaves unwritten, so the stack is the deeper of that and the rehearsal's.
        """
        target, linked = self.target, Image(image)
        in_ram = [function for function in linked.functions if function.start >= _RAM_START]
        if in_ram and not target.times_code_in_ram:
            raise Refused(
                f"{in_ram[0].name} runs from RAM, which the simulator charges for only on -p sim "
                "with --mhz; add --mhz 24"
            )
        timed, outcome = self._run(image, [METER_CYCLES, *inputs], hash_calls)
        painted = None
        if paint and not target.observes:
            again = stack_inputs(timed) if stack_inputs else inputs
            painted, _ = self._run(image, [METER_STACK, *again], hash_calls)
        seen = _spans(outcome.simulated) if outcome.simulated else {}
        counts = simulator.counts_hashes(linked) if target.observes else Counts(False, False)

        costs = {}
        for label in _LABELS:
            cycles = [target.count(reading) for reading in timed.numbers(f"{label} cycles")]
            calls = seen.get(label, [])
            if target.observes:
                pairs = zip(calls, cycles, strict=True)
                costs[label] = [replace(cost_of(call, counts), cycles=n) for call, n in pairs]
            else:
                paint_depth = max(
                    painted.numbers(f"{label} stack usage") if painted else (), default=0
                )
                depth = max([paint_depth, *(call.stack_bytes for call in calls)])
                costs[label] = [Cost(n, depth, painted_bytes=paint_depth) for n in cycles]
        return Readings(image, timed, costs, followed_stack=bool(seen))

    def _run(
        self, image: Path, inputs: Sequence[Input], hash_calls: int | None
    ) -> tuple[Transcript, Outcome]:
        encoded = encode(inputs)
        if len(encoded) > elf.input_capacity(image):
            raise build.DoesNotFit("its inputs do not fit this part's flash")
        outcome = self.target.run(image, encoded, self.limit(hash_calls))
        place = outcome.simulated.ended_in if outcome.simulated else ""
        return Transcript.parse(outcome.output, place), outcome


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
