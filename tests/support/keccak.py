"""Images of the Keccak code in each flavour, and what its hashes should give."""

import functools
import hashlib
from typing import NamedTuple

from support.kernels import COMMON, Kernel

FLAVOURS = ("portable", "small", "armv7m", "armv6m")


class Sponge(NamedTuple):
    rate: int
    state_bytes: int
    rounds: int


HASHES = {
    "shake128": Sponge(168, 208, 24),
    "shake256": Sponge(136, 208, 24),
    "keccak800r22": Sponge(68, 104, 22),
    "keccak800r12": Sponge(68, 104, 12),
    "keccak800r22_rate512": Sponge(64, 104, 22),
    "keccak800r12_rate512": Sponge(64, 104, 12),
}


def flavour_files(flavour, *patterns):
    folders = [COMMON / "hash" / flavour, *COMMON.glob(f"hashes/keccak*/{flavour}")]
    paths = [path for folder in folders for pattern in patterns for path in folder.glob(pattern)]
    return sorted(path.relative_to(COMMON).as_posix() for path in paths)


@functools.cache
def keccak_kernel(flavour, *extra):
    """Runs on the least core that the flavour is for, which shows that it needs no more."""
    shared = ("hash/bytes.c", "hash/sponge.c", "hash/shake.c")
    shared += ("hashes/keccak800r12/hash.c", "hashes/keccak800r22/hash.c")
    flags = ["-Os"] if flavour == "small" else []
    sources = [*shared, *flavour_files(flavour, "keccak*.[cS]"), *extra]
    if flavour == "armv6m":
        return Kernel(*sources, "hash/portable/keccak800.c", cpu="cortex-m0")
    return Kernel(*sources, cpu="cortex-m3", flags=flags)


@functools.cache
def _portable_state():
    return keccak_kernel("portable").put(100)


def _keccak800(state, rounds):
    kernel, address = keccak_kernel("portable"), _portable_state()
    kernel.write(address, state)
    kernel.machine.call(f"hbs_kernel_keccak800r{rounds}_permute", address)
    return kernel.read(address, 100)


def reference(name, message, length):
    """hashlib's SHAKE, or a plain sponge on the portable twin of Keccak-p[800]."""
    if name.startswith("shake"):
        return hashlib.new(name.replace("shake", "shake_"), message).digest(length)
    rate, _, rounds = HASHES[name]
    padded = bytearray(message + b"\x1f" + bytes(-(len(message) + 1) % rate))
    padded[-1] |= 0x80
    state = bytes(100)
    for start in range(0, len(padded), rate):
        block = padded[start : start + rate].ljust(100, b"\0")
        state = _keccak800(bytes(a ^ b for a, b in zip(state, block, strict=True)), rounds)
    out = state[:rate]
    while len(out) < length:
        state = _keccak800(state, rounds)
        out += state[:rate]
    return out[:length]
