"""WOTS+ chains of XMSS^MT on ChaCha12: the twin of common/xmss/chacha12_suite.c.

A step is four permutations: half a block of key stream for the bitmask, another for the key, and
two for F. The key never leaves the registers in which F wants it.
"""

from enum import IntEnum

from asmgen import fused
from asmgen.abi import load_words, store_words
from asmgen.assembler import (
    CALLEE_SAVED,
    SP,
    Assembler,
    Mem,
    Needs,
    R,
    ror,
    stack_slot,
)
from asmgen.chacha12.rounds import (
    B_ROTATION,
    C_SLOT,
    CORE,
    D_ROTATION,
    FIRST_FREE_SLOT,
    HALF_WORDS,
    ROW,
    SCRATCH,
    STREAM_CONSTANT,
    A,
    B,
    D,
    chop,
    framed,
    rate,
    rotate,
    start_capacity,
)
from asmgen.fused import Place
from asmgen.rotated import Word
from asmgen.wide import WideAssembler
from asmgen.xmss import FIRST_MASK, KEY

CHAIN = "hbs_kernel_xmss_chacha12_chain"
CHAIN_SHIFT, KEY_AND_MASK_SHIFT, LAYER_SHIFT = 24, 24, 28


class Slot(IntEnum):
    """The key stream's input, rotated as the core takes it, and then the loop's variables."""

    A = FIRST_FREE_SLOT
    B = A + ROW
    C = B + ROW
    D = C + ROW  # the packed address
    END = D + ROW
    PLAIN_B = END + 1
    VALUE = PLAIN_B + ROW  # rotated as the rate is
    TOP = VALUE + HALF_WORDS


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
        asm.mov(reg, Word(reg).at(D_ROTATION))
        asm.str(reg, stack_slot(Slot.D + index))
    for column, word in enumerate(STREAM_CONSTANT):
        asm.constant(end, word)
        asm.str(end, stack_slot(Slot.A + column))

    asm.ldr(pointer, Mem(place, Place.SEED))
    for source, first_slot, rotated in ((pointer, Slot.B, B), (value, Slot.VALUE, D)):
        load_words(asm, CALLEE_SAVED, source)
        if source == pointer:
            store_words(asm, B, SP, Slot.PLAIN_B)
        rotate(asm, rotated, B_ROTATION)
        store_words(asm, CALLEE_SAVED, SP, first_slot)


def _prf(asm: Assembler, key_and_mask: int) -> None:
    """Leaves the result in the rate, with no rotation pending."""
    load_words(asm, D, SP, Slot.C)
    store_words(asm, D, SP, C_SLOT)
    load_words(asm, (*A, *B), SP, Slot.A)
    load_words(asm, D, SP, Slot.D)
    if key_and_mask:
        asm.orr(D[1], D[1], ror(key_and_mask << KEY_AND_MASK_SHIFT, -D_ROTATION))
    asm.bl(CORE)
    load_words(asm, D, SP, Slot.A)
    for reg, other in zip(A, D, strict=True):
        asm.add(reg, reg, other)
    load_words(asm, D, SP, Slot.PLAIN_B)
    for reg, other in zip(B, D, strict=True):
        asm.add(reg, other, Word(reg, B_ROTATION).at(0))


def _step(asm: Assembler) -> None:
    _prf(asm, FIRST_MASK)
    for first, row, row_rotation in ((0, A, 0), (ROW, B, B_ROTATION)):
        load_words(asm, D, SP, Slot.VALUE + first)
        for column, reg in enumerate(D):
            asm.eor(reg, reg, Word(row[column]).at(row_rotation))
            asm.str(reg, stack_slot(Slot.VALUE + first + column))
    _prf(asm, KEY)
    rotate(asm, B, B_ROTATION)
    start_capacity(asm)
    asm.bl(CORE)
    for first in range(0, HALF_WORDS, len(SCRATCH)):
        load_words(asm, SCRATCH, SP, Slot.VALUE + first)
        for word, other in zip(rate()[first:], SCRATCH, strict=False):
            asm.eor(word.reg, word.reg, other)
    asm.bl(CORE)
    store_words(asm, (*A, *B), SP, Slot.VALUE)


def kernel() -> Assembler:
    asm = WideAssembler(
        "WOTS+ chains on ChaCha12, for ARMv7-M: see hash/fused.h.", needs=Needs.ARMV7M
    )
    with framed(asm, CHAIN, 2, Slot.TOP - FIRST_FREE_SLOT) as (_, value):
        step, end = SCRATCH
        _enter(asm, steps=stack_slot(Slot.TOP + 2 + len(CALLEE_SAVED) + 1))
        asm.label(".Lstep", aligned=True)
        _step(asm)
        asm.ldr(step, stack_slot(Slot.D))
        asm.ldr(end, stack_slot(Slot.END))
        asm.add(step, step, ror(1, -D_ROTATION))
        asm.str(step, stack_slot(Slot.D))
        asm.cmp(step, end)
        asm.bne(".Lstep")
        chop(asm, value)
    fused.define(asm, "hbs_fused_xmss_chacha12", CHAIN)
    return asm
