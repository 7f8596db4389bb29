"""The fused Keccak kernels against their standards' formulas."""

import pytest

from hbsm4.catalog import parse
from support import host_hashes
from support.keccak import flavour_files, keccak_kernel, reference
from support.suites import FusedCase, lms, slhdsa_shake, xmss, xmss_simple

SOURCES = {
    flavour: flavour_files(flavour, "fused_*shake*.c", "fused_*keccak*.c")
    for flavour in ("armv7m", "armv6m")
}

# A scheme for each kernel: its formula, and permutations for a step and for a node.
SCHEMES = {
    "lms-shake256-h5-w4": (lms, 1, None),
    "lms-shake256_192-h5-w4": (lms, 1, None),
    "lms-keccak800r22-h5-w4": (lms, 1, None),
    "lms-keccak800r12-h5-w4": (lms, 1, None),
    "xmss-shake128-h10": (xmss, 3, 4),
    "xmss-shake256-h10": (xmss, 3, 4),
    "xmss-shake256_192-h10": (xmss, 3, 4),
    "xmss-shake256_512-h10": (xmss, 4, 5),
    "xmss-keccak800r22-h10": (xmss, 4, 5),
    "xmss-keccak800r12-h10": (xmss, 4, 5),
    "xmss-shake256-h10-simple": (xmss_simple, 1, None),
    "xmss-keccak800r22-h10-simple": (xmss_simple, 2, None),
    "xmss-keccak800r12-h10-simple": (xmss_simple, 2, None),
    "xmss-keccak800r22-h10-simplepre": (xmss_simple, 2, None),
    "xmss-keccak800r12-h10-simplepre": (xmss_simple, 2, None),
    "slh-dsa-shake-128s": (slhdsa_shake, 1, 1),
    "slh-dsa-shake-192s": (slhdsa_shake, 1, 1),
    "slh-dsa-shake-256s": (slhdsa_shake, 1, 1),
}
CASES = [("armv7m", name) for name in SCHEMES]
CASES += [("armv6m", name) for name in SCHEMES if "shake" in name]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request):
    flavour, name = request.param
    formula, *hashes = SCHEMES[name]
    function = parse(name).binding.hash

    def digest(message, length):
        """Keccak-p[800] is quick in the portable C, which test_keccak_hash.py holds to vectors."""
        if "shake" in function:
            return reference(function, message, length)
        return host_hashes.digest(function, length, message)

    return FusedCase(keccak_kernel(flavour, *SOURCES[flavour]), name, formula, digest, *hashes)


def test_every_kernel_is_tested():
    tested = [[flavour, f"{parse(name).binding.kernel}.c"] for flavour, name in CASES]
    sources = SOURCES["armv7m"] + SOURCES["armv6m"]
    assert sorted(tested) == sorted(source.split("/")[-2:] for source in sources)


def test_chains_of_every_length_to_17_and_the_longest(case):
    case.check_chains(long_lms_chains=[16, 17, 129, 255, 256])


def test_other_hashes_between_chains(case):
    case.check_other_hashes_between_chains()


def test_no_branch_or_address_depends_on_a_value(case):
    case.check_no_branch_or_address_depends_on_a_value()
