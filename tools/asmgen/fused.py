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


def define(
    asm: Assembler,
    name: str,
    chain: str,
    open_tree: str = "0",
    open_leaf: str = "0",
    node: str = "0",
    chains: str = "0",
    open_key: str = "0",
    *,
    prepared_bytes: int = 0,
) -> None:
    """Defines an hbs_fused. The suite does the work of any member that is left out."""
    with asm.table(name, exported=True):
        members = [open_tree, open_leaf, chain, node, chains, open_key, str(prepared_bytes)]
        asm.words(members, per_line=1)
