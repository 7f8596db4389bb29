"""Reads one entry of a table by a secret index, as common/ecdsa/select.h declares it."""

from asmgen.abi import SAVED_WORDS, stack_frame
from asmgen.assembler import LR, SP, WORD_BYTES, Assembler, Needs, R

WORDS_AT_ONCE = 8
ENTRIES_AT_ONCE = 4
"""SELECT_WORDS_AT_ONCE and SELECT_ENTRIES_AT_ONCE of select.h."""
_FRAME_WORDS = 5


def kernel() -> Assembler:
    """Sums each entry times 0 or 1, which takes one MLA for a word."""
    asm = Assembler("Reads a table in constant time. See ecdsa/select.h.", Needs.ARMV7EM)
    table, stride, first, second = R[:4]
    sums, choice, bit = R[4 : 4 + WORDS_AT_ONCE], R[12], LR
    out, out_end, whole_choice, table_bytes, table_end = map(SP.word, range(_FRAME_WORDS))
    step = WORD_BYTES * WORDS_AT_ONCE

    with asm.function("hbs_select_entry"), stack_frame(asm, _FRAME_WORDS):
        asm.ldr(R[4], SP.word(_FRAME_WORDS + SAVED_WORDS), note="the index")
        asm.movs(R[5], 1)
        asm.lsls(R[5], R[5], R[4])
        asm.str(R[5], whole_choice)
        asm.str(R[0], out)
        asm.add(R[4], R[0], R[3].lsl(2))
        asm.str(R[4], out_end)
        asm.mov(table, R[1])
        asm.lsls(stride, R[3], 2)
        asm.mul(R[2], R[2], stride)
        asm.str(R[2], table_bytes)

        asm.label("1")
        asm.ldr(first, table_bytes)
        asm.ldr(choice, whole_choice)
        asm.add(first, first, table)
        asm.str(first, table_end)
        for word in sums:
            asm.movs(word, 0)
        asm.label("2", aligned=True)
        for entry in range(ENTRIES_AT_ONCE):
            asm.ubfx(bit, choice, entry, 1)
            for index in range(0, WORDS_AT_ONCE, 2):
                asm.load_words((first, second), table, index)
                asm.mla(sums[index], first, bit, sums[index])
                asm.mla(sums[index + 1], second, bit, sums[index + 1])
            asm.add_w(table, table, stride)
        asm.ldr(first, table_end)
        asm.lsr(choice, choice, ENTRIES_AT_ONCE)
        asm.cmp(table, first)
        asm.bne("2b")

        asm.ldr(first, out)
        asm.ldr(second, table_bytes)
        asm.ldr(bit, out_end)
        asm.stm(f"{first}!", sums)
        asm.str(first, out)
        asm.subs(table, table, second)
        asm.adds(table, step)
        asm.cmp(first, bit)
        asm.bne("1b")
    return asm
