"""Gimli's rounds on a state that lies in twelve registers.

An SP-box is nine operations if both of its rotations are free. That of y always is: it stays
pending, and each instruction that reads y applies it. That of x is free only if x arrives rotated
already, because two of the instructions that read x use their shift for something else. The new x
can inherit the pending rotation of y, which changes by 9 bits a round and is the right one in every
eighth. Adding a round constant also rotates one x for nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from asmgen.assembler import LR, WORD_BITS, WORD_BYTES, WORD_MASK, Assembler, R, Reg, ror
from asmgen.rotated import Word

ROUNDS = range(24, 0, -1)
COLUMNS = range(4)
RATE_WORDS = len(COLUMNS)
STATE = R[:12]
SCRATCH = (R[12], LR)

# The SP-box rotates x and y left by these, then shifts one term of each new word.
X_ROTATION, Y_ROTATION = 24, 9
X_SHIFT, Y_SHIFT, Z_SHIFT = 3, 1, 2

# A swap gives column c the x of column c ^ SWAPS[round % 4]. A constant follows the small swap.
SMALL_SWAP, BIG_SWAP = 1, 2
SWAPS = {0: SMALL_SWAP, 2: BIG_SWAP}
ROUND_CONSTANT = 0x9E377900

# Gimli-Hash adds these after the message, and to the last byte of the rate.
PAD_FIRST, PAD_LAST = 0x1F, 0x80 << 24


def rol(value: int, bits: int) -> int:
    return ror(value, -bits)


def has_constant(number: int) -> bool:
    return SWAPS.get(number % 4) == SMALL_SWAP


def rotated_constant(number: int) -> int:
    return rol(ROUND_CONSTANT ^ number, X_ROTATION)


class State:
    """Where the rows x, y and z are. Its methods emit code, and track rotations and swaps."""

    def __init__(self, asm: Assembler, x_rotation: int = 0) -> None:
        self.asm = asm
        self.x = [Word(reg, x_rotation) for reg in STATE[:4]]
        self.y = [Word(reg) for reg in STATE[4:8]]
        self.z = STATE[8:]
        self.fetch_constant: Callable[[Reg, int], None] = lambda out, number: asm.constant(
            out, rotated_constant(number)
        )

    def adopt(self, other: "State") -> None:
        """Takes over the layout that other code leaves."""
        self.x, self.y = list(other.x), list(other.y)

    def rotated(self, word: Word, rotation: int) -> Word:
        if word.rotation != rotation:
            self.asm.ror(word.reg, word.reg, word.at(rotation).bits)
        return replace(word, rotation=rotation)

    def sp_box(self, column: int, plain: bool = False) -> None:
        """One column of one round. With `plain`, the new x and y are not rotated."""
        asm, (for_z, for_y) = self.asm, SCRATCH
        x, y, z = self.rotated(self.x[column], X_ROTATION).reg, self.y[column], self.z[column]
        asm.and_(for_z, z, y.at(Y_ROTATION))
        asm.eor(for_z, x, for_z.lsl(Z_SHIFT))
        asm.orr(for_y, x, z)
        asm.eor(for_y, x, for_y.lsl(Y_SHIFT))
        self.only_x(column, plain, already_rotated=True)
        asm.eor(z, for_z, z.lsl(1))
        # Once x has inherited its rotation, y restarts from none, which returns to it soonest.
        restart = plain or self._lead(column) == X_ROTATION
        self.y[column] = self._add_y(y.reg, for_y, column, keep_rotation=not restart)

    def only_x(self, column: int, plain: bool = False, already_rotated: bool = False) -> None:
        """The new x of a column: all that a permutation's last squeeze needs of its last round."""
        word = self.x[column]
        x = word.reg if already_rotated else self.rotated(word, X_ROTATION).reg
        self.asm.and_(x, x, self.y[column].at(Y_ROTATION))
        self.asm.eor(x, self.z[column], x.lsl(X_SHIFT))
        keep_rotation = not plain and self._lead(column) == X_ROTATION
        self.x[column] = self._add_y(x, x, column, keep_rotation)

    def _lead(self, column: int) -> int:
        """The rotation of y's register, counted from y as the SP-box reads it."""
        return (self.y[column].rotation - Y_ROTATION) % WORD_BITS

    def _add_y(self, out: Reg, term: Reg, column: int, keep_rotation: bool) -> Word:
        """Adds the rotated y to an unrotated term. The sum inherits the rotation of either."""
        y = self.y[column]
        if keep_rotation:
            self.asm.eor(out, y.reg, Word(term).at(self._lead(column)))
            return Word(out, self._lead(column))
        self.asm.eor(out, term, y.at(Y_ROTATION))
        return Word(out)

    def swap(self, number: int, columns: Iterable[int] = COLUMNS) -> None:
        old = list(self.x)
        for column in columns:
            self.x[column] = old[column ^ SWAPS.get(number % 4, 0)]

    def add(self, column: int, addend: Word) -> None:
        """Adds a word to an x. If the word is rotated as the SP-box wants x, so is the sum."""
        x = self.x[column]
        if addend.rotation == X_ROTATION:
            self.asm.eor(x.reg, addend.reg, x.at(X_ROTATION))
            self.x[column] = replace(x, rotation=X_ROTATION)
        else:
            self.asm.eor(x.reg, x.reg, addend.at(x.rotation))

    def add_immediate(self, column: int, value: int) -> None:
        x = self.x[column]
        self.asm.eor(x.reg, x.reg, rol(value, x.rotation))

    def pad(self, used_bytes: int = 0) -> None:
        column, byte = divmod(used_bytes, WORD_BYTES)
        self.add_immediate(column, PAD_FIRST << 8 * byte)
        self.add_immediate(COLUMNS[-1], PAD_LAST)

    def mix(self, number: int, columns: Iterable[int] = COLUMNS) -> None:
        """What follows a round's SP-boxes."""
        self.swap(number, columns)
        if has_constant(number) and 0 in columns:
            self.fetch_constant(SCRATCH[0], number)
            self.add(0, Word(SCRATCH[0], X_ROTATION))

    def run(self, rounds: Iterable[int], plain: bool = False) -> None:
        for number in rounds:
            self.asm.comment(f"round {number}")
            for column in COLUMNS:
                self.sp_box(column, plain and number == ROUNDS[-1])
            self.mix(number)

    def run_last_for_x(self) -> None:
        self.asm.comment(f"round {ROUNDS[-1]}, for x alone")
        for column in COLUMNS:
            self.only_x(column)


def permuted(words: list[int]) -> list[int]:
    """The permutation on numbers, for prefixes that are the same under every key."""
    xs, ys, zs = words[:4], words[4:8], words[8:]
    for number in ROUNDS:
        for c in COLUMNS:
            x, y, z = rol(xs[c], X_ROTATION), rol(ys[c], Y_ROTATION), zs[c]
            zs[c] = (x ^ z << 1 ^ (y & z) << Z_SHIFT) & WORD_MASK
            ys[c] = (y ^ x ^ (x | z) << Y_SHIFT) & WORD_MASK
            xs[c] = (z ^ y ^ (x & y) << X_SHIFT) & WORD_MASK
        xs = [xs[c ^ SWAPS.get(number % 4, 0)] for c in COLUMNS]
        if has_constant(number):
            xs[0] ^= ROUND_CONSTANT ^ number
    return [*xs, *ys, *zs]
