"""Signatures inside CMS, COSE, certificates and images, and the small flags that pipelines need."""

import hashlib
import json
import random
from pathlib import Path

import cbor2
import pyhsslms
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given, settings
from hypothesis import strategies as st

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.keys import containers, public, verifying
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed, Private
from support import containers as made
from support import saved, vectors

pytestmark = pytest.mark.once

LMS = "lms-sha256-h5-w2"
CONTENT = random.Random(0).randbytes(300)
CASES = vectors.FOLDER.parent / "cases" / "files"


def sign(message):
    return native.samples(catalog.parse(LMS), [message]).signatures[0]


KEY, OTHER = (native.samples(catalog.parse(LMS), [b""], seed).public_key for seed in (b"", b"2"))
FILES = made.of_every_kind(sign, CONTENT, KEY)


def files(**contents):
    for name, content in contents.items():
        Path(name).write_bytes(content)


@pytest.mark.parametrize(
    "words",
    [
        "slh.crt image.bin detached.p7s",
        "slh.pem image.bin internal.sig --internal",
        *(f"{key} image.bin pure.sig" for key in ("labelled.pem", "key.jwk", "trusted.pem")),
        "cose-key.cbor sign1.cose",
        "mcuboot.pem mcuboot.img",
        "lms-text.txt mcuboot.img --image",
        "xmss.pub xmss-attached.sig",
        "xmss.pub xmss.msg xmss-attached.sig",
    ],
)
def test_what_other_tools_made(words, hbsm4, monkeypatch):
    if not CASES.is_dir():
        pytest.skip("../shared/cases is missing")
    monkeypatch.chdir(CASES)
    assert hbsm4("verify", *words.split()).code == 0


@pytest.mark.parametrize("kind", FILES)
def test_valid_changed_foreign_and_cut_short(kind, hbsm4, refused):
    data, at = FILES[kind], FILES[kind].index(CONTENT) + 100
    files(key=KEY, other=OTHER, good=data, cut=data[:-150], bad=data[:at] + b"?" + data[at + 1 :])
    files(text=saved.pem(data, "ANY").encode())
    outcome = hbsm4("verify", "key", "good")
    assert outcome.out.startswith(f"valid: {LMS}, index 0; checked ") and not outcome.err
    assert hbsm4("verify", "key", "text").out == outcome.out
    assert "INVALID" in refused("verify", "key", "bad", code=1)
    assert "INVALID" in refused("verify", "other", "good", code=1)
    assert "cut short" in refused("verify", "key", "cut")
    assert "says how it was signed" in refused("verify", "key", "good", "--digest")
    assert hbsm4("info", "good").code == 0


def accepted(data):
    """The message and the content that verify, or None. Anything unusable has one line."""
    try:
        container = containers.read(data)
        claims = verifying.claims_of([container], [public.read(KEY)], None) if container else []
    except Malformed as problem:
        assert str(problem).isprintable()
        return None
    return next(((claim.message, container.content) for claim in claims if claim.holds()), None)


@pytest.mark.parametrize("kind", FILES)
def test_no_changed_byte_changes_what_is_accepted(kind):
    data, signed = FILES[kind], accepted(FILES[kind])
    assert signed
    content = range(data.index(CONTENT), data.index(CONTENT) + len(CONTENT))
    for at in [*range(min(700, len(data))), *content[::10]]:
        found = accepted(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        assert found in (None, signed) and not (found and at in content), at


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.sampled_from(list(FILES)), st.integers(0, 600), st.integers(0, 9), st.binary(max_size=9))
def test_damage_gets_a_line_and_nothing_worse(kind, at, removed, added):
    data = FILES[kind]
    assert accepted(data[:at] + added + data[at + removed :]) in (None, accepted(data))
    assert accepted(data[:at] + added) is None


@pytest.mark.parametrize("make", [made.cms, made.cose])
def test_content_in_a_file_of_its_own(make, hbsm4, refused):
    files(
        key=KEY,
        content=CONTENT,
        whole=make(sign, CONTENT),
        apart=make(sign, CONTENT, attached=False),
    )
    for name in ("whole", "apart"):
        assert hbsm4("verify", "key", "content", name).code == 0
        refused("verify", "key", "m", name, code=1)
    assert "detached" in refused("verify", "key", "apart")


