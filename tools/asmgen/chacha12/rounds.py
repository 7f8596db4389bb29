"""ChaCha's rounds on fourteen registers.

The rows a, b and d stay in registers. Two words of c are in r12 and lr while two wait on the stack,
and the quarter rounds are ordered so that the pairs change places once a round. Every rotation is
left to the consumers, where it is free, so a quarter round is eight instructions.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from asmgen.abi import stack_frame, store_words
from asmgen.assembler import (
    LR,
    PC,
    WORD_BYTES,
    Assembler,
    Mem,
    R,
    Reg,
    ror,
    stack_slot,
    word_at,
)
from asmgen.rotated import Word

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

CORE = "hbs_kernel_chacha12_permute"

# Every kernel's frame begins with the core's return address and the row c.
RETURN_SLOT, C_SLOT, FIRST_FREE_SLOT = 0, 1, 1 + ROW


def _words(text: bytes) -> list[int]:
    return [int.from_bytes(text[i : i + WORD_BYTES], "little") for i in range(0, len(text), 4)]


STREAM_CONSTANT = _words(b"expand 32-byte k")
DIGEST_CONSTANT = _words(b"expand 32-byte to 64-byte state!")


def _pairs() -> Iterator[tuple[int, Sequence[int]]]:
    """Each pair of quarter rounds: its slant, and the words of c that it works on."""
    for _ in range(0, ROUNDS, 2):
        yield from ((0, HALVES[0]), (0, HALVES[1]), (1, HALVES[1]), (1, HALVES[0]))


class State:
    """The pending rotations of b and d. Its methods emit code, and update them."""

    def __init__(
        self, asm: Assembler, b_rotation: int = B_ROTATION, d_rotation: int = D_ROTATION
    ) -> None:
        self.asm = asm
        self.b = [Word(reg, b_rotation) for reg in B]
        self.d = [Word(reg, d_rotation) for reg in D]

    def run(self, first_c_slot: int = C_SLOT, keep_c: bool = True) -> None:
        """The permutation. c starts in the given slots and, if it is kept, ends in its own."""
        pairs = list(_pairs())
        sources = [first_c_slot + column for column in COLUMNS]
        for number, (slant, half) in enumerate(pairs):
            if number % 2 == 0:
                self.asm.comment(f"round {number // 2 + 1}")
            arrives = number == 0 or pairs[number - 1][1] != half
            later = [later_half for _, later_half in pairs[number + 1 :]]
            leaves = later[:1] != [half] and (keep_c or half in later)
            for column, c in zip(half, SCRATCH, strict=True):
                loads = [sources[i] for i in half] if arrives and column == half[0] else []
                self._quarter_round(column - 2 * slant, slant, c, loads)
                if leaves:
                    sources[column] = C_SLOT + column
                    self.asm.str(c, stack_slot(sources[column]))

    def _quarter_round(self, column: int, slant: int, c: Reg, loads: list[int]) -> None:
        """The loads stand back to back, and far enough from the last store not to wait for it."""
        asm, a = self.asm, A[column % 4]
        at_b, at_d = (column + slant) % 4, (column + 3 * slant) % 4
        b, d = self.b[at_b], self.d[at_d]
        for d_bits, b_bits in ROTATIONS:
            asm.add(a, a, b.at(0))
            asm.eor(d.reg, a, d.at(0))
            d = Word(d.reg, -d_bits)
            for reg, source in zip(SCRATCH, loads, strict=False):
                asm.ldr(reg, stack_slot(source))
            loads = []
            asm.add(c, c, d.at(0))
            asm.eor(b.reg, c, b.at(0))
            b = Word(b.reg, -b_bits)
        self.b[at_b], self.d[at_d] = b, d


def define_core(asm: Assembler) -> None:
    summary = (
        f"Permutes a in r0-r3, b in r4-r7 rotated right by {-B_ROTATION}, "
        "c in the 4 words above sp,\n"
        f"and d in r8-r11 rotated right by {-D_ROTATION}. Uses r12, and the word at sp."
    )
    with asm.function(CORE, summary):
        asm.str(LR, stack_slot(RETURN_SLOT))
        State(asm).run()
        asm.ldr(PC, stack_slot(RETURN_SLOT))


@contextmanager
def framed(asm: Assembler, name: str, arguments: int, slots: int = 0) -> Iterator[list[Mem]]:
    """A function with slots of its own after the core's. Yields where its arguments are kept."""
    with asm.function(name), stack_frame(asm, FIRST_FREE_SLOT + slots, arguments) as saved:
        yield saved


def rate() -> list[Word]:
    """The rows a and b, as the core takes and leaves them."""
    return [*map(Word, A), *(Word(reg, B_ROTATION) for reg in B)]


def rotate(asm: Assembler, regs: Sequence[Reg], bits: int) -> None:
    for reg in regs:
        asm.mov(reg, Word(reg).at(bits))


def start_capacity(asm: Assembler) -> None:
    """Sets c and d for the first block of a digest."""
    for column, reg in enumerate(D):
        asm.constant(reg, DIGEST_CONSTANT[column])
        asm.str(reg, stack_slot(C_SLOT + column))
        asm.constant(reg, ror(DIGEST_CONSTANT[ROW + column], -D_ROTATION))


def absorb(asm: Assembler, pointer: Mem, first_word: int = 0) -> None:
    """Adds a block to the rate, through the pointer that lies in a slot. c and d are live."""
    base, word = SCRATCH
    asm.ldr(base, pointer)
    for index, target in enumerate(rate()):
        asm.ldr(word, word_at(base, first_word + index))
        asm.eor(target.reg, target.reg, Word(word).at(target.rotation))


def chop(asm: Assembler, pointer: Mem) -> None:
    """Writes the rate, through the pointer that lies in a slot."""
    asm.ldr(SCRATCH[0], pointer)
    rotate(asm, B, -B_ROTATION)
    store_words(asm, (*A, *B), SCRATCH[0])
