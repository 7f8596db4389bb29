"""Signatures go both ways between the host build and independent packages."""

import hashlib
import os

import pyhsslms
import pytest
import slhdsa

from hbsm4 import catalog, native
from hbsm4.native import Status
from support import model
from support.keys import fresh_key, index_of, seed_for

pytestmark = pytest.mark.once

HSS = ["lms-sha256-h5-w4", "hss-sha256-h5-w2-h5-w2", "lms-sha256_192-h5-w1"]
HSS += ["lms-shake256-h5-w2", "hss-shake256_192-h5-w2-h5-w2"]
SHA256_OID = bytes.fromhex("0609608648016503040201")


def pyhsslms_accepts(public_key, message, signature):
    return pyhsslms.HssPublicKey.deserialize(public_key).verify(message, signature)


@pytest.mark.parametrize("name", [*HSS, "hss-sha256" + "-h5-w1" * 8])
def test_pyhsslms_verifies_ours(name):
    signer, public_key, secret_key = fresh_key(name, random=os.urandom)
    for _ in range(3):
        signature = signer.sign(secret_key, b"ours")
        assert pyhsslms_accepts(public_key, b"ours", signature)
    assert not pyhsslms_accepts(public_key, b"not ours", signature)


@pytest.mark.parametrize("name", HSS)
def test_we_verify_pyhsslmss(name):
    scheme = catalog.parse(name)
    ours = fresh_key(name)[1]
    theirs = pyhsslms.HssPrivateKey(len(scheme.heights), ours[4:8], ours[8:12])
    public_key, signature = theirs.publicKey().serialize(), theirs.sign(b"theirs")
    assert native.verify(scheme, public_key, b"theirs", signature) == Status.OK
    assert native.verify(scheme, public_key, b"not theirs", signature) == Status.INVALID


@pytest.mark.parametrize(
    "name",
    ["hss-sha256" + "-h5-w1" * 8, "xmssmt-sha256-h40-d10-simple", "xmssmt-sha256-h60-d12-simple"],
)
def test_indices_around_two_to_the_32(name):
    signer, public_key, secret_key = fresh_key(name)
    plain = model.key(signer.scheme, seed_for(signer.scheme))
    signer.narrow(secret_key, 2**32 - 1, signer.scheme.signatures)
    for index in (2**32 - 1, 2**32, 2**32 + 1):
        secret_key = bytearray(bytes(secret_key))
        signature = signer.sign(secret_key, b"wide")
        assert index_of(signer.scheme, signature) == index
        if signer.scheme.family == "hss":
            assert pyhsslms_accepts(public_key, b"wide", signature)
        else:
            assert signature == plain.sign(index, b"wide")


@pytest.mark.parametrize("kind", ["sha2", "shake"])
def test_slhdsa_both_ways_pure_and_prehashed(kind):
    signer, public_key, secret_key = fresh_key(f"slh-dsa-{kind}-128f", random=os.urandom)
    theirs = slhdsa.SecretKey.from_digest(bytes(secret_key), getattr(slhdsa, f"{kind}_128f"))
    message, context = b"both ways", bytes(range(255))
    digest = hashlib.sha256(message).digest()

    def prehash(data):
        return SHA256_OID + hashlib.sha256(data).digest()

    hedged = [signer.sign(secret_key, message, context) for _ in range(2)]
    assert hedged[0] != hedged[1]
    assert theirs.pubkey.verify_pure(message, hedged[0], context)
    ours = signer.sign(secret_key, digest, context, SHA256_OID)
    assert theirs.pubkey.verify_hash(message, ours, context, prehash)

    def verdict(*arguments):
        return native.verify(signer.scheme, public_key, *arguments)

    assert verdict(message, theirs.sign_pure(message, randomize=True, ctx=context), context) == 0
    signature = theirs.sign_hash(message, ctx=context, prehash=prehash)
    assert verdict(digest, signature, context, SHA256_OID) == Status.OK
    assert verdict(digest, signature, context) == Status.INVALID
    assert verdict(digest, signature, b"", SHA256_OID) == Status.INVALID


@pytest.mark.parametrize(
    ("bits", "refused"),
    [(128, {4, 5, 7}), (192, {1, 4, 5, 6, 7, 8, 11}), (256, {*range(1, 13)} - {3, 10, 12})],
)
def test_the_library_signs_with_no_prehash_weaker_than_the_set(bits, refused):
    """The last numbers of the OIDs of SHA-2, SHA-3 and SHAKE: FIPS 205, section 10.2."""
    signer, _, secret_key = fresh_key(f"slh-dsa-sha2-{bits}f")
    for number in range(1, 13):
        arguments = (secret_key, bytes(64), b"", SHA256_OID[:-1] + bytes([number]))
        if number in refused:
            with pytest.raises(native.StatusError, match="pre-hash"):
                signer.sign(*arguments)
        else:
            assert len(signer.sign(*arguments)) == signer.scheme.signature_bytes
