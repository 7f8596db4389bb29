"""The functions of common/hash/chacha12.h."""

from asmgen.assembler import SP, Assembler, Needs, R
from asmgen.chacha12 import rounds
from asmgen.chacha12.rounds import B_ROTATION, CORE, D_ROTATION, RATE, ROW, SCRATCH, A, B, D


def _stream(asm: Assembler) -> None:
    with rounds.framed(asm, "hbs_kernel_chacha12_stream", 3) as (out, key, position):
        asm.ldm(R[2], D)
        asm.load_words((*B, R[0], R[2], R[3], R[1]), R[1])
        asm.store_words((R[0], R[2], R[3], R[1]), SP, rounds.C_SLOT)
        rounds.rotate(asm, B, B_ROTATION)
        rounds.rotate(asm, D, D_ROTATION)
        for reg, value in zip(A, rounds.STREAM_CONSTANT, strict=True):
            asm.constant(reg, value)
        asm.bl(CORE)

        # Each row is added to its input and stored, which frees registers for the next.
        target, source = SCRATCH
        asm.ldr(target, out)
        for column, reg in enumerate(A):
            asm.constant(source, rounds.STREAM_CONSTANT[column])
            asm.add(reg, reg, source)
            asm.str(reg, target.word(column))
        for row, pointer, first, words in (
            (3, position, 0, [reg.ror(D_ROTATION) for reg in D]),
            (1, key, 0, RATE[ROW:]),
            (2, None, ROW, D),
        ):
            if pointer:
                asm.ldr(source, pointer)
            else:
                asm.load_words(D, SP, rounds.C_SLOT)
            asm.load_words(A, source, first)
            for column, reg in enumerate(A):
                asm.add(reg, reg, words[column])
                asm.str(reg, target.word(row * ROW + column))


def _digest(asm: Assembler) -> None:
    with rounds.framed(asm, "hbs_kernel_chacha12_digest", 3) as (out, blocks, count):
        asm.mov(SCRATCH[0], R[1])
        asm.load_words((*A, *B), SCRATCH[0])
        rounds.rotate(asm, B, B_ROTATION)
        rounds.start_capacity(asm)
        asm.label(".Ldigest_block")
        asm.bl(CORE)
        asm.ldr(SCRATCH[0], count)
        asm.ldr(SCRATCH[1], blocks)
        asm.subs(SCRATCH[0], SCRATCH[0], 1)
        asm.beq(".Ldigest_done")
        asm.str(SCRATCH[0], count)
        asm.add(SCRATCH[1], SCRATCH[1], rounds.HALF_BYTES)
        asm.str(SCRATCH[1], blocks)
        rounds.absorb(asm, blocks)
        asm.b(".Ldigest_block")
        asm.label(".Ldigest_done")
        rounds.chop(asm, out)


def _node(asm: Assembler) -> None:
    with rounds.framed(asm, "hbs_kernel_sphincs256_node", 4) as (out, _, right, masks):
        left, mask = SCRATCH
        asm.mov(left, R[1])
        asm.mov(mask, R[3])
        for first, row in ((0, A), (ROW, B)):
            for pointer, regs in ((left, row), (mask, D)):
                asm.load_words(regs, pointer, first)
            for reg, other in zip(row, D, strict=True):
                asm.eor(reg, reg, other)
        rounds.rotate(asm, B, B_ROTATION)
        rounds.start_capacity(asm)
        asm.bl(CORE)
        rounds.absorb(asm, right)
        rounds.absorb(asm, masks, first_word=rounds.HALF_WORDS)
        asm.bl(CORE)
        rounds.chop(asm, out)


def _chain(asm: Assembler) -> None:
    """More than half of all permutations are here, so it has the rounds to itself."""
    constant, slots = rounds.FIRST_FREE_SLOT, len(rounds.DIGEST_CONSTANT)
    with rounds.framed(asm, "hbs_kernel_sphincs256_chain", 3, slots) as (value, masks, end):
        mask, limit = SCRATCH
        asm.add(limit, R[1], R[2].lsl(rounds.HALF_BYTES.bit_length() - 1))
        asm.str(limit, end)
        asm.mov(mask, R[1])
        for index, number in enumerate(rounds.DIGEST_CONSTANT):
            asm.constant(R[1], number)
            asm.str(R[1], SP.word(constant + index))
        for index, reg in reversed(list(enumerate((*A, *B)))):
            asm.ldr(reg, R[0].word(index))
        rounds.rotate(asm, B, B_ROTATION)

        asm.label("sphincs256_chain_permute", aligned=True)
        for first in (0, ROW):
            asm.load_words(D, mask, first)
            for word, other in zip(RATE[first : first + ROW], D, strict=True):
                asm.eor(word.reg, other, word)
        asm.add(mask, mask, rounds.HALF_BYTES)
        asm.load_words(D, SP, constant + ROW)
        asm.str(mask, masks)
        rounds.permute(asm, capacity_slot=constant)
        asm.ldr(mask, masks)
        asm.ldr(limit, end)
        asm.cmp(mask, limit)
        asm.bne("sphincs256_chain_permute")
        rounds.chop(asm, value)


def kernels() -> Assembler:
    asm = Assembler("ChaCha12 for ARMv7-M: see hash/chacha12.h.", Needs.ARMV7M, wide=True)
    rounds.define_core(asm)
    for kernel in (_stream, _digest, _node, _chain):
        kernel(asm)
    return asm
