"""ChaCha's rounds on fourteen registers.

The rows a, b and d stay in registers. Two words of c are in r12 and lr while two wait on the stack,
and the quarter rounds are ordered so that the pairs change places once a round. Every rotation is
left to the consumers, where it is free, so a quarter round is eight instructions.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from asmgen.abi import stack_frame
from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, R, Reg, Shifted, ror

ROUNDS = 12
COLUMNS = range(4)
ROW = len(COLUMNS)
HALVES = (COLUMNS[:2], COLUMNS[2:])
HALF_WORDS = 2 * ROW
HALF_BYTES = HALF_WORDS * WORD_BYTES
A, B, D = R[0:4], R[4:8], R[8:12]
SCRATCH = (R[12], LR)

# A quarter round rotates d and b left by the first pair, then by the second.
ROTATIONS = ((16, 12), (8, 7))
D_ROTATION, B_ROTATION = (-bits for bits in ROTATIONS[-1])
RATE = [reg.ror(0) for reg in A] + [reg.ror(B_ROTATION) for reg in B]
"""The rows a and b, as the core takes and leaves them."""

CORE = "hbs_kernel_chacha12_permute"

# Every kernel's frame begins with the core's return address and the row c.
RETURN_SLOT, C_SLOT, FIRST_FREE_SLOT = 0, 1, 1 + ROW

STREAM_CONSTANT = struct.unpack("<4I", b"expand 32-byte k")
DIGEST_CONSTANT = struct.unpack("<8I", b"expand 32-byte to 64-byte state!")

PAIRS = [(0, HALVES[0]), (0, HALVES[1]), (1, HALVES[1]), (1, HALVES[0])] * (ROUNDS // 2)
"""Each pair of quarter rounds: 0 for columns or 1 for diagonals, and its words of c."""


def _quarter_round(
    asm: Assembler, a: Reg, b: Shifted, c: Reg, d: Shifted, loads: Sequence[int]
) -> None:
    """The loads stand back to back, and far enough from the last store not to wait for it."""
    for d_bits, b_bits in ROTATIONS:
        asm.add(a, a, b)
        asm.eor(d.reg, a, d)
        d = d.reg.rol(d_bits)
        for reg, slot in zip(SCRATCH, loads, strict=False):
            asm.ldr(reg, SP.word(slot))
        loads = []
        asm.add(c, c, d)
        asm.eor(b.reg, c, b)
        b = b.reg.rol(b_bits)


def permute(asm: Assembler, capacity_slot: int | None = None) -> None:
    """The permutation, as `define_core` describes it.

    With `capacity_slot` it is for a digest of one block: b and d start with no rotation pending,
    and c starts in that slot and the next three, and is not kept at the end.
    """
    one_block = capacity_slot is not None
    sources = [(capacity_slot or C_SLOT) + column for column in COLUMNS]
    for number, (slant, half) in enumerate(PAIRS):
        if number % 2 == 0:
            asm.comment(f"round {number // 2 + 1}")
        b_bits, d_bits = (0, 0) if one_block and number < 2 else (B_ROTATION, D_ROTATION)
        arrives = number == 0 or PAIRS[number - 1][1] != half
        later = [later_half for _, later_half in PAIRS[number + 1 :]]
        leaves = later[:1] != [half] and (not one_block or half in later)
        for column, c in zip(half, SCRATCH, strict=True):
            a, b, d = A[column - 2 * slant], B[column - slant], D[(column + slant) % ROW]
            loads = [sources[i] for i in half] if arrives and column == half[0] else []
            _quarter_round(asm, a, b.ror(b_bits), c, d.ror(d_bits), loads)
            if leaves:
                sources[column] = C_SLOT + column
                asm.str(c, SP.word(sources[column]))


def define_core(asm: Assembler) -> None:
    summary = (
        f"Permutes a in r0-r3, b in r4-r7 rotated right by {-B_ROTATION}, "
        "c in the 4 words above sp,\n"
        f"and d in r8-r11 rotated right by {-D_ROTATION}. Uses r12, and the word at sp."
    )
    with asm.function(CORE, summary):
        asm.str(LR, SP.word(RETURN_SLOT))
        permute(asm)
        asm.ldr(PC, SP.word(RETURN_SLOT))


@contextmanager
def framed(asm: Assembler, name: str, arguments: int, slots: int = 0) -> Iterator[list[Mem]]:
    """A function with slots of its own after the core's. Yields where its arguments are kept."""
    with asm.function(name), stack_frame(asm, FIRST_FREE_SLOT + slots, arguments) as saved:
        yield saved


def rotate(asm: Assembler, regs: Sequence[Reg], bits: int) -> None:
    for reg in regs:
        asm.mov(reg, reg.rol(bits))


def start_capacity(asm: Assembler) -> None:
    """Sets c and d for the first block of a digest."""
    for column, reg in enumerate(D):
        asm.constant(reg, DIGEST_CONSTANT[column])
        asm.str(reg, SP.word(C_SLOT + column))
        asm.constant(reg, ror(DIGEST_CONSTANT[ROW + column], -D_ROTATION))


def absorb(asm: Assembler, pointer: Mem, first_word: int = 0) -> None:
    """Adds a block to the rate, through the pointer that lies in a slot. c and d are live."""
    base, word = SCRATCH
    asm.ldr(base, pointer)
    for index, target in enumerate(RATE):
        asm.ldr(word, base.word(first_word + index))
        asm.eor(target.reg, target.reg, word.rol(target.bits))


def chop(asm: Assembler, pointer: Mem) -> None:
    """Writes the rate, through the pointer that lies in a slot."""
    asm.ldr(SCRATCH[0], pointer)
    rotate(asm, B, -B_ROTATION)
    asm.store_words((*A, *B), SCRATCH[0])
