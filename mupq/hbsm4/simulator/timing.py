"""The timing model: every cycle that either engine charges is decided here.

An instruction costs one cycle plus its stalls. "TRM" is Arm's Technical Reference Manual of the
core, sections 3.3.1 to 3.3.3. docs/design/simulator.md gives the error against silicon. Change a
rule only on evidence from silicon or from the manual.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hbsm4.simulator.decode import HINTS, Instruction

Stall = tuple[str, int]
"""A reason, and the cycles that it adds or saves."""

HISTORY = 2
"""A rule looks back at no more than this many instructions."""

UNALIGNED = 1
ODD_WORD = 2
SKIPPED = 1
"""All that an instruction in an IT block costs when its condition fails."""
INTERRUPT_ENTRY = 12
INTERRUPT_RETURN = 10
TAIL_CHAIN = 6
"""In place of both, from one handler straight into the next (TRM, 3.9)."""
FPU_STATE = 17
"""To save s0 to s15 and FPSCR, and again to restore them (TRM, 3.9)."""
RAM_FETCH = 2
"""With a clock given: the cycles for which a word of code in RAM holds the system bus."""

# Division takes 2 to 12 cycles by its operands, the M3's long multiplies 3 to 5 or 4 to 7.
_SLOW = {"udiv": 5, "sdiv": 5, "vdiv": 13, "vsqrt": 13} | dict.fromkeys(
    ["vmla", "vmls", "vnmla", "vnmls", "vfma", "vfms", "vfnma", "vfnms"], 2
)
_SLOW_ON_M3 = {"mla": 1, "mls": 1, "umull": 3, "smull": 3, "umlal": 4, "smlal": 4}


@dataclass(frozen=True)
class Timing:
    """The rules of one core. With `fitted` off, only those from the manual or from a direct
    measurement are left."""

    core: str = "cortex-m4"
    fitted: bool = True

    @property
    def flash_load(self) -> int:
        """Added to each instruction that loads from flash, literals included."""
        return 1 if self.fitted else 0

    def stalls(self, this: Instruction, before: Sequence[Instruction]) -> list[Stall]:
        """What delays `this` when `before` ran just ahead of it, whatever its data address."""
        previous = before[-1] if before else None
        if this.access:
            return self._memory_stalls(this, before)
        if this.name == "it" and previous and previous.size == 2:
            return [("IT folded", -1)]
        if this.name == "nop" and previous and _is_load(previous):
            return [("NOP after load", -1)]
        if this.name == "vmov" and len(this.operands) == 4:
            return [("two registers", 1)]
        if self.core == "cortex-m3" and this.name in _SLOW_ON_M3:
            return [("multiply", _SLOW_ON_M3[this.name])]
        return [("long operation", _SLOW[this.name])] if this.name in _SLOW else []

    def cycles(self, this: Instruction, before: Sequence[Instruction]) -> int:
        return 1 + sum(cycles for _, cycles in self.stalls(this, before))

    def taken(self, this: Instruction) -> int:
        """Refilling the pipeline, when `this` branches."""
        if not this.branches:
            return 0
        if this.access and this.access.registers:
            return 2
        return 1 if self.fitted or this.target is not None or this.access else 2

    def landing(
        self, address: int, after: Sequence[Instruction], before: Sequence[Instruction]
    ) -> int:
        """What to add when a branch leads to the first of `after`, and `before` did not run."""
        extra = 1 if after[0].size == 4 and address % 4 else 0
        for count, this in enumerate(after[:HISTORY]):
            extra += self.cycles(this, after[:count]) - self.cycles(this, [*before, *after[:count]])
            if this.branches:
                break
        return extra

    def _memory_stalls(self, this: Instruction, before: Sequence[Instruction]) -> list[Stall]:
        access = this.access
        assert access
        previous = before[-1] if before else None
        address = {access.base, access.index}
        stalls = []
        if previous and address.intersection(_late_results(previous)):
            stalls.append(("address just computed", 1))
        if not access.registers:
            return [*stalls, ("table branch", 2)]
        if not access.single:
            return [*stalls, ("one cycle a word", len(access.registers))]
        overlaps = previous and _is_load(previous) and not address.intersection(previous.results)
        if not access.load:
            if access.index and not overlaps:
                stalls.append(("store with register offset", 1))
            elif overlaps and not access.index:
                stalls.append(("store after load", -1))
            return stalls
        if not overlaps:
            stalls.append(("load", 1))
        if previous and _is_store(previous):
            stalls.append(("load after store", 1))
        elif self.fitted and len(before) > 1 and _is_store(before[-2]) and _is_alu(before[-1]):
            stalls.append(("load soon after store", 1))
        return stalls


def _is_load(instruction: Instruction) -> bool:
    access = instruction.access
    return bool(access and access.single and access.load and not instruction.branches)


def _is_store(instruction: Instruction) -> bool:
    access = instruction.access
    return bool(access and access.single and not access.load)


def _is_alu(instruction: Instruction) -> bool:
    return not (instruction.access or instruction.branches or instruction.name in HINTS)


def _late_results(instruction: Instruction) -> tuple[str, ...]:
    """The registers that come too late for the address of the next instruction."""
    access = instruction.access
    if access is None:
        return instruction.results
    return (access.base,) if access.single and access.writeback is not None else ()
