"""Both builds against the Python model, and the model's hashes against published vectors."""

import numpy as np
import pytest

from hbsm4 import catalog
from hbsm4.catalog.hashes import hash_named
from support import model, model_hashes
from support.keys import fresh_key, seed_for
from support.probe import MESSAGE, Given, Probe
from support.vectors import cases

pytestmark = pytest.mark.once


@pytest.mark.parametrize("name", ["gimli-permutation", "keccak-p800-22", "keccak-p800-12"])
def test_the_models_permutations(name):
    known = [case for case in cases("primitives") if case["name"] == name]
    assert known
    for case in known:
        state = np.frombuffer(bytes.fromhex(case["input"]), "<u4").reshape(-1, 1).copy()
        if name.startswith("gimli"):
            state = model_hashes.gimli(state)
        else:
            state = model_hashes.keccak800(state, int(name[-2:]))
        assert state.tobytes().hex() == case["output"]


def test_the_models_gimli_hash():
    known = [case for case in cases("primitives") if case["name"] == "gimli-hash"]
    assert known
    for case in known:
        data, digest = bytes.fromhex(case["input"]), bytes.fromhex(case["output"])
        assert model_hashes.hash_for("gimli")([data], len(digest)) == [digest]


@pytest.mark.parametrize(
    "name",
    [
        "lms-sha256-h5-w4",
        "lms-sha256-h10-w1",
        "hss-sha256_192-h5-w2-h5-w1",
        "xmss-sha256-h2",
        "xmss-sha256-h6-simple",
        "xmss-sha256-h7-simple",
        "xmssmt-sha256-h4-d2",
        "xmssmt-sha256-h6-d3-simple",
        "xmssmt-sha256-h8-d4-simplepre",
    ],
)
def test_a_whole_key_equals_a_signer_without_traversal(name):
    signer, public_key, secret_key = fresh_key(name, check=False)
    plain = model.key(signer.scheme, seed_for(signer.scheme))
    assert public_key == plain.public_key()
    for index in range(signer.scheme.signatures):
        assert signer.sign(secret_key, b"%d" % index) == plain.sign(index, b"%d" % index), index


PAPER_HASHES = ("sha256", "shake256", "gimli", "keccak800r22", "keccak800r12")
PAPER_FORMS = [f"lms-{name}-h5-w2" for name in PAPER_HASHES] + [
    f"xmss-{name}-h2{suffix}"
    for name in PAPER_HASHES
    for suffix in ("", "-simple", "-simplepre")[: 3 if hash_named(name).simplepre_function else 2]
]


@pytest.mark.parametrize(
    ("name", "config"),
    [
        *((name, {}) for name in PAPER_FORMS),
        ("xmss-sha256-h2-simple", {"opt": "size"}),
        ("xmss-sha256-h2-simple", {"portable": True}),
    ],
    ids=str,
)
def test_the_arm_build_makes_the_models_key_and_signature(name, config):
    probe = Probe(catalog.parse(name), tracked=False, **config)
    seed = seed_for(probe.scheme)
    plain = model.key(probe.scheme, seed)
    probe.machine.write(probe.seed, seed)
    assert probe.keygen().public == plain.public_key()
    assert probe.sign(given=Given.NO_GENERATOR).public == plain.sign(0, MESSAGE)


def test_tiers_carry_over_into_the_next_tree():
    signer, _, secret_key = fresh_key("hss-sha256-h5-w1-h10-w1", check=False)
    plain = model.key(signer.scheme, seed_for(signer.scheme))
    signer.narrow(secret_key, 933, signer.scheme.signatures)
    for index in range(933, 1100):
        assert signer.sign(secret_key, b"") == plain.sign(index, b""), index


def test_three_tiers_give_valid_paths():
    """Each signature is verified before its release. The last tier changes entry at 1024."""
    signer, _, secret_key = fresh_key("xmss-sha256-h12-simple")
    signer.narrow(secret_key, 1000, 4096)
    assert len({signer.sign(secret_key, b"")[:4] for _ in range(1000, 1100)}) == 100


def test_type_codes_tell_all_the_research_sets_apart():
    schemes = [catalog.parse(name) for name in catalog.SETS["paper"]]
    research = [s for s in schemes if s.research and s.family.startswith("xmss")]
    assert len({scheme.type_code for scheme in research}) == len(research) == 40
    assert all(scheme.type_code >= 0xDDDDDDDD for scheme in schemes if scheme.research)
