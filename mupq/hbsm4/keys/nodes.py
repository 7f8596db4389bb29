"""Tree nodes computed on every core, for the library to build its traversal state or its key from.

Each tree is cut at one height, and the row of nodes there is kept. Nodes above the row are hashed
from it on demand. The library computes those below it, which are cheap.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial

from hbsm4.catalog import Scheme, trees
from hbsm4.native import Signer
from hbsm4.native.callbacks import Node
from hbsm4.toolchain.processors import available_processors as cores

Rows = dict[tuple[int, int], bytes]
"""By level and tree, the leftmost nodes of the tree's row."""
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Given the hash calls to come, a function to tell of those that are done."""

MAX_ROW_HEIGHT = 13
"""A row has at most 2^13 nodes: 256 KB, and seconds of work for each in the tallest tree."""
_QUICK_CALLS = 1 << 22


@dataclass
class Nodes:
    scheme: Scheme
    seed: bytes = field(repr=False)
    rows: Rows = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._signer = Signer(self.scheme)

    def cut(self, level: int) -> int:
        """The height of a level's rows."""
        return max(trees.TIER_HEIGHT, self.scheme.heights[level] - MAX_ROW_HEIGHT)

    def find(self, name: Node) -> bytes | None:
        """The library's node cache."""
        return self._hash_up(name, self.rows[name.level, name.tree]) if self.has(name) else None

    def has(self, name: Node) -> bool:
        row = self.rows.get((name.level, name.tree))
        if not row or (above := name.height - self.cut(name.level)) < 0:
            return False
        return len(row) >= self.scheme.n * ((name.position + 1) << above)

    @property
    def are_worth_keeping(self) -> bool:
        """In the node cache. A stateless key signs quickly without, unless its top tree is tall."""
        scheme = self.scheme
        is_tall = scheme.fors_trees and scheme.leaf_calls(0) << scheme.heights[0] > _QUICK_CALLS
        return bool(scheme.stateful or is_tall)

    def _hash_up(self, name: Node, row: bytes) -> bytes:
        n = self.scheme.n
        if name.height == self.cut(name.level):
            return row[n * name.position : n * (name.position + 1)]
        left, right = (self._hash_up(child, row) for child in name.children())
        return self._signer.parent(self.seed, name, left, right)

    def _wanted(self, index: int) -> dict[tuple[int, int], int]:
        """The lengths of the rows that the state for an index is built from: all of each level's
        tree, and as much of the next one as is used of this. A stateless key has one tree."""
        wanted = {}
        heights = self.scheme.heights[: None if self.scheme.stateful else 1]
        for level, height in enumerate(heights):
            # Only trees of Winternitz keys have rows, and a low one is kept leaf by leaf.
            if self.scheme.widths and height > trees.TIER_HEIGHT + 1:
                tree, leaf = divmod(index >> sum(heights[level + 1 :]), 1 << height)
                wanted[level, tree] = 1 << height - self.cut(level)
                if tree + 1 < 1 << sum(heights[:level]):
                    wanted[level, tree + 1] = leaf >> self.cut(level)
        return wanted

    def forget_before(self, index: int) -> None:
        wanted = self._wanted(index)
        self.rows = {tree: row for tree, row in self.rows.items() if tree in wanted}

    def compute(self, index: int, progress: Progress, jobs: int | None = None) -> None:
        """Fills in what the state for an index needs."""
        missing = [
            Node(tree, level, self.cut(level), position)
            for (level, tree), length in self._wanted(index).items()
            for position in range(len(self.rows.get((level, tree), b"")) // self.scheme.n, length)
        ]
        if not missing:
            return
        pool = ThreadPoolExecutor(jobs or cores())  # the library runs outside Python's lock
        try:
            with progress(sum(map(self.calls, missing))) as advance:
                nodes = pool.map(partial(self._signer.node, self.seed), missing)
                for name, node in zip(missing, nodes, strict=True):
                    tree = name.level, name.tree
                    self.rows[tree] = self.rows.get(tree, b"") + node
                    advance(self.calls(name))
        finally:
            pool.shutdown(cancel_futures=True)

    def calls(self, name: Node) -> int:
        return self.scheme.leaf_calls(name.level) << name.height
