"""LMS, HSS, XMSS and XMSS^MT, slowly, from RFC 8554, RFC 8391, SP 800-208 and
docs/reference/variants.md.

It shares nothing with the C but the catalog's heights and type codes. It builds whole trees and has
no traversal, so it signs at any index.
"""

from functools import cache
from math import ceil, floor, log2

from support import model_chacha12
from support.model_hashes import hash_for


def u32(*numbers):
    return b"".join(number.to_bytes(4) for number in numbers)


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=True))


def digits(digest, w):
    """The digest and its checksum in base 2^w."""
    count = ceil(8 * len(digest) / w)
    checksum_count = ceil((floor(log2(count * (2**w - 1))) + 1) / w)

    def split(number, length):
        return [number >> (w * i) & (2**w - 1) for i in reversed(range(length))]

    message = split(int.from_bytes(digest) << count * w - 8 * len(digest), count)
    return message + split(sum(2**w - 1 - digit for digit in message), checksum_count)


class Tree:
    """A subclass gives secrets, step, leaves and parents, each for a list of items at once."""

    def __init__(self, scheme, level):
        self.n, self.height, self.w = scheme.n, scheme.heights[level], scheme.widths[level]
        self.function = hash_for(scheme.hash, scheme.variant)
        self.p = len(digits(bytes(self.n), self.w))
        places = [(q, i) for q in range(2**self.height) for i in range(self.p)]
        self.chains = [self.secrets(places)]
        for j in range(2**self.w - 1):
            self.chains.append(self.step(places, j, self.chains[-1]))
        ends = self.chains[-1]
        self.rows = [self.leaves([ends[at : at + self.p] for at in range(0, len(ends), self.p)])]
        for height in range(self.height):
            row = self.rows[-1]
            self.rows.append(self.parents(height, [*map(bytes.__add__, row[::2], row[1::2])]))
        self.root = self.rows[-1][0]

    def hash(self, inputs):
        return self.function(list(inputs), self.n)

    def one_time_signature(self, q, digest):
        steps = enumerate(digits(digest, self.w))
        return b"".join(self.chains[digit][q * self.p + i] for i, digit in steps)

    def path(self, q):
        return b"".join(self.rows[height][q >> height ^ 1] for height in range(self.height))


