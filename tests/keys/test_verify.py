"""`hbsm4 verify` and `hbsm4 info`."""

import hashlib
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from hbsm4 import catalog, native
from hbsm4.keys import prehash
from hbsm4.native import library
from hbsm4.toolchain import hostcc
from support import saved
from support.keys import fresh_key
from support.vectors import cases

pytestmark = pytest.mark.once

LMS, SLH = "lms-sha256-h5-w8", "slh-dsa-sha2-128f"


def put(key, signature):
    Path("k").write_bytes(key)
    Path("m.sig").write_bytes(signature)


@pytest.mark.parametrize(
    "family", ["lms", "hss", "xmss", "xmssmt", "slhdsa", "sphincs256", "ecdsa-p256"]
)
def test_every_vector_from_its_files_alone(family, hbsm4):
    for case in cases(f"verify-{family}"):
        if case["params"] == "P-256/SHA-512":
            continue
        put(bytes.fromhex(case["pk"]), bytes.fromhex(case["sig"]))
        Path("m").write_bytes(bytes.fromhex(case["msg"]))
        flags = ["--scheme", case["params"], "--context", case["ctx"]] if "ctx" in case else []
        flags += ["--scheme", family] if family == "sphincs256" else []
        code, out, err = hbsm4("verify", "k", "m", *flags)
        assert (code == 0) == case["valid"] == out.startswith("valid"), (case["id"], err)
        assert code < 2 or re.search("cut short|empty|not a point|no LMS or HSS", err), err


def test_certificates_that_others_signed_with_their_own_key(hbsm4):
    """The vectors hold each one's signed part, from which the rest follows."""
    found = [
        case
        for family in ("hss", "xmss", "xmssmt", "slhdsa")
        for case in cases(f"verify-{family}")
        if case["source"] in ("rfc9802", "pqc-certificates") and case["valid"]
    ]
    assert len(found) > 3
    for case in found:
        signed, signature = bytes.fromhex(case["msg"]), bytes.fromhex(case["sig"])
        whole = saved.sequence(signed, saved.sequence(), saved.tlv(3, b"\0", signature))
        put(saved.pem(whole, "CERTIFICATE").encode(), signature)
        Path("m").write_bytes(signed)
        assert hbsm4("verify", "k", "m").code == 0, case["id"]


def test_the_signed_file_is_taken_byte_for_byte(hbsm4, refused, sample):
    put(*sample(LMS))
    assert hbsm4("verify", "k", "m") == (0, f"valid: {LMS}, index 0\n", "")
    Path("m").write_bytes(Path("m").read_bytes().replace(b"\r\n", b"\n"))
    assert "INVALID" in refused("verify", "k", "m", code=1)


def test_memory_does_not_grow_with_the_file(hbsm4):
    signer, public_key, secret_key = fresh_key(LMS)
    put(public_key, signer.sign(secret_key, lambda: [bytes(1 << 20)] * 32))
    Path("m").write_bytes(b"")
    os.truncate("m", 32 << 20)
    tracemalloc.start()
    code = hbsm4("verify", "k", "m").code
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert code == 0 and peak < 8 << 20


def test_a_pipe_and_nothing_slow_to_import(hbsm4, sample):
    put(*sample(LMS))
    command = [sys.executable, "-X", "importtime", "-m", "hbsm4", "verify", "k", "-", "m.sig"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        command, input=Path("m").read_bytes(), capture_output=True, env=environment
    )
    assert done.stdout.startswith(b"valid")
    assert not re.search(
        rb"rich|asn1crypto|cbor2|charset|unicorn|capstone|elftools|filelock", done.stderr
    )


