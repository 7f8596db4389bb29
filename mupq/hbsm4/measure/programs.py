"""Runs the mains of mupq/crypto_sign on a target, with their inputs and a limit."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hbsm4 import build
from hbsm4.errors import Error, Refused
from hbsm4.measure.readings import Readings
from hbsm4.measure.transcript import Transcript
from hbsm4.simulator.image import Image
from hbsm4.targets import Limit, Target
from hbsm4.toolchain import elf

Input = int | bytes
"""A word or a string of mupq/crypto_sign/inputs.h."""

METER_CYCLES, METER_STACK = 0, 1
_INPUTS_MAGIC = b"hbs4"
_WORD_BYTES = 4
_RAM_START = 0x20000000  # ARMv7-M Architecture Reference Manual, B3.1

# A run that passes its limit has hung. Unoptimised Keccak in C stays well inside it.
_LIMIT_CYCLES_PER_HASH_CALL = 1_000_000
_LIMIT_CYCLES_PER_RUN = 1_000_000_000
# Nothing is known of a hand-written scheme's work, so each of its operations gets the same limit.
# The slowest of pqm4's takes 4.3 * 10^10 cycles.
DEFAULT_TIMEOUT_SECONDS = 60
_LIMIT_CYCLES_OF_UNKNOWN_WORK = 10**11


def cycle_limit(hash_calls: int) -> int:
    return _LIMIT_CYCLES_PER_RUN + _LIMIT_CYCLES_PER_HASH_CALL * hash_calls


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
    finds_room: bool = False
    """Nobody has chosen the target, so measure/room.py may take a larger one, or more of it."""

    @property
    def takes_seed(self) -> bool:
        """If not, the random bytes come from a real generator."""
        return self.target.source != "board" or not self.target.has_rng

    def limit(self, hash_calls: int | None) -> Limit:
        """hash_calls is a rough estimate of the work, if there is one."""
        if hash_calls is None:
            seconds = self.target.timeout or DEFAULT_TIMEOUT_SECONDS
            assured = 0 if self.target.timeout else _LIMIT_CYCLES_OF_UNKNOWN_WORK
            return Limit(_LIMIT_CYCLES_OF_UNKNOWN_WORK, seconds, assured)
        return Limit(cycle_limit(hash_calls), self.target.timeout)

    def run(
        self,
        scheme: build.Entry,
        program: str,
        inputs: Sequence[Input],
        hash_calls: int | None = None,
    ) -> Transcript:
        image = build.image(scheme, program, self.config)
        return self.execute(image, inputs, hash_calls).transcript

    def measure(
        self,
        image: Path,
        inputs: Sequence[Input],
        hash_calls: int | None,
        stack_inputs: Callable[[Transcript], Sequence[Input]] | None = None,
        paint: bool = True,
    ) -> Readings:
        """Runs a main whose first input is the kind of meter; inputs are the others.

        A target that is not the simulator runs it a second time, to paint the stack.
        """
        target, linked = self.target, Image(image)
        in_ram = [function for function in linked.functions if function.start >= _RAM_START]
        if in_ram and not target.times_code_in_ram:
            largest = max(in_ram, key=lambda function: function.end - function.start)
            raise Refused(
                f"{largest.name} runs from RAM, which the simulator charges for only "
                "with --mhz; add --mhz 24"
            )
        timed = self.execute(image, [METER_CYCLES, *inputs], hash_calls)
        if target.observes or not paint:
            return timed
        again = stack_inputs(timed.transcript) if stack_inputs else inputs
        painted = self.execute(image, [METER_STACK, *again], hash_calls)
        return replace(timed, painted=painted.transcript)

    def execute(
        self, image: Path, inputs: Sequence[Input], hash_calls: int | None = None
    ) -> Readings:
        encoded = encode(inputs)
        if len(encoded) > elf.input_capacity(image):
            raise build.DoesNotFit("its inputs do not fit this part's flash")
        outcome = self.target.run(image, encoded, self.limit(hash_calls))
        place = outcome.simulated.ended_in if outcome.simulated else ""
        try:
            transcript = Transcript.parse(outcome.output, place)
        except Error as error:
            if outcome.fault:
                raise Error(f"{error}; in the simulator, {outcome.fault}") from None
            if outcome.simulated:
                raise Error(outcome.simulated.backtrace.after(str(error))) from None
            raise
        return Readings(self.target, image, transcript, outcome.simulated)
