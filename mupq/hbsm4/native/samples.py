"""Keys and signatures for measuring a verifier alone."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count

from hbsm4.catalog import Scheme
from hbsm4.native.callbacks import IN_KEY, Node
from hbsm4.native.calls import Signer

_CALLS_PER_ATTEMPT = 20_000
"""Of those in the processor's vectors, so many take as long as a few attempts at a signature."""
_TALLEST_WHOLE = 8
"""Higher nodes are made from their children, so that a signature finds those ready."""


@dataclass(frozen=True)
class Samples:
    public_key: bytes
    signatures: tuple[bytes, ...]


def sparse_signer(scheme: Scheme, signatures: int) -> Signer:
    """A signer whose keys are good for their first few signatures only, and so are quick to make.

    Every subtree that holds none of those leaves has arbitrary bytes for its root. The one-time
    signatures are genuine and the root is the true one of that tree, so a verifier does exactly the
    work that it does for a real key.
    """

    def arbitrary(node: Node) -> bytes | None:
        first_leaf = (node.tree << scheme.heights[node.level]) + (node.position << node.height)
        if first_leaf << sum(scheme.heights[node.level + 1 :]) < signatures:
            return None
        return _arbitrary(node, scheme.n)

    return Signer(scheme, store=IN_KEY, cache=arbitrary)


def _arbitrary(node: Node, length: int) -> bytes:
    return hashlib.shake_256(repr(node[:4]).encode()).digest(length)


class _Missed(Exception):
    """A signature's digest names a leaf that the key does not have."""


class _SparseStatelessKey:
    """An SLH-DSA key whose top tree has real leaves in one subtree alone. Every other node is
    arbitrary, and a signature takes new randomness until its digest leads into that subtree."""

    def __init__(self, scheme: Scheme, seed: bytes, message_bytes: int) -> None:
        top = scheme.heights[0]
        attempt = _CALLS_PER_ATTEMPT + message_bytes
        self._height = min(
            range(top + 1),
            key=lambda real: (scheme.leaf_calls(0) << real) + (attempt << top - real),
        )
        self._position = int.from_bytes(seed) % (1 << top - self._height)
        self._scheme, self._seed, self._plain = scheme, seed, Signer(scheme)
        self._node = cache(self._compute)
        self.public_key, self._secret_key = Signer(scheme, cache=self._node).keygen(seed)

    def _compute(self, name: Node) -> bytes:
        common = max(name.height, self._height)
        own, real = name.position >> common - name.height, self._position >> common - self._height
        if name.level > 0 or own != real:
            return _arbitrary(name, self._scheme.n)
        if name.height <= min(self._height, _TALLEST_WHOLE):
            return self._plain.node(self._seed, name)
        return self._plain.parent(self._seed, name, *map(self._node, name.children()))

    def _find(self, name: Node) -> bytes:
        heights = self._scheme.heights
        if name.level == len(heights):
            top_leaf = (name.tree << heights[0] | name.leaf) >> sum(heights[1:])
            if top_leaf >> self._height != self._position:
                raise _Missed
        return self._node(name) if name.level == 0 else _arbitrary(name, self._scheme.n)

    def sign(self, message: bytes) -> bytes:
        attempts = count()
        signer = Signer(self._scheme, random=lambda n: next(attempts).to_bytes(n), cache=self._find)
        while True:
            pieces: list[bytes] = []
            with suppress(_Missed):
                signer.sign_stream(self._secret_key, message, pieces.append)
                return b"".join(pieces)


_sparse_stateless_key = lru_cache(maxsize=1)(_SparseStatelessKey)


@lru_cache(maxsize=1)
def _stateless_key(scheme: Scheme, seed: bytes) -> tuple[bytes, bytearray]:
    return Signer(scheme).keygen(seed)


@lru_cache(maxsize=64)
def _stateless_signature(scheme: Scheme, seed: bytes, message: bytes) -> bytes:
    """One takes the host up to seconds, and a benchmark asks for its first few more than once."""
    return Signer(scheme).sign(_stateless_key(scheme, seed)[1], message)


def samples(scheme: Scheme, messages: Sequence[bytes], seed: bytes = b"") -> Samples:
    """One key's signatures on the messages, the same at every call. Any seed will do."""
    seed = hashlib.shake_256(seed).digest(scheme.seed_bytes)
    if scheme.signs_on_host_only:
        key = _sparse_stateless_key(scheme, seed, max(map(len, messages), default=0))
        return Samples(key.public_key, tuple(map(key.sign, messages)))
    if not scheme.stateful:
        signatures = tuple(_stateless_signature(scheme, seed, message) for message in messages)
        return Samples(_stateless_key(scheme, seed)[0], signatures)
    signer = sparse_signer(scheme, len(messages))
    public_key, secret_key = signer.keygen(seed)
    return Samples(public_key, tuple(signer.sign(secret_key, message) for message in messages))
