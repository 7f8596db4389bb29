"""What a fused kernel must compute, from its standard's formulas on any hash, and the checks."""

import random
import struct
from dataclasses import dataclass, replace
from pathlib import Path

from hbsm4.catalog import parse
from support.kernels import Buffer, Fused, Hash

LISTED_STARTS = Path(__file__).with_name("listed_starts.c")
"""An image needs this for the checks of `chains`."""


@dataclass(frozen=True)
class Where:
    seed: bytes
    layer: int
    tree: int
    type: int
    leaf: int


def address(at, *last):
    return struct.pack(">IQ5I", at.layer, at.tree, at.type, at.leaf, *last)


def lms(digest, at, chain, step, value, right=None):
    if right:
        return digest(at.seed + struct.pack(">IH", step, 0x8383) + value + right, len(value))
    return digest(at.seed + struct.pack(">IHB", at.leaf, chain, step % 256) + value, len(value))


def xmss(digest, at, second, third, *values):
    n = len(at.seed)

    def keyed(domain, *parts):
        return digest(domain.to_bytes(4 if n == 24 else n, "big") + b"".join(parts), n)

    key, *masks = (keyed(3, at.seed, address(at, second, third, i)) for i in range(len(values) + 1))
    masked = bytes(x ^ y for x, y in zip(b"".join(values), b"".join(masks), strict=True))
    return keyed(len(values) - 1, key, masked)


def xmss_simple(digest, at, second, third, *values):
    return digest(at.seed + address(at, second, third, 0) + b"".join(values), len(at.seed))


def slhdsa_sha2(digest, at, second, third, *values):
    compressed = struct.pack(">BQB3I", at.layer, at.tree, at.type, at.leaf, second, third)
    return digest(at.seed.ljust(64, b"\0") + compressed + b"".join(values), len(at.seed))


def slhdsa_shake(digest, at, second, third, *values):
    fields = struct.pack(">I4xQ4I", at.layer, at.tree, at.type, at.leaf, second, third)
    return digest(at.seed + fields + b"".join(values), len(at.seed))


class FusedCase:
    """The kernel of a scheme, with its formula on `digest(message, length)`.

    A step and a node must make so many hash calls; node_hashes is None if nodes are not fused.
    """

    layer_bits, leaf_bits = 8, 32
    chain_hashes = 0
    """Those that a chain makes before its first step."""

    def __init__(self, kernel, scheme_name, formula, digest, step_hashes, node_hashes):
        scheme = parse(scheme_name)
        self.n, self.formula, self.digest = scheme.n, formula, digest
        self.step_hashes, self.node_hashes = step_hashes, node_hashes
        prepared_bytes = scheme.limits["HBS_MAX_PREPARED_BYTES"]
        self.fused = Fused(kernel, f"hbs_{scheme.binding.kernel}", prepared_bytes)
        assert bool(self.fused.members["node"]) == bool(node_hashes)
        self.random = random.Random(scheme_name)

    def open(self):
        bits = self.random.getrandbits
        seed = self.random.randbytes(16 if self.formula is lms else self.n)
        self.at = Where(seed, bits(self.layer_bits), bits(64), 0, bits(self.leaf_bits))
        self.fused.open(**vars(self.at), misalign=bits(2))

    def move(self, type, open_leaf):
        self.at = replace(self.at, type=type, leaf=self.random.getrandbits(self.leaf_bits))
        self.fused.move(self.at.type, self.at.leaf, open_leaf)

    def check_chain(self, first, steps):
        chain = self.random.getrandbits(16 if self.formula is lms else 8)
        value = self.random.randbytes(self.n)
        result = self.fused.chain(value, chain, first, steps, misalign=self.random.randrange(4))
        for step in range(first, first + steps):
            value = self.formula(self.digest, self.at, chain, step, value)
        assert result == value
        assert self.fused.last.hash_calls == self.chain_hashes + steps * self.step_hashes

    def check_node(self, into):
        children = self.random.randbytes(self.n), self.random.randbytes(self.n)
        position = self.random.getrandbits(32), self.random.getrandbits(32)
        result = self.fused.node(*children, *position, self.random.randrange(4), into)
        assert result == self.formula(self.digest, self.at, *position, *children)
        assert self.fused.last.hash_calls == self.node_hashes

    def check_chains(self, long_lms_chains=range(16, 257)):
        for steps in range(1, 16):
            self.open()
            self.check_chain(self.random.randrange(16 - steps), steps)
            self.move(0, open_leaf=True)
            self.check_chain(15 - steps, steps)
        if self.formula is lms:
            for steps in long_lms_chains:
                self.check_chain(self.random.choice([0, 255, 256 - steps]), steps)

    def run_chains(self, starts, state, count, end):
        """Calls `chains` on random starts, and returns the ends that it should have reached."""
        kernel, ends = self.fused.kernel, []
        listed = struct.pack("<2I", kernel.machine.address_of("fetch_listed") | 1, self.n)
        for chain in range(count):
            first = self.random.randint(-1 if self.formula is lms else 0, end)
            first = -1 if self.formula is lms and chain == 1 else first  # the longest
            value = self.random.randbytes(self.n)
            listed += struct.pack("<i32s", first, value)
            for step in range(first, end):
                value = self.formula(self.digest, self.at, chain, step, value)
            ends.append(value)
        chains = self.fused.members["chains"]
        kernel.call(chains, self.fused.place, starts.fill(listed), state, count, end)
        return ends

    def check_whole_keys(self, hash_symbol, prefix_bytes, counts, end):
        """`chains` goes on from where the hash's own functions left a state, and they from it."""
        kernel = self.fused.kernel
        front, starts = Hash(kernel, hash_symbol), Buffer(kernel, 8 + 36 * max(counts))
        for count in counts:
            self.open()
            message = self.random.randbytes(prefix_bytes)
            state = front.state.fill(self.random.randbytes(front.size))
            kernel.call(front.init, state)
            kernel.call(front.absorb, state, front.data.fill(message), len(message))

            message += b"".join(self.run_chains(starts, state, count, end))

            kernel.call(front.finish, state, front.data.fill(bytes(32)), 32)
            assert front.data.content() == self.digest(message, 32)
            front.state.content()

    def check_other_hashes_between_chains(self):
        """Nodes, PRF and FORS's F leave intact what the chains have prepared."""
        self.open()
        for into in ["out", "left", "right"] * 4:
            if self.node_hashes:
                self.move(self.random.randrange(1, 5), open_leaf=False)
                self.check_node(into)
            if self.formula in (slhdsa_sha2, slhdsa_shake):
                self.move(self.random.randrange(7), open_leaf=False)
                first = self.random.choice([2**32 - 1, 0xFFFF, self.random.getrandbits(32)])
                self.check_chain(first, 1)
            self.move(0, open_leaf=True)
            self.check_chain(0, 2)

    def check_no_branch_or_address_depends_on_a_value(self):
        self.open()
        self.fused.trace = True
        traces = set()
        for value in (bytes(self.n), b"\xff" * self.n, self.random.randbytes(self.n)):
            self.fused.chain(value, 3, 2, 4)
            chain = self.fused.last.trace, self.fused.last.cycles
            self.fused.node(value, value, 1, 1)
            traces.add((chain, self.fused.last.trace, self.fused.last.cycles))
        self.fused.trace = False
        assert len(traces) == 1
