"""Where a long multiplication's time depends on its operands, the signer runs none."""

import re
import subprocess

import pytest

from asmgen.p256.curve import N
from hbsm4 import catalog
from hbsm4.cli import main
from hbsm4.native import library
from support import cross, p256
from support.probe import MESSAGE, Probe

VARIABLE = r"\b(?:[us]m(?:ull|lal)|umaal|[us]div|__aeabi_(?:lmul|u?[il]div\w*)|__muldi3)"
SIGNER = ["sign", "nonce", "base", "secret", "number"]


def assembly(stem, core, compiler, level, out):
    command = [*cross.command(core, compiler), level, "-std=c99", *library.INCLUDES, "-S"]
    subprocess.run([*command, library.COMMON / "ecdsa" / f"{stem}.c", "-o", out], check=True)
    return out.read_text()


@pytest.mark.parametrize("compiler", cross.BOTH)
@pytest.mark.parametrize(("core", "level"), [("m3", "-O0"), ("m3", "-O3"), ("m0", "-O2")])
def test_the_signers_files_compile_to_none(core, level, compiler, tmp_path):
    how = core, compiler, level, tmp_path / "out.s"
    has_one_copy = core == "m0"
    assert bool(re.search(VARIABLE, assembly("montgomery", *how))) != has_one_copy
    for stem in SIGNER + ["invert", "point"] * has_one_copy:
        assert not re.findall(VARIABLE, assembly(stem, *how)), stem


def test_the_cortex_m3s_image_runs_none_on_a_secret(capsys):
    assert main(["leaks", "ecdsa-p256", "-p", "sim-stm32l100c"]) == 0, capsys.readouterr().out
    probe = Probe(catalog.parse("ecdsa-p256"), height=1, platform="sim-stm32l100c")
    for scalar in (1, N - 1, 3**160):
        probe.machine.write(probe.seed, p256.seed_for(scalar))
        assert probe.keygen(from_seed=True).public == p256.public_key(scalar)
        assert probe.sign().public == p256.sign(scalar, MESSAGE)


@pytest.mark.needs("arm-none-eabi-gcc")
def test_nor_does_it_with_link_time_optimisation(capsys, monkeypatch):
    """GCC then sees a number added to itself, and would make that a long product."""
    monkeypatch.setenv("HBSM4_COMPILER", "gcc")
    words = ["leaks", "ecdsa-p256", "-p", "sim-stm32l100c", "--lto"]
    assert main(words) == 0, capsys.readouterr().out
