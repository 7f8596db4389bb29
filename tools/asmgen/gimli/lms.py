"""LM-OTS chains on Gimli-Hash. A step hashes I || q || i || j || value, 55 bytes (RFC 8554, 4.3).

I is a whole block, absorbed once per tree. That leaves four permutations a step:

    q, i, j, value[0:9]  |  value[9:25]  |  value[25:32], padding  |  the second squeeze

In the first round of the first, y and z depend on the tree alone, so each new word is an affine
function of the block's word: a sum and a mask that are prepared once. Of the last round of the
last, only x is needed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum

from asmgen import fused
from asmgen.assembler import CALLEE_SAVED, LR, PC, SP, WORD_BYTES, Assembler, Mem, R, Reg, S
from asmgen.fused import Place
from asmgen.gimli.permutation import LAST_ROUND, PERMUTE, RETURN_SLOT, call_core
from asmgen.gimli.rounds import (
    COLUMNS,
    RATE_WORDS,
    ROUNDS,
    SCRATCH,
    SMALL_SWAP,
    STATE,
    STATE_BYTES,
    X_SHIFT,
    X_TURN,
    Y_SHIFT,
    Y_TURN,
    State,
    has_constant,
    turned_constant,
)
from asmgen.turned import Word
from asmgen.wide import WideAssembler

NAME = "hbs_kernel_lms_gimli"
VALUE_WORDS = 8
BYTE, HALF = 8, 16
BYTES_IN_LAST_BLOCK = 7

# After the first round x is turned as the second wants it, and y so that the third's x will be.
FIRST_Y_TURN = (X_TURN + Y_TURN) % 32


class Prepared(IntEnum):
    """The words of one column's record. A fifth record, of sums alone, is column 0 with q in it."""

    X_SUM, Y_SUM, Z_SUM, X_MASK, Y_MASK = range(5)


LEAF_RECORD = len(COLUMNS)


def _prepared(pointer: Reg, record: int, word: Prepared) -> Mem:
    return Mem(pointer, (record * len(Prepared) + word) * WORD_BYTES)


def _sums(state: State, column: int) -> dict[Prepared, Reg]:
    x, y, z = state.x[column].reg, state.y[column].reg, state.z[column]
    return {Prepared.X_SUM: x, Prepared.Y_SUM: y, Prepared.Z_SUM: z}


def _load_sums(state: State, column: int, pointer: Reg, record: int) -> None:
    """The pointer may be one of the column's registers."""
    for word, reg in sorted(_sums(state, column).items(), key=lambda item: item[1] == pointer):
        state.asm.ldr(reg, _prepared(pointer, record, word))
    state.x[column] = Word(state.x[column].reg, X_TURN)
    state.y[column] = Word(state.y[column].reg, FIRST_Y_TURN)


def _load_record(state: State, column: int, pointer: Reg, masks: Sequence[Reg]) -> None:
    _load_sums(state, column, pointer, column)
    for reg, word in zip(masks, (Prepared.X_MASK, Prepared.Y_MASK), strict=True):
        state.asm.ldr(reg, _prepared(pointer, column, word))


def _affine_sp_box(state: State, column: int, masks: Sequence[Reg], message: Word) -> None:
    asm, (x_mask, y_mask) = state.asm, masks
    x, y, z = _sums(state, column).values()
    asm.and_(x_mask, x_mask, message.at(X_TURN + X_SHIFT))
    asm.eor(x, x, Word(x_mask).at(X_TURN))
    asm.and_(y_mask, y_mask, message.at(X_TURN + Y_SHIFT))
    asm.eor(y, y, Word(y_mask).at(FIRST_Y_TURN))
    asm.eor(y, y, message.at(X_TURN + FIRST_Y_TURN))
    asm.eor(z, z, message.at(X_TURN))


