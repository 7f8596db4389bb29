"""ffdhe2048 and ECDH on the simulated Cortex-M4, against the cryptography package."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import dh, ec

from asmgen.baselines.constants import ffdhe2048
from asmgen.p256.curve import N, P
from support import p256

pytestmark = [pytest.mark.once, pytest.mark.filterwarnings("ignore:Diffie-Hellman")]

PRIME = ffdhe2048()


def agree(image, secret_key, peer, size):
    """None if it refuses, and then it has given zeros."""
    result, shared, *_ = image.call("crypto_kem_dec", b"\xff" * size, peer, secret_key)
    assert not (result and any(shared))
    return None if result else shared


def test_the_prime_is_a_safe_one_that_starts_and_ends_as_in_rfc_7919():
    assert all(pow(3, p - 1, p) == 1 for p in (PRIME, PRIME // 2))
    assert f"{PRIME:X}".startswith("F" * 16 + "ADF85458")
    assert f"{PRIME:X}".endswith("61285C97" + "F" * 16)


@pytest.mark.parametrize("flavour", ["armv7em", "portable"])
def test_diffie_hellman_goes_both_ways(baseline, flavour):
    group = dh.DHParameterNumbers(PRIME, 2)
    image, theirs, cycles = (
        baseline("ffdhe2048", flavour),
        group.parameters().generate_private_key(),
        set(),
    )
    peer = theirs.public_key().public_numbers().y.to_bytes(256)

    def their_secret(public_key):
        return theirs.exchange(dh.DHPublicNumbers(int.from_bytes(public_key), group).public_key())

    for drawn in (bytes(32), random.Random(0).randbytes(32)):
        _, public_key, secret_key = image.call(
            "crypto_kem_keypair", bytes(256), bytes(32), random=drawn
        )
        assert int.from_bytes(secret_key) == int.from_bytes(drawn) | 1 << 255
        assert agree(image, secret_key, peer, 256) == their_secret(public_key)
        cycles.add(image.last.cycles)
    assert len(cycles) == 1
    _, sent, shared, _ = image.call(
        "crypto_kem_enc", bytes(256), bytes(256), peer, random=b"\xff" * 32
    )
    assert shared == their_secret(sent)


def test_diffie_hellman_takes_just_the_range_of_rfc_7919(baseline):
    image, exponent = baseline("ffdhe2048"), 3**161
    for y in (0, 1, 2, 3, 2**32, 2**32 + 1, PRIME - 2, PRIME - 1, PRIME, PRIME + 2, 2**2048 - 1):
        right = pow(y, exponent, PRIME).to_bytes(256) if 1 < y < PRIME - 1 else None
        assert agree(image, exponent.to_bytes(32), y.to_bytes(256), 256) == right, y


def their_ecdh(scalar, point):
    peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    return p256.private_key(scalar).exchange(ec.ECDH(), peer)


def test_ecdh_agrees_for_the_scalars_that_could_add_equal_points(baseline):
    image, rng, cycles = baseline("ecdh-p256"), random.Random(0), set()
    scalars = [*range(1, 35), 2**255, *(rng.randrange(N) for _ in range(8))]
    peers = [p256.encode(p256.point_from(0)), p256.public_key(1), p256.public_key(5**100)]
    for scalar in scalars + [N - scalar for scalar in scalars]:
        peer = rng.choice(peers)
        assert agree(image, scalar.to_bytes(32), peer, 32) == their_ecdh(scalar, peer), scalar
        cycles.add(image.last.cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize("flavour", ["armv7em", "portable"])
def test_ecdh_makes_keys_and_encapsulates(baseline, flavour):
    image, seed, peer = baseline("ecdh-p256", flavour), p256.seed_for(3**160), p256.public_key(7)
    keys = image.call("crypto_kem_keypair", bytes(65), bytes(32), random=seed)
    assert keys == (0, p256.public_key(3**160), (3**160).to_bytes(32))
    _, sent, shared, _ = image.call("crypto_kem_enc", bytes(65), bytes(32), peer, random=seed)
    assert shared == their_ecdh(7, sent)


def test_ecdh_refuses_what_is_no_point_of_the_curve_and_a_damaged_key(baseline):
    image, (x, y), key = baseline("ecdh-p256"), p256.point_from(1), (5).to_bytes(32)
    good = p256.encode((x, y))
    wrong = [p256.encode(point) for point in ((x, y ^ 1), (x + P, y), (0, 0), (P, P))]
    for peer in (*wrong, bytes(65), b"\2" + good[1:], b"\6" + good[1:]):
        assert agree(image, key, peer, 32) is None
        assert image.call("crypto_kem_enc", bytes(65), bytes(32), peer, random=bytes(40))[0] == -1
    for scalar in (0, N):
        assert agree(image, scalar.to_bytes(32), good, 32) is None


@pytest.mark.parametrize("name", ["ffdhe2048", "ecdh-p256"])
def test_a_failed_generator_makes_no_key(baseline, name):
    assert baseline(name).call("crypto_kem_keypair", bytes(256), bytes(32))[0] == -1
