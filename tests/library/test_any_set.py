"""Sets of any numbers: against other people's vectors, against the models, and on every path."""

import random
from fractions import Fraction
from itertools import product

import pytest

from hbsm4 import catalog, native
from hbsm4.catalog import security
from hbsm4.catalog.families import slhdsa
from hbsm4.catalog.names import listed_schemes
from hbsm4.catalog.selection import swept
from hbsm4.errors import UsageError
from hbsm4.estimate import work
from hbsm4.keys import paths
from hbsm4.keys.key import Reporter
from hbsm4.keys.nodes import Nodes
from hbsm4.measure import verifier
from hbsm4.measure.selftest import selftest
from hbsm4.native import Status, extensions, library
from support import model, model_slhdsa
from support.keys import seed_for
from support.rigs import rig
from support.vectors import cases

once = pytest.mark.once


def fields(case, *names):
    return [bytes.fromhex(case[name]) for name in names]


@pytest.fixture
def every_path():
    """Turns on each of this processor's extensions alone, after none at all."""
    present = extensions.in_use(library.load())

    def in_turn():
        for path in [[], *([name] for name in present)]:
            extensions.use(library.load(), path)
            yield path

    yield in_turn
    extensions.use(library.load(), present)


def test_other_peoples_vectors_on_the_host():
    for case in cases("custom-slhdsa"):
        scheme = catalog.parse(case["params"])
        key, message, signature, context = fields(case, "pk", "msg", "sig", "ctx")
        status = native.verify(scheme, key, message, signature, context)
        assert (status == Status.OK) == case["valid"], case["id"]
        if "sk" in case:
            (secret,) = fields(case, "sk")
            signer = native.Signer(scheme)
            assert signer.keygen(secret[: scheme.seed_bytes]) == (key, secret)
            assert signer.sign(bytearray(secret), message, context) == signature


@pytest.mark.parametrize(
    "name", ["slh-dsa-shake-n16-h12-d3-a9-k40-w1", "slh-dsa-sha2-n24-h5-d1-a9-k9-w3"]
)
def test_other_peoples_vectors_on_the_target(name):
    own = [case for case in cases("custom-slhdsa") if case["params"] == name]
    given = [verifier.Case(*fields(case, "pk", "msg", "sig")) for case in own]
    verdicts = verifier.verify(rig(), catalog.parse(name), given)
    assert [verdict.valid for verdict in verdicts] == [case["valid"] for case in own] == [1, 0]


def random_name(rng):
    width = rng.choice([1, 2, 3, 4, 5, 6, 7, 8])
    height = rng.randint(1, 5 if width < 5 else 2)
    layers = rng.randint(1, 3)
    family = rng.choice(["slh-dsa", "slh-dsa", "xmss", "lms"])
    if family == "slh-dsa":
        numbers = f"h{height * layers}-d{layers}-a{rng.randint(1, 6)}-k{rng.randint(1, 12)}"
        kind, n = rng.choice(["sha2", "shake"]), rng.choice([16, 24, 32])
        return f"slh-dsa-{kind}-n{n}-{numbers}-w{width}"
    if family == "lms":
        levels = (f"-h{rng.randint(1, 6)}-w{rng.choice([1, 2, 4])}" for _ in range(layers))
        hash_name = rng.choice([*catalog.families.lms.STANDARD_HASHES])
        return f"{'hss' if layers > 1 else 'lms'}-{hash_name}{''.join(levels)}"
    hash_name = rng.choice([*catalog.families.xmss.STANDARD_HASHES])
    suffix = "-simple" * (hash_name in ("sha256", "shake256") and rng.random() < 0.5)
    height, layers = min(height, 3), min(layers, 2)
    shape = f"mt-{hash_name}-h{height * layers}-d2" if layers > 1 else f"-{hash_name}-h{height}"
    return f"xmss{shape}-w{min(width, 6)}{suffix}"


