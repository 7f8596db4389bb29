"""The baselines and wolfSSL's table, through the commands."""

import json
import re
import shutil

import pytest

from hbsm4 import catalog, results
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.handwritten import SIGN, Directory
from hbsm4.cli import main
from hbsm4.paths import TREE


@pytest.mark.parametrize(
    "words", ["rsa2048-pss", "rsa2048-pss -p sim-stm32l100c", "ffdhe2048", "ecdh-p256"]
)
def test_no_private_operation_leaks(words, capsys):
    assert main(["leaks", *words.split()]) == 0, capsys.readouterr().out


@pytest.mark.once
def test_they_pass_pqm4s_tests_and_give_the_hosts_vectors(capsys):
    assert main(["test", "rsa2048-pss", "ecdh-p256", "-j", "1"]) == 0
    assert main(["testvectors", "ecdh-p256"]) == 0
    assert "no clean" not in capsys.readouterr().out


@pytest.mark.once
@pytest.mark.parametrize("command", ["keygen {} key", "export {} --out hbs", "new {}"])
@pytest.mark.parametrize("name", BASELINES)
def test_they_make_no_keys_and_no_export(name, command, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(command.format(name).split()) == 2
    assert "only measured" in capsys.readouterr().err
    assert not [*tmp_path.iterdir()]


@pytest.mark.once
def test_a_copy_of_rsa_is_not_ours_and_has_no_figure_for_keygen_either(tmp_path, capsys):
    copy = shutil.copytree(TREE / "crypto_sign/rsa2048-pss", tmp_path / "crypto_sign/rsa2048-pss")
    flags = ["-i", "1", "-j", "1", "--nohashing", "--nosize", "--nostack", f"--out={tmp_path}"]
    assert main(["bench", "rsa2048-pss", f"--scheme-dir={copy}", *flags]) == 0
    said = capsys.readouterr()
    assert said.err.count("keygen is skipped") == 2
    assert "its key generation is not measured" in said.out
    found = {(row.origin, row.operation) for row in results.load(tmp_path)}
    assert found == {(o, op) for o in ("library", "directory") for op in ("sign", "verify")}
    assert main(["profile", "rsa2048-pss", "keygen"]) == 2


@pytest.mark.once
def test_the_set_is_measured_as_the_post_was(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(catalog.SETS, "wolfssl", ("ecdh-p256", "lms-sha256-h10-w4"))
    for name in ("MLKEM768", "other"):
        shutil.copytree(TREE / "crypto_kem/ecdh-p256", tmp_path / "given/crypto_kem" / name)
    flags = ["-i", "1", "-j", "1", "--nohashing", "--nosize", "--operations=verify"]
    flags += [f"--scheme-dir={tmp_path}/given", f"--out={tmp_path}"]
    assert main(["bench", "--set", "wolfssl", *flags]) == 0
    rows = {row.scheme: row for row in results.load(tmp_path)}
    assert {(row.platform, row.mhz) for row in rows.values()} == {("sim-nucleo-f439zi", 168)}
    builds = {name: row.opt for name, row in rows.items()}
    assert builds == {"ecdh-p256": "speed", "MLKEM768": "speed", "lms-sha256-h10-w4": "looped"}
    assert "hash_unit" not in rows["lms-sha256-h10-w4"].kernels
    assert re.search(r"ECDH SECP256R1 agree +ecdh-p256 .* 11.814 +\d", capsys.readouterr().out)
    assert main(["bench", "--set", "wolfssl", "--set", "paper"]) == 2
    assert "a run of its own" in capsys.readouterr().err


@pytest.mark.once
def test_stack_takes_the_sets_clock_too(tmp_path, monkeypatch):
    monkeypatch.setitem(catalog.SETS, "wolfssl", ("ecdh-p256",))
    flags = ["-i", "1", "--nohashing", "--nosize", f"--out={tmp_path}"]
    assert main(["stack", "--set", "wolfssl", *flags]) == 0
    assert {row.mhz for row in results.load(tmp_path)} == {168}


@pytest.mark.once
def test_choose_shows_that_rsa_verifies_faster(capsys):
    assert main(["choose", "--image", "0", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    first, (rsa, _, ecdsa) = answer["sets"][0], answer["baselines"]
    assert rsa["mean_seconds"] < first["mean_seconds"] < ecdsa["mean_seconds"]
    assert main(["choose", "--image", "0"]) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "rsa2048-pss" in line)
    assert f"{first['mean_seconds'] / rsa['mean_seconds']:.2f} times" in line
    assert f"signature {first['signature_bytes'] - 256:+,}" in line and "untuned" not in line
    assert main(["choose", "--core", "m3"]) == 0
    assert capsys.readouterr().out.count(", untuned)") == 3


@pytest.mark.parametrize(
    ("text", "is_fixed"),
    [
        ("\ufeff#define HBS_FIXED_KEYS\r\n", True),
        ("#define A\n #\tdefine  HBS_FIXED_KEYS 1 /* for now */", True),
        ("// #define HBS_FIXED_KEYS\n#define HBS_FIXED_KEYS_NOT\n", False),
    ],
)
def test_an_api_says_that_its_keys_are_fixed(tmp_path, text, is_fixed):
    (tmp_path / "api.h").write_bytes(text.encode())
    assert Directory(tmp_path, SIGN).has_fixed_keys == is_fixed
