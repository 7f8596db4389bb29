"""The functions of common/hash/chacha12.h."""

from asmgen.abi import load_words, store_words
from asmgen.assembler import SP, Assembler, Needs, R, stack_slot, word_at
from asmgen.chacha12.rounds import (
    B_ROTATION,
    C_SLOT,
    CORE,
    D_ROTATION,
    DIGEST_CONSTANT,
    FIRST_FREE_SLOT,
    HALF_BYTES,
    HALF_WORDS,
    ROW,
    SCRATCH,
    STREAM_CONSTANT,
    A,
    B,
    D,
    State,
    absorb,
    chop,
    define_core,
    framed,
    rate,
    rotate,
    start_capacity,
)
from asmgen.rotated import Word
from asmgen.wide import WideAssembler


def _stream(asm: Assembler) -> None:
    with framed(asm, "hbs_kernel_chacha12_stream", 3) as (out, key, position):
        asm.ldm(R[2], D)
        load_words(asm, (*B, R[0], R[2], R[3], R[1]), R[1])
        store_words(asm, (R[0], R[2], R[3], R[1]), SP, C_SLOT)
        rotate(asm, B, B_ROTATION)
        rotate(asm, D, D_ROTATION)
        for reg, value in zip(A, STREAM_CONSTANT, strict=True):
            asm.constant(reg, value)
        asm.bl(CORE)

        # Each row is added to its input and stored, which frees registers for the next.
        target, source = SCRATCH
        asm.ldr(target, out)
        for column, reg in enumerate(A):
            asm.constant(source, STREAM_CONSTANT[column])
            asm.add(reg, reg, source)
            asm.str(reg, word_at(target, column))
        for row, pointer, first, words in (
            (3, position, 0, [Word(reg, D_ROTATION) for reg in D]),
            (1, key, 0, rate()[ROW:]),
            (2, None, ROW, list(map(Word, D))),
        ):
            if pointer:
                asm.ldr(source, pointer)
            else:
                load_words(asm, D, SP, C_SLOT)
            load_words(asm, A, source, first)
            for column, reg in enumerate(A):
                asm.add(reg, reg, words[column].at(0))
                asm.str(reg, word_at(target, row * ROW + column))


def _digest(asm: Assembler) -> None:
    with framed(asm, "hbs_kernel_chacha12_digest", 3) as (out, blocks, count):
        asm.mov(SCRATCH[0], R[1])
        load_words(asm, (*A, *B), SCRATCH[0])
        rotate(asm, B, B_ROTATION)
        start_capacity(asm)
        asm.label(".Ldigest_block")
        asm.bl(CORE)
        asm.ldr(SCRATCH[0], count)
        asm.ldr(SCRATCH[1], blocks)
        asm.subs(SCRATCH[0], SCRATCH[0], 1)
        asm.beq(".Ldigest_done")
        asm.str(SCRATCH[0], count)
        asm.add(SCRATCH[1], SCRATCH[1], HALF_BYTES)
        asm.str(SCRATCH[1], blocks)
        absorb(asm, blocks)
        asm.b(".Ldigest_block")
        asm.label(".Ldigest_done")
        chop(asm, out)


def _node(asm: Assembler) -> None:
    with framed(asm, "hbs_kernel_sphincs256_node", 4) as (out, _, right, masks):
        left, mask = SCRATCH
        asm.mov(left, R[1])
        asm.mov(mask, R[3])
        for first, row in ((0, A), (ROW, B)):
            for pointer, regs in ((left, row), (mask, D)):
                load_words(asm, regs, pointer, first)
            for reg, other in zip(row, D, strict=True):
                asm.eor(reg, reg, other)
        rotate(asm, B, B_ROTATION)
        start_capacity(asm)
        asm.bl(CORE)
        absorb(asm, right)
        absorb(asm, masks, first_word=HALF_WORDS)
        asm.bl(CORE)
        chop(asm, out)


def _chain(asm: Assembler) -> None:
    """More than half of all permutations are here, so it has the rounds to itself."""
    constant = FIRST_FREE_SLOT
    with framed(asm, "hbs_kernel_sphincs256_chain", 3, HALF_WORDS) as (value, masks, end):
        mask, limit = SCRATCH
        asm.add(limit, R[1], R[2].lsl(HALF_BYTES.bit_length() - 1))
        asm.str(limit, end)
        asm.mov(mask, R[1])
        for index, number in enumerate(DIGEST_CONSTANT):
            asm.constant(R[1], number)
            asm.str(R[1], stack_slot(constant + index))
        for index, reg in reversed(list(enumerate((*A, *B)))):
            asm.ldr(reg, word_at(R[0], index))
        rotate(asm, B, B_ROTATION)

        asm.label("sphincs256_chain_permute", aligned=True)
        for first in (0, ROW):
            load_words(asm, D, mask, first)
            for word, other in zip(rate()[first : first + ROW], D, strict=True):
                asm.eor(word.reg, other, word.at(0))
        asm.add(mask, mask, HALF_BYTES)
        load_words(asm, D, SP, constant + ROW)
        asm.str(mask, masks)
        State(asm, b_rotation=0, d_rotation=0).run(first_c_slot=constant, keep_c=False)
        asm.ldr(mask, masks)
        asm.ldr(limit, end)
        asm.cmp(mask, limit)
        asm.bne("sphincs256_chain_permute")
        chop(asm, value)


def kernels() -> Assembler:
    asm = WideAssembler("ChaCha12 for ARMv7-M: see hash/chacha12.h.", needs=Needs.ARMV7M)
    define_core(asm)
    for kernel in (_stream, _digest, _node, _chain):
        kernel(asm)
    return asm
