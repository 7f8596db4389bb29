"""XMSS^MT on ChaCha12 and BLAKE-256, from their specifications and docs/design/armed.md."""

from math import isqrt

import numpy as np

from support.model_hashes import rotate

SIGMA = [
    [int(digit, 16) for digit in row]
    for row in (
        *("0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8"),
        *("905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a"),
        *("6fe9b308c2d714a5", "a2847615fb9e3cd0"),
    )
]
PI = """243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 082efa98 ec4e6c89
        452821e6 38d01377 be5466cf 34e90c6c c0ac29b7 c97c50dd 3f84d5b5 b5470917"""


def words_of(items):
    """A row for each word, and a column for each item."""
    return np.frombuffer(b"".join(items), "<u4").reshape(len(items), -1).T


def bytes_of(words):
    return [column.tobytes() for column in np.ascontiguousarray(words.T)]


def quarter_rounds(rows, slant, mix):
    """Applies mix to the four columns of a state, or with slant 1 to its four diagonals."""
    mixed = mix(*(np.roll(row, -slant * i, 0) for i, row in enumerate(rows)))
    return [np.roll(row, slant * i, 0) for i, row in enumerate(mixed)]


def chacha12(state):
    def mix(a, b, c, d):
        for first, second in ((16, 12), (8, 7)):
            a = a + b
            d = rotate(d ^ a, first)
            c = c + d
            b = rotate(b ^ c, second)
        return a, b, c, d

    def permute(part):
        rows = np.split(np.ascontiguousarray(part), 4)
        for round_ in range(12):
            rows = quarter_rounds(rows, round_ % 2, mix)
        return np.concatenate(rows)

    parts = np.array_split(state, 1 + state.shape[1] // 4096, 1)  # that fit the host's cache
    return np.concatenate([permute(part) for part in parts], 1)


def below(text, words):
    """The words of a text, the same in each column, and then the others."""
    return np.concatenate([np.repeat(words_of([text]), words.shape[1], 1), words])


def prf(key, positions):
    start = below(b"expand 32-byte k" + key, positions)
    return (chacha12(start) + start)[:8]


def digest(blocks):
    state = np.roll(below(b"expand 32-byte to 64-byte state!", 0 * blocks[0]), 8, 0)
    for block in blocks:
        state[:8] ^= block
        state = chacha12(state)
    return state[:8]


def blake256(data):
    pi = np.array([int(word, 16) for word in PI.split()], np.uint32)
    chain = np.array([isqrt(p << 64) % 2**32 for p in (2, 3, 5, 7, 11, 13, 17, 19)], np.uint32)
    padded = bytearray(data + b"\x80" + bytes(-(len(data) + 9) % 64))
    padded[-1] |= 1
    padded += (8 * len(data)).to_bytes(8)
    for at in range(0, len(padded), 64):
        m = np.frombuffer(padded, ">u4", 16, at).astype(np.uint32)
        high, low = divmod(8 * min(at + 64, len(data)) if at < len(data) else 0, 2**32)
        rows = [chain[:4], chain[4:], pi[:4], pi[4:8] ^ np.array([low, low, high, high], np.uint32)]
        for half_round in range(2 * 14):
            order = SIGMA[half_round // 2 % 10][8 * (half_round % 2) :][:8]

            def mix(a, b, c, d, even=order[::2], odd=order[1::2], m=m):
                for first, second, own, other in ((16, 12, even, odd), (8, 7, odd, even)):
                    a = a + b + (m[own] ^ pi[other])
                    d = rotate(d ^ a, -first)
                    c = c + d
                    b = rotate(b ^ c, -second)
                return a, b, c, d

            rows = quarter_rounds(rows, half_round % 2, mix)
        chain = chain ^ np.concatenate(rows[:2]) ^ np.concatenate(rows[2:])
    return chain.astype(">u4").tobytes()


def positions(layer, tree, addresses, key_and_mask):
    """An address is an array with rows for its type and the three words after it."""
    type_, leaf, second, third = addresses
    packed = third + (second << 24), leaf + (key_and_mask << 24) + (type_ << 26) + (layer << 28)
    return np.array([*packed, 0 * leaf + tree % 2**32, 0 * leaf + (tree >> 32)], np.uint32)


def secrets(secret_seed, layer, tree, addresses):
    return bytes_of(prf(secret_seed, positions(layer, tree, np.array(addresses).T, 0)))


def tweaked(seed, layer, tree, addresses, inputs):
    """F or H, under the key and the bitmasks of each address."""
    addresses, values = np.array(addresses).T, np.split(words_of(inputs), len(inputs[0]) // 32)
    parts = range(1 + len(values))
    key, *masks = (prf(seed, positions(layer, tree, addresses, part)) for part in parts)
    return bytes_of(digest([key, *map(np.bitwise_xor, values, masks)]))
