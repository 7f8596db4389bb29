"""SLH-DSA with any numbers, slowly, from FIPS 205. It takes only the set's name."""

import hashlib
import hmac
import re
from functools import cache

from support.model import digits, u32

WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF = range(7)


def shake256(data, length):
    return hashlib.shake_256(data).digest(length)


class Key:
    def __init__(self, name, seed, sponge=shake256):
        numbers = re.findall(r"-[nhdakw](\d+)", name)
        self.n, self.h, self.d, self.a, self.k, self.w = map(int, numbers)
        self.sponge = None if "-sha2-" in name else sponge
        self.long = "sha256" if self.n == 16 else "sha512"
        self.secret, self.prf_key, self.seed = (seed[i * self.n :][: self.n] for i in range(3))
        self.height = self.h // self.d
        self.node = cache(self.node)
        self.public_key = self.seed + self.node(self.d - 1, 0, self.height, 0)

    def hash(self, layer, tree, kind, words, *values):
        """PRF, F, H and T: section 11."""
        if self.sponge:
            address = u32(layer) + tree.to_bytes(12) + u32(kind, *words)
            return self.sponge(self.seed + address + b"".join(values), self.n)
        state = hashlib.new("sha256" if len(values) == 1 and kind != FORS_ROOTS else self.long)
        state.update(self.seed.ljust(state.block_size, b"\0"))
        state.update(bytes([layer]) + tree.to_bytes(8) + bytes([kind]) + u32(*words))
        state.update(b"".join(values))
        return state.digest()[: self.n]

    def digits(self, digest):
        """It departs from section 5 as slhdsa-c does: docs/reference/parameters.md."""
        found = digits(digest, self.w)
        if self.w == 1 and self.n in (16, 32):
            del found[8 * self.n]
        return found

    def chain(self, layer, tree, leaf, i, steps):
        value = self.hash(layer, tree, WOTS_PRF, (leaf, i, 0), self.secret)
        for step in range(steps):
            value = self.hash(layer, tree, WOTS_HASH, (leaf, i, step), value)
        return value

    def node(self, layer, tree, height, i):
        if height == 0:
            chains = range(len(self.digits(bytes(self.n))))
            ends = (self.chain(layer, tree, i, chain, 2**self.w - 1) for chain in chains)
            return self.hash(layer, tree, WOTS_PK, (i, 0, 0), *ends)
        children = (self.node(layer, tree, height - 1, 2 * i + side) for side in (0, 1))
        return self.hash(layer, tree, TREE, (0, height, i), *children)

    def fors_secret(self, tree, leaf, i):
        return self.hash(0, tree, FORS_PRF, (leaf, 0, i), self.secret)

    def fors_node(self, tree, leaf, height, i):
        below = (self.fors_node(tree, leaf, height - 1, 2 * i + side) for side in (0, 1))
        values = below if height else [self.fors_secret(tree, leaf, i)]
        return self.hash(0, tree, FORS_TREE, (leaf, height, i), *values)

    def randomiser_and_digest(self, message, length):
        if self.sponge:
            r = self.sponge(self.prf_key + self.seed + message, self.n)
            return r, self.sponge(r + self.public_key + message, length)
        r = hmac.digest(self.prf_key, self.seed + message, self.long)[: self.n]
        seed = r + self.seed + hashlib.new(self.long, r + self.public_key + message).digest()
        mask = b"".join(hashlib.new(self.long, seed + u32(i)).digest() for i in range(5))
        return r, mask[:length]

    def sign(self, message):
        """Deterministic and pure, with no context: algorithms 19 and 22."""
        bits = self.k * self.a, self.h - self.height, self.height
        first, second, third = (-(-count // 8) for count in bits)
        signature, digest = self.randomiser_and_digest(b"\0\0" + message, first + second + third)
        picks = int.from_bytes(digest[:first]) >> 8 * first - bits[0]
        tree = int.from_bytes(digest[first : first + second]) % 2 ** bits[1]
        leaf = int.from_bytes(digest[first + second :]) % 2 ** bits[2]
        for i in range(self.k):
            index = i << self.a | (picks >> self.a * (self.k - 1 - i)) % 2**self.a
            signature += self.fors_secret(tree, leaf, index)
            for height in range(self.a):
                signature += self.fors_node(tree, leaf, height, index >> height ^ 1)
        roots = (self.fors_node(tree, leaf, self.a, i) for i in range(self.k))
        signed = self.hash(0, tree, FORS_ROOTS, (leaf, 0, 0), *roots)
        for layer in range(self.d):
            for i, digit in enumerate(self.digits(signed)):
                signature += self.chain(layer, tree, leaf, i, digit)
            for height in range(self.height):
                signature += self.node(layer, tree, height, leaf >> height ^ 1)
            signed = self.node(layer, tree, self.height, 0)
            tree, leaf = divmod(tree, 2**self.height)
        return signature
