"""`hbsm4 test`, on every platform and in every kind of build."""

import pytest

from hbsm4 import build, catalog, native
from hbsm4.cli import main
from hbsm4.measure.selftest import selftest
from support.rigs import rig

pytestmark = pytest.mark.once

LMS = "lms-sha256-h5-w4"


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--portable"],
        ["-o", "size"],
        ["-p", "sim-stm32l100c"],
        pytest.param(["-p", "mps2-an386"], marks=pytest.mark.needs("qemu-system-arm")),
        pytest.param(["-p", "mps2-an505"], marks=pytest.mark.needs("qemu-system-arm")),
    ],
    ids=" ".join,
)
def test_a_small_key_passes(flags, capsys):
    assert main(["test", LMS, *flags]) == 0
    output = capsys.readouterr().out
    assert " SUCCESSFUL\n1 passed, 0 failed\n" in output


def test_the_fallback_compiler_builds_firmware_that_passes(monkeypatch, capsys):
    monkeypatch.setenv("HBSM4_COMPILER", "clang")
    assert main(["test", LMS]) == 0
    assert "; clang " in capsys.readouterr().out
    assert build.footprint(catalog.parse(LMS), "verify", rig(compiler="clang").config).code_bytes


@pytest.mark.parametrize(
    "name",
    [
        "hss-sha256-h5-w2-h5-w1",
        "xmssmt-sha256-h6-d3",
        "xmss-shake256-h2",
        "xmss-gimli-h2-simplepre",
        "xmss-keccak800r12-h2-simplepre",
        "slh-dsa-sha2-128f",
        "ecdsa-p256",
    ],
)
def test_each_family_and_hash_passes_in_full(name):
    passed = selftest(rig(), catalog.parse(name))
    assert passed.checks > 10
    assert passed.limitation == ""


def test_a_tall_tree_is_tested_by_verification_alone_and_says_so(capsys):
    assert main(["test", "xmss-sha256-h10"]) == 0
    assert "SUCCESSFUL (verification alone: its trees are too large" in capsys.readouterr().out


def test_a_wrong_answer_fails_and_is_named(monkeypatch, capsys):
    sign = native.Signer.sign
    monkeypatch.setattr(native.Signer, "sign", lambda *args: sign(*args)[:-1] + b"?")
    assert main(["test", LMS, "xmss-sha256-h10", "-j", "1"]) == 1
    output = capsys.readouterr().out
    error = "the firmware reports an error: it is not so that the signature is the host's"
    assert f"{LMS} - m4 FAILED: {error}" in output
    assert "xmss-sha256-h10 - m4 FAILED: the firmware refused a valid signature" in output
    assert "0 passed, 2 failed" in output
