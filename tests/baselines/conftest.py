"""A baseline's sources in a tiny image, with a generator whose bytes the test chooses."""

import functools
from pathlib import Path

import pytest

from hbsm4.paths import TREE
from support.kernels import COMMON, Buffer, Kernel

SHARED = ("hash/bytes.c", Path(__file__).with_name("randombytes.c"))
SHA256 = ("hash/sha256.c", "hash/portable/sha256_blocks.c", "hash/portable/sha256_compact.c")
STEMS = {
    "rsa": "baselines/rsa_* baselines/long baselines/*/long_kernels ecdsa/*/select",
    "ffdhe": "baselines/ffdhe* baselines/agreement baselines/long baselines/*/long_kernels "
    "ecdsa/*/select",
    "ecdh": "baselines/ecdh baselines/agreement ecdsa/*/* ecdsa/base ecdsa/constants ecdsa/decode "
    "ecdsa/invert ecdsa/montgomery ecdsa/number ecdsa/point",
}


class Baseline:
    def __init__(self, name, flavour="armv7em"):
        (folder,) = TREE.glob(f"crypto_*/{name}/m4")
        stems = next(stems for start, stems in STEMS.items() if name.startswith(start)).split()
        found = (COMMON.glob(f"{stem.replace('/*/', f'/{flavour}/')}.[cS]") for stem in stems)
        sources = [*SHARED, *SHA256, *(path for paths in found for path in sorted(paths))]
        self.kernel = Kernel(*sources, flags=[f"-I{folder}"])
        self.buffers = [Buffer(self.kernel, 2048) for _ in range(5)]

    def call(self, function, *arguments, random=b"", misalign=1, trace=False):
        """Gives the result as a signed number, and what is then in each buffer.

        A length, which is a word, is aligned. With no random bytes, the generator fails.
        """
        self.kernel.write("chosen_bytes", random or b"\0")
        self.kernel.write("chosen_length", len(random).to_bytes(4, "little"))
        pairs = [*zip(self.buffers, arguments, strict=False)]
        places = [
            buffer.fill(given, misalign * (len(given) != 4)) if isinstance(given, bytes) else given
            for buffer, given in pairs
        ]
        self.last = self.kernel.call(function, *places, trace=trace)
        contents = (buffer.content() for buffer, given in pairs if isinstance(given, bytes))
        return (self.last.result ^ 2**31) - 2**31, *contents


@pytest.fixture(scope="session")
def baseline():
    return functools.cache(Baseline)
