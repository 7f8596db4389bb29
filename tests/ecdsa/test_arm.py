"""ECDSA on the simulated Cortex-M4, with the generated kernels and with their portable twin."""

import functools
import random
from itertools import product
from pathlib import Path

import pytest

from asmgen.p256.curve import N, P
from hbsm4.native import Status
from support import p256
from support.kernels import COMMON, Buffer, Kernel
from support.vectors import as_hss, cases

FIELDS = {path.parent.name: path for path in COMMON.glob("ecdsa/*/field.[cS]")}
LIBRARY = (
    Path(__file__).with_name("calls.c"),
    *sorted(COMMON.glob("ecdsa/*.c")),
    *(f"core/{stem}.c" for stem in ("sign", "verify", "stream", "wipe")),
    "hash/bytes.c",
    "hash/sha256.c",
    "hash/portable/sha256_blocks.c",
    "hash/portable/sha256_compact.c",
)
LIMITS = ("-DHBS_MAX_N=32", "-DHBS_MAX_HASH_BYTES=104", "-DHBS_MAX_PREFIX_BYTES=0")
LIMITS += ("-DHBS_NAMED_SETS_ONLY=1",)
INVERSE_R = pow(2**256, -1, P)
OPERATIONS = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "subtract_twice": lambda a, b: a - 2 * b,
    "three_halves": lambda a, _: 3 * a * pow(2, -1, P),
    "multiply": lambda a, b: a * b * INVERSE_R,
    "square": lambda a, _: a * a * INVERSE_R,
}


class Ecdsa:
    def __init__(self, flavour, optimisation):
        select = "portable/select.c" if flavour == "portable" else "armv7em/select.S"
        self.kernel = Kernel(
            *LIBRARY, FIELDS[flavour], f"ecdsa/{select}", flags=(*LIMITS, optimisation)
        )
        self.buffers = [Buffer(self.kernel, 256) for _ in range(4)]

    def call(self, function, *arguments, misalign=1, trace=False):
        """Bytes go into the buffer of their position."""
        places = [
            buffer.fill(argument, misalign) if isinstance(argument, bytes) else argument
            for buffer, argument in zip(self.buffers, arguments, strict=False)
        ]
        return self.kernel.call(function, *places, trace=trace)

    def verify(self, key, message, signature, function="verify"):
        call = self.call(function, key, message, len(message), signature)
        return Status(call.result) == Status.OK

    def keygen(self, scalar):
        call = self.call("keygen", bytes(65), bytes(97), p256.seed_for(scalar), trace=True)
        return call, self.buffers[0].content()

    def sign(self, scalar, message):
        secret_key = scalar.to_bytes(32) + p256.public_key(scalar)
        call = self.call("sign", secret_key, message, len(message), bytes(64), trace=True)
        return call, self.buffers[3].content()


build = functools.cache(Ecdsa)


@pytest.fixture(params=[("fpu", "-O3"), ("armv7em", "-O3"), ("portable", "-Os")], ids="".join)
def ecdsa(request):
    return build(*request.param)


def elements(count):
    """Words that make carries run, or stop just short."""
    rng = random.Random(3)
    words = (0, 0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1)
    for _ in range(count):
        chosen = [rng.choice([*words, rng.getrandbits(32)]) for _ in range(8)]
        yield sum(word << 32 * place for place, word in enumerate(chosen)) % P


@pytest.mark.parametrize("name", OPERATIONS)
def test_field_arithmetic(ecdsa, name):
    edges = [0, 1, 2, P - 1, P - 2, P // 2, P // 2 + 1, 2**255, 2**256 - P, 2**224, 2**96 - 1]
    drawn = elements(600)
    out, first, second = (buffer.fill(bytes(32)) for buffer in ecdsa.buffers[:3])
    cycles = set()
    for turn, (a, b) in enumerate([*product(edges, repeat=2), *zip(drawn, drawn, strict=True)]):
        ecdsa.kernel.write(first, a.to_bytes(32, "little"))
        ecdsa.kernel.write(second, b.to_bytes(32, "little"))
        cycles.add(
            ecdsa.kernel.call(
                f"hbs_field_{name}", (out, first, second)[turn % 3], first, second
            ).cycles
        )
        result = int.from_bytes(ecdsa.buffers[turn % 3].content(), "little")
        assert result == OPERATIONS[name](a, b) % P, (hex(a), hex(b))
    assert len(cycles) == 1


def test_every_verdict():
    for case in cases("verify-ecdsa-p256"):
        if case["params"] == "P-256/SHA-256":
            assert build("armv7em", "-O3").verify(*as_hss(case)) == case["valid"], case["id"]


def test_the_rare_cases_of_verification():
    ecdsa = build("armv7em", "-O3")
    for name, (key, digest, signature, valid) in p256.edge_cases().items():
        assert p256.verifies_digest(key, digest, signature) == valid, name
        assert ecdsa.verify(key, digest, signature, "verify_digest") == valid, name


def test_no_branch_or_address_depends_on_a_secret(ecdsa):
    generating, signing = set(), set()
    for scalar in (1, 2, N - 1, 2**255, 3**160):
        message = scalar.to_bytes(59)
        call, public_key = ecdsa.keygen(scalar)
        assert public_key == p256.public_key(scalar)
        generating.add((call.cycles, call.trace))
        call, signature = ecdsa.sign(scalar, message)
        assert signature == p256.sign(scalar, message)
        signing.add((call.cycles, call.trace))
    assert len(generating) == len(signing) == 1


@pytest.mark.parametrize("operation", ["keygen", "sign"])
def test_no_secret_stays_on_the_stack_or_in_the_fpu(ecdsa, operation):
    """What is left must be the same for two keys, but for their signatures."""
    kernel, depth, left = ecdsa.kernel, 4096, []
    bottom = kernel.machine.registers["sp"] - depth
    for scalar in (3**160, 5**100):
        kernel.random.seed(0)
        kernel.write(bottom, bytes(depth))
        _, result = ecdsa.keygen(scalar) if operation == "keygen" else ecdsa.sign(scalar, b"")
        scratch = [kernel.machine.registers[f"s{number}"] for number in range(16)]
        left.append((kernel.read(bottom, depth).replace(result, b""), scratch))
    assert left[0] == left[1]
