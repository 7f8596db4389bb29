"""RSA-PSS on the simulated Cortex-M4, against the cryptography package."""

import functools
import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from asmgen.baselines.constants import rsa_secret_key

pytestmark = pytest.mark.once

SHA256 = hashes.SHA256()
PSS = padding.PSS(padding.MGF1(SHA256), 32)
SALT = bytes(range(32))


class Rsa:
    def __init__(self, image, bits):
        self.image, self.size = image, bits // 8

    def keypair(self):
        _, *keys = self.image.call(
            "crypto_sign_keypair", bytes(self.size), bytes(self.size * 7 // 2)
        )
        return keys

    def sign(self, secret_key, message, salt=SALT):
        """None if it refuses, and then it has written no signature."""
        given = bytes(self.size + len(message)), b"\xff" * 4, message, len(message), secret_key
        result, signed, length, *_ = self.image.call("crypto_sign", *given, random=salt)
        assert int.from_bytes(length, "little") == (0 if result else len(signed))
        assert signed[self.size :] == message and not (result and any(signed[: self.size]))
        return None if result else signed[: self.size]

    def verifies(self, n, message, signature):
        given = signature, len(signature), message, len(message), n.to_bytes(self.size)
        return self.image.call("crypto_sign_verify", *given)[0] == 0


@pytest.fixture(params=[2048, 3072])
def ours(request, baseline):
    return Rsa(baseline(f"rsa{request.param}-pss"), request.param)


@pytest.fixture
def short(baseline):
    return Rsa(baseline("rsa2048-pss"), 2048)


def their_key(secret_key):
    """cryptography checks that the numbers are a key, and the primes prime."""
    half = len(secret_key) // 7
    p, q, *rest = (int.from_bytes(secret_key[at * half :][:half]) for at in range(2, 7))
    public = rsa.RSAPublicNumbers(65537, int.from_bytes(secret_key[: 2 * half]))
    return rsa.RSAPrivateNumbers(
        p, q, pow(65537, -1, (p - 1) * (q - 1)), *rest, public
    ).private_key()


new_key = functools.cache(functools.partial(rsa.generate_private_key, 65537))


def test_the_throwaway_keys_sign_and_verify_in_the_same_time(ours):
    keys, cycles = dict(ours.keypair() for _ in range(4)), set()
    assert len(keys) == 2
    for public_key, secret_key in keys.items():
        key, message = their_key(secret_key), public_key[:59]
        signature = ours.sign(secret_key, message, public_key[-32:])
        cycles.add(ours.image.last.cycles)
        key.public_key().verify(signature, message, PSS, SHA256)
        assert ours.verifies(int.from_bytes(public_key), message, key.sign(message, PSS, SHA256))
    assert len(cycles) == 1


def test_a_key_of_theirs_works_with_its_primes_in_either_order(ours):
    key = new_key(8 * ours.size)
    p, q = key.private_numbers().p, key.private_numbers().q
    for message, primes in ((b"", (p, q)), (bytes(1000), (q, p))):
        key.public_key().verify(ours.sign(rsa_secret_key(*primes), message), message, PSS, SHA256)
        assert ours.verifies(p * q, message, key.sign(message, PSS, SHA256))


def test_the_portable_kernels_give_the_same_signature(short, baseline):
    portable = Rsa(baseline("rsa2048-pss", "portable"), 2048)
    public_key, secret_key = short.keypair()
    signature = portable.sign(secret_key, b"message")
    assert signature == short.sign(secret_key, b"message")
    assert portable.verifies(int.from_bytes(public_key), b"message", signature)


@pytest.mark.parametrize("part", range(1, 7), ids=["n", "p", "q", "dP", "dQ", "qInv"])
def test_a_damaged_key_signs_nothing(short, part):
    key = bytearray(short.keypair()[1])
    key[128 * part + 64] ^= 4
    assert short.sign(bytes(key), b"message") is None


def test_a_failed_generator_signs_nothing(short):
    assert short.sign(short.keypair()[1], b"message", salt=b"") is None


def test_a_malformed_signature_is_refused(short):
    key = their_key(short.keypair()[1])
    numbers, n = key.private_numbers(), key.public_key().public_numbers().n
    signatures = (key.sign(b"m", PSS, SHA256) for _ in range(1000))
    encodings = ((s, pow(s, 65537, n)) for s in map(int.from_bytes, signatures))
    s, encoded = next((s, e) for s, e in encodings if s + n < 2**2048 and e | 2**2047 < n)
    assert short.verifies(n, b"m", s.to_bytes(256))

    # The trailer, H, the salt, the 1 before it, both ends of the zeros, and the top bit.
    bits = [0, 7, 8, 263, 264, 519, 520, 521, 528, 2046, 2047]
    wrong = [pow(encoded ^ 1 << bit, numbers.d, n) for bit in bits] + [0, 1, n - 1, n, s + n]
    wrong = [number.to_bytes(256) for number in wrong]
    wrong += [s.to_bytes(256)[1:], s.to_bytes(257), s.to_bytes(256) + b"\0", b""]
    others = [padding.PSS(padding.MGF1(SHA256), length) for length in (0, 31, 33)]
    wrong += [key.sign(b"m", other, SHA256) for other in (*others, padding.PKCS1v15())]
    assert not [signature for signature in wrong if short.verifies(n, b"m", signature)]
    assert not short.verifies(n, hashlib.sha256(b"m").digest(), s.to_bytes(256))
    for modulus in (0, n - 1, n >> 1, n ^ 2):
        assert not short.verifies(modulus, b"m", s.to_bytes(256))