@pytest.mark.parametrize(
    ("data", "code", "said"),
    [
        (made.certificate(sign, CONTENT, b"20210101000000Z"), 1, "out of date"),
        (made.cms(sign, CONTENT, algorithm="1.2.840.113549.1.1.11"), 2, "signed with RSA"),
        (
            made.cms(sign, saved.tlv(0x31, *made.attributes_of(b"")), attributes=False),
            1,
            "another CMS",
        ),
        (made.cose(sign, CONTENT, header={1: -8}), 2, "algorithm is -8"),
        (made.cose(sign, CONTENT, header={1: -46, 2: [99]}), 2, "critical"),
        (b"\xd2\x84" + b"\x81" * 100_000, 2, "nested too deeply"),
        (FILES["CMS"][4:15].join([b"\x30\x80", b"\xa0\x80" * 100_000]), 2, "damaged"),
        (made.mcuboot(sign, CONTENT, KEY, kind=0x24), 2, "Ed25519"),
        (made.mcuboot(sign, CONTENT, None), 2, "has no signature"),
        (b"WOLF" + bytes(64 << 20), 2, "over 64 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_refusal_has_its_true_cause(data, code, said, refused):
    files(key=KEY, file=data)
    assert said in refused("verify", "key", "file", code=code)


@pytest.mark.parametrize("room", [0, 576])
def test_wolfboots_key_stores_and_partitions(room, hbsm4, refused):
    dump = made.wolfboot(sign, CONTENT, KEY, 8192) + b"\xff" * 999
    files(store=made.key_store(OTHER, KEY, room=room), image=FILES["wolfBoot"], dump=dump)
    files(barred=made.key_store(KEY, room=room, partitions=1), raw=sign(Path("m").read_bytes()))
    assert "version 7" in hbsm4("verify", "store", "image").out
    assert hbsm4("verify", "store", "dump").code == hbsm4("verify", "store", "m", "raw").code == 0
    assert "partition 1" in refused("verify", "barred", "image", code=1)
    assert KEY.hex() in hbsm4("info", "store").out
    assert "holds 2 keys" in refused("pubkey", "store")


def test_keys_of_cose_and_jose():
    point = ec.derive_private_key(7, ec.SECP256R1()).public_key().public_numbers()
    x, y = point.x.to_bytes(32), point.y.to_bytes(32)
    in_base64 = {name: saved.TEXT_FORMS["base64"](v).strip() for name, v in (("x", x), ("y", y))}
    jwk, cose = {"kty": "EC", "crv": "P-256", **in_base64}, {1: 2, -1: 1, -2: x, -3: y}
    for form in (
        json.dumps(jwk).encode(),
        json.dumps({"keys": [jwk]}).encode("utf-16"),
        cbor2.dumps(cose),
    ):
        assert public.read(form).raw == b"\x04" + x + y
    assert public.read(cbor2.dumps({1: 5, -1: KEY})).raw == KEY
    for private in (json.dumps(jwk | {"d": "AA"}).encode(), cbor2.dumps(cose | {-4: x})):
        with pytest.raises(Private):
            public.read(private)


def test_a_signed_image_is_the_one_that_the_format_asks_for(hbsm4, refused):
    hbsm4("keygen", LMS, "k")
    key, unsigned = Path("k.pub").read_bytes(), made.mcuboot(sign, CONTENT, None)
    files(
        **{
            "app.bin": unsigned.ljust(8000, b"\xff") + b"trailer",
            "tight": unsigned + b"\xff\xffend",
        }
    )
    assert "index 0" in hbsm4("sign", "k.prv", "app.bin", "--image").out
    image, digests = Path("app.signed.bin").read_bytes(), []
    signature = image[image.index(b"\x26\x00", len(unsigned) + 36) + 4 :][: len(sign(b"")) - 4]
    expected = made.mcuboot(lambda d: digests.append(d) or bytes(4) + signature, CONTENT, key)
    assert image == expected.ljust(8000, b"\xff") + b"trailer"
    assert pyhsslms.LmsPublicKey.deserialize(key[4:]).verify(digests[0], signature)

    assert "kept" in hbsm4("sign", "k.prv", "app.bin", "--image").out
    assert "no room" in refused("sign", "k.prv", "tight", "--image")
    flags = ["--image", "--image-version", "2.1", "-o", "app.signed.bin"]
    assert "version 2.1.0+0, index 1" in hbsm4("sign", "k.prv", "m", *flags).out
    assert "version 2.1.0+0" in hbsm4("verify", "k.pub", "app.signed.bin").out
    assert "not a signature that" in refused("sign", "k.prv", "app.bin", "--image", "-o", "tight")


def test_bare_and_deterministic(hbsm4, monkeypatch):
    for scheme, name in ((LMS, "k"), ("slh-dsa-sha2-128f", "s")):
        hbsm4("keygen", scheme, name)
    monkeypatch.setattr("hbsm4.native.callbacks.Bridge.random", None)
    for number, out in enumerate("ab"):
        flags = ["--deterministic", "-o"]
        assert f"index {number}" in hbsm4("sign", "k.prv", "m", "--bare", *flags, out).out
        hbsm4("sign", "s.prv", "m", *flags, f"{out}.slh")
    assert Path("a.slh").read_bytes() == Path("b.slh").read_bytes()
    theirs = pyhsslms.LmsPublicKey.deserialize(Path("k.pub").read_bytes()[4:])
    assert theirs.verify(Path("m").read_bytes(), Path("b").read_bytes())
    assert "kept" in hbsm4("sign", "k.prv", "m", "--bare", "-o", "b").out


@pytest.mark.parametrize("line", ["{}", "{}  m\n", "SHA2-256(m)= {}\r\n", None])
def test_a_digest_signs_as_its_file_does(line, hbsm4, refused):
    digest = hashlib.sha256(Path("m").read_bytes()).digest()
    files(digest=line.format(digest.hex()).encode() if line else digest)
    hbsm4("keygen", "ecdsa-p256", "e", "--pem")
    hbsm4("keygen", "slh-dsa-sha2-128f", "s", "--prehash")
    for name in "es":
        assert hbsm4("sign", f"{name}.prv", "digest", "--digest", "-o", name).code == 0
        assert hbsm4("verify", f"{name}.pem", "m", name).code == 0
        assert hbsm4("verify", f"{name}.pem", "digest", name, "--digest").code == 0
    theirs = serialization.load_pem_public_key(Path("e.pem").read_bytes())
    signature = der.write_ecdsa_signature(Path("e").read_bytes())
    theirs.verify(signature, Path("m").read_bytes(), ec.ECDSA(hashes.SHA256()))
    assert "no digest of 32 bytes" in refused("sign", "e.prv", "m", "--digest")


def test_the_internal_interface_and_the_hint(hbsm4, sample):
    """The external one signs two bytes of header, and then the message."""
    key, signature = sample("slh-dsa-shake-128f")
    files(key=key, sig=signature, inner=bytes(2) + Path("m").read_bytes())
    words = ["verify", "key", "--scheme", "slh-dsa-shake-128f"]
    assert hbsm4(*words, "inner", "sig", "--internal").code == 0
    assert hbsm4(*words, "m", "sig", "--internal").code == 1
    _, hint = hbsm4(*words, "inner", "sig").err.splitlines()
    assert all(word in hint for word in ("--context", "--prehash", "--internal", "SPHINCS+ 3.1"))


@pytest.mark.parametrize("form", ["raw", "bare", "der", "pem", "mcuboot", "c"])
def test_each_form_of_a_public_key_reads_back(form, tmp_path, capsysbinary):
    (tmp_path / "key").write_bytes(KEY)
    assert main(["pubkey", str(tmp_path / "key"), "--format", form]) == 0
    assert public.read(capsysbinary.readouterr().out).raw == KEY
