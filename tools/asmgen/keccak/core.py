"""The loop of middle rounds that all kernels of one width share, and how they hand over to it.

A kernel runs the first round itself, on whatever it knows about its input, calls the loop, and
runs as much of the last round as it needs. In between, the state lies in the kernel's stack frame
and in registers, as `Core.locations` lists.
"""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from asmgen.abi import SAVED_WORDS, STACK_ALIGNMENT, stack_frame
from asmgen.assembler import LR, SP, WORD_BYTES, Assembler, R, Reg
from asmgen.dataflow.code import Area, Code, Value
from asmgen.keccak.allocate import CURSOR, FIRST_STATE_SLOT, RETURN_ADDRESS, compile_block, write
from asmgen.keccak.block import Block, Location, Rotated, Word
from asmgen.keccak.rounds import Finish, Round, State, Step, Width

SCHEDULES = Path(__file__).with_name("schedules.json")

RESIDENT_REGISTERS = R[2:13]  # a first round reads its input through r0 or r1, and the call sets lr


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


class Core:
    def __init__(self, width: Width, schedule: Schedule) -> None:
        self.width, self.schedule = width, schedule
        self.loop_name = f"hbs_kernel_{width.name}_rounds"
        self.table_name = f"hbs_{width.name}_constants"
        self.pending = width.word_pending + width.parity_pending
        assert len(schedule.resident) <= len(RESIDENT_REGISTERS)
        registers = dict(zip(schedule.resident, RESIDENT_REGISTERS, strict=False))
        slots = count(FIRST_STATE_SLOT)
        self.locations: list[Location] = [
            registers.get(index) or next(slots) for index in range(len(self.pending))
        ]

    def take_state(self, block: Block) -> State:
        words = [
            Rotated(block.take(location), bits)
            for location, bits in zip(self.locations, self.pending, strict=True)
        ]
        return State(words[: self.width.words], words[self.width.words :])

    def leave_state(self, block: Block, state: State, cursor: Value, rounds: int) -> Value:
        """Leaves the state where the loop expects it, and advances the cursor by `rounds`."""
        words = [*state.words, *state.parities]
        for word, location, bits in zip(words, self.locations, self.pending, strict=True):
            assert isinstance(word, Rotated) and word.bits == bits
            block.leave(word.value, location)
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

        return Round(block, self.width, state, finish, self.schedule.steps)

    @property
    def table_alignment(self) -> int:
        """The last round's constants lie at a multiple of this, which ends the loop."""
        return 1 << (self.width.rounds * self.width.lane_bytes).bit_length()

    @cached_property
    def loop(self) -> Code:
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
            asm.str(LR, SP.word(RETURN_ADDRESS))
            asm.label("1")
            write(asm, self.loop)
            asm.bne("1b")
            asm.ldr(LR, SP.word(RETURN_ADDRESS))
            asm.bx(LR)

    def point_at_first_round(self, asm: Assembler, out: Reg, rounds: Reg) -> None:
        """Points `out` to the constants of the last `rounds` rounds, or of all if not counted."""
        asm.address(out, f"{self.table_name}_end")
        if not self.width.counted:
            asm.sub(out, out, self.width.rounds * self.width.lane_bytes)
        else:
            asm.sub(out, out, rounds.lsl(self.width.lane_bytes.bit_length() - 1))

    def frame(self, asm: Assembler, blocks: Sequence[Code]) -> AbstractContextManager[object]:
        """A stack frame with room for these blocks and the loop."""
        words = max(code.frame_words(*Area) for code in (*blocks, self.loop))
        words += -(SAVED_WORDS + words) % (STACK_ALIGNMENT // WORD_BYTES)
        return stack_frame(asm, words)