@once
@pytest.mark.parametrize("seed", range(40))
def test_a_random_set_is_the_models_on_every_path(seed, every_path):
    rng = random.Random(seed)
    scheme = catalog.parse(random_name(rng))
    seed, message = seed_for(scheme), rng.randbytes(rng.randrange(200))
    if scheme.stateful:
        scheme = scheme.with_tiers(rng.randint(1, 6))
        plain, first = model.key(scheme, seed), rng.randrange(scheme.signatures)
        indices = range(first, scheme.signatures)[:9]
        expected = plain.public_key(), [plain.sign(index, message) for index in indices]
    else:
        plain = model_slhdsa.Key(scheme.name, seed)
        expected = plain.public_key, [plain.sign(message)]
    for path in every_path():
        signer = native.Signer(scheme, store=native.IN_KEY)
        public_key, secret_key = signer.keygen(seed)
        if scheme.stateful:
            signer.narrow(secret_key, first, scheme.signatures)
        made = [signer.sign(secret_key, message) for _ in expected[1]]
        assert (public_key, made) == expected, (scheme.name, path)


@once
def test_paths_from_every_core_give_the_same_signature():
    scheme = catalog.parse("slh-dsa-sha2-n16-h20-d2-a15-k3-w4")
    signer = native.Signer(scheme)
    _, secret_key = signer.keygen(seed := seed_for(scheme))
    nodes = Nodes(scheme, seed)
    for _ in ("without the top tree's row", "with it"):
        with paths.on_every_core(nodes, Reporter().progress, jobs=3) as find:
            made = native.Signer(scheme, cache=find).sign(secret_key, b"x")
        assert made == signer.sign(secret_key, b"x")
        nodes.compute(0, Reporter().progress)


@once
def test_a_failed_cache_releases_nothing_of_a_stateless_signature():
    scheme, pieces = catalog.parse("slh-dsa-sha2-128f"), []
    _, secret_key = native.Signer(scheme).keygen(seed_for(scheme))
    signer = native.Signer(scheme, cache=lambda name: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        signer.sign(secret_key, b"")
    with pytest.raises(ZeroDivisionError):
        signer.sign_stream(secret_key, b"", pieces.append)
    assert len(pieces) == 2  # the randomiser and the first FORS secret


@once
@pytest.mark.parametrize(
    ("name", "platform", "config"),
    [
        ("slh-dsa-sha2-n16-h4-d2-a3-k5-w7", "sim", {}),
        ("slh-dsa-sha2-n32-h2-d1-a3-k5-w1", "sim", {"opt": "looped"}),
        ("xmss-sha256-h2-w1", "sim", {"tier_height": 1}),
        ("xmss-sha256_192-h1-w5", "sim", {"opt": "size"}),
    ],
    ids=str,
)
def test_the_target_makes_the_hosts_keys_and_signatures(name, platform, config):
    scheme = catalog.parse(name)
    scheme = scheme.with_tiers(config["tier_height"]) if "tier_height" in config else scheme
    passed = selftest(rig(platform, **config), scheme)
    assert (passed.checks > 10, passed.limitation) == (True, "")


@once
def test_a_draft_set_is_verified_on_the_target_without_its_tree():
    scheme = catalog.parse("SLH-DSA-SHA2-128-24")
    valid = verifier.host_cases(scheme, 2, 59)
    changed = valid[0]._replace(message=b"")
    assert [v.valid for v in verifier.verify(rig(), scheme, [*valid, changed])] == [1, 1, 0]


@once
@pytest.mark.parametrize(
    ("spelt", "name"),
    [
        ("slh-dsa-sha2-n16-h63-d7-a12-k14-w4", "slh-dsa-sha2-128s"),
        ("slh-dsa-shake-n24-h21-d1-a25-k9-w3", "slh-dsa-shake-192-24"),
        ("xmss-sha256-h10-w4", "xmss-sha256-h10"),
        ("xmssmt-gimli-h20-d2-w04-simple", "xmssmt-gimli-h20-d2-simple"),
    ],
)
def test_a_set_has_one_name(spelt, name):
    assert catalog.parse(spelt) == catalog.parse(name)
    assert catalog.parse(spelt).name == name


@once
def test_the_drafts_sizes():
    sizes = [(s.digest_bytes, s.signature_bytes, s.mark) for s in slhdsa.DRAFT_SETS]
    assert sizes == 2 * [(21, 3856, "draft"), (32, 7752, "draft"), (41, 14944, "draft")]


@once
def test_every_set_has_type_codes_of_its_own():
    names = swept(["lms-{sha256,sha256_192,shake256,gimli}-h{1..25}-w{1,2,4,8}"])
    names += swept(["xmss-{sha256,shake256,gimli}-h{1..20}-w{1..8}{,-simple}"])
    starts = {catalog.families.of(s).key_start(s) for s in map(catalog.parse, names)}
    assert len(starts) == len(names) == 1360


@once
@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("slh-dsa-sha2-n20-h6-d1-a8-k6-w2", "n is 16, 24 or 32"),
        ("slh-dsa-sha2-n16-h7-d2-a8-k6-w2", "must divide"),
        ("slh-dsa-sha2-n16-h6-d0-a8-k6-w2", "must divide"),
        ("slh-dsa-sha2-n16-h0-d1-a8-k6-w2", "h/d is from 1 to 25"),
        ("slh-dsa-sha2-n16-h72-d12-a8-k6-w2", "h - h/d is at most 64"),
        ("slh-dsa-sha2-n16-h6-d1-a26-k6-w2", "a is from 1 to 25"),
        ("slh-dsa-sha2-n16-h6-d1-a8-k0-w2", "k is from 1 to 255"),
        ("slh-dsa-sha2-n16-h6-d1-a25-k129-w2", "at most 2\\^32"),
        ("slh-dsa-sha2-n16-h6-d1-a8-k128-w2", "129 bytes"),
        ("slh-dsa-sha2-n16-h6-d1-a8-k6-w16", "w=16 is written w4"),
        ("slh-dsa-sha256-128s", "did you mean 'slh-dsa-sha2-128s'"),
        ("xmss-sha256-h10-w9", "from 1 to 8"),
        ("xmssmt-sha256-h64-d4", "at most 63"),
        ("lms-sha256-h26-w4", "from 1 to 25"),
        ("lms-sha256-h{24..26}-w4", "from 1 to 25"),
        ("lms-sha256-h{1..999999999999}-w4", "at most 1,000 sets"),
        ("slh-dsa-sha2-n16-h6-d1-a{1..25}-k{1..25}-w{1,2}", "at most 1,000 sets"),
        ("lms-sha256-h{8-12}-w4", "is no sweep"),
    ],
)
def test_a_name_is_refused_with_its_rule(name, rule):
    with pytest.raises(UsageError, match=rule):
        catalog.select([name], [])


