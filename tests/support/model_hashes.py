"""The model's hashes, from their specifications. Each maps many inputs of one length at once, which
is what makes Python fast enough for whole keys."""

import hashlib
from functools import partial

import numpy as np


def rotate(word, by):
    return word if by % 32 == 0 else word << np.uint32(by % 32) | word >> np.uint32(-by % 32)


def gimli(s):
    """Bernstein et al., Gimli: a cross-platform permutation, algorithm 1. s has a row per word."""
    for round_ in range(24, 0, -1):
        x, y, z = rotate(s[0:4], 24), rotate(s[4:8], 9), s[8:12]
        s = np.concatenate([z ^ y ^ (x & y) << 3, y ^ x ^ (x | z) << 1, x ^ z << 1 ^ (y & z) << 2])
        if round_ % 4 == 0:
            s[0:4] = s[[1, 0, 3, 2]]
            s[0] ^= np.uint32(0x9E377900 | round_)
        if round_ % 4 == 2:
            s[0:4] = s[[2, 3, 0, 1]]
    return s


def keccak_rc(t):
    """FIPS 202, algorithm 5."""
    r = 1
    for _ in range(t % 255):
        r = (r << 1) ^ (0x171 if r & 0x80 else 0)
    return r & 1


ROUND_CONSTANTS = [sum(keccak_rc(j + 7 * i) << (2**j - 1) for j in range(6)) for i in range(22)]


def keccak800(s, rounds):
    """FIPS 202, section 3, with lanes of 32 bits: the last of 22 rounds."""
    a = s.reshape(5, 5, -1)  # a[y][x]
    for constant in ROUND_CONSTANTS[-rounds:]:
        parity = np.bitwise_xor.reduce(a)
        a = a ^ np.roll(parity, 1, 0) ^ rotate(np.roll(parity, -1, 0), 1)
        b, x, y = a.copy(), 1, 0
        for t in range(24):
            b[(2 * x + 3 * y) % 5, y] = rotate(a[y, x], (t + 1) * (t + 2) // 2)
            x, y = y, (2 * x + 3 * y) % 5
        a = b ^ ~np.roll(b, -1, 1) & np.roll(b, -2, 1)
        a[0, 0] ^= np.uint32(constant)
    return a.reshape(25, -1)


def sponge(permute, width, rate, inputs, length):
    """Pads with 0x1f, zeros and 0x80, as SHAKE and the 2017 Gimli-Hash both do."""
    padding = bytearray(b"\x1f" + bytes(-(len(inputs[0]) + 1) % rate))
    padding[-1] ^= 0x80
    words = np.frombuffer(b"".join(m + padding for m in inputs), "<u4").reshape(len(inputs), -1).T
    state = np.zeros((width // 4, len(inputs)), "<u4")
    for at in range(0, len(words), rate // 4):
        state[: rate // 4] ^= words[at : at + rate // 4]
        state = permute(state)
    out = state[: rate // 4]
    while 4 * len(out) < length:
        state = permute(state)
        out = np.concatenate([out, state[: rate // 4]])
    return [column.tobytes()[:length] for column in out.T]


def ascon(inputs, length):
    """SP 800-232, sections 3 and 5.1."""

    def ror(lane, by):
        return lane >> np.uint64(by) | lane << np.uint64(64 - by)

    def permute(x):
        for number in range(12):
            x0, x1, x2, x3, x4 = x
            x2 = x2 ^ np.uint64((15 - number) << 4 | number)
            y = [  # the S-box's polynomials
                x4 & x1 ^ x3 ^ x2 & x1 ^ x2 ^ x1 & x0 ^ x1 ^ x0,
                x4 ^ x3 & x2 ^ x3 & x1 ^ x3 ^ x2 & x1 ^ x2 ^ x1 ^ x0,
                ~(x4 & x3 ^ x4 ^ x2 ^ x1),
                x4 & x0 ^ x4 ^ x3 & x0 ^ x3 ^ x2 ^ x1 ^ x0,
                x4 & x1 ^ x4 ^ x3 ^ x1 & x0 ^ x1,
            ]
            amounts = zip(y, (19, 61, 1, 10, 7), (28, 39, 6, 17, 41), strict=True)
            x = [lane ^ ror(lane, a) ^ ror(lane, b) for lane, a, b in amounts]
        return x

    padding = b"\1" + bytes(-(len(inputs[0]) + 1) % 8)
    blocks = np.frombuffer(b"".join(m + padding for m in inputs), "<u8").reshape(len(inputs), -1).T
    state = permute([np.full(len(inputs), v, "<u8") for v in (0x0000080100CC0002, 0, 0, 0, 0)])
    out = []
    for block in [*blocks, *[np.uint64(0)] * ((length - 1) // 8)]:
        state = permute([state[0] ^ block, *state[1:]])
        out.append(state[0])
    return [column.tobytes()[:length] for column in np.array(out[len(blocks) - 1 :]).T]


def from_hashlib(name, inputs, length):
    states = (hashlib.new(name, data) for data in inputs)
    return [h.digest(length) if "shake" in name else h.digest()[:length] for h in states]


def hash_for(name, variant=""):
    """A function of (inputs, length) for the hash in a scheme's name."""
    if name == "ascon":
        return ascon
    if name == "gimli":
        return partial(sponge, gimli, 48, 16)
    if name.startswith("keccak800r"):
        permute = partial(keccak800, rounds=int(name[-2:]))
        return partial(sponge, permute, 100, 64 if variant == "simplepre" else 68)
    return partial(from_hashlib, name.split("_")[0].replace("shake", "shake_"))
