"""Private keys under a passphrase."""

import json
import os
import shutil
import struct
from dataclasses import replace
from pathlib import Path

import pytest
from Crypto.Cipher import ChaCha20_Poly1305
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from hbsm4.keys import private
from hbsm4.keys.key import Key

pytestmark = pytest.mark.once

LMS, SECRET = "lms-sha256-h5-w2", "p\u00e4ss word"


@pytest.fixture(autouse=True)
def passphrase(monkeypatch):
    monkeypatch.setenv("HBSM4_PASSPHRASE", SECRET)


def record(name="k.prv"):
    return private.decode(Path(name).read_bytes())


@pytest.mark.parametrize("scheme", ["hss-sha256-h5-w2-h5-w2", "slh-dsa-sha2-128f", "ecdsa-p256"])
def test_no_file_has_the_secret(scheme, hbsm4):
    assert "encrypted" in hbsm4("keygen", scheme, "k", "--encrypt").out
    hbsm4("split", "k.prv", "spare")
    assert hbsm4("sign", "k.prv", "m").code == 0
    assert hbsm4("verify", "k.pub", "m", "--scheme", scheme).code == 0
    key = Key(record().unsealed(SECRET))
    secret = (key.nodes().seed if key.scheme.stateful else key.record.core)[:16]
    files = [*Path().iterdir(), *Path(os.environ["HBSM4_STATE"]).rglob("*.*")]
    assert not any(secret in path.read_bytes() for path in files)
    assert all(record(path).is_sealed for path in Path().glob("*.prv"))


def test_the_format_is_the_manuals(hbsm4):
    hbsm4("keygen", LMS, "k")
    plain = record()
    hbsm4("passphrase", "k.prv")
    saved = Path("k.prv").read_bytes()
    version, generation, *lengths = struct.unpack_from(">HQHHH", saved, 8)
    assert version == 2
    field = saved[24 + sum(lengths[:2]) :][: lengths[2]]
    salt, nonce, clear = field[:16], field[16:28], field[: 29 + field[28]]
    argon2 = Argon2id(salt=salt, length=32, memory_cost=65536, iterations=3, lanes=4)
    cipher = ChaCha20_Poly1305.new(key=argon2.derive(SECRET.encode()), nonce=nonce)
    cipher.update(generation.to_bytes(8) + LMS.encode() + b"\0" + plain.public_key + clear)
    assert (
        clear[29:] + cipher.decrypt_and_verify(field[len(clear) : -16], field[-16:]) == plain.core
    )


def test_a_wrong_or_missing_passphrase_uses_no_index(hbsm4, refused, monkeypatch):
    hbsm4("keygen", LMS, "k", "--encrypt")
    before = Path("k.prv").read_bytes()
    monkeypatch.setenv("HBSM4_PASSPHRASE", "another")
    for words in ("sign k.prv m", "split k.prv s", "adopt k.prv --next 5", "passphrase k.prv"):
        assert "passphrase is wrong" in refused(*words.split())
    monkeypatch.delenv("HBSM4_PASSPHRASE")
    assert "--passphrase-file" in refused("sign", "k.prv", "m")
    assert "--passphrase-file" in refused("keygen", LMS, "other", "--encrypt")
    assert Path("k.prv").read_bytes() == before and not Path("m.sig").exists()
    facts = json.loads(hbsm4("info", "k.prv", "--json").out)
    assert (facts["encrypted"], facts["signatures_left"], facts["may_sign"]) == (True, 32, True)
    assert hbsm4("pubkey", "k.prv").code == hbsm4("log", "k.prv").code == 0


def test_the_readable_index_cannot_be_turned_back(hbsm4, refused):
    hbsm4("keygen", LMS, "k", "--encrypt")
    hbsm4("sign", "k.prv", "m", "-o", "first")
    core = bytearray(record().core)
    core[29 + 11] = 0
    Path("k.prv").write_bytes(replace(record(), core=bytes(core)).encode() * 2)
    assert Key(record()).unused.start == 0
    assert "tampered" in refused("sign", "k.prv", "m")
    Path("k.prv").write_bytes(replace(record(), core=b"short").encode() * 2)
    assert "damaged" in refused("sign", "k.prv", "m") and "damaged" in refused("info", "k.prv")


def test_a_change_of_passphrase_retires_earlier_copies(hbsm4, refused, monkeypatch):
    hbsm4("keygen", LMS, "k")
    shutil.copy("k.prv", "plain.prv")
    assert "encrypted k.prv" in hbsm4("passphrase", "k.prv").out
    assert "behind the ledger" in refused("sign", "plain.prv", "m")
    assert "behind the ledger" in refused("passphrase", "plain.prv")
    assert "HBSM4_NEW_PASSPHRASE" in refused("passphrase", "k.prv")
    Path("new").write_text("new\n")
    assert "changed" in hbsm4("passphrase", "k.prv", "--new-passphrase-file", "new").out
    assert "wrong" in refused("sign", "k.prv", "m")
    assert "index 0" in hbsm4("sign", "k.prv", "m", "--passphrase-file", "new").out


def test_a_passphrase_as_people_save_it(hbsm4, refused):
    hbsm4("keygen", "ecdsa-p256", "k", "--encrypt")
    decomposed = SECRET.replace("\u00e4", "a\u0308").encode()
    for saved in (f"{SECRET} \r\n \r\n".encode("utf-8-sig"), SECRET.encode("utf-16"), decomposed):
        Path("file").write_bytes(saved)
        assert hbsm4("sign", "k.prv", "m", "--passphrase-file", "file").code == 0
    for saved in (b"", b"\n", b"one\ntwo\n"):
        Path("file").write_bytes(saved)
        assert "one line" in refused("sign", "k.prv", "m", "--passphrase-file", "file")


def test_a_stored_key_of_version_2_signs(hbsm4):
    shutil.copy(Path(__file__).with_name("format2") / "lms.prv", "k.prv")
    Path("k.prv").chmod(0o600)
    assert hbsm4("adopt", "k.prv", "--next", "1").code == 0
    assert "index 1" in hbsm4("sign", "k.prv", "m").out
