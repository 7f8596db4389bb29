"""A function that calls the loops: its stack frame, and the moves that all such functions make."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from asmgen.assembler import (
    LR,
    PC,
    SP,
    STACK_ALIGNMENT,
    WORD_BITS,
    WORD_BYTES,
    Assembler,
    Mem,
    R,
    Reg,
)
from asmgen.sha2 import sha256
from asmgen.sha2.looped import loops
from asmgen.sha2.looped.loops import CONSTANTS, ONE, STATE, TABLE, word
from asmgen.sha2.sha256 import BLOCK_WORDS, ROUNDS, STATE_WORDS

END_OF_MESSAGE = sha256.END_OF_MESSAGE.number
CALL_ALIGNMENT = STACK_ALIGNMENT // WORD_BYTES
CARRY = R[3]
"""`move_value` leaves its first word here, and the others in STATE."""
WORTH_A_COPY = 3
"""From this many compressions on, the constants are copied to RAM, in about 240 cycles. They
outgrow the data cache, so in flash they cost each compression 80 cycles or more."""


@dataclass(frozen=True)
class Words:
    """An array, `index` words past a symbol, a register's address, a pointer in the frame, or
    with no base, the caller's sp."""

    base: "str | Reg | Words | None"
    index: int = 0

    def __add__(self, count: int) -> "Words":
        return replace(self, index=self.index + count)


INITIAL, CONSTANTS_IN_FLASH = Words("hbs_sha256_initial"), Words("hbs_sha256_constants")
CALLERS_SP = FIFTH_ARGUMENT = Words(None)


def padded(first: int, message_bytes: int) -> list[int]:
    """FIPS 180-4, section 5.1.1: the zeros from a block's word `first` on, and the length."""
    return [0] * (BLOCK_WORDS - 1 - first) + [8 * message_bytes]


