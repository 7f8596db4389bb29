"""LM-OTS chains on Gimli-Hash. A step hashes I || q || i || j || value, 55 bytes (RFC 8554, 4.3).

I is a whole block, absorbed once per tree. That leaves four permutations a step:

    q, i, j, value[0:9]  |  value[9:25]  |  value[25:32], padding  |  the second squeeze

The first round of the first is prepared. Of the last round of the last, only x is needed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from asmgen.abi import CALLEE_SAVED, SAVED_WORDS, stack_frame
from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, Needs, R, Reg, S, Shifted
from asmgen.fused import Place, Symbols
from asmgen.gimli import affine, rounds
from asmgen.gimli.permutation import LAST_ROUND, RETURN_SLOT, call_core
from asmgen.gimli.rounds import COLUMNS, RATE_WORDS, ROUNDS, SCRATCH, STATE, State

VALUE_WORDS = 8
BYTE, HALF = 8, 16
BYTES_IN_LAST_BLOCK = 7


class Slot(IntEnum):
    """The frame of `chain` and `chains`, in words. Word 0 holds a subroutine's return address."""

    COUNTER = 1  # i || j, a byte further up than in the block: the value's first byte joins it
    LAST_STEP = 2
    NUMBER = 3
    VALUE = 4
    PREPARED = VALUE + VALUE_WORDS
    # The arguments, where the function and its caller pushed them.
    PLACE, VALUE_OR_STARTS, SPONGE, COUNT = range(PREPARED + 1, PREPARED + 5)
    STEPS_OR_END = COUNT + 1 + SAVED_WORDS