@once
def test_security_gives_the_standards_categories():
    for scheme in listed_schemes().values():
        if scheme.draft or (scheme.nist_approved and not scheme.baseline):
            assert security.bits(scheme) == 8 * scheme.n, scheme.name
            assert security.category(scheme) == {16: 1, 24: 3, 32: 5}[scheme.n]
    assert security.bits(catalog.parse("XMSS-SHAKE_10_256")) == 128  # SHAKE128's capacity
    assert security.category(catalog.parse("ecdsa-p256")) is None
    # The submission of SPHINCS+ gives 133 and 193 bits for these two, whatever n is.
    assert [int(security.fors_bits(2**64, 63, *fors)) for fors in ((12, 14), (14, 17))] == [
        133,
        193,
    ]
    for shape in slhdsa.DRAFT_SHAPES.values():
        assert security.lifetime(8 * shape.n, shape.h, shape.a, shape.k) == 2**24
    assert security.bits(catalog.parse("slh-dsa-sha2-128-24"), 2**26) < 120


@once
@pytest.mark.parametrize("width", [3, 5, 7])
def test_the_mean_work_of_an_odd_width_is_that_of_all_digests(width):
    every = [work.chains_of_digest(bytes(digest), width) for digest in product(range(256))]
    mean = [float(Fraction(sum(part), len(every))) for part in zip(*every, strict=True)]
    assert work._mean_chains(1, width) == pytest.approx(mean)
    steps = sum(2**width - 1 - digit for digit in model.digits(b"\xa7", width))
    assert every[0xA7].step == steps
