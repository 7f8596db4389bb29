"""Other tools' private keys, laid out as their sources say, around keys that others derive."""

import random
from pathlib import Path

import pyhsslms
import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from hypothesis import given, settings
from hypothesis import strategies as st

from hbsm4 import catalog, native
from hbsm4.keys import foreign
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed
from support import saved

pytestmark = pytest.mark.once

SEED = random.Random(0).randbytes(96)
EC_KEY = ec.derive_private_key(int.from_bytes(SEED[:31]), ec.SECP256R1())


def hash_sigs(counter, levels=2):
    """Writes the private key and the public one, with H5 and W2 on each level."""
    top = pyhsslms.LmsPrivateKey(b"\0\0\0\5", b"\0\0\0\2", SEED[:32], SEED[32:48])
    Path("old.pub").write_bytes(levels.to_bytes(4) + top.publicKey().serialize())
    Path("old.prv").write_bytes(
        counter.to_bytes(8) + (b"\x52" * levels).ljust(8, b"\xff") + SEED[:48]
    )


def xmss_reference(name, index):
    key, _ = native.Signer(catalog.parse(name)).keygen(SEED)
    return key + key[:4] + index + SEED[:64] + key[4:]


def pkcs8(key, encoding=forms.Encoding.PEM, form=forms.PrivateFormat.PKCS8, password=None):
    how = forms.BestAvailableEncryption(password) if password else forms.NoEncryption()
    return key.private_bytes(encoding, form, how)


def slh_dsa(secret, arc=21):
    algorithm = saved.tlv(0x30, saved.oid(f"2.16.840.1.101.3.4.3.{arc}"))
    return saved.tlv(0x30, saved.tlv(2, b"\0"), algorithm, saved.tlv(4, secret))


@pytest.mark.parametrize(
    ("levels", "counter", "first"), [(1, 7, 7), (2, 0, 0), (2, 1, 32), (2, 64, 64), (3, 33, 1024)]
)
def test_hash_sigs_goes_on_from_a_fresh_subtree(levels, counter, first, hbsm4, refused):
    hash_sigs(counter, levels)
    assert "destroy old.prv" in hbsm4("import", "old.prv", "k").out
    assert f"index {first}," in hbsm4("sign", "k.prv", "m").out
    theirs = pyhsslms.HssPublicKey.deserialize(Path("old.pub").read_bytes())
    assert theirs.verify(Path("m").read_bytes(), Path("m.sig").read_bytes())
    assert "already" in refused("import", "old.prv", "again")
    Path("k.prv").unlink()
    assert "already" in refused("import", "old.prv", "again")


def test_a_second_import_stops_the_first_ones_file(hbsm4, refused):
    hash_sigs(3)
    hbsm4("import", "old.prv", "k")
    Path("k.prv").rename("moved.prv")
    assert hbsm4("import", "old.prv", "again").code == 0
    assert "behind the ledger" in refused("sign", "moved.prv", "m")
    assert hbsm4("sign", "again.prv", "m").code == 0


def test_what_hash_sigs_cannot_hand_over(refused):
    for counter, said in ((993, "last subtree"), (1024, "no signatures left")):
        hash_sigs(counter)
        assert said in refused("import", "old.prv", "k")
    hash_sigs(0)
    Path("old.pub").write_bytes(Path("old.pub").read_bytes()[:-1] + b"?")
    assert "does not give its public key" in refused("import", "old.prv", "k")
    Path("old.pub").unlink()
    assert "--public" in refused("import", "old.prv", "k")
    assert not list(Path().glob("k.*"))


@pytest.mark.parametrize(
    ("name", "index"), [("xmss-sha256-h10", b"\0\0\1\2"), ("xmssmt-sha256-h20-d2", b"\0\1\2")]
)
def test_xmss_reference_keeps_its_index(name, index, hbsm4, monkeypatch):
    """These two sets share the type code 1."""
    monkeypatch.setenv("HBSM4_PASSPHRASE", "swordfish")
    Path("old").write_bytes(xmss_reference(name, index) + b"traversal state")
    assert name in hbsm4("import", "old", "k", "--encrypt").out
    assert "index 258," in hbsm4("sign", "k.prv", "m").out
    assert Path("old").read_bytes().startswith(Path("k.pub").read_bytes())
    assert SEED[:32] not in Path("k.prv").read_bytes()


@pytest.mark.parametrize(
    "data",
    [
        pkcs8(EC_KEY).decode().replace("\n", "\r\n").encode("utf-16"),
        pkcs8(EC_KEY, forms.Encoding.DER),
        pkcs8(EC_KEY, form=forms.PrivateFormat.TraditionalOpenSSL),
    ],
    ids=["PEM", "DER", "SEC 1"],
)
def test_ecdsa(data, hbsm4):
    Path("old").write_bytes(data)
    assert hbsm4("import", "old", "k").code == hbsm4("sign", "k.prv", "m").code == 0
    signature = der.write_ecdsa_signature(Path("m.sig").read_bytes())
    EC_KEY.public_key().verify(signature, Path("m").read_bytes(), ec.ECDSA(hashes.SHA256()))


def test_slh_dsa(hbsm4, refused):
    key, secret = native.Signer(catalog.parse("slh-dsa-sha2-128f")).keygen(SEED[:48])
    Path("old").write_bytes(slh_dsa(bytes(secret), arc=36))
    hbsm4("import", "old", "k")
    assert Path("k.pub").read_bytes() == key
    assert "pre-hash sha256" in hbsm4("sign", "k.prv", "m").out
    Path("old").write_bytes(slh_dsa(b"?" + secret[1:]))
    assert "does not give its public key" in refused("import", "old", "other")


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "no whole private key"),
        (b"\xff" * 64, "no signatures left"),
        (pkcs8(EC_KEY, password=b"secret"), "encrypted"),
        (pkcs8(ec.derive_private_key(7, ec.SECP384R1())), "not P-256"),
        (pkcs8(ed25519.Ed25519PrivateKey.from_private_bytes(SEED[:32])), "Ed25519"),
        (pkcs8(EC_KEY) * 2, "2 private keys"),
        (slh_dsa(SEED[:60]), "60 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_refusal_has_its_cause(data, said, refused):
    Path("old").write_bytes(data)
    assert said in refused("import", "old", "k")


SAMPLES = [
    pkcs8(EC_KEY, forms.Encoding.DER),
    slh_dsa(SEED[:64]),
    bytes(8) + b"\x52" * 8 + SEED[:48],
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 70), st.integers(0, 9), st.binary(max_size=9))
def test_damage_gets_a_line_and_nothing_worse(data, at, removed, added):
    try:
        found = foreign.read(data[:at] + added + data[at + removed :], bytes)
    except Malformed as problem:
        assert str(problem).isprintable()
    else:
        assert len(found.seed) == found.scheme.seed_bytes
