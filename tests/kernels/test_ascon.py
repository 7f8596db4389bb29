"""Ascon in each flavour against its designers' vectors, and its fused kernels against a model."""

import random

import pytest

from hbsm4.catalog import answers, hash_folders, hashes
from support import host_hashes, model_hashes, suites
from support.kernels import Hash, Kernel
from support.vectors import primitives

FRONT_END = ("hashes/ascon/hash.c", "hash/bytes.c")
FLAVOURS = {
    "portable": ("hashes/ascon/portable/ascon.c", "hashes/ascon/portable/output.c"),
    "armv7m": (
        "hashes/ascon/armv7m/ascon.S",
        "hashes/ascon/armv7m/output.c",
        "hash/armv7m/keccak1600_bytes.c",
    ),
}
# A scheme, its formula, and the permutations for a step and for a node.
FUSED = {
    "lms_ascon": ("lms-ascon-h5-w4", suites.lms, 8, None),
    "xmss_ascon": ("xmss-ascon-h5", suites.xmss, 22, 33),
    "xmss_simple_ascon": ("xmss-ascon-h5-simple", suites.xmss_simple, 9, 15),
    "slhdsa_ascon_128": ("slh-dsa-ascon-128s", suites.slhdsa_shake, 7, 11),
}


def model(message, length):
    return model_hashes.hash_for("ascon")([message], length)[0]


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_the_hash_matches_the_vectors_in_any_pieces(flavour):
    kernel = Kernel(*FRONT_END, *FLAVOURS[flavour], cpu="cortex-m3")
    function, chance = Hash(kernel, "hbs_ascon"), random.Random(0)
    for message, expected in primitives("ascon-hash256"):
        cut = chance.randint(0, len(message))
        assert function.digest((message[:cut], message[cut:]), 32, misalign=cut % 4) == expected
        assert host_hashes.digest("ascon", 32, message) == model(message, 32) == expected


@pytest.mark.once
@pytest.mark.parametrize("name", hashes.folders())
def test_our_folders_answers_are_the_models(name):
    hash_ = hashes.hash_named(name)
    for function in hash_folders.functions(hash_):
        digest = model_hashes.hash_for(name, "simplepre" * (function != name))
        for answer in answers.read(hash_.answers(function)):
            assert digest([answer.message], len(answer.digest)) == [answer.digest], answer.place


@pytest.mark.parametrize("stem", FUSED)
def test_a_fused_kernel_follows_its_standard_in_constant_time(stem):
    sources = (*FRONT_END, *FLAVOURS["armv7m"], f"hashes/ascon/armv7m/fused_{stem}.c")
    scheme, formula, step, node = FUSED[stem]

    def digest(message, length):
        return host_hashes.digest("ascon", length, message)

    case = suites.FusedCase(Kernel(*sources, cpu="cortex-m3"), scheme, formula, digest, step, node)
    case.chain_hashes = 0 if formula is suites.lms else 2  # the address
    case.check_chains(long_lms_chains=[16, 255, 256])
    case.check_other_hashes_between_chains()
    case.check_no_branch_or_address_depends_on_a_value()
