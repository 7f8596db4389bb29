"""SHA-256's compression in the least flash and stack: one round, in a loop."""

from asmgen.abi import CALLEE_SAVED
from asmgen.assembler import LR, PC, WORD_BYTES, Assembler, Mem, Needs, R
from asmgen.sha2 import sha256
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, ROUNDS, Sigma, add_big_sigma

CONSTANTS = ".Lconstants"
OFFSET, BLOCK, SUM, T, U, V = R[0], R[1], R[2], R[3], R[12], LR
"""OFFSET is four times the round's number. SUM gathers W, then T1, then the new a."""
A, B, C, D, E, F, G, H = CALLEE_SAVED


def _ring(asm: Assembler, back: int) -> Mem:
    """Where W[t - back] is. The block holds the last 16 words of the schedule."""
    asm.sub(T, OFFSET, WORD_BYTES * back)
    asm.and_(T, T, BLOCK_BYTES - 1)
    return Mem(BLOCK, T)


def _add_small_sigma(asm: Assembler, back: int, sigma: Sigma) -> None:
    """FIPS 180-4 (4.6) and (4.7), of W[t - back]."""
    first, second, shift = sigma
    asm.ldr(T, _ring(asm, back))
    asm.eor(U, T, T.ror(second - first))
    asm.lsrs(T, T, shift)
    asm.eor(T, T, U.ror(first))
    asm.add(SUM, T)


def _schedule(asm: Assembler) -> None:
    """Section 6.2.2, step 1. W[t] takes the place of W[t - 16], or of the message's word."""
    asm.and_(V, OFFSET, BLOCK_BYTES - 1)
    asm.add(V, BLOCK)
    asm.ldr(T, Mem(V))
    asm.rev(SUM, T)
    asm.cmp(OFFSET, WORD_BYTES * BLOCK_WORDS)
    asm.blo(".Lscheduled")
    asm.mov(SUM, T)
    asm.ldr(T, _ring(asm, 7))
    asm.add(SUM, T)
    _add_small_sigma(asm, 15, sha256.SMALL_SIGMA0)
    _add_small_sigma(asm, 2, sha256.SMALL_SIGMA1)
    asm.label(".Lscheduled")
    asm.str(SUM, Mem(V))


def _round(asm: Assembler) -> None:
    """Step 3."""
    asm.ldr(T, CONSTANTS)
    asm.ldr(T, Mem(T, OFFSET))
    asm.add(SUM, T)
    asm.add(SUM, H)
    add_big_sigma(asm, SUM, E, sha256.BIG_SIGMA1, T)
    asm.mov(H, G)
    asm.eor(T, F, G)
    asm.and_(T, T, E)
    asm.eor(T, T, G, note="Ch")
    asm.add(SUM, T)
    asm.mov(G, F)
    asm.mov(F, E)
    asm.add(E, D, SUM)
    add_big_sigma(asm, SUM, A, sha256.BIG_SIGMA0, T)
    asm.mov(D, C)
    asm.eors(C, B)
    asm.mov(T, A)
    asm.eors(T, B)
    asm.ands(T, C)
    asm.eors(T, B, note="Maj")
    asm.mov(C, B)
    asm.mov(B, A)
    asm.adds(A, SUM, T)


def kernel() -> Assembler:
    summary = "SHA-256's compression (FIPS 180-4, section 6.2.2), for size."
    asm = Assembler(summary, Needs.ARMV7M)
    with asm.function("hbs_kernel_sha256_own_block"):
        asm.label("sha256_compress")
        asm.push([R[0], *CALLEE_SAVED, LR])
        asm.ldm(R[0], CALLEE_SAVED)
        asm.movs(OFFSET, 0)
        asm.label(".Lround")
        _schedule(asm)
        _round(asm)
        asm.adds(OFFSET, WORD_BYTES)
        asm.cmp(OFFSET, WORD_BYTES * (ROUNDS - 1))
        asm.bls(".Lround")
        asm.pop([R[0]])
        for half in (CALLEE_SAVED[:4], CALLEE_SAVED[4:]):
            before = (BLOCK, SUM, T, U)
            asm.ldm(R[0], before)
            for word, addend in zip(half, before, strict=True):
                asm.add(word, addend)
            asm.stm("r0!", half)
        asm.pop([*CALLEE_SAVED, PC])
        asm.label(CONSTANTS, aligned=True)
        asm.words(["hbs_sha256_constants"])
    return asm
