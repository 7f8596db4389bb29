"""Python objects behind the library's callback structs."""

import ctypes as c
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import Any, Final, NamedTuple, Protocol

from hbsm4.native import interrupts, types
from hbsm4.native.types import Status

Data = bytes | Callable[[], Iterable[bytes]]
"""Bytes, or a function that gives them in pieces, from the start, each time that it is called."""


def pieces_of(data: Data) -> Iterable[bytes]:
    return data() if callable(data) else [data]


class Node(NamedTuple):
    """hbs_node_name: the root of the position-th subtree of 2^height leaves in one tree."""

    tree: int
    level: int
    height: int
    position: int
    leaf: int = 0
    """For a node of FORS, the one-time key above it."""

    def children(self) -> tuple["Node", "Node"]:
        left = self._replace(height=self.height - 1, position=2 * self.position)
        return left, left._replace(position=left.position + 1)


class Store(Protocol):
    """hbs_store: durable storage for the first index that was never handed out."""

    def load(self) -> int: ...

    def commit(self, first_unused: int) -> None: ...


class InKey(Enum):
    IN_KEY = auto()


IN_KEY: Final = InKey.IN_KEY
"""hbs_store_in_key: the index lives in the secret key alone, which the caller saves."""


class Bridge:
    """Makes the structs for one caller. An exception cannot cross C, so a callback that raises
    reports a failure to the library, and the exception is raised again after the call."""

    def __init__(self) -> None:
        self._failure: BaseException | None = None

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Surrounds a call into the library."""
        with interrupts.held():
            try:
                yield
            finally:
                failure, self._failure = self._failure, None
            if failure is not None:
                raise failure

    def _guard(self, action: Callable[..., object]) -> Callable[..., int]:
        def guarded(_struct: int, *arguments: object) -> int:
            if self._failure is None:
                try:
                    interrupts.deliver()
                    action(*arguments)
                    interrupts.deliver()
                except BaseException as failure:
                    self._failure = failure
            return int(Status.OK if self._failure is None else Status.IO_FAILED)

        return guarded

    def source(self, data: Data) -> types.Source:
        if not callable(data):
            return types.Source(bytes(data), len(data))
        source = types.Source()
        pieces: Iterator[bytes] | None = None

        def refill() -> None:
            nonlocal pieces
            pieces = pieces or filter(None, data())
            piece = bytes(next(pieces, b""))
            source.next, source.left = piece, len(piece)

        def rewind() -> None:
            nonlocal pieces
            pieces = None

        source.refill = types.SourceCallback(self._guard(refill))
        source.rewind = types.SourceCallback(self._guard(rewind))
        return source

    def sink(self, write: Callable[[bytes], object]) -> types.Sink:
        return types.Sink(types.BytesCallback(self._guard(lambda at, n: write(c.string_at(at, n)))))

    def random(self, draw: Callable[[int], bytes]) -> types.Random:
        return types.Random(types.BytesCallback(self._guard(lambda at, n: _put(at, draw(n), n))))

    def store(self, store: Store, batch: int) -> types.Store:
        def load(out: Any) -> None:
            out[0] = store.load()

        load_callback = types.LoadCallback(self._guard(load))
        return types.Store(load_callback, types.CommitCallback(self._guard(store.commit)), batch)

    def cache(
        self, find: Callable[[Node], bytes | None], n: int, keeps_nodes: bool
    ) -> types.NodeCache:
        """A cache cannot stop the library, which computes whatever it is not given. That may take
        hours, so the cache goes on answering after a failure or Ctrl-C. If the key keeps no nodes,
        any answer will then do: the call raises, and a sink takes nothing more."""

        def callback(_struct: int, name: Any, out: int) -> bool:
            try:
                if self._failure is not None and not keeps_nodes:
                    return True
                node = find(Node(*(getattr(name[0], member) for member, _ in name[0]._fields_)))
                if node is not None:
                    _put(out, node, n)
                return node is not None
            except BaseException as failure:
                self._failure = self._failure or failure
                return not keeps_nodes

        return types.NodeCache(types.FindCallback(callback))


def _put(address: int, data: bytes, length: int) -> None:
    if len(data) != length:
        raise ValueError(f"{length} bytes were asked for, and {len(data)} given")
    c.memmove(address, data, length)
