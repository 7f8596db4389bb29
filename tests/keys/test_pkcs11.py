"""Our client on SoftHSM and on our module, and our module under other clients."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyhsslms
import PyKCS11
import pytest

from hbsm4.keys.pkcs11 import client, standard

pytestmark = pytest.mark.once

HSS = "hss-sha256-h5-w2-h5-w1"
SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"


@pytest.fixture
def module(hbsm4, monkeypatch):
    """Its token is the test's folder."""
    path = hbsm4("pkcs11").out.strip()
    monkeypatch.setenv("HBSM4_TOKEN", str(Path.cwd()))
    monkeypatch.setenv("HBSM4_PKCS11_MODULE", path)
    return path


def index(outcome):
    return json.loads(outcome.out)["index"]


@pytest.mark.parametrize(
    ("scheme", "flags"),
    [
        (HSS, []),
        ("xmssmt-sha256-h20-d4", []),
        ("slh-dsa-shake-128f", ["--context", "6677"]),
        ("ecdsa-p256", []),
    ],
)
def test_the_client_on_our_module(scheme, flags, module, hbsm4):
    uri = "pkcs11:token=hbsm4;object=a%20key"
    assert hbsm4("keygen", scheme, uri).code == hbsm4("sign", uri, "m", *flags).code == 0
    assert hbsm4("verify", "a key.pub", "m", "--scheme", scheme, *flags).code == 0
    assert len(json.loads(hbsm4("log", "a key.prv", "--json").out)["signatures"]) == 1
    on_token, in_file = (json.loads(hbsm4("info", k, "--json").out) for k in (uri, "a key.prv"))
    assert all(on_token[name] == in_file[name] for name in ("scheme", "signatures_left"))
    assert on_token["public_key"] == Path("a key.pub").read_bytes().hex()


def test_every_set_is_named_both_ways():
    schemes = [s for s in standard.standard_schemes() if standard.kind_of(s)]
    assert {scheme.family for scheme in schemes} >= {"lms", "xmss", "xmssmt", "slhdsa"}
    for scheme in schemes:
        of_public, of_private = standard.parameters(scheme)
        assert standard.scheme_of(standard.kind_of(scheme), (of_public | of_private).get) == scheme
    assert all(getattr(PyKCS11, f"CKA_{each.name}") == each for each in standard.CKA)
    assert all(getattr(PyKCS11, f"CKR_{each.name}") == each for each in standard.CKR)
    for name, *numbers in standard.KINDS.values():
        ec_or_name = "EC" if name == "ECDSA" else name
        names = f"CKK_{ec_or_name}", f"CKM_{ec_or_name}_KEY_PAIR_GEN", f"CKM_{name}"
        assert [getattr(PyKCS11, each) for each in names] == numbers


def test_a_token_that_was_restored_or_lies_is_caught(module, hbsm4, refused, monkeypatch):
    """The token has a ledger of its own, which is restored with it."""
    hbsm4("keygen", HSS, "k")
    uri, sign = "pkcs11:object=k", client.Token._sign
    Path("other").write_text("other")
    backup, state = Path("k.prv").read_bytes(), Path(os.environ["HBSM4_STATE"])

    def restored(*arguments):
        Path("k.prv").write_bytes(backup)
        Path("k.prv.cache").unlink(missing_ok=True)
        with monkeypatch.context() as patch:
            shutil.rmtree("own", ignore_errors=True)
            patch.setenv("HBSM4_STATE", str(shutil.copytree("snapshot", Path("own").absolute())))
            return sign(*arguments)

    shutil.copytree(state, "snapshot")
    monkeypatch.setattr(client.Token, "_sign", restored)
    assert index(hbsm4("sign", uri, "m", "--json")) == 0
    assert "index 0 again" in refused("sign", uri, "other")
    monkeypatch.setattr(client.Token, "_sign", lambda *_: Path("m.sig").read_bytes())
    assert "does not verify" in refused("sign", uri, "other", code=1)
    assert not Path("other.sig").exists()


def test_pins_and_spent_keys(module, hbsm4, refused, monkeypatch):
    Path("pin").write_text("swordfish\n")
    hbsm4("keygen", "lms-sha256-h5-w1", "k", "--passphrase-file", "pin")
    hbsm4("adopt", "k.prv", "--next", "31", "--passphrase-file", "pin")
    monkeypatch.setenv("HBSM4_PASSPHRASE", "swordfish")  # which is no login
    uri = "pkcs11:object=k"
    assert "needs its PIN" in refused("sign", uri, "m")
    assert "swordfish" not in refused("sign", f"{uri}?pin-value=swordfish", "m")
    assert "swordfish" not in refused("sign", f"{uri};pin=swordfish", "m")
    monkeypatch.setenv("HBSM4_PIN", "herring")
    assert refused("sign", uri, "m").endswith(": the PIN is wrong\n")
    assert "cannot load" in refused("sign", f"{uri}?module-path=missing.so", "m")
    assert not Path("m.sig").exists()
    uri += f"?pin-source=file:{Path('pin').absolute()}"
    assert index(hbsm4("sign", uri, "m", "--json")) == 31
    assert "no signatures left" in refused("sign", uri, "pin")