class LmsTree(Tree):
    def __init__(self, scheme, level, seed, identifier):
        self.seed, self.id = seed, identifier
        height = scheme.heights[level]
        private = (scheme.type_code | 0xE000_0000) + 256 * height
        self.type = u32(private if height % 5 else scheme.type_code + height // 5 - 1)
        self.ots_type = u32(scheme.ots_type_code + int(log2(scheme.widths[level])))
        super().__init__(scheme, level)
        self.public_key = self.type + self.ots_type + self.id + self.root

    def tagged(self, items):
        return self.hash(self.id + u32(q) + tag.to_bytes(2) + data for q, tag, data in items)

    def secrets(self, places):
        return self.tagged((q, i, b"\xff" + self.seed) for q, i in places)

    def step(self, places, j, values):
        return self.tagged((*at, bytes([j]) + x) for at, x in zip(places, values, strict=True))

    def leaves(self, keys):
        keys = self.tagged((q, 0x8080, b"".join(ends)) for q, ends in enumerate(keys))
        return self.tagged((len(keys) + q, 0x8282, key) for q, key in enumerate(keys))

    def parents(self, height, pairs):
        return self.tagged((len(pairs) + i, 0x8383, pair) for i, pair in enumerate(pairs))

    def sign(self, q, message):
        (c,) = self.secrets([(q, 0xFFFD)])
        (digest,) = self.tagged([(q, 0x8181, c + message)])
        chains = self.one_time_signature(q, digest)
        return u32(q) + self.ots_type + c + chains + self.type + self.path(q)


class XmssTree(Tree):
    def __init__(self, scheme, level, number, secret_seed, seed):
        self.secret_seed, self.seed, self.robust = secret_seed, seed, scheme.variant == "robust"
        self.name = u32(len(scheme.heights) - 1 - level) + number.to_bytes(8)
        super().__init__(scheme, level)

    def keyed(self, function, inputs):
        return self.hash(function.to_bytes(4 if self.n == 24 else self.n) + x for x in inputs)

    def tweaked(self, addresses, inputs):
        """F or H. An address is its type and the three words after it."""

        def located(last_word):
            return [self.seed + self.name + u32(*address, last_word) for address in addresses]

        if not self.robust:
            return self.hash(map(bytes.__add__, located(0), inputs))
        count = len(inputs[0]) // self.n
        parts = zip(*(self.keyed(3, located(part)) for part in range(1 + count)), strict=True)
        keys_and_masks = zip(parts, inputs, strict=True)
        return self.keyed(count - 1, (k + xor(x, b"".join(m)) for (k, *m), x in keys_and_masks))

    def secrets(self, places):
        prefix = self.secret_seed + self.seed + self.name
        return self.keyed(4, (prefix + u32(0, q, i, 0, 0) for q, i in places))

    def step(self, places, j, values):
        return self.tweaked([(0, q, i, j) for q, i in places], values)

    def leaves(self, keys):
        if not self.robust:
            return self.tweaked([(1, q, 0, 0) for q in range(len(keys))], [*map(b"".join, keys)])
        for height in range(ceil(log2(self.p))):
            half = len(keys[0]) // 2
            places = [(1, q, height, i) for q in range(len(keys)) for i in range(half)]
            nodes = self.tweaked(
                places, [keys[q][2 * i] + keys[q][2 * i + 1] for _, q, _, i in places]
            )
            keys = [nodes[q * half :][:half] + key[2 * half :] for q, key in enumerate(keys)]
        return [key[0] for key in keys]

    def parents(self, height, pairs):
        return self.tweaked([(2, 0, height, i) for i in range(len(pairs))], pairs)


class ChaChaTree(XmssTree):
    """docs/design/armed.md. BLAKE-256 is left only the randomiser and the message."""

    def __init__(self, scheme, level, number, secret_seed, seed):
        self.where = len(scheme.heights) - 1 - level, number
        super().__init__(scheme, level, number, secret_seed, seed)

    def hash(self, inputs):
        return [*map(model_chacha12.blake256, inputs)]

    def secrets(self, places):
        return model_chacha12.secrets(self.secret_seed, *self.where, [(0, *at, 0) for at in places])

    def tweaked(self, addresses, inputs):
        return model_chacha12.tweaked(self.seed, *self.where, addresses, inputs)


class Key:
    def __init__(self, scheme, seed):
        self.scheme, self.seed, self.n = scheme, seed, scheme.n
        self.tree = cache(self.build)

    def route(self, index):
        """The tree and the leaf at each level, top first."""
        for level, height in enumerate(self.scheme.heights):
            number, leaf = divmod(index >> sum(self.scheme.heights[level + 1 :]), 2**height)
            yield self.tree(level, number), leaf


class HssKey(Key):
    def build(self, level, number):
        if level == 0:
            return LmsTree(self.scheme, 0, self.seed[: self.n], self.seed[self.n :])
        rest = b"\xff" + self.seed[: self.n] + number.to_bytes(8)
        seed, identifier = self.tree(0, 0).tagged([(level, 0xFFFE, rest), (level, 0xFFFF, rest)])
        return LmsTree(self.scheme, level, seed, identifier[:16])

    def public_key(self):
        return u32(len(self.scheme.heights)) + self.tree(0, 0).public_key

    def sign(self, index, message):
        trees, leaves = zip(*self.route(index), strict=True)
        signed = [child.public_key for child in trees[1:]]
        links = [
            tree.sign(q, key) + key for tree, q, key in zip(trees, leaves, signed, strict=False)
        ]
        return u32(len(links)) + b"".join(links) + trees[-1].sign(leaves[-1], message)


class XmssKey(Key):
    def build(self, level, number):
        tree = ChaChaTree if self.scheme.hash == "chacha12" else XmssTree
        return tree(self.scheme, level, number, self.seed[: self.n], self.seed[-self.n :])

    def public_key(self):
        return u32(self.scheme.type_code) + self.tree(0, 0).root + self.seed[-self.n :]

    def sign(self, index, message):
        top, heights = self.tree(0, 0), self.scheme.heights
        (r,) = top.keyed(3, [self.seed[self.n : -self.n] + index.to_bytes(32)])
        (digest,) = top.keyed(2, [r + top.root + index.to_bytes(self.n) + message])
        signature = index.to_bytes(4 if len(heights) == 1 else ceil(sum(heights) / 8)) + r
        for tree, leaf in reversed(list(self.route(index))):
            signature += tree.one_time_signature(leaf, digest) + tree.path(leaf)
            digest = tree.root
        return signature


def key(scheme, seed):
    return (HssKey if scheme.family in ("lms", "hss") else XmssKey)(scheme, seed)
