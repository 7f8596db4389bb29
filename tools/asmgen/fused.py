"""The interface of common/hash/fused.h, as assembly sees it."""

from enum import IntEnum

from asmgen.assembler import WORD_BYTES, Assembler


class Place(IntEnum):
    """Offsets of the members of hbs_place."""

    SEED = 0 * WORD_BYTES
    PREPARED = 1 * WORD_BYTES
    LAYER = 2 * WORD_BYTES
    TREE_HIGH = 3 * WORD_BYTES
    TREE_LOW = 4 * WORD_BYTES
    TYPE = 5 * WORD_BYTES
    LEAF = 6 * WORD_BYTES


MEMBERS = ("open_tree", "open_leaf", "chain", "node", "chains", "open_key")
"""The functions of an hbs_fused, in order. Its last member, prepared_bytes, follows them."""


class Symbols:
    """Names the functions of one fused kernel, such as "lms_sha256", and defines its hbs_fused."""

    def __init__(self, name: str) -> None:
        self.name, self.members = name, ["0"] * len(MEMBERS)

    def symbol(self, part: str) -> str:
        return f"hbs_kernel_{self.name}_{part}"

    def member(self, member: str) -> str:
        """The same symbol, which the hbs_fused will then point to."""
        self.members[MEMBERS.index(member)] = self.symbol(member)
        return self.symbol(member)

    def define(self, asm: Assembler, prepared_bytes: int = 0) -> Assembler:
        """Completes the file. The suite does the work of any member that was not named."""
        with asm.table(f"hbs_fused_{self.name}", exported=True):
            asm.words([*self.members, str(prepared_bytes)], per_line=1)
        return asm
