"""WOTS+ chains of XMSS^MT on ChaCha12: the twin of common/xmss/chacha12_suite.c.

A step is four permutations: half a block of key stream for the bitmask, another for the key, and
two for F. The key never leaves the registers in which F wants it.
"""

from enum import IntEnum

from asmgen.abi import CALLEE_SAVED, SAVED_WORDS, repeat
from asmgen.assembler import SP, Assembler, Mem, Needs, R, ror
from asmgen.chacha12 import rounds
from asmgen.chacha12.rounds import B_ROTATION, CORE, D_ROTATION, RATE, ROW, SCRATCH, A, B, D
from asmgen.fused import Place, Symbols
from asmgen.xmss import FIRST_MASK, KEY

CHAIN_SHIFT, KEY_AND_MASK_SHIFT, LAYER_SHIFT = 24, 24, 28


class Slot(IntEnum):
    """The key stream's input, rotated as the core takes it, and then the loop's variables."""

    A = rounds.FIRST_FREE_SLOT
    B = A + ROW
    C = B + ROW
    D = C + ROW  # the packed address
    END = D + ROW
    PLAIN_B = END + 1
    VALUE = PLAIN_B + ROW  # rotated as the rate is
    TOP = VALUE + rounds.HALF_WORDS


def _enter(asm: Assembler, steps: Mem) -> None:
    place, value, chain, first = R[:4]
    end, pointer = SCRATCH
    asm.ldr(end, steps)
    members = Place.LAYER, Place.LEAF, Place.TREE_LOW, Place.TREE_HIGH
    for reg, member in zip(D, members, strict=True):
        asm.ldr(reg, Mem(place, member))
    asm.orr(D[1], D[1], D[0].lsl(LAYER_SHIFT))
    asm.orr(D[0], first, chain.lsl(CHAIN_SHIFT))
    asm.add(end, end, D[0])
    for index, reg in enumerate((*D, end)):
        asm.mov(reg, reg.rol(D_ROTATION))
        asm.str(reg, SP.word(Slot.D + index))
    for column, word in enumerate(rounds.STREAM_CONSTANT):
        asm.constant(end, word)
        asm.str(end, SP.word(Slot.A + column))

    asm.ldr(pointer, Mem(place, Place.SEED))
    for source, first_slot, rotated in ((pointer, Slot.B, B), (value, Slot.VALUE, D)):
        asm.load_words(CALLEE_SAVED, source)
        if source == pointer:
            asm.store_words(B, SP, Slot.PLAIN_B)
        rounds.rotate(asm, rotated, B_ROTATION)
        asm.store_words(CALLEE_SAVED, SP, first_slot)


def _prf(asm: Assembler, key_and_mask: int) -> None:
    """Leaves the result in the rate, with no rotation pending."""
    asm.load_words(D, SP, Slot.C)
    asm.store_words(D, SP, rounds.C_SLOT)
    asm.load_words((*A, *B), SP, Slot.A)
    asm.load_words(D, SP, Slot.D)
    if key_and_mask:
        asm.orr(D[1], D[1], ror(key_and_mask << KEY_AND_MASK_SHIFT, -D_ROTATION))
    asm.bl(CORE)
    asm.load_words(D, SP, Slot.A)
    for reg, other in zip(A, D, strict=True):
        asm.add(reg, reg, other)
    asm.load_words(D, SP, Slot.PLAIN_B)
    for reg, other in zip(B, D, strict=True):
        asm.add(reg, other, reg.ror(B_ROTATION))


def _step(asm: Assembler) -> None:
    _prf(asm, FIRST_MASK)
    for first, row, row_rotation in ((0, A, 0), (ROW, B, B_ROTATION)):
        asm.load_words(D, SP, Slot.VALUE + first)
        for column, reg in enumerate(D):
            asm.eor(reg, reg, row[column].rol(row_rotation))
            asm.str(reg, SP.word(Slot.VALUE + first + column))
    _prf(asm, KEY)
    rounds.rotate(asm, B, B_ROTATION)
    rounds.start_capacity(asm)
    asm.bl(CORE)
    for first in range(0, rounds.HALF_WORDS, len(SCRATCH)):
        asm.load_words(SCRATCH, SP, Slot.VALUE + first)
        for word, other in zip(RATE[first:], SCRATCH, strict=False):
            asm.eor(word.reg, word.reg, other)
    asm.bl(CORE)
    asm.store_words((*A, *B), SP, Slot.VALUE)


def kernel() -> Assembler:
    asm = Assembler(
        "WOTS+ chains on ChaCha12, for ARMv7-M: see hash/fused.h.", Needs.ARMV7M, wide=True
    )
    symbols = Symbols("xmss_chacha12")
    with rounds.framed(asm, symbols.member("chain"), 2, Slot.TOP - Slot.A) as (_, value):
        _enter(asm, steps=SP.word(Slot.TOP + 2 + SAVED_WORDS))
        asm.label(".Lstep", aligned=True)
        _step(asm)
        repeat(asm, ".Lstep", SP.word(Slot.D), SP.word(Slot.END), SCRATCH, ror(1, -D_ROTATION))
        rounds.chop(asm, value)
    return symbols.define(asm)
