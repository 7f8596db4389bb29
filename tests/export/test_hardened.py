"""Fault campaigns find what a skip can do, and nothing in a hardened export. External flash."""

import re
import subprocess
from pathlib import Path

import pytest

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.export import trial
from hbsm4.toolchain import hostcc
from support import assembly
from support.exports import MESSAGE, WARNINGS, exported

LMS = "lms-sha256-h2-w1"
TOY = """
function check
    set r1, 0x20000100
    movs r2, #5
    movs r0, #0
1:  subs r2, #1
    bne 1b
    cmp r2, #1
    itet ne
    movne r3, #1
    moveq r3, #2
    movne r0, #7
    bx lr
    udf #0
"""


def places(capsys):
    return re.findall(r"(?m)^'(.*)' at ", capsys.readouterr().out)


@pytest.mark.once
@pytest.mark.parametrize("boots", [False, True])
def test_each_skip_of_a_toy_that_accepts_is_listed(boots, tmp_path, capsys):
    """It returns 7. Skipping IT runs all of its block, and so returns 7 too."""
    main_ = "push {lr}; bl check; pop {pc}"
    image = assembly.firmware(tmp_path, main_, TOY) if boots else assembly.assemble(tmp_path, TOY)
    words = ["glitch", str(image), "--function", "check", "--accept"]
    assert main([*words, "0"]) == 1
    assert [text.split()[0] for text in places(capsys)] == ["bne", "cmp", "movne"]
    assert main([*words, "1"]) == 0
    assert main([*words, "7"]) == 2
    assert "accepts with no fault" in capsys.readouterr().err


@pytest.mark.once
def test_a_skipped_halt_falls_into_what_follows(tmp_path, capsys):
    image = assembly.firmware(tmp_path, "b .", "function application\nb .")
    assert main(["glitch", str(image), "--function", "main", "--reach", "application"]) == 1
    assert len(places(capsys)) == 1


@pytest.mark.once
def test_the_plain_verifier_has_such_skips_with_their_lines(capsys):
    assert main(["glitch", LMS, "-o", "size", "-j", "1"]) == 1
    assert re.search(r"in \w+ \(hbs/src/hbs_\w+\.c:\d+\)\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    "words",
    [
        f"{LMS} -o size --stream",
        pytest.param("xmss-sha256_192-h1-w1 -o size", marks=pytest.mark.once),
        pytest.param("slh-dsa-sha2-n16-h1-d1-a4-k4-w1 -o size", marks=pytest.mark.once),
    ],
)
def test_no_skip_makes_a_hardened_verifier_accept(words, capsys):
    assert main(["glitch", "--hardened", "-j", "1", *words.split()]) == 0, capsys.readouterr().out


@pytest.mark.once
@pytest.mark.parametrize(
    ("names", "flags"),
    [
        (["hss-sha256-h5-w2-h5-w1"], []),
        (["slh-dsa-shake-128f"], ["-o", "size", "--hardened"]),
        (["lms-sha256-h5-w4"], ["-o", "size", "--hardened", "--bare"]),
    ],
)
def test_external_flash_through_a_buffer_of_any_size(names, flags, tmp_path):
    signature = exported(tmp_path, names, "--verify-only", *flags)[4 * ("--bare" in flags) :]
    assert (
        f"HBS_ACCEPT UINT32_C(0x{trial.ACCEPT:X})" in (tmp_path / "hbs/include/hbs.h").read_text()
    )
    sources = [Path(__file__).with_name("external.c"), *tmp_path.glob("hbs/src/*.c")]
    command = [*hostcc.compiler(), *WARNINGS, "-Ihbs/include", *sources, "-o", "external"]
    subprocess.run(command, cwd=tmp_path, check=True)
    words = ["./external", str(len(MESSAGE)), str(len(signature))]
    run = subprocess.run(words, cwd=tmp_path, input=MESSAGE + signature, capture_output=True)
    assert (run.returncode, run.stdout) == (0, b"")


@pytest.mark.once
@pytest.mark.parametrize(
    ("name", "flags", "said"),
    [
        ("ecdsa-p256", "--hardened --key key", "is for LMS, XMSS and SLH-DSA"),
        ("lms-sha256-h5-w4", "--hardened", "add --key"),
        ("lms-sha256-h5-w4", "--bare", "add --verify-only"),
        ("xmss-sha256-h10", "--bare --verify-only", "is for LMS with one tree"),
    ],
)
def test_what_cannot_be_exported_so_is_refused(name, flags, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("key").write_bytes(native.samples(catalog.parse("ecdsa-p256"), []).public_key)
    assert main(["export", name, *flags.split(), "--out", "hbs"]) == 2
    assert said in capsys.readouterr().err