class Chains(Symbols):
    """`chain`, `chains`, and the routine that runs the steps for both.

    The slots that a step reads alone, and not in a run of loads, are in the FPU if there is one.
    """

    STEP_SHIFT = 3 * BYTE

    def __init__(self, asm: Assembler) -> None:
        super().__init__("lms_gimli")
        self.asm, self.fpu = asm, asm.needs is Needs.ARMV7EM_FPU
        numbers = [number for number in ROUNDS if rounds.has_constant(number)] if self.fpu else []
        self.constants = dict(zip(numbers, S[Slot.PREPARED - Slot.VALUE + 1 :], strict=False))

    def keep(self, slot: int, reg: Reg) -> None:
        if self.fpu:
            self.asm.vmov(S[slot - Slot.VALUE], reg)
        else:
            self.asm.str(reg, SP.word(slot))

    def fetch(self, reg: Reg, slot: int) -> None:
        if self.fpu:
            self.asm.vmov(reg, S[slot - Slot.VALUE])
        else:
            self.asm.ldr(reg, SP.word(slot))

    @contextmanager
    def function(self, member: str) -> Iterator[None]:
        """A member of the hbs_fused. Its body starts with place->prepared in r0."""
        asm = self.asm
        with asm.function(self.member(member), exported=False):
            asm.push([*R[:4], *CALLEE_SAVED, LR])
            asm.ldr(R[0], Mem(R[0], Place.PREPARED))
            asm.sub(SP, SP, Slot.PLACE * WORD_BYTES)
            yield
            asm.add(SP, SP, (Slot.COUNT + 1) * WORD_BYTES)
            asm.pop([*CALLEE_SAVED, PC])

    def run_steps(self, first: Reg, end: Reg, chain: Reg) -> None:
        asm = self.asm
        asm.sub(end, end, 1)
        asm.and_(end, end, (1 << BYTE) - 1)
        asm.str(end, SP.word(Slot.LAST_STEP))
        asm.rev(chain, chain)
        asm.sub(first, first, 1)
        asm.lsl(first, first, self.STEP_SHIFT)
        asm.orr(first, first, chain.lsr(BYTE))
        asm.str(first, SP.word(Slot.COUNTER))
        asm.bl(self.symbol("steps"))

    def write_chain(self) -> None:
        asm, (prepared, value, chain, first), steps = self.asm, R[:4], R[12]
        with self.function("chain"):
            asm.ldr(steps, SP.word(Slot.STEPS_OR_END))
            asm.load_words(CALLEE_SAVED, value)
            for index, reg in enumerate(CALLEE_SAVED):
                self.keep(Slot.VALUE + index, reg)
            self.keep(Slot.PREPARED, prepared)
            asm.add(steps, steps, first)
            self.run_steps(first, steps, chain)
            asm.ldr(value, SP.word(Slot.VALUE_OR_STARTS))
            for index, reg in enumerate(CALLEE_SAVED):
                self.fetch(reg, Slot.VALUE + index)
            asm.store_words(CALLEE_SAVED, value)

    def write_chains(self) -> None:
        asm, (first, end, chain, value, fetch) = self.asm, R[:5]
        with self.function("chains"):
            asm.str(R[0], SP.word(Slot.PREPARED))
            asm.mov(chain, 0)
            asm.label(".Lnext_chain")
            asm.ldr(R[0], SP.word(Slot.VALUE_OR_STARTS))
            asm.ldr(R[1], SP.word(Slot.PLACE))
            asm.ldr(fetch, Mem(R[0]), note="starts->fetch")
            asm.str(chain, SP.word(Slot.NUMBER))
            asm.add(value, SP, Slot.VALUE * WORD_BYTES)
            asm.blx(fetch)
            if self.fpu:
                asm.add(value, SP, Slot.VALUE * WORD_BYTES)
                asm.vldm(value, S[: Slot.PREPARED - Slot.VALUE + 1])
            asm.ldr(end, SP.word(Slot.STEPS_OR_END))
            asm.ldr(chain, SP.word(Slot.NUMBER))
            asm.cmp(first, end)
            asm.beq(".Lchain_end")
            self.run_steps(first, end, chain)
            asm.label(".Lchain_end")
            self.absorb_end()
            asm.ldr(chain, SP.word(Slot.NUMBER))
            asm.ldr(end, SP.word(Slot.COUNT))
            asm.add(chain, chain, 1)
            asm.cmp(chain, end)
            asm.bne(".Lnext_chain")

    def absorb_end(self) -> None:
        """An end is two blocks long, so each starts where the first does, after q and D_PBLC."""
        asm, state, pointer = self.asm, State(self.asm), SCRATCH[0]
        asm.ldr(pointer, SP.word(Slot.SPONGE))
        asm.ldm(pointer, STATE)
        self.fetch(pointer, Slot.VALUE)
        asm.eor(state.x[1].reg, state.x[1].reg, pointer.lsl(HALF))
        self.absorb(state, 0, COLUMNS[2:], HALF, fetched=True)
        for name, first_word, columns in (("first", 2, COLUMNS), ("second", 6, COLUMNS[:2])):
            asm.label(f"lms_gimli_{name}_end_permute")
            call_core(state)
            state.run(LAST_ROUND, plain=name == "second")
            self.absorb(state, first_word, columns, HALF)
        asm.ldr(pointer, SP.word(Slot.SPONGE))
        asm.store_words(STATE, pointer)

    def write_steps(self) -> None:
        asm, state = self.asm, State(self.asm)
        if self.fpu:
            state.constants = self.constants
            with asm.table(self.symbol("constants")):
                asm.words(map(rounds.rotated_constant, self.constants))
        with asm.function(self.symbol("steps"), exported=False):
            asm.str(LR, RETURN_SLOT)
            if self.fpu:
                asm.address(LR, self.symbol("constants"))
                asm.vldm(LR, list(self.constants.values()))
            asm.label(".Lstep")
            self.step(state)
            asm.bne(".Lstep", note="the flags are the first round's")
            asm.ldr(PC, RETURN_SLOT)

    def step(self, state: State) -> None:
        asm = self.asm
        asm.label("lms_gimli_first_permute")
        self.first_round(state)
        state.run(ROUNDS[1:])

        asm.label("lms_gimli_second_permute")
        self.absorb(state, 2, COLUMNS, BYTE)
        state.run(ROUNDS)

        asm.label("lms_gimli_third_permute")
        self.absorb(state, 2 + RATE_WORDS, COLUMNS[:2], BYTE)
        state.pad(BYTES_IN_LAST_BLOCK)
        state.run(ROUNDS)
        self.squeeze(state, first_word=0)

        asm.label("lms_gimli_fourth_permute")
        state.run(ROUNDS[:-1])
        state.run_last_for_x()
        self.squeeze(state, first_word=RATE_WORDS)

    def first_round(self, state: State) -> None:
        """Columns 3 and 0 come last, and lend their registers until then."""
        asm = self.asm
        pointer, counter, word = state.registers(0)
        *second_masks, last_step = state.registers(3)
        self.fetch(pointer, Slot.PREPARED)
        asm.ldr(counter, SP.word(Slot.COUNTER))
        asm.ldr(last_step, SP.word(Slot.LAST_STEP))
        affine.load_record(state, 1, pointer, SCRATCH)
        affine.load_record(state, 2, pointer, second_masks)
        asm.add(counter, counter, 1 << self.STEP_SHIFT)
        asm.cmp(last_step, counter.lsr(self.STEP_SHIFT))

        self.fetch(word, Slot.VALUE)
        affine.sp_box(state, 1, SCRATCH, self.joined(counter, word, BYTE))
        next_word, spare = SCRATCH
        self.fetch(next_word, Slot.VALUE + 1)
        affine.sp_box(state, 2, second_masks, self.joined(word, next_word, BYTE))
        self.fetch(word, Slot.VALUE + 2)
        message = self.joined(next_word, word, BYTE)
        affine.load_record(state, 3, pointer, (word, spare))
        asm.str(counter, SP.word(Slot.COUNTER))
        affine.sp_box(state, 3, (word, spare), message)
        affine.load_sums(state, 0, pointer, affine.LEAF_RECORD)
        state.swap(ROUNDS[0])

    def joined(self, earlier: Reg, later: Reg, bits: int) -> Shifted:
        """The word that starts so many bits into one little-endian word, and ends in the next."""
        self.asm.bfi(earlier, later, 0, bits)
        return earlier.ror(bits)

    def absorb(
        self, state: State, first_word: int, columns: range, bits: int, fetched: bool = False
    ) -> None:
        """Adds the value to some columns, from so many bits into one of its words."""
        earlier, later = SCRATCH
        if not fetched:
            self.fetch(earlier, Slot.VALUE + first_word)
        for index, column in enumerate(columns, first_word + 1):
            if index < VALUE_WORDS:
                self.fetch(later, Slot.VALUE + index)
                state.add(column, self.joined(earlier, later, bits))
                earlier, later = later, earlier
            else:
                x = state.x[column] = state.rotated(state.x[column], 0)
                self.asm.eor(x.reg, x.reg, earlier.lsr(bits))

    def squeeze(self, state: State, first_word: int) -> None:
        for column in COLUMNS:
            state.rotate_x(0, [column])
            self.keep(Slot.VALUE + first_word + column, state.x[column].reg)


def kernel(needs: Needs) -> Assembler:
    asm = Assembler("LM-OTS chains on Gimli-Hash: see hash/fused.h.", needs, wide=True)
    chains = Chains(asm)
    with (
        asm.function(chains.member("open_tree"), exported=False),
        stack_frame(asm, len(STATE), 1) as (place,),
    ):
        affine.open_tree(asm, place)
    with asm.function(chains.member("open_leaf"), exported=False):
        affine.open_leaf(asm)
    chains.write_chain()
    chains.write_chains()
    chains.write_steps()
    return chains.define(asm, affine.PREPARED_BYTES)
