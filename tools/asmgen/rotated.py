"""Words whose rotation is left to the instruction that consumes them, where it is free."""

from dataclasses import dataclass

from asmgen.assembler import Reg, Shifted


@dataclass(frozen=True)
class Word:
    """A register that holds a word rotated left by `rotation` bits."""

    reg: Reg
    rotation: int = 0

    def at(self, rotation: int) -> Shifted:
        """The word rotated left by `rotation` bits, as a last operand."""
        return self.reg.ror(self.rotation - rotation)