def _open_tree(asm: Assembler) -> None:
    """Absorbs I, and runs the first round of the next permutation as if its block were zero."""
    place, seed, word = R[0], R[1], R[2]
    asm.push([place, *CALLEE_SAVED, LR])
    asm.sub(SP, SP, STATE_BYTES)
    asm.ldr(seed, Mem(place, Place.SEED))
    for index in range(len(STATE)):
        if index < RATE_WORDS:
            asm.ldr(word, Mem(seed, index * WORD_BYTES))
        elif index == RATE_WORDS:
            asm.movs(word, 0)
        asm.str(word, Mem(SP, index * WORD_BYTES))
    asm.mov(R[0], SP)
    asm.bl(PERMUTE)

    state, mask = State(asm), SCRATCH[0]
    for column in COLUMNS:
        pointer = state.x[column ^ 1].reg
        asm.ldr(pointer, Mem(SP, STATE_BYTES))
        asm.ldr(pointer, Mem(pointer, Place.PREPARED))
        for row, reg in enumerate(_sums(state, column).values()):
            asm.ldr(reg, Mem(SP, (row * RATE_WORDS + column) * WORD_BYTES))
        asm.mov(mask, state.y[column].at(Y_TURN))
        asm.lsl(mask, mask, X_SHIFT)
        asm.str(mask, _prepared(pointer, column, Prepared.X_MASK))
        asm.mvn(mask, state.z[column])
        asm.lsl(mask, mask, Y_SHIFT)
        asm.str(mask, _prepared(pointer, column, Prepared.Y_MASK))
        state.sp_box(column)
        state.x[column] = state.turned(state.x[column], X_TURN)
        state.y[column] = state.turned(state.y[column], FIRST_Y_TURN)
        if column ^ SMALL_SWAP == 0:
            state.fetch_constant(mask, ROUNDS[0])
            state.add(column, Word(mask, X_TURN))
        for name, reg in _sums(state, column).items():
            asm.str(reg, _prepared(pointer, column, name))
    asm.add(SP, SP, STATE_BYTES + WORD_BYTES)
    asm.pop([*CALLEE_SAVED, PC])


def _open_leaf(asm: Assembler) -> None:
    state, pointer, q = State(asm), R[1], R[2]
    saved = [state.y[0].reg, state.z[0]]
    asm.push([*saved, LR])
    asm.ldr(q, Mem(R[0], Place.LEAF))
    asm.ldr(pointer, Mem(R[0], Place.PREPARED))
    asm.rev(q, q)
    _load_record(state, 0, pointer, SCRATCH)
    _affine_sp_box(state, 0, SCRATCH, Word(q))
    for name, reg in _sums(state, 0).items():
        asm.str(reg, _prepared(pointer, LEAF_RECORD, name))
    asm.pop([*saved, PC])


class Slot(IntEnum):
    """The frame of `chain` and `chains`, in words. Word 0 holds a subroutine's return address."""

    COUNTER = 1  # i || j, a byte further up than in the block: the value's first byte joins it
    LAST_STEP = 2
    NUMBER = 3
    VALUE = 4
    PREPARED = VALUE + VALUE_WORDS
    # The arguments, where the function and its caller pushed them.
    PLACE, VALUE_OR_STARTS, SPONGE, COUNT = range(PREPARED + 1, PREPARED + 5)
    STEPS_OR_END = COUNT + len(CALLEE_SAVED) + 2


def _slot(index: int) -> Mem:
    return Mem(SP, index * WORD_BYTES)