@pytest.mark.parametrize(
    ("words", "named", "cause"),
    [
        ("m k m.sig", "m", "the order is KEY FILE [SIG]"),
        ("m k", "m", "the order is"),
        ("m.sig m k", "m.sig", "the order is"),
        ("m.sig m", "m.sig", "this is a signature"),
        ("k m.sig m", "m.sig", "this is the signature"),
        ("k m.sig", "m.sig", "this is the signature"),
        ("k m k", "k", "this is a public key"),
        ("own.prv m", "own.prv", "private key"),
        ("k m own.prv", "own.prv", "private key"),
        ("empty m", "empty", "empty"),
        ("k m empty", "empty", "empty"),
        ("cut.pub m", "cut.pub", "cut short"),
        ("k m cut.sig", "cut.sig", "cut short"),
        ("long.pub m", "long.pub", "1 too many"),
        ("unknown.pub m", "unknown.pub", "type code is unknown"),
        ("huge m", "huge", "over 4 MB"),
        ("k m huge", "huge", "over 4 MB"),
        ("k m /dev/zero", "/dev/zero", "over 4 MB"),
        ("k missing", "missing", "No such file"),
        ("k empty", "empty.sig", "No such file"),
        (". m", ".", "directory"),
        ("k m --scheme lms-sha256-h10-w8", "k", "not lms-sha256-h10-w8"),
    ],
)
def test_bad_input(words, named, cause, hbsm4, refused, sample):
    key, signature = sample(LMS)
    put(key, signature)
    hbsm4("keygen", "ecdsa-p256", "own")
    files = {"empty": b"", "cut.pub": key[:-9], "cut.sig": signature[:-9], "long.pub": key + b"\n"}
    files |= {"unknown.pub": key[:7] + b"\x63" + key[8:], "huge": b""}
    for name, content in files.items():
        Path(name).write_bytes(content)
    os.truncate("huge", (4 << 20) + 1)
    line = refused("verify", *words.split())
    assert line.startswith(f"hbsm4: {named}: ") and cause in line


@pytest.mark.parametrize(
    ("cache", "compiler", "cure"),
    [("m", "", "set HBSM4_CACHE"), ("new", "false", "set HOST_CC"), ("new", "'cc", "HOST_CC has")],
)
def test_broken_tools_give_no_verdict(cache, compiler, cure, refused, sample, monkeypatch):
    put(*sample(LMS))
    monkeypatch.setenv("HBSM4_CACHE", cache)
    monkeypatch.setenv("HOST_CC", compiler)
    for module, cached in ((library, "load"), (hostcc, "compiler")):
        monkeypatch.setattr(module, cached, getattr(module, cached).__wrapped__)
    assert cure in refused("verify", "k", "m")


def test_the_python_api_takes_bytearrays_and_says_when_it_has_no_seed(sample):
    scheme, (key, signature) = catalog.parse(LMS), map(bytearray, sample(LMS))
    assert native.verify(scheme, key, bytearray(b"other"), signature) == native.Status.INVALID
    with pytest.raises(native.StatusError, match="random="):
        native.Signer(scheme).keygen()


def test_signatures_that_cannot_be_this_keys_are_invalid(hbsm4, refused, sample):
    names = [LMS, "hss-sha256-h5-w8-h5-w2", "xmss-sha256-h10", "xmss-sha256-h16", "ecdsa-p256"]
    for name in names:
        key, own = sample(name)
        others = [sample(other)[1] for other in names[:-1] if other != name]
        changed = [own[:at] + bytes([own[at] ^ 64]) + own[at + 1 :] for at in (*range(13), -2)]
        for signature in [*others, *changed, own + b"\n", own + bytes(1000)]:
            put(key, signature)
            assert "INVALID" in refused("verify", "k", "m", code=1)


@pytest.mark.parametrize("name", ["lms-gimli-h5-w4", "xmss-sha256-h5-simple", SLH])
def test_sets_that_must_be_named(name, hbsm4, refused, sample):
    put(*sample(name))
    assert "--scheme" in refused("verify", "k", "m")
    code, out, _ = hbsm4("verify", "k", "m", "--scheme", name)
    assert code == 0 and ("research" in out) == (name != SLH)
    assert name in hbsm4("info", "k", "--scheme", name).out


