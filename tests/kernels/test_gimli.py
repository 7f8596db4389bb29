"""Gimli in each flavour against its designers' vectors, and its fused kernels against C."""

import random
from itertools import combinations

import pytest

from support import host_hashes, suites
from support.kernels import Buffer, Hash, Kernel
from support.vectors import primitives

PERMUTE = "hbs_kernel_gimli_permute"
FRONT_END = ("hashes/gimli/gimli_hash.c", "hash/sponge.c", "hash/bytes.c")
CPUS = {"fpu": "cortex-m4", "armv7m": "cortex-m3"}
XMSS_CHAINS = "hashes/gimli/armv7m/gimli_xmss_chains.S"

# The sources, a scheme that uses them, its formula, and permutations for a step and for a node.
FUSED = {
    "fpu/lms": (["hashes/gimli/fpu/fused_lms_gimli.S"], "lms-gimli-h5-w4", suites.lms, 4, None),
    "armv7m/lms": (
        ["hashes/gimli/armv7m/fused_lms_gimli.S"],
        "lms-gimli-h5-w4",
        suites.lms,
        4,
        None,
    ),
    "armv7m/xmss": (
        ["hashes/gimli/armv7m/fused_xmss_gimli.c", XMSS_CHAINS],
        "xmss-gimli-h5",
        suites.xmss,
        12,
        18,
    ),
    "armv7m/xmss_simple": (
        ["hashes/gimli/armv7m/fused_xmss_simple_gimli.c", XMSS_CHAINS],
        "xmss-gimli-h5-simple",
        suites.xmss_simple,
        5,
        8,
    ),
}


def gimli_hash(message, length):
    return host_hashes.digest("gimli", length, message)


@pytest.fixture(scope="module", params=["portable/gimli.c", "armv7m/gimli.S", "small/gimli.S"])
def flavour(request):
    folder = "armv7m" if request.param.startswith("armv7m") else "portable"
    absorb = f"hashes/gimli/{folder}/gimli_absorb.c"
    return Kernel(f"hashes/gimli/{request.param}", absorb, *FRONT_END, cpu="cortex-m3")


def test_the_permutation_matches_the_vectors_on_one_path(flavour):
    state, traces = Buffer(flavour, 48), set()
    for before, after in primitives("gimli-permutation"):
        call = flavour.call(PERMUTE, state.fill(before), trace=True)
        assert (state.content(), call.hash_calls) == (after, 1)
        traces.add(call.trace)
    assert len(traces) == 1


def test_the_hash_matches_the_vectors_in_any_pieces(flavour):
    function, chance = Hash(flavour, "hbs_gimli"), random.Random(0)
    for message, expected in primitives("gimli-hash"):
        cut = chance.randint(0, len(message))
        pieces = message[:cut], message[cut:]
        assert function.digest(pieces, len(expected), misalign=cut % 4) == expected
        assert gimli_hash(message, len(expected)) == expected


def test_every_cut_of_three_blocks_gives_the_same_digest(flavour):
    function, message = Hash(flavour, "hbs_gimli"), random.Random(0).randbytes(49)
    for first, second in combinations(range(0, len(message) + 1, 3), 2):
        pieces = message[:first], message[first:second], message[second:]
        assert function.digest(pieces, 32, first % 4) == gimli_hash(message, 32)


@pytest.mark.parametrize("name", FUSED)
def test_fused_kernels(name):
    sources, scheme, formula, step_calls, node_calls = FUSED[name]
    kernel = Kernel(
        *sources, "hashes/gimli/armv7m/gimli.S", "hash/bytes.c", cpu=CPUS[name.partition("/")[0]]
    )
    case = suites.FusedCase(kernel, scheme, formula, gimli_hash, step_calls, node_calls)
    case.check_chains()
    case.check_other_hashes_between_chains()
    case.check_no_branch_or_address_depends_on_a_value()


@pytest.mark.parametrize("flavour", ["fpu", "armv7m"])
def test_whole_lms_keys(flavour):
    sources, scheme, formula, *calls = FUSED[f"{flavour}/lms"]
    sources = [
        *sources,
        *FRONT_END,
        "hashes/gimli/armv7m/gimli.S",
        "hashes/gimli/armv7m/gimli_absorb.c",
    ]
    kernel = Kernel(*sources, suites.LISTED_STARTS, cpu=CPUS[flavour])
    case = suites.FusedCase(kernel, scheme, formula, gimli_hash, *calls)
    case.check_whole_keys("hbs_gimli", prefix_bytes=22, counts=[1, 2, 265], end=1)
    case.check_whole_keys("hbs_gimli", prefix_bytes=22, counts=[3], end=255)