class Chains:
    """`chain`, `chains`, and the routine that runs the steps for both.

    The slots that a step reads alone, and not in a run of loads, are in the FPU if there is one.
    """

    STEPS, CONSTANTS = f"{NAME}_steps", f"{NAME}_constants"
    STEP_SHIFT = 3 * BYTE

    def __init__(self, asm: Assembler, fpu: bool) -> None:
        self.asm, self.fpu = asm, fpu
        numbers = [number for number in ROUNDS if has_constant(number)] if fpu else []
        self.constants = dict(zip(numbers, S[Slot.PREPARED - Slot.VALUE + 1 :], strict=False))

    def keep(self, slot: int, reg: Reg) -> None:
        if self.fpu:
            self.asm.vmov(S[slot - Slot.VALUE], reg)
        else:
            self.asm.str(reg, _slot(slot))

    def fetch(self, reg: Reg, slot: int) -> None:
        if self.fpu:
            self.asm.vmov(reg, S[slot - Slot.VALUE])
        else:
            self.asm.ldr(reg, _slot(slot))

    @contextmanager
    def function(self, member: str) -> Iterator[None]:
        """Leaves the address of what is prepared in r0."""
        asm = self.asm
        with asm.function(f"{NAME}_{member}", exported=False):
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
        asm.str(end, _slot(Slot.LAST_STEP))
        asm.rev(chain, chain)
        asm.sub(first, first, 1)
        asm.lsl(first, first, self.STEP_SHIFT)
        asm.orr(first, first, chain.lsr(BYTE))
        asm.str(first, _slot(Slot.COUNTER))
        asm.bl(self.STEPS)

    def write_chain(self) -> None:
        asm, (prepared, value, chain, first), steps = self.asm, R[:4], R[12]
        words = dict(enumerate(CALLEE_SAVED))
        with self.function("chain"):
            asm.ldr(steps, _slot(Slot.STEPS_OR_END))
            for index, reg in words.items():
                asm.ldr(reg, Mem(value, index * WORD_BYTES))
            for index, reg in words.items():
                self.keep(Slot.VALUE + index, reg)
            self.keep(Slot.PREPARED, prepared)
            asm.add(steps, steps, first)
            self.run_steps(first, steps, chain)
            asm.ldr(value, _slot(Slot.VALUE_OR_STARTS))
            for index, reg in words.items():
                self.fetch(reg, Slot.VALUE + index)
            for index, reg in words.items():
                asm.str(reg, Mem(value, index * WORD_BYTES))

    def write_chains(self) -> None:
        asm, (first, end, chain, value, fetch) = self.asm, R[:5]
        with self.function("chains"):
            asm.str(R[0], _slot(Slot.PREPARED))
            asm.mov(chain, 0)
            asm.label(".Lnext_chain")
            asm.ldr(R[0], _slot(Slot.VALUE_OR_STARTS))
            asm.ldr(R[1], _slot(Slot.PLACE))
            asm.ldr(fetch, Mem(R[0]), note="starts->fetch")
            asm.str(chain, _slot(Slot.NUMBER))
            asm.add(value, SP, _slot(Slot.VALUE).offset)
            asm.blx(fetch)
            if self.fpu:
                asm.add(value, SP, _slot(Slot.VALUE).offset)
                asm.vldm(value, S[: Slot.PREPARED - Slot.VALUE + 1])
            asm.ldr(end, _slot(Slot.STEPS_OR_END))
            asm.ldr(chain, _slot(Slot.NUMBER))
            asm.cmp(first, end)
            asm.beq(".Lchain_end")
            self.run_steps(first, end, chain)
            asm.label(".Lchain_end")
            self.absorb_end()
            asm.ldr(chain, _slot(Slot.NUMBER))
            asm.ldr(end, _slot(Slot.COUNT))
            asm.add(chain, chain, 1)
            asm.cmp(chain, end)
            asm.bne(".Lnext_chain")

    def absorb_end(self) -> None:
        """An end is two blocks long, so each starts where the first does, after q and D_PBLC."""
        asm, state, pointer = self.asm, State(self.asm), SCRATCH[0]
        asm.ldr(pointer, _slot(Slot.SPONGE))
        asm.ldm(pointer, STATE)
        self.fetch(pointer, Slot.VALUE)
        asm.eor(state.x[1].reg, state.x[1].reg, pointer.lsl(HALF))
        self.absorb(state, 0, COLUMNS[2:], HALF, fetched=True)
        for name, first_word, columns in (("first", 2, COLUMNS), ("second", 6, COLUMNS[:2])):
            asm.label(f"lms_gimli_{name}_end_permute")
            call_core(state)
            state.run(LAST_ROUND, plain=name == "second")
            self.absorb(state, first_word, columns, HALF)
        asm.ldr(pointer, _slot(Slot.SPONGE))
        for index, reg in enumerate(STATE):
            asm.str(reg, Mem(pointer, index * WORD_BYTES))

    def write_steps(self) -> None:
        asm, state = self.asm, State(self.asm)
        if self.fpu:
            state.fetch_constant = lambda out, number: asm.vmov(out, self.constants[number])
            with asm.table(self.CONSTANTS):
                asm.words(map(turned_constant, self.constants))
        with asm.function(self.STEPS, exported=False):
            asm.str(LR, RETURN_SLOT)
            if self.fpu:
                asm.address(LR, self.CONSTANTS)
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
        pointer, counter, word = _sums(state, 0).values()
        *second_masks, last_step = _sums(state, 3).values()
        self.fetch(pointer, Slot.PREPARED)
        asm.ldr(counter, _slot(Slot.COUNTER))
        asm.ldr(last_step, _slot(Slot.LAST_STEP))
        _load_record(state, 1, pointer, SCRATCH)
        _load_record(state, 2, pointer, second_masks)
        asm.add(counter, counter, 1 << self.STEP_SHIFT)
        asm.cmp(last_step, counter.lsr(self.STEP_SHIFT))

        self.fetch(word, Slot.VALUE)
        _affine_sp_box(state, 1, SCRATCH, self.joined(counter, word, BYTE))
        next_word, spare = SCRATCH
        self.fetch(next_word, Slot.VALUE + 1)
        _affine_sp_box(state, 2, second_masks, self.joined(word, next_word, BYTE))
        self.fetch(word, Slot.VALUE + 2)
        message = self.joined(next_word, word, BYTE)
        _load_record(state, 3, pointer, (word, spare))
        asm.str(counter, _slot(Slot.COUNTER))
        _affine_sp_box(state, 3, (word, spare), message)
        _load_sums(state, 0, pointer, LEAF_RECORD)
        state.swap(ROUNDS[0])

    def joined(self, earlier: Reg, later: Reg, bits: int) -> Word:
        """The word that starts so many bits into one little-endian word, and ends in the next."""
        self.asm.bfi(earlier, later, 0, bits)
        return Word(earlier, bits)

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
                x = state.x[column] = state.turned(state.x[column], 0)
                self.asm.eor(x.reg, x.reg, earlier.lsr(bits))

    def squeeze(self, state: State, first_word: int) -> None:
        for column in COLUMNS:
            state.x[column] = state.turned(state.x[column], 0)
            self.keep(Slot.VALUE + first_word + column, state.x[column].reg)


def kernel(fpu: bool) -> Assembler:
    core = "the Cortex-M4 with its FPU" if fpu else "ARMv7-M"
    asm = WideAssembler(
        f"LM-OTS chains on Gimli-Hash, for {core}: see hash/fused.h.",
        cpu="cortex-m4" if fpu else "cortex-m3",
        fpu=fpu,
    )
    with asm.function(f"{NAME}_open_tree", exported=False):
        _open_tree(asm)
    with asm.function(f"{NAME}_open_leaf", exported=False):
        _open_leaf(asm)
    chains = Chains(asm, fpu)
    chains.write_chain()
    chains.write_chains()
    chains.write_steps()
    fused.define(
        asm,
        "hbs_fused_lms_gimli",
        f"{NAME}_chain",
        f"{NAME}_open_tree",
        f"{NAME}_open_leaf",
        chains=f"{NAME}_chains",
        prepared_bytes=(LEAF_RECORD * len(Prepared) + Prepared.Z_SUM + 1) * WORD_BYTES,
    )
    return asm
