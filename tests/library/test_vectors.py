"""The host build against vectors that others made."""

import pytest

from hbsm4 import catalog, native
from hbsm4.native import Status
from support.vectors import as_hss, cases

SMALL_TREE_STEPS = 300_000
"""Keys are generated where the top tree has up to this many chain steps."""


def is_small(scheme):
    steps = catalog.trees.chain_count(scheme.n, scheme.widths[0]) << scheme.widths[0]
    return steps << scheme.heights[0] <= SMALL_TREE_STEPS


def fields(case, *names):
    return b"".join(bytes.fromhex(case[name]) for name in names)


@pytest.mark.parametrize("family", ["lms", "hss", "xmss", "xmssmt", "slhdsa"])
def test_every_verdict(family):
    wrong = []
    for case in cases(f"verify-{family}"):
        context = bytes.fromhex(case.get("ctx", ""))
        status = native.verify(catalog.parse(case["params"]), *as_hss(case), context)
        if (status == Status.OK) != case["valid"]:
            wrong.append((case["source"], case["id"], case["params"], status))
    assert not wrong
    assert {case["valid"] for case in cases(f"verify-{family}")} == {True, False}


def test_lms_keys_of_small_trees():
    small = [case for case in cases("keygen-lms") if is_small(catalog.parse(case["params"]))]
    assert len({case["params"] for case in small}) >= 16
    for case in small:
        public_key, _ = native.Signer(catalog.parse(case["params"])).keygen(
            fields(case, "seed", "I")
        )
        assert public_key == (1).to_bytes(4) + fields(case, "pk"), case["id"]


def check_xmss_case(case):
    signer = native.Signer(catalog.parse(case["params"]), store=native.IN_KEY)
    public_key, secret_key = signer.keygen(fields(case, "sk_seed", "sk_prf", "pub_seed"))
    assert public_key == fields(case, "pk"), case["id"]
    if "idx" in case:
        signer.narrow(secret_key, case["idx"], signer.scheme.signatures)
        assert signer.sign(secret_key, fields(case, "msg")) == fields(case, "sig"), case["id"]


@pytest.mark.parametrize("hash_name", catalog.families.xmss.STANDARD_HASHES)
def test_xmss_keys_and_signatures_of_small_trees(hash_name):
    schemes = [(catalog.parse(case["params"]), case) for case in cases("keygen-xmss")]
    small = [case for scheme, case in schemes if scheme.hash == hash_name and is_small(scheme)]
    assert small
    for case in small:
        check_xmss_case(case)


def test_an_xmss_key_of_height_ten():
    check_xmss_case(next(c for c in cases("keygen-xmss") if c["params"] == "XMSS-SHA2_10_256"))


@pytest.mark.parametrize("scheme", catalog.families.slhdsa.SETS, ids=lambda scheme: scheme.name)
def test_slhdsa_keys_and_signatures(scheme):
    signer = native.Signer(scheme, store=native.IN_KEY)
    keys = [case for case in cases("keygen-slhdsa") if case["params"] == scheme.standard_name]
    signed = [case for case in cases("sign-slhdsa") if case["params"] == scheme.standard_name]
    assert keys and signed
    for case in keys:
        made = signer.keygen(fields(case, "sk_seed", "sk_prf", "pk_seed"))
        assert made == (fields(case, "pk"), fields(case, "sk")), case["id"]
    for case in signed:
        made = signer.sign(bytearray(fields(case, "sk")), fields(case, "msg"), fields(case, "ctx"))
        assert made == fields(case, "sig"), case["id"]
