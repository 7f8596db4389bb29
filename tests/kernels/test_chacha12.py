"""ChaCha12, SPHINCS-256's functions of it, and BLAKE: against vectors, and against portable C."""

import random
import struct

import pytest

from support import host_hashes, suites
from support.kernels import Buffer, Hash, Kernel
from support.model import xor
from support.vectors import primitives

STREAM, DIGEST = "hbs_kernel_chacha12_stream", "hbs_kernel_chacha12_digest"
CHAIN, NODE = "hbs_kernel_sphincs256_chain", "hbs_kernel_sphincs256_node"


class Flavour:
    """Calls as host_hashes.kernel does. A position is aligned, and every other buffer is not."""

    def __init__(self, source):
        self.kernel = Kernel(source, "hash/bytes.c", cpu="cortex-m3")
        self.buffers = [Buffer(self.kernel, 15 * 32) for _ in range(4)]

    def __call__(self, name, *arguments, in_place=None):
        values = [
            x if isinstance(x, int) else buffer.fill(x, 0 if len(x) == 16 else 1 + i % 3)
            for i, (x, buffer) in enumerate(zip(arguments, self.buffers, strict=False))
        ]
        out = in_place or 0
        self.last = self.kernel.call(name, values[out], *values[1:], trace=True)
        return self.buffers[out].content()


@pytest.fixture(scope="module", params=["portable/chacha12.c", "armv7m/chacha12.S"])
def flavour(request):
    return Flavour(f"hash/{request.param}")


def test_the_key_stream_matches_the_vectors(flavour):
    for key_and_nonce, expected in primitives("chacha12-stream"):
        key, nonce = key_and_nonce[:32], key_and_nonce[32:]
        positions = (struct.pack("<Q", i) + nonce for i in range(len(expected) // 64 + 1))
        stream = b"".join(flavour(STREAM, bytes(64), key, position) for position in positions)
        assert stream.startswith(expected)


def test_f_and_h_match_the_vectors(flavour):
    for message, expected in primitives("sphincs256-f"):
        assert flavour(DIGEST, bytes(32), message, 1) == expected
        assert flavour(CHAIN, message, bytes(32), 1) == expected
    for message, expected in primitives("sphincs256-h"):
        assert flavour(DIGEST, bytes(32), message, 2) == expected
        assert flavour(NODE, bytes(32), message[:32], message[32:], bytes(64)) == expected


def random_calls(seed):
    """The permutations that each call takes, and the call."""
    draw = random.Random(seed).randbytes
    yield 1, (STREAM, draw(64), draw(32), draw(16))
    yield 2, (NODE, draw(32), draw(32), draw(32), draw(64))
    for count in range(1, 16):
        yield count, (CHAIN, draw(32), draw(32 * count), count)
        yield count, (DIGEST, draw(32), draw(32 * count), count)


def test_every_length_equals_the_host_on_a_path_that_ignores_the_data(flavour):
    traces = [], []
    for seed, seen in enumerate(traces):
        for permutations, call in random_calls(seed):
            assert flavour(*call) == host_hashes.kernel(*call)
            assert flavour.last.hash_calls == permutations
            seen.append(flavour.last.trace)
    assert traces[0] == traces[1]


def test_an_output_may_be_an_input(flavour):
    draw = random.Random(0).randbytes
    node, digest = (NODE, draw(32), draw(32), draw(32), draw(64)), (DIGEST, draw(32), draw(32), 1)
    for call, in_place in ((node, 1), (node, 2), (digest, 1)):
        assert flavour(*call, in_place=in_place) == host_hashes.kernel(*call)


def xmss_step(call, at, chain, step, value):
    def prf(key_and_mask):
        second = at.leaf | key_and_mask << 24 | at.layer << 28
        position = struct.pack("<IIQ", step | chain << 24, second, at.tree)
        return call(STREAM, bytes(64), at.seed, position)[:32]

    return call(DIGEST, bytes(32), prf(0) + xor(value, prf(1)), 2)


def test_the_fused_xmss_chain():
    kernel = Kernel("hash/armv7m/fused_xmss_chacha12.S", "hash/armv7m/chacha12.S", cpu="cortex-m3")
    case = suites.FusedCase(
        kernel, "xmssmt-chacha12-h20-d2", xmss_step, host_hashes.kernel, 4, None
    )
    case.layer_bits, case.leaf_bits = 4, 24  # the room that the packed address has
    case.check_chains()
    case.check_no_branch_or_address_depends_on_a_value()


@pytest.mark.parametrize("bits", [256, 512])
def test_blake_matches_the_vectors_in_any_pieces(bits):
    sources = f"hash/blake{bits}.c", f"hash/sha{bits}.c", f"hash/portable/sha{bits}_blocks.c"
    function = Hash(Kernel(*sources, "hash/bytes.c", cpu="cortex-m3"), f"hbs_blake{bits}")
    chance = random.Random(0)
    for message, expected in primitives(f"blake-{bits}"):
        cut = chance.randint(0, len(message))
        pieces = message[:cut], message[cut:]
        assert function.digest(pieces, bits // 8, misalign=cut % 4) == expected
        assert host_hashes.digest(f"blake{bits}", bits // 8, message) == expected