class Frame:
    """The schedule lies below all slots that are taken so far. `sp` follows the stack pointer."""

    def __init__(self, asm: Assembler, name: str, top: Words = CALLERS_SP) -> None:
        self.asm, self.name, self.serials = asm, name, itertools.count(1)
        self.sp = self.lowest = top

    def slot(self, words: int = 1) -> Words:
        self.lowest += -words
        return self.lowest

    def w(self, t: int) -> Words:
        """W[t]. The rounds' return address is W[64]."""
        return self.lowest + (t - ROUNDS - 1)

    def new_label(self) -> str:
        return f".L{self.name.removeprefix('hbs_kernel_')}_{next(self.serials)}"

    def label_here(self) -> str:
        label = self.new_label()
        self.asm.label(label)
        return label

    # The stack.

    def at(self, place: Words) -> Mem:
        assert place.base is None and place.index >= self.sp.index, "an interrupt may write there"
        return Mem(SP, WORD_BYTES * (place.index - self.sp.index))

    def move_sp(self, place: Words) -> None:
        self.point(SP, place)
        self.sp = place

    def push(self, regs: Sequence[Reg], place: Words) -> None:
        """Stores registers, given in ascending order, and leaves sp at the first."""
        self.move_sp(place + len(regs))
        self.asm.push(list(regs))
        self.sp = place

    def save(self, regs: Sequence[Reg]) -> list[Words]:
        """Gives registers the next slots. A pointer's array is then Words(slot)."""
        first = self.slot(len(regs))
        self.push(regs, first)
        return [first + i for i in range(len(regs))]

    def push_table(self, table: Words, place: Words) -> None:
        """Pushes a table of 64 words. It preserves r0 to r3."""
        self.move_sp(place + ROUNDS)
        self.point(TABLE, table + ROUNDS)
        self.asm.bl(loops.PUSH_TABLE)
        self.sp = place

    def copy_constants(self) -> Words:
        self.push_table(CONSTANTS_IN_FLASH, copy := self.slot(ROUNDS))
        return copy

    def write_constants(self, pointer: Reg) -> None:
        """Copies the round constants to the address in one of r0 to r3, which moves past them."""
        self.push_table(CONSTANTS_IN_FLASH, self.w(0))
        for _ in range(ROUNDS // len(STATE)):
            self.asm.pop(STATE)
            self.asm.stm(f"{pointer}!", STATE)
        self.sp = self.w(ROUNDS)

    @contextmanager
    def constants_for(self, compressions: Reg) -> Iterator[Words]:
        """Yields the constants, copied if that pays. Earlier slots are out of reach meanwhile."""
        asm, top = self.asm, self.sp
        ready, gone = self.new_label(), self.new_label()
        self.point(TABLE, CONSTANTS_IN_FLASH)
        asm.cmp(compressions, WORTH_A_COPY)
        asm.blo(ready)
        asm.add(TABLE, TABLE, WORD_BYTES * ROUNDS)
        asm.bl(loops.PUSH_TABLE)
        asm.mov(TABLE, SP)
        asm.label(ready)
        (pointer,) = self.save([TABLE])
        yield Words(pointer)
        self.load([R[0]], pointer)
        self.move_sp(top)
        asm.mov(R[1], SP)
        asm.cmp(R[0], R[1])
        asm.bne(gone)
        asm.add(SP, SP, WORD_BYTES * ROUNDS)
        asm.label(gone)

    # Addresses and moves.

    def _base(self, place: Words, scratch: Reg) -> tuple[Reg, int]:
        """A register, and the distance in bytes from its address to the place."""
        distance = WORD_BYTES * place.index
        match place.base:
            case None:
                return SP, distance - WORD_BYTES * self.sp.index
            case str(symbol):
                self.asm.address(scratch, f"({symbol}{distance:+})" if distance else symbol)
                return scratch, 0
            case Words() as pointer:
                self.asm.ldr(scratch, self.at(pointer))
                return scratch, distance
            case Reg(bank="s"):
                self.asm.vmov(scratch, place.base)
                return scratch, distance
        return place.base, distance

    def point(self, out: Reg, place: Words) -> None:
        base, distance = self._base(place, out)
        if distance or base != out:
            self.asm.emit("sub" if distance < 0 else "add", out, base, abs(distance))

    def _each(self, place: Words, count: int) -> list[Mem]:
        if place.base is None:
            return [self.at(place + i) for i in range(count)]
        base, distance = self._base(place, R[0])
        return [Mem(base, distance + WORD_BYTES * i) for i in range(count)]

    def load(self, regs: Sequence[Reg], place: Words) -> None:
        """One word at a time, so at any alignment. A place outside the frame may take r0."""
        for reg, address in zip(regs, self._each(place, len(regs)), strict=True):
            self.asm.ldr(reg, address)

    def store(self, regs: Sequence[Reg], place: Words) -> None:
        for reg, address in zip(regs, self._each(place, len(regs)), strict=True):
            self.asm.str(reg, address)

    def swap_bytes(self, regs: Sequence[Reg]) -> None:
        for reg in regs:
            self.asm.rev(reg, reg)

    def load_big_endian(self, regs: Sequence[Reg], place: Words) -> None:
        self.load(regs, place)
        self.swap_bytes(regs)

    def store_big_endian(self, regs: Sequence[Reg], place: Words) -> None:
        self.swap_bytes(regs)
        self.store(regs, place)

    def store_numbers(self, numbers: Sequence[int], place: Words) -> None:
        held = None
        for i, number in enumerate(numbers):
            if number != held:
                self.asm.constant(R[0], held := number)
            self.asm.str(R[0], self.at(place + i))

    def load_state(self, state: Words, words: int = STATE_WORDS) -> None:
        """Aligned words, in less code than `load`."""
        self.point(R[0], state)
        self.asm.ldm(R[0], STATE[:words])

    def store_state(self, state: Words, words: int = STATE_WORDS) -> None:
        self.point(R[0], state)
        self.asm.stm(R[0], STATE[:words])

    def move_value(self, value: Sequence[Reg], head_bytes: int) -> None:
        """Makes room for `head_bytes` before a message's last words, and adds the padding's 1.

        Their first bytes then end CARRY. UMAAL gives v * (m - 1) + v + CARRY in two words, so this
        is a long multiplication in place, at one cycle a word.
        """
        self.asm.constant(CARRY, END_OF_MESSAGE >> 8 * head_bytes)
        self.asm.constant(R[1], (1 << WORD_BITS - 8 * head_bytes) - 1)
        for reg in reversed(value):
            self.asm.umaal(reg, CARRY, reg, R[1])

    # The loops.

    def schedule(self, first: int) -> None:
        """From W[first] on. Its register holds W[first - 16], the seven before have theirs, and
        ONE is set."""
        assert first % loops.UNROLL in loops.SCHEDULE_ENTRIES
        self.point(loops.WINDOW, self.w(loops.window_at(first)))
        self.point(loops.WINDOW_END, self.w(loops.window_at(ROUNDS)))
        self.asm.bl(loops.schedule_entry(first))

    def set_return(self) -> str:
        """Names the place where the rounds will end, until the next call of this."""
        label = self.link()
        self.asm.str(LR, self.at(self.w(ROUNDS)))
        return label

    def link(self) -> str:
        """Points lr to a new label."""
        label = self.new_label()
        self.asm.adr_w(LR, f"{label} + 1", note="with the Thumb bit")
        return label

    def start_rounds(self, first: int, constants: Words) -> None:
        """Runs the rounds from round `first` on, and goes on at the address in W[64]."""
        assert first % loops.UNROLL in loops.ROUND_ENTRIES
        self.point(CONSTANTS, constants + loops.constants_at(first))
        self.move_sp(self.w(loops.stack_at(first)))
        self.asm.b(loops.rounds_entry(first))
        self.sp = self.after_rounds

    @property
    def after_rounds(self) -> Words:
        """Where the rounds leave sp."""
        return self.w(loops.stack_at(ROUNDS))

    def rounds(self, first: int, constants: Words, back: str | None = None) -> None:
        """`back` is from a set_return outside the caller's loop."""
        back = back or self.set_return()
        self.start_rounds(first, constants)
        self.land(back)

    def land(self, label: str) -> None:
        """After a branch, where the padding does not run, code may as well start a cache line."""
        loops.start_cache_line(self.asm)
        self.asm.label(label)

    def combine(self, mnemonic: str, regs: Sequence[Reg], place: Words) -> None:
        """Combines each register with its word of an aligned array, and leaves lr past them."""
        others = R[:4]
        self.point(LR, place)
        for start in range(0, len(regs), len(others)):
            some = regs[start:][: len(others)]
            self.asm.ldm(f"{LR}!", others[: len(some)])
            for reg, other in zip(some, others, strict=False):
                self.asm.emit(mnemonic, reg, reg, other)

    def add_state(self, state: Words, words: int = STATE_WORDS) -> None:
        """Section 6.2.2, step 4."""
        self.combine("add", STATE[:words], state)

    def open_block(self) -> None:
        """Makes room for W[0] to W[15]."""
        self.move_sp(self.w(loops.stack_at(0)))

    def load_recent(self) -> None:
        self.load([word(t) for t in loops.RECENT], self.w(loops.RECENT[0]))

    def compress(self, state: Words, constants: Words, words: int = STATE_WORDS) -> None:
        """Compresses the open block, and leaves the first words of the new state in STATE."""
        self.load_recent()
        self.asm.mov(ONE, 1)
        self._compress_recent(state, constants, words)

    def compress_bytes(
        self, block: Words, state: Words, constants: Words, back: str | None = None
    ) -> None:
        """Updates a state, with ONE set. The block has any alignment, and may be the open one."""
        low = R[4:8]  # whose instructions are short
        for t in range(0, STATE_WORDS, len(low)):
            self.load_big_endian(low, block + t)
            self.store(low, self.w(t))
        later = [word(t) for t in range(STATE_WORDS, BLOCK_WORDS)]
        self.load_big_endian(later, block + STATE_WORDS)
        self.store(later[:-1], self.w(STATE_WORDS))  # the schedule stores the last
        self._compress_recent(state, constants, STATE_WORDS, back)
        self.store_state(state)

    def _compress_recent(
        self, state: Words, constants: Words, words: int, back: str | None = None
    ) -> None:
        self.load([word(BLOCK_WORDS)], self.w(0))
        self.schedule(BLOCK_WORDS)
        self.load_state(state)
        self.rounds(0, constants, back)
        self.add_state(state, words)


@contextmanager
def _function(frame: Frame, saved: Sequence[Reg], exported: bool) -> Iterator[Frame]:
    with frame.asm.function(frame.name, exported=exported):
        loops.start_cache_line(frame.asm)  # or the linker would decide how many lines it takes
        top = frame.save([*saved, LR])[0]
        yield frame
        frame.move_sp(top)
        frame.asm.pop([*saved, PC])


def function(asm: Assembler, name: str, exported: bool = False) -> AbstractContextManager[Frame]:
    """A function that C may call."""
    return _function(Frame(asm, name), STATE, exported)


def subroutine(asm: Assembler, name: str, top: Words = CALLERS_SP) -> AbstractContextManager[Frame]:
    """It keeps no register. To use its caller's slots, give the caller's sp as `top`."""
    return _function(Frame(asm, name, top), (), exported=False)
