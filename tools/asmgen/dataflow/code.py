"""Straight-line code on an unlimited number of registers: what the passes hand each other."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Area(IntEnum):
    """The parts of a stack frame, from the stack pointer up; and the FPU's registers."""

    SPILLS = 0
    NAMED = 1
    CONSTANTS = 2
    ANNEX = 3  # only in the frame of a function that asks for it
    FPU = 4


@dataclass(eq=False)
class Slot:
    """Room for one word."""

    area: Area
    index: int = 0


@dataclass(eq=False)
class Value:
    """What one register holds for a while. A home is where it can be had again."""

    home: Slot | int | None = None


@dataclass(eq=False)
class Op:
    """An instruction. The first `tied` results overwrite the first `tied` operands."""

    mnemonic: str
    outs: list[Value]
    ins: list[Value]
    shift: tuple[str, int] | None = None
    immediate: int | None = None
    address: Slot | int | None = None  # a slot, or an offset from the last operand
    tied: int = 0
    final: bool = False  # a store that is the last to its slot, which can then serve as a home


@dataclass
class Code:
    entry: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)
    exit: list[Value] = field(default_factory=list)


class Pattern(NamedTuple):
    """The first `run` of every `period` numbers, counted from `phase`."""

    period: int
    run: int
    phase: int

    def has(self, number: int) -> bool:
        return (number - self.phase) % self.period < self.run


class Tuning(NamedTuple):
    """The choices that no rule settles. A search in the simulator makes them for each kernel."""

    patience: int = 130
    """A value that is not needed within this many instructions leaves even if there is room for it,
    because a free register lets a run of loads grow."""
    refetch: int = 60
    """After this many instructions, a word behind a pointer is loaded again and not kept."""
    fpu: Pattern = Pattern(3, 1, 1)
    """The spills that go to the FPU's registers, counted from the last to come back. Unlike a load,
    a VMOV costs one cycle wherever it stands, so a few in the right place spare a run of loads."""
    early_words: Pattern = Pattern(13, 4, 4)
    early_rounds: Pattern = Pattern(3, 1, 1)
    """For the generator: the schedule's words and the rounds whose sums begin ahead of time."""