def test_context_and_prehash(hbsm4, refused, sample):
    signer, key, secret_key = fresh_key(SLH)
    digest = hashlib.sha256(Path("m").read_bytes()).digest()
    signature = signer.sign(secret_key, digest, b"fw", saved.oid("2.16.840.1.101.3.4.2.1"))
    put(saved.key_info("2.16.840.1.101.3.4.3.36", key), signature)
    assert hbsm4("verify", "k", "m", "--context", "66:77").out == f"valid: {SLH}, pre-hash sha256\n"
    assert hbsm4("verify", "k", "m").code == 1
    assert "sha256" in refused("verify", "k", "m", "--prehash", "sha512")
    put(key, signature)
    raw = "verify", "k", "m", "--scheme", SLH, "--context", "6677"
    assert [hbsm4(*raw).code, hbsm4(*raw, "--prehash", "SHA256").code] == [1, 0]
    for context in ("fw", "667", "00" * 256):
        assert "--context" in refused("verify", "k", "m", "--context", context)
    put(*sample(LMS))
    assert "for SLH-DSA" in refused("verify", "k", "m", "--context", "00")


def test_on_the_simulated_m4(hbsm4, refused, sample):
    put(*sample("ecdsa-p256"))
    code, out, _ = hbsm4("verify", "k", "m", "-p", "sim")
    assert code == 0
    assert re.fullmatch(r"valid: .*\n[\d,]{7,} cycles, [\d,]+ bytes of stack \(simulated.*\n", out)
    Path("m").write_bytes(bytes(100_000))
    assert hbsm4("verify", "k", "m", "-p", "sim").code == 1
    Path("m").write_bytes(bytes(1 << 20))
    assert "drop -p" in refused("verify", "k", "m", "-p", "sim")
    assert "platform" in refused("verify", "k", "m", "-p", "simulator")


def test_a_context_on_the_simulated_m4(hbsm4):
    signer, key, secret_key = fresh_key(SLH)
    digest = prehash.digest("shake128", [Path("m").read_bytes()])
    put(key, signer.sign(secret_key, digest, b"fw", prehash.oid("shake128")))
    words = "verify", "k", "m", "--scheme", SLH, "-p", "sim", "--prehash", "shake128", "--context"
    assert [hbsm4(*words, context).code for context in ("6677", "6678")] == [0, 1]


def test_it_says_where_an_export_would_differ(hbsm4, sample):
    key, signature = sample(LMS)
    put(key, signature)
    assert hbsm4("verify", "k", "m", "-p", "sim")[::2] == (0, "")
    for other, form in ((signature[4:], "bare LMS"), (signature.hex().encode(), "hex")):
        put(key, other)
        code, _, err = hbsm4("verify", "k", "m")
        assert (code, err.count("\n")) == (0, 1)
        assert f"the signature as its {len(signature)} raw bytes, and this one is {form}" in err
        assert (
            native.verify(catalog.parse(LMS), key, Path("m").read_bytes(), other)
            != native.Status.OK
        )
    put(key[4:], signature)
    assert (
        "its 60 raw bytes, and this one is bare LMS" in hbsm4("verify", "k", "m", "-p", "sim").err
    )


def test_info(hbsm4, refused):
    scheme = catalog.parse("hss-sha256-h5-w8-h5-w2")
    made = native.samples(scheme, [b""] * 35)
    put(saved.xxd(made.public_key).encode(), made.signatures[34])
    assert re.search(
        rf"hex dump\n.*2 levels.*\n.*{LMS}.*\n.*{made.public_key.hex()}", hbsm4("info", "k").out
    )
    assert re.search(rf"{scheme.name}.*\n.*\nindex: +34\n", hbsm4("info", "m.sig").out)
    Path("two\nlines").write_bytes(bytes(range(200)))
    assert "no public key" in refused("info", "two\nlines")
