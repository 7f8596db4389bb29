"""The loop of middle rounds that all kernels of one width share, and how they hand over to it.

A kernel runs the first round itself, on whatever it knows about its input, calls the loop, and
runs as much of the last round as it needs. In between, the state lies in the kernel's stack frame
and in registers, at the places that `Core.places` lists.
"""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from asmgen.abi import stack_frame
from asmgen.assembler import (
    CALLEE_SAVED,
    LR,
    STACK_ALIGNMENT,
    WORD_BYTES,
    Assembler,
    R,
    Reg,
    stack_slot,
)
from asmgen.dataflow.code import Value
from asmgen.keccak.allocate import Compiled
from asmgen.keccak.block import Block, Location, Rotated, Word
from asmgen.keccak.rounds import Finish, Round, State, Step, Width

SCHEDULES = Path(__file__).with_name("schedules.json")

RESIDENT_REGISTERS = R[2:13]  # a first round reads its input through r0 or r1, and the call sets lr

# The slots of a kernel's frame.
RETURN_ADDRESS = 0  # of the loop
CURSOR = 1  # points to the next round's constants
VARIABLES = range(2, 6)  # the kernel's own, which the loop leaves alone
FIRST_STATE_SLOT = VARIABLES.stop


@dataclass(frozen=True)
class Schedule:
    """What the search decides: the order of a round's steps, and what stays in registers."""

    steps: tuple[Step, ...]
    resident: tuple[int, ...]  # between rounds; the parities are numbered after the words

    @classmethod
    def load(cls, width: Width) -> "Schedule":
        saved = json.loads(SCHEDULES.read_text())[width.name]
        steps = (text.split(":") for text in saved["steps"].split())
        resident = map(int, saved["resident"].split())
        return cls(tuple((name, int(index)) for name, index in steps), tuple(resident))

    def save(self, width: Width) -> None:
        saved = json.loads(SCHEDULES.read_text())
        saved[width.name] = {
            "resident": " ".join(map(str, self.resident)),
            "steps": " ".join(f"{name}:{index}" for name, index in self.steps),
        }
        SCHEDULES.write_text(json.dumps(saved, indent=2, sort_keys=True) + "\n")


def compile_block(block: Block) -> Compiled:
    return Compiled(block, FIRST_STATE_SLOT)


class Core:
    def __init__(self, width: Width, schedule: Schedule) -> None:
        self.width, self.schedule = width, schedule
        self.loop_name = f"hbs_kernel_{width.name}_rounds"
        self.table_name = f"hbs_{width.name}_constants"
        self.pending = width.word_pending + width.parity_pending
        assert len(schedule.resident) <= len(RESIDENT_REGISTERS)
        registers = dict(zip(schedule.resident, RESIDENT_REGISTERS, strict=False))
        slots = count(FIRST_STATE_SLOT)
        self.places: list[Location] = [
            registers.get(index) or next(slots) for index in range(len(self.pending))
        ]

    def take_state(self, block: Block) -> State:
        words = [
            Rotated(block.take(place), bits)
            for place, bits in zip(self.places, self.pending, strict=True)
        ]
        return State(words[: self.width.words], words[self.width.words :])

    def leave_state(self, block: Block, state: State, cursor: Value, rounds: int) -> Value:
        """Leaves the state where the loop expects it, and advances the cursor by `rounds`."""
        words = [*state.words, *state.parities]
        for word, place, bits in zip(words, self.places, self.pending, strict=True):
            assert isinstance(word, Rotated) and word.bits == bits
            block.leave(word.value, place)
        moved = block.compute("add", cursor, immediate=rounds * self.width.lane_bytes)
        block.leave(moved, CURSOR)
        return moved

    def round(
        self, block: Block, state: State, cursor: Value, ahead: int = 0, then: Finish | None = None
    ) -> Round:
        """Adds the round `ahead` of the cursor to the block. `then` sees each finished word."""

        def finish(index: int, word: Word) -> Word:
            if index < self.width.parts:  # iota
                offset = ahead * self.width.lane_bytes + index * WORD_BYTES
                word = block.xor(word, block.load_word(cursor, offset))
            return word if then is None else then(index, word)

        steps = Round(block, self.width, state, finish)
        steps.run(self.schedule.steps)
        return steps

    @property
    def table_alignment(self) -> int:
        """The last round's constants lie at a multiple of this, which ends the loop."""
        return 1 << (self.width.rounds * self.width.lane_bytes).bit_length()

    @cached_property
    def loop(self) -> Compiled:
        """Two rounds, since a word may have to outlive its successor of the next round."""
        block = Block()
        state, cursor = self.take_state(block), block.take(CURSOR)
        for ahead in range(2):
            state = self.round(block, state, cursor, ahead).result
        moved = self.leave_state(block, state, cursor, rounds=2)
        block.set_flags("tst", moved, immediate=self.table_alignment - 1)
        return compile_block(block)

    def write_loop(self, asm: Assembler) -> None:
        constants = self.width.constants()
        before_last = (self.width.rounds - 1) * self.width.lane_bytes
        with asm.table(f"{self.table_name}_aligned", "Iota's constants (FIPS 202, section 3.2.5)."):
            asm.directive("balign", self.table_alignment)
            asm.directive("space", self.table_alignment - before_last)
            asm.words(constants)
            asm.directive("global", f"{self.table_name}_end")
            asm.label(f"{self.table_name}_end")
        summary = "All rounds but the first and the last. Only generated kernels can call this."
        with asm.function(self.loop_name, summary):
            asm.emit("str", LR, stack_slot(RETURN_ADDRESS))
            asm.label("1")
            self.loop.write(asm)
            asm.bne("1b")
            asm.ldr(LR, stack_slot(RETURN_ADDRESS))
            asm.bx(LR)

    def point_at_first_round(self, asm: Assembler, out: Reg, rounds: Reg | None) -> None:
        """Points `out` to the constants of the last `rounds` rounds, or of all if it is None."""
        end = f"{self.table_name}_end"
        asm.address(out, end)
        if rounds is None:
            asm.sub(out, out, self.width.rounds * self.width.lane_bytes)
        else:
            asm.sub(out, out, rounds.lsl(self.width.lane_bytes.bit_length() - 1))

    def frame(self, asm: Assembler, blocks: Sequence[Compiled]) -> AbstractContextManager[object]:
        """A stack frame with room for these blocks and the loop."""
        words = max(code.stack_words for code in (*blocks, self.loop))
        words += -(len(CALLEE_SAVED) + 1 + words) % (STACK_ALIGNMENT // WORD_BYTES)
        return stack_frame(asm, words)