def test_another_client_while_the_command_signs_too(module, hbsm4):
    hbsm4("keygen", HSS, "k")
    library = PyKCS11.PyKCS11Lib().load(module)
    session, mechanism = library.openSession(0), PyKCS11.Mechanism(PyKCS11.CKM_HSS)
    private, public = (
        session.findObjects([(PyKCS11.CKA_CLASS, kind)])[0]
        for kind in (PyKCS11.CKO_PRIVATE_KEY, PyKCS11.CKO_PUBLIC_KEY)
    )

    def left():
        (value,) = session.getAttributeValue(private, [PyKCS11.CKA_HSS_KEYS_REMAINING], True)
        return int.from_bytes(bytes(value), sys.byteorder)

    def sign_into(room):
        buffer = PyKCS11.ckbytelist(bytes(room))
        return session.lib.C_Sign(session.session, PyKCS11.ckbytelist(b"m"), buffer), bytes(buffer)

    assert session.getAttributeValue(private, [PyKCS11.CKA_VALUE]) == [None]
    session.lib.C_SignInit(session.session, mechanism.to_native(), private)
    status, length = sign_into(0)
    assert (status, sign_into(100)[0], left()) == (0, PyKCS11.CKR_BUFFER_TOO_SMALL, 1024)
    signatures = [sign_into(len(length))[1]]

    Path("m").write_bytes(b"m")
    command = [sys.executable, "-m", "hbsm4", "sign", "k.prv", "m", "-o"]
    rivals = [subprocess.Popen([*command, f"{number}.sig"]) for number in range(3)]
    signatures += [bytes(session.sign(private, b"m", mechanism)) for _ in range(3)]
    assert [rival.wait() for rival in rivals] == [0] * 3 and left() == 1024 - 7
    signatures += [path.read_bytes() for path in Path().glob("*.sig")]
    theirs = pyhsslms.HssPublicKey.deserialize(Path("k.pub").read_bytes())
    assert all(theirs.verify(b"m", signature) for signature in signatures)
    lowest = [pyhsslms.HssSignature.deserialize(each).lms_sig.q for each in signatures]
    assert len(set(lowest)) == 7
    verdicts = [
        session.verify(public, m, PyKCS11.ckbytelist(signatures[0]), mechanism) for m in "mn"
    ]
    assert verdicts == [True, False]
    library.unload()


@pytest.mark.needs("pkcs11-tool")
def test_opensc_lists_and_signs(module, hbsm4):
    hbsm4("keygen", "ecdsa-p256", "e")
    hbsm4("keygen", HSS, "release")
    Path("m").write_bytes(bytes(5000))  # which it sends in pieces

    def tool(words):
        command = ["pkcs11-tool", "--module", module, *words.split()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert tool("--list-objects").count(" release\n") == 2
    tool("--sign --mechanism ECDSA-SHA256 --id 65 --input-file m --output-file m.sig")
    assert hbsm4("verify", "e.pub", "m").code == 0


@pytest.mark.needs("softhsm2-util")
def test_the_client_on_softhsm(hbsm4, refused, monkeypatch):
    Path("tokens").mkdir()
    Path("conf").write_text(f"directories.tokendir = {Path.cwd()}/tokens")
    monkeypatch.setenv("SOFTHSM2_CONF", str(Path("conf").absolute()))
    words = "softhsm2-util --init-token --free --label t --pin 1234 --so-pin 5678"
    subprocess.run(words.split(), check=True, capture_output=True)
    uri = f"pkcs11:token=t;object=k?module-path={SOFTHSM}"
    monkeypatch.setenv("HBSM4_PIN", "1234")
    assert "no CKM_HSS_KEY_PAIR_GEN" in refused("keygen", HSS, uri)
    assert hbsm4("keygen", "ecdsa-p256", uri).code == hbsm4("sign", uri, "m").code == 0
    assert "has a key with this label" in refused("keygen", "ecdsa-p256", uri)
    monkeypatch.delenv("HBSM4_PIN")
    Path("k.pem").write_text(hbsm4("pubkey", uri).out)
    assert hbsm4("verify", "k.pem", "m").code == 0
    assert "recorded: 1" in hbsm4("log", uri).out
