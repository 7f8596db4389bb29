"""Gimli's rounds on a state that lies in twelve registers.

An SP-box is nine operations if both of its rotations are free. That of y always is: it stays
pending, and each instruction that reads y applies it. That of x is free only if x arrives rotated
already, because two of the instructions that read x use their shift for something else. The new x
can inherit the pending rotation of y, which changes by 9 bits a round and is the right one in every
eighth. Adding a round constant also rotates one x for nothing.
"""

from collections.abc import Iterable

from asmgen.assembler import LR, WORD_BITS, WORD_BYTES, WORD_MASK, Assembler, R, Reg, Shifted, ror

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
        self.x = [reg.ror(x_rotation) for reg in STATE[:4]]
        self.y = [reg.ror(0) for reg in STATE[4:8]]
        self.z = STATE[8:]
        self.constants: dict[int, Reg] = {}  # by round, those that are in the FPU

    def adopt(self, other: "State") -> None:
        """Takes over the layout that other code leaves."""
        self.x, self.y = list(other.x), list(other.y)

    def registers(self, column: int) -> tuple[Reg, Reg, Reg]:
        return self.x[column].reg, self.y[column].reg, self.z[column]

    def rotated(self, word: Shifted, rotation: int) -> Shifted:
        """The word with exactly this rotation pending, at the cost of a cycle if it has another."""
        if word.bits != rotation:
            self.asm.ror(word.reg, word.reg, word.rol(rotation).bits)
        return word.reg.ror(rotation)

    def rotate_x(self, rotation: int, columns: Iterable[int] = COLUMNS) -> None:
        for column in columns:
            self.x[column] = self.rotated(self.x[column], rotation)

    def sp_box(self, column: int, plain: bool = False) -> None:
        """One column of one round. With `plain`, the new x and y are not rotated."""
        asm, (for_z, for_y) = self.asm, SCRATCH
        self.rotate_x(X_ROTATION, [column])
        x, y, z = self.registers(column)
        asm.and_(for_z, z, self.y[column].rol(Y_ROTATION))
        asm.eor(for_z, x, for_z.lsl(Z_SHIFT))
        asm.orr(for_y, x, z)
        asm.eor(for_y, x, for_y.lsl(Y_SHIFT))
        self.only_x(column, plain)
        asm.eor(z, for_z, z.lsl(1))
        # Once x has inherited y's rotation, y restarts from 0, which leads to that one soonest.
        restart = plain or self._lead(column) == X_ROTATION
        self.y[column] = self._add_y(y, for_y, column, keep_rotation=not restart)

    def only_x(self, column: int, plain: bool = False) -> None:
        """The new x of a column: all that a permutation's last squeeze needs of its last round."""
        x = self.rotated(self.x[column], X_ROTATION).reg
        self.asm.and_(x, x, self.y[column].rol(Y_ROTATION))
        self.asm.eor(x, self.z[column], x.lsl(X_SHIFT))
        keep_rotation = not plain and self._lead(column) == X_ROTATION
        self.x[column] = self._add_y(x, x, column, keep_rotation)

    def _lead(self, column: int) -> int:
        """The rotation of y's register, counted from y as the SP-box reads it."""
        return (self.y[column].bits - Y_ROTATION) % WORD_BITS

    def _add_y(self, out: Reg, term: Reg, column: int, keep_rotation: bool) -> Shifted:
        """Adds the rotated y to an unrotated term. The sum inherits the rotation of either."""
        y = self.y[column]
        if keep_rotation:
            self.asm.eor(out, y.reg, term.rol(self._lead(column)))
            return out.ror(self._lead(column))
        self.asm.eor(out, term, y.rol(Y_ROTATION))
        return out.ror(0)

    def swap(self, number: int, columns: Iterable[int] = COLUMNS) -> None:
        old = list(self.x)
        for column in columns:
            self.x[column] = old[column ^ SWAPS.get(number % 4, 0)]

    def add(self, column: int, addend: Shifted) -> None:
        """Adds a word to an x. If the word is rotated as the SP-box wants x, so is the sum."""
        x = self.x[column]
        if addend.bits == X_ROTATION:
            self.asm.eor(x.reg, addend.reg, x.rol(X_ROTATION))
            self.x[column] = x.reg.ror(X_ROTATION)
        else:
            self.asm.eor(x.reg, x.reg, addend.rol(x.bits))

    def add_immediate(self, column: int, value: int) -> None:
        x = self.x[column]
        self.asm.eor(x.reg, x.reg, rol(value, x.bits))

    def pad(self, used_bytes: int = 0) -> None:
        column, byte = divmod(used_bytes, WORD_BYTES)
        self.add_immediate(column, PAD_FIRST << 8 * byte)
        self.add_immediate(COLUMNS[-1], PAD_LAST)

    def add_constant(self, column: int, number: int) -> None:
        """Adds the constant of the round with this number to an x."""
        if number in self.constants:
            self.asm.vmov(SCRATCH[0], self.constants[number])
        else:
            self.asm.constant(SCRATCH[0], rotated_constant(number))
        self.add(column, SCRATCH[0].ror(X_ROTATION))

    def mix(self, number: int, columns: Iterable[int] = COLUMNS) -> None:
        """What follows a round's SP-boxes."""
        self.swap(number, columns)
        if has_constant(number) and 0 in columns:
            self.add_constant(0, number)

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
