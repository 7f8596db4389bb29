"""The calling convention, AAPCS32; its stack frames; and loops that count in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, R, Reg, S

CALLEE_SAVED = R[4:12]
"""AAPCS32, section 6.1: a function preserves these, and s16 to s31."""
SAVED_WORDS = len(CALLEE_SAVED) + 1
"""What a function that uses every register pushes: those, and lr."""
STACK_ALIGNMENT = 8
"""AAPCS32, section 6.2.1.2: sp is a multiple of this at a call."""
SCRATCH_FPU = S[:16]


@contextmanager
def stack_frame(asm: Assembler, words: int, arguments: int = 0) -> Iterator[list[Mem]]:
    """The prologue and epilogue of a function that uses every register, and so many words at sp.

    The first arguments are saved above those words. It yields their addresses.
    """
    asm.push([*R[:arguments], *CALLEE_SAVED, LR])
    asm.sub(SP, SP, WORD_BYTES * words)
    yield [SP.word(words + index) for index in range(arguments)]
    asm.add(SP, SP, WORD_BYTES * (words + arguments))
    asm.pop([*CALLEE_SAVED, PC])


def repeat(
    asm: Assembler, label: str, counter: Mem, end: Mem, scratch: Sequence[Reg], stride: int = 1
) -> None:
    """Ends a loop: advances a counter in memory, and branches back unless it has reached `end`."""
    count, limit = scratch
    asm.ldr(count, counter)
    asm.ldr(limit, end)
    asm.add(count, count, stride)
    asm.str(count, counter)
    asm.cmp(count, limit)
    asm.bne(label)
