"""LM-OTS chains on Gimli-Hash. A step hashes I || q || i || j || value, 55 bytes (RFC 8554, 4.3).

I is a whole block, absorbed once per tree. That leaves four permutations a step:

    q, i, j, value[0:9]  |  value[9:25]  |  value[25:32], padding  |  the second squeeze

In the first round of the first, y and z depend on the tree alone, so each new word is an affine
function of the block's word: a sum and a mask that are prepared once. Of the last round of the
last, only x is needed.
"""

from enum import IntEnum

from asmgen import fused
from asmgen.assembler import CALLEE_SAVED, LR, PC, SP, WORD_BYTES, Assembler, Mem, R, Reg, S
from asmgen.fused import Place
from asmgen.gimli.permutation import PERMUTE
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
BYTE = 8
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


def _affine_sp_box(state: State, column: int, pointer: Reg, record: int, message: Word) -> None:
    asm, (x_mask, y_mask) = state.asm, SCRATCH
    _load_sums(state, column, pointer, record)
    asm.ldr(x_mask, _prepared(pointer, record, Prepared.X_MASK))
    asm.ldr(y_mask, _prepared(pointer, record, Prepared.Y_MASK))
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
    _affine_sp_box(state, 0, pointer, 0, Word(q))
    for name, reg in _sums(state, 0).items():
        asm.str(reg, _prepared(pointer, LEAF_RECORD, name))
    asm.pop([*saved, PC])


class Chain:
    """The chain function. What outlives a permutation waits in the FPU, or else on the stack."""

    # The counter is i || j, a byte further up than in the block: the value's first byte joins it.
    COUNTER, LAST_COUNTER, FIRST_CONSTANT = range(VALUE_WORDS, VALUE_WORDS + 3)
    STEP = 1 << 3 * BYTE

    def __init__(self, asm: Assembler, fpu: bool) -> None:
        self.asm, self.fpu = asm, fpu
        self.frame = 0 if fpu else self.FIRST_CONSTANT * WORD_BYTES
        self.prepared, self.value = Mem(SP, self.frame), Mem(SP, self.frame + WORD_BYTES)
        numbers = [number for number in ROUNDS if has_constant(number)] if fpu else []
        self.constants = {number: self.FIRST_CONSTANT + i for i, number in enumerate(numbers)}

    def keep(self, slot: int, reg: Reg) -> None:
        if self.fpu:
            self.asm.vmov(S[slot], reg)
        else:
            self.asm.str(reg, Mem(SP, slot * WORD_BYTES))

    def fetch(self, reg: Reg, slot: int) -> None:
        if self.fpu:
            self.asm.vmov(reg, S[slot])
        else:
            self.asm.ldr(reg, Mem(SP, slot * WORD_BYTES))

    def emit(self) -> None:
        asm, state = self.asm, State(self.asm)
        if self.fpu:
            state.fetch_constant = lambda out, number: self.fetch(out, self.constants[number])
        counter, last = state.y[0].reg, SCRATCH[0]
        self.enter(counter)
        asm.label(".Lstep", aligned=True)
        self.step(state, counter)
        self.fetch(counter, self.COUNTER)
        self.fetch(last, self.LAST_COUNTER)
        asm.add(counter, counter, self.STEP)
        asm.cmp(counter, last)
        asm.bne(".Lstep")
        self.leave()

    def enter(self, counter: Reg) -> None:
        asm, (place, value, chain, first) = self.asm, R[:4]
        steps, words = SCRATCH[0], R[4:12]
        asm.ldr(place, Mem(place, Place.PREPARED))
        asm.ldr(steps, Mem(SP))
        asm.push([place, value, *CALLEE_SAVED, LR])
        if self.frame:
            asm.sub(SP, SP, self.frame)
        for index, reg in enumerate(words):
            asm.ldr(reg, Mem(value, index * WORD_BYTES))
        for index, reg in enumerate(words):
            self.keep(index, reg)
        asm.rev(counter, chain)
        asm.lsr(counter, counter, BYTE)
        asm.orr(counter, counter, first.lsl(3 * BYTE))
        asm.add(steps, counter, steps.lsl(3 * BYTE))
        self.keep(self.LAST_COUNTER, steps)
        for number, slot in self.constants.items():
            asm.constant(place, turned_constant(number))
            self.keep(slot, place)

    def leave(self) -> None:
        asm, pointer, words = self.asm, SCRATCH[0], R[:VALUE_WORDS]
        asm.ldr(pointer, self.value)
        for index, reg in enumerate(words):
            self.fetch(reg, index)
        for index, reg in enumerate(words):
            asm.str(reg, Mem(pointer, index * WORD_BYTES))
        asm.add(SP, SP, self.frame + 2 * WORD_BYTES)
        asm.pop([*CALLEE_SAVED, PC])

    def step(self, state: State, counter: Reg) -> None:
        asm = self.asm
        asm.label("lms_gimli_first_permute")
        self.first_round(state, counter)
        state.run(ROUNDS[1:])

        asm.label("lms_gimli_second_permute")
        self.absorb(state, first_slot=2, columns=RATE_WORDS)
        state.run(ROUNDS)

        asm.label("lms_gimli_third_permute")
        self.absorb(state, first_slot=2 + RATE_WORDS, columns=2)
        state.pad(BYTES_IN_LAST_BLOCK)
        state.run(ROUNDS)
        self.squeeze(state, first_slot=0)

        asm.label("lms_gimli_fourth_permute")
        state.run(ROUNDS[:-1])
        state.run_last_for_x()
        self.squeeze(state, first_slot=RATE_WORDS)

    def first_round(self, state: State, counter: Reg) -> None:
        """Column 0 comes last, and lends its registers until then."""
        asm, pointer = self.asm, state.x[0].reg
        earlier, later = counter, state.z[0]
        asm.ldr(pointer, self.prepared)
        self.keep(self.COUNTER, counter)
        for column in COLUMNS[1:]:
            self.fetch(later, column - 1)
            asm.bfi(earlier, later, 0, BYTE)
            _affine_sp_box(state, column, pointer, column, Word(earlier, BYTE))
            earlier, later = later, earlier
        _load_sums(state, 0, pointer, LEAF_RECORD)
        state.swap(ROUNDS[0])

    def absorb(self, state: State, first_slot: int, columns: int) -> None:
        """Each word of a block is three bytes of one word of the value, and one of the next."""
        earlier, later = SCRATCH
        self.fetch(earlier, first_slot)
        for column in range(columns):
            x = state.x[column] = state.turned(state.x[column], 0)
            has_next = first_slot + column + 1 < VALUE_WORDS
            if has_next:
                self.fetch(later, first_slot + column + 1)
                self.asm.eor(x.reg, x.reg, later.lsl(3 * BYTE))
            self.asm.eor(x.reg, x.reg, earlier.lsr(BYTE))
            earlier, later = later, earlier

    def squeeze(self, state: State, first_slot: int) -> None:
        for column in COLUMNS:
            state.x[column] = state.turned(state.x[column], 0)
            self.keep(first_slot + column, state.x[column].reg)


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
    with asm.function(f"{NAME}_chain", exported=False):
        Chain(asm, fpu).emit()
    fused.define(
        asm,
        "hbs_fused_lms_gimli",
        f"{NAME}_chain",
        f"{NAME}_open_tree",
        f"{NAME}_open_leaf",
        prepared_bytes=(LEAF_RECORD * len(Prepared) + Prepared.Z_SUM + 1) * WORD_BYTES,
    )
    return asm
