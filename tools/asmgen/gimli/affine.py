"""The first round of an LM-OTS step, from what is prepared once for each tree and leaf.

I is a whole block. After it, y and z depend on the tree alone, so each new word of the next round
is an affine function of the next block's word: a sum and a mask.
"""

from collections.abc import Sequence
from enum import IntEnum

from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, R, Reg, Shifted
from asmgen.fused import Place
from asmgen.gimli import rounds
from asmgen.gimli.permutation import PERMUTE
from asmgen.gimli.rounds import COLUMNS, RATE_WORDS, ROUNDS, SCRATCH, STATE, X_ROTATION, State

# The first round leaves x rotated as the second needs it, and y so that the third's x will be.
FIRST_Y_ROTATION = (X_ROTATION + rounds.Y_ROTATION) % 32


class Prepared(IntEnum):
    """The words of one column's record. A fifth record, of sums alone, is column 0 with q in it."""

    X_SUM, Y_SUM, Z_SUM, X_MASK, Y_MASK = range(5)


LEAF_RECORD = len(COLUMNS)
PREPARED_BYTES = (LEAF_RECORD * len(Prepared) + Prepared.Z_SUM + 1) * WORD_BYTES


def _prepared(pointer: Reg, record: int, word: Prepared) -> Mem:
    return pointer.word(record * len(Prepared) + word)


def _sums(state: State, column: int) -> list[tuple[Prepared, Reg]]:
    """A record's sums are the column's x, y and z."""
    return list(zip(Prepared, state.registers(column), strict=False))


def load_sums(state: State, column: int, pointer: Reg, record: int) -> None:
    """The pointer may be one of the column's registers."""
    for word, reg in sorted(_sums(state, column), key=lambda item: item[1] == pointer):
        state.asm.ldr(reg, _prepared(pointer, record, word))
    state.x[column] = state.x[column].reg.ror(X_ROTATION)
    state.y[column] = state.y[column].reg.ror(FIRST_Y_ROTATION)


def load_record(state: State, column: int, pointer: Reg, masks: Sequence[Reg]) -> None:
    load_sums(state, column, pointer, column)
    for reg, word in zip(masks, (Prepared.X_MASK, Prepared.Y_MASK), strict=True):
        state.asm.ldr(reg, _prepared(pointer, column, word))


def sp_box(state: State, column: int, masks: Sequence[Reg], message: Shifted) -> None:
    asm, (x_mask, y_mask) = state.asm, masks
    x, y, z = state.registers(column)
    asm.and_(x_mask, x_mask, message.rol(X_ROTATION + rounds.X_SHIFT))
    asm.eor(x, x, x_mask.rol(X_ROTATION))
    asm.and_(y_mask, y_mask, message.rol(X_ROTATION + rounds.Y_SHIFT))
    asm.eor(y, y, y_mask.rol(FIRST_Y_ROTATION))
    asm.eor(y, y, message.rol(X_ROTATION + FIRST_Y_ROTATION))
    asm.eor(z, z, message.rol(X_ROTATION))


def open_tree(asm: Assembler, saved_place: Mem) -> None:
    """Absorbs I, and runs the first round of the next permutation as if its block were zero.

    The frame has room for a state.
    """
    place, seed, word = R[0], R[1], R[2]
    asm.ldr(seed, Mem(place, Place.SEED))
    for index in range(len(STATE)):
        if index < RATE_WORDS:
            asm.ldr(word, seed.word(index))
        elif index == RATE_WORDS:
            asm.movs(word, 0)
        asm.str(word, SP.word(index))
    asm.mov(R[0], SP)
    asm.bl(PERMUTE)

    state, mask = State(asm), SCRATCH[0]
    for column in COLUMNS:
        pointer = state.x[column ^ 1].reg
        asm.ldr(pointer, saved_place)
        asm.ldr(pointer, Mem(pointer, Place.PREPARED))
        for row, reg in enumerate(state.registers(column)):
            asm.ldr(reg, SP.word(row * RATE_WORDS + column))
        asm.mov(mask, state.y[column].rol(rounds.Y_ROTATION))
        asm.lsl(mask, mask, rounds.X_SHIFT)
        asm.str(mask, _prepared(pointer, column, Prepared.X_MASK))
        asm.mvn(mask, state.z[column])
        asm.lsl(mask, mask, rounds.Y_SHIFT)
        asm.str(mask, _prepared(pointer, column, Prepared.Y_MASK))
        state.sp_box(column)
        state.rotate_x(X_ROTATION, [column])
        state.y[column] = state.rotated(state.y[column], FIRST_Y_ROTATION)
        if column ^ rounds.SMALL_SWAP == 0:
            state.add_constant(column, ROUNDS[0])
        for name, reg in _sums(state, column):
            asm.str(reg, _prepared(pointer, column, name))


def open_leaf(asm: Assembler) -> None:
    state, pointer, q = State(asm), R[1], R[2]
    saved = [state.y[0].reg, state.z[0]]
    asm.push([*saved, LR])
    asm.ldr(q, Mem(R[0], Place.LEAF))
    asm.ldr(pointer, Mem(R[0], Place.PREPARED))
    asm.rev(q, q)
    load_record(state, 0, pointer, SCRATCH)
    sp_box(state, 0, SCRATCH, q.ror(0))
    for name, reg in _sums(state, 0):
        asm.str(reg, _prepared(pointer, LEAF_RECORD, name))
    asm.pop([*saved, PC])
