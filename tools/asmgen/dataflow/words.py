"""Expressions on 32-bit words.

Equal expressions are one object, and constants fold as they are built. Each word has the level of
its most changeable input, so a part of a formula that does not change from one hash call to the
next is computed outside the loop without anyone asking for it.

Sums and stores are computed in the order in which they were written. Everything else is computed
as late as possible.
"""

import itertools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

from asmgen.assembler import WORD_BITS, WORD_BYTES, WORD_MASK, is_immediate, ror


class Level(IntEnum):
    """How often a word changes: never, or for each tree, call, loop iteration or hash."""

    CONSTANT = 0
    TREE = 1
    CALL = 2
    LOOP = 3
    INNER_LOOP = 4
    HASH = 5


SHIFTS = ("ror", "lsr", "lsl")

_FOLD: dict[str, Callable[..., int]] = {
    "eor": operator.xor,
    "and": operator.and_,
    "bic": lambda a, b: a & ~b,
    "sub": operator.sub,
    "ror": ror,
    "lsr": operator.rshift,
    "lsl": operator.lshift,
}
_serials = itertools.count()


@dataclass(eq=False)
class Word:
    """One operation on earlier words. `number` is a constant's value, a shift or an offset."""

    op: str
    args: tuple["Word", ...]
    number: int
    level: Level
    order: int | None = field(default=None, repr=False)

    def __xor__(self, other: "Word") -> "Word":
        return _commutative("eor", self, other)

    def __and__(self, other: "Word") -> "Word":
        return _commutative("and", self, other)

    def __sub__(self, other: "Word") -> "Word":
        return ZERO if self is other else operation("sub", self, other)

    def without(self, other: "Word") -> "Word":
        """self & ~other."""
        return operation("bic", self, other)

    def ror(self, bits: int) -> "Word":
        return self._shift("ror", bits % WORD_BITS)

    def __rshift__(self, bits: int) -> "Word":
        return self._shift("lsr", bits)

    def __lshift__(self, bits: int) -> "Word":
        return self._shift("lsl", bits)

    def _shift(self, kind: str, bits: int) -> "Word":
        if self.level == Level.CONSTANT:
            return constant(_FOLD[kind](self.number, bits))
        return _intern(kind, (self,), bits) if bits else self

    def byte_swapped(self) -> "Word":
        if self.level == Level.CONSTANT:
            return constant(int.from_bytes(self.number.to_bytes(WORD_BYTES, "big"), "little"))
        return self.args[0] if self.op == "rev" else operation("rev", self)

    def load(self, count: int, offset: int = 0) -> list["Word"]:
        """The words from this address plus `offset` on. Two loads of one address stay two loads."""
        return [Word("ldr", (self,), offset + WORD_BYTES * i, self.level) for i in range(count)]

    def store(self, values: Iterable["Word"], offset: int = 0) -> list["Word"]:
        return [
            Word("str", (value, self), offset + WORD_BYTES * i, self.level).now()
            for i, value in enumerate(values)
        ]

    def load_big_endian(self, count: int) -> list["Word"]:
        return [word.byte_swapped() for word in self.load(count)]

    def store_big_endian(self, values: Iterable["Word"]) -> list["Word"]:
        return self.store(value.byte_swapped() for value in values)

    def now(self) -> "Word":
        """Gives the word the next position in the order of computation, unless it has one."""
        if self.order is None:
            self.order = next(_serials)
        return self


@cache
def _intern(op: str, args: tuple[Word, ...], number: int) -> Word:
    return Word(op, args, number, max((arg.level for arg in args), default=Level.CONSTANT))


def constant(value: int) -> Word:
    return _intern("constant", (), value & WORD_MASK)


ZERO, ONE = constant(0), constant(1)


def operation(mnemonic: str, *args: Word) -> Word:
    if mnemonic in _FOLD and all(arg.level == Level.CONSTANT for arg in args):
        return constant(_FOLD[mnemonic](*(arg.number for arg in args)))
    return _intern(mnemonic, args, 0)


def both(mnemonic: str, *args: Word) -> tuple[Word, Word]:
    """The low and the high result of a long multiplication."""
    low = operation(mnemonic, *args)
    return low, operation("high", low)


def mark(word: Word) -> Word:
    """The same word. Where it is computed stands a label, by which a profile counts hash calls."""
    return operation("mark", word)


def variable(level: Level) -> Word:
    """A word that arrives in a register, or that lives in memory which a kernel has given it."""
    return Word("variable", (), 0, level)


def compare(first: Word, second: Word) -> Word:
    """Sets the flags, for a branch after the block."""
    return operation("cmp", first, second).now()


def _commutative(mnemonic: str, left: Word, right: Word) -> Word:
    """Only an instruction's last operand can be shifted or be an immediate."""
    if left.level == Level.CONSTANT or (_is_shift(left, right) and not _is_shift(right, left)):
        left, right = right, left
    return operation(mnemonic, left, right)


def _is_shift(word: Word, beside: Word) -> bool:
    return word.op in SHIFTS and word.level >= beside.level


def add(*terms: Word) -> Word:
    """A sum, taken from left to right, with the terms of lower levels summed beforehand.

    UMAAL adds two plain terms at once, and ADD adds a shifted or an immediate one.
    """
    level = max(term.level for term in terms)
    if level == Level.CONSTANT:
        return constant(sum(term.number for term in terms))

    def needs_add(term: Word) -> bool:
        if term.level == Level.CONSTANT:
            return is_immediate(term.number)
        return term.op in SHIFTS and term.level == level

    rest = [term for term in terms if term.level == level]
    if early := [term for term in terms if term.level < level]:
        offset = add(*early)
        if offset is not ZERO:
            rest.insert(terms.index(early[0]), offset)
    total = next((term for term in rest if not needs_add(term)), None)
    total = total or next(term for term in rest if term.level == level)
    rest.remove(total)
    while rest:
        term = rest.pop(0)
        partner = next((other for other in rest if not needs_add(other)), None)
        if needs_add(term) or partner is None:
            total = operation("add", total, term)
        else:
            rest.remove(partner)
            total = operation("add3", total, term, partner)
    return total.now()
