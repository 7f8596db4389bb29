"""Code for the dataflow compiler, on words whose rotations are left to those who read them."""

from dataclasses import dataclass, field

from asmgen.assembler import WORD_BITS, Reg, is_immediate, ror
from asmgen.dataflow.code import Area, Code, Op, Slot, Value

Location = Reg | int
"""A register, or the number of a word in the stack frame."""


@dataclass(frozen=True, slots=True)
class Rotated:
    """A word that is `value` rotated right by `bits`. Whoever reads it rotates it, for free."""

    value: Value
    bits: int = 0


Word = Rotated | int


def rotate_left(word: Word, bits: int) -> Word:
    if isinstance(word, int):
        return ror(word, -bits)
    return Rotated(word.value, (word.bits - bits) % WORD_BITS)


@dataclass
class Block(Code):
    """Instructions, with the registers and slots where values arrive and where they must be left.

    Loads may move before stores, so a block must not read memory that it has written.
    """

    entry_registers: list[Reg] = field(default_factory=list)
    exit_registers: list[Reg] | None = None  # None lets the exits stay where they are computed
    saved: dict[Value, Slot] = field(default_factory=dict)
    slots: dict[int, Slot] = field(default_factory=dict)

    def _slot(self, number: int) -> Slot:
        return self.slots.setdefault(number, Slot(Area.NAMED, number))

    def take(self, location: Location) -> Value:
        if isinstance(location, int):
            return Value(home=self._slot(location))
        self.entry.append(Value())
        self.entry_registers.append(location)
        return self.entry[-1]

    def leave(self, value: Value, location: Location) -> None:
        if isinstance(location, int):
            self.saved[value] = self._slot(location)
        else:
            self.exit.append(value)
            self.exit_registers = [*(self.exit_registers or []), location]

    def set_flags(self, mnemonic: str, *ins: Value, immediate: int | None = None) -> None:
        """Nothing else in a block changes the flags, so they last until its end."""
        self.ops.append(Op(mnemonic, [], [*ins], immediate=immediate))

    def load_word(self, base: Value, offset: int) -> Rotated:
        return Rotated(self.load(base, offset))

    def settle(self, word: Word, bits: int = 0) -> Value:
        """The word with exactly this rotation pending, at the cost of a cycle if it has another."""
        assert isinstance(word, Rotated)
        if word.bits == bits:
            return word.value
        return self.compute("ror", word.value, immediate=(word.bits - bits) % WORD_BITS)

    def xor(self, a: Word, b: Word, prefer: int | None = None) -> Word:
        """The result inherits a's pending rotation, or b's if that is the preferred one."""
        if isinstance(a, int):
            return a ^ b if isinstance(b, int) else self.xor(b, a)
        if isinstance(b, int):
            if b == 0:
                return a
            constant = ror(b, -a.bits)
            assert is_immediate(constant)
            return Rotated(self.compute("eor", a.value, immediate=constant), a.bits)
        return self._combine("eor", *((b, a) if b.bits == prefer else (a, b)))

    def and_not(self, a: Word, b: Word) -> Word:
        assert isinstance(a, Rotated) and isinstance(b, Rotated)
        return self._combine("bic", a, b)

    def _combine(self, mnemonic: str, a: Rotated, b: Rotated) -> Rotated:
        bits = (b.bits - a.bits) % WORD_BITS
        out = self.compute(mnemonic, a.value, b.value, shift=("ror", bits) if bits else None)
        return Rotated(out, a.bits)

    def _saves(self, values: list[Value]) -> list[Op]:
        """A value that is evicted later comes back from this slot, and needs no spill."""
        saved = [value for value in values if value in self.saved]
        return [Op("str", [], [value], address=self.saved[value], final=True) for value in saved]

    def pruned(self) -> Code:
        """Without what leads to no store, flag or exit, such as most of a last round."""
        needed = {*self.exit, *self.saved}
        backwards = []
        for op in reversed(self.ops):
            if not op.outs or op.outs[0] in needed:
                needed.update(op.ins)
                backwards += [*self._saves(op.outs), op]
        return Code(self.entry, self._saves(self.entry) + backwards[::-1], self.exit)
