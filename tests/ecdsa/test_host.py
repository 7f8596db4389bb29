"""ECDSA on the host, against the vectors and the cryptography package."""

import ctypes
import random

import pytest

from asmgen.p256.curve import N, P
from hbsm4 import catalog, native
from hbsm4.native import Status, StatusError, library
from support import p256
from support.vectors import as_hss, cases

pytestmark = pytest.mark.once

SCHEME = catalog.parse("ecdsa-p256")


def test_every_verdict():
    ours = [case for case in cases("verify-ecdsa-p256") if case["params"] == "P-256/SHA-256"]
    assert {case["valid"] for case in ours} == {True, False}
    for case in ours:
        assert (native.verify(SCHEME, *as_hss(case)) == Status.OK) == case["valid"], case["id"]


def test_signatures_go_both_ways_and_equal_rfc_6979s():
    rng, signer = random.Random(1), native.Signer(SCHEME)
    for length in range(0, 300, 3):
        seed, message = rng.randbytes(40), rng.randbytes(length)
        scalar = int.from_bytes(seed) % (N - 1) + 1
        public_key, secret_key = signer.keygen(seed)
        assert public_key == p256.public_key(scalar)
        assert secret_key == scalar.to_bytes(32) + public_key
        signature = signer.sign(secret_key, message)
        assert signature == p256.sign(scalar, message)
        p256.private_key(scalar).public_key().verify(p256.der(signature), message, p256.SHA256)
        theirs = p256.sign(scalar, message, deterministic=False)
        assert native.verify(SCHEME, public_key, message, theirs) == Status.OK


def test_a_nonce_above_n_is_drawn_again():
    """The case is from C2SP's CCTV collection: the first candidate for it is not below n."""
    scalar = 0xC9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721
    signer = native.Signer(SCHEME)
    _, secret_key = signer.keygen(p256.seed_for(scalar))
    assert p256.first_nonce(scalar, b"wv[vnX") >= N
    assert signer.sign(secret_key, b"wv[vnX") == p256.sign(scalar, b"wv[vnX")


def test_no_scalar_makes_the_comb_collide():
    assert not [scalar for column in range(3) for scalar in p256.colliding_scalars(column)]
    unlucky = 2**255 + 1
    assert unlucky in p256.colliding_scalars(0, order=unlucky - 2 * p256.comb_column(unlucky, 0))


def test_keys_at_the_edges_of_the_comb():
    edges = [1, 2, 3, 2**43, 2**215, 2**255]
    for scalar in edges + [N - scalar for scalar in edges]:
        assert native.Signer(SCHEME).keygen(p256.seed_for(scalar))[0] == p256.public_key(scalar)


@pytest.mark.parametrize(
    "number", [0, N - 2, N - 1, N, 2**256, (N - 1) << 64, (N - 1 << 64) - 1, 2**320 - 1]
)
def test_every_seed_gives_a_scalar(number):
    _, secret_key = native.Signer(SCHEME).keygen(number.to_bytes(40))
    assert int.from_bytes(secret_key[:32]) == number % (N - 1) + 1


@pytest.mark.parametrize(("name", "modulus"), [("prime", P), ("order", N)])
def test_inversion(name, modulus):
    rng = random.Random(2)
    powers = [1 << bit for bit in range(256)]
    numbers = powers + [modulus - power for power in powers]
    numbers += [rng.randrange(1, modulus) for _ in range(2000)]
    out, place = ctypes.create_string_buffer(32), library.address(f"hbs_p256_{name}")
    for number in numbers:
        library.load().hbs_p256_invert(out, number.to_bytes(32, "little"), ctypes.c_void_p(place))
        assert int.from_bytes(out.raw, "little") == (pow(number, -1, modulus) << 256) % modulus


def test_cut_extended_and_changed_inputs_are_rejected():
    parts = [p256.public_key(5), b"message", p256.sign(5, b"message")]
    assert native.verify(SCHEME, *parts) == Status.OK
    for place, part in enumerate(parts):
        cut = [part[:length] for length in range(len(part))]
        extended = [part + bytes(extra) for extra in (1, 32, 1000)]
        changed = [
            (int.from_bytes(part) ^ 1 << bit).to_bytes(len(part))
            for bit in range(0, 8 * len(part), 3)
        ]
        for wrong in cut + extended + changed:
            assert native.verify(SCHEME, *parts[:place], wrong, *parts[place + 1 :]) != Status.OK
    assert native.verify(SCHEME, *parts, context=b"x") == Status.BAD_ARGUMENT


@pytest.mark.parametrize(
    ("scalar", "status"), [(0, Status.BAD_KEY), (N, Status.BAD_KEY), (6, Status.CHECK_FAILED)]
)
def test_a_damaged_secret_key_signs_nothing(scalar, status):
    with pytest.raises(StatusError) as refusal:
        native.Signer(SCHEME).sign(bytearray(scalar.to_bytes(32) + p256.public_key(5)), b"")
    assert refusal.value.status == status
