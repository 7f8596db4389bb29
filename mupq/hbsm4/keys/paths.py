"""The authentication paths of one SLH-DSA signature, computed on every core.

The library asks its node cache for one sibling after another. Its first question on a path tells
the rest of that path, and its very first tells every path of the hypertree too.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

from hbsm4.keys.nodes import Nodes, Progress
from hbsm4.native import Signer, interrupts
from hbsm4.native.callbacks import Node
from hbsm4.toolchain.processors import available_processors

_FEWEST_CALLS, _MOST_CALLS = 1 << 14, 1 << 18
"""Of a thread's task. The library computes a smaller subtree itself, and a larger one is split."""


class _Paths:
    def __init__(self, nodes: Nodes, pool: Executor, advance: Callable[[int], None]) -> None:
        self._nodes, self._pool, self._advance = nodes, pool, advance
        self._signer = Signer(nodes.scheme)
        self._tasks: dict[Node, Future[bytes]] = {}

    def find(self, name: Node) -> bytes | None:
        scheme = self._nodes.scheme
        if name.level == len(scheme.heights) and name.height == 0:
            self._start_path(name, scheme.fors_height)
            if name.position >> scheme.fors_height == 0:
                self._start_hypertree(name.tree, name.leaf)
        if self._nodes.has(name):
            return self._nodes.find(name)
        if self._nodes.calls(name) < _FEWEST_CALLS:
            self._advance(self._nodes.calls(name))
            return None
        return self._join(name)

    def _start_hypertree(self, tree: int, leaf: int) -> None:
        heights = self._nodes.scheme.heights
        for level in reversed(range(len(heights))):
            self._start_path(Node(tree, level, 0, leaf ^ 1), heights[level])
            tree, leaf = divmod(tree, 1 << heights[level])

    def _start_path(self, lowest: Node, length: int) -> None:
        for height in range(length):
            sibling = lowest._replace(height=height, position=(lowest.position ^ 1) >> height ^ 1)
            if self._nodes.calls(sibling) >= _FEWEST_CALLS and not self._nodes.has(sibling):
                self._start(sibling)

    def _start(self, name: Node) -> None:
        if name.height and self._nodes.calls(name) > _MOST_CALLS:
            for child in name.children():
                self._start(child)
        else:
            self._tasks[name] = self._pool.submit(self._signer.node, self._nodes.seed, name)

    def _join(self, name: Node) -> bytes:
        if name not in self._tasks:
            return self._signer.parent(self._nodes.seed, name, *map(self._join, name.children()))
        interrupts.deliver()
        node = self._tasks.pop(name).result()
        self._advance(self._nodes.calls(name))
        return node


@contextmanager
def on_every_core(
    nodes: Nodes, progress: Progress, jobs: int | None = None
) -> Iterator[Callable[[Node], bytes | None]]:
    """A node cache for one signature. It takes what it can from the key's rows."""
    scheme = nodes.scheme
    top = Node(0, 0, scheme.heights[0], 0)
    calls = scheme.building_calls() - nodes.has(top) * (
        nodes.calls(top) - nodes.calls(top._replace(height=nodes.cut(0)))
    )
    pool = ThreadPoolExecutor(jobs or available_processors())
    try:
        with progress(calls) as advance:
            yield _Paths(nodes, pool, advance).find
    finally:
        pool.shutdown(cancel_futures=True)
