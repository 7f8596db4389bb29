"""Stack frames that follow AAPCS32, and moves of consecutive words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from asmgen.assembler import (
    CALLEE_SAVED,
    LR,
    PC,
    SP,
    WORD_BYTES,
    Assembler,
    Mem,
    R,
    Reg,
    stack_slot,
    word_at,
)


@contextmanager
def stack_frame(asm: Assembler, words: int, arguments: int = 0) -> Iterator[list[Mem]]:
    """The prologue and epilogue of a function that uses every register, and so many words at sp.

    The first arguments are saved above those words. It yields their addresses.
    """
    asm.push([*R[:arguments], *CALLEE_SAVED, LR])
    asm.sub(SP, SP, WORD_BYTES * words)
    yield [stack_slot(words + index) for index in range(arguments)]
    asm.add(SP, SP, WORD_BYTES * (words + arguments))
    asm.pop([*CALLEE_SAVED, PC])


def load_words(asm: Assembler, regs: Iterable[Reg], base: Reg, first: int = 0) -> None:
    """From word `first` on. As fast as LDM, but for any alignment and any order of registers."""
    for index, reg in enumerate(regs, first):
        asm.ldr(reg, word_at(base, index))


def store_words(asm: Assembler, regs: Iterable[Reg], base: Reg, first: int = 0) -> None:
    for index, reg in enumerate(regs, first):
        asm.str(reg, word_at(base, index))
