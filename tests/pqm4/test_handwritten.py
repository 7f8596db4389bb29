"""Directories that follow pqm4's contract build, test and benchmark as they are."""

import hashlib
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import pytest
from Crypto.Hash import cSHAKE128, cSHAKE256

from hbsm4 import build, catalog, paths, results, simulator
from hbsm4.catalog import handwritten
from hbsm4.cli import main
from hbsm4.measure.vectors import surf
from hbsm4.toolchain import elf
from support import toys
from support.rigs import rig

pytestmark = pytest.mark.once

SCHEMES = Path(__file__).with_name("schemes")


def run(*words, among=SCHEMES):
    return main([*map(str, words), "--scheme-dir", str(among), *["-j1"] * (words[0] != "list")])


def changed(tmp_path, scheme, file, old, new):
    """A copy of one scheme, in a folder whose name make could not take."""
    copy = shutil.copytree(SCHEMES / scheme, tmp_path / "my work" / Path(scheme).name)
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    return copy


@pytest.mark.parametrize("command", ["test", "testvectors"])
def test_namespaces_assembly_config_mk_and_the_heap_work(command, capsys):
    assert run(command) == 0
    out = capsys.readouterr().out
    for name in ("lamport - clean", "lamport - m4f", "toy-kem - ref"):
        assert f"{name} SUCCESSFUL\n" in out


def test_they_share_results_and_tables_with_ours(tmp_path, capsys):
    names = ("lamport/m4f", "toy-kem", "xmss-sha256-h2")
    assert run("bench", *names, "-i2", "--out", tmp_path) == 0
    rows = {(row.scheme, row.operation): row for row in results.load(tmp_path)}
    sign, decaps = rows["lamport", "sign"], rows["toy-kem", "decaps"]
    assert (sign.implementation, sign.runs, sign.source) == ("m4f", 2, "simulated")
    assert (sign.public_key_bytes, sign.signature_bytes, decaps.signature_bytes) == (64, 32, 24)
    assert 200 < decaps.stack_bytes < 1000  # a Keccak state, and not the heap
    assert 50 < decaps.hashing_percent < 100
    assert rows["toy-kem", "keygen"].hashing_percent == 0
    assert rows["lamport", "verify"].code_bytes > sign.code_bytes  # SHAKE too

    capsys.readouterr()
    assert main(["table", "--kind", "speed", "--results", str(tmp_path)]) == 0
    table = capsys.readouterr().out
    assert table.count("Cycles") == 1
    assert all(name in table for name in ("lamport/m4f", "toy-kem/ref (KEM)", "xmss-sha256-h2"))

    assert main(["convert", "csv", "--results", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    for row in (sign, decaps, rows["xmss-sha256-h2", "verify"]):
        line = next(line for line in out.splitlines() if line.startswith(f"{row.scheme} (2 exec"))
        assert f"{row.cycles_mean},{row.cycles_min},{row.cycles_max}" in line
    assert out.count("\nxmss-sha256-h2,m4,") == out.count("\ntoy-kem,ref,") == 3
    assert err.startswith("All: simulated (sim at 24 MHz); ")


def test_a_phase_that_is_left_out_leaves_no_figure(tmp_path):
    assert run("bench", "toy-kem", "--nospeed", "--nohashing", "--nosize", "--out", tmp_path) == 0
    assert [path.name for path in tmp_path.glob("[a-z]*")] == ["stack"]
    words = ("--nostack", "--nohashing", "--nosize", "--no-aio", "-i1")
    assert run("bench", "toy-kem", *words, "--out", tmp_path) == 0
    row = results.load(tmp_path)[0]
    assert (row.stack_bytes, row.hashing_percent, row.code_bytes) == (None, None, None)


@pytest.mark.parametrize(
    ("command", "old", "new", "cause"),
    [
        ("test", "return -1;", "continue;", "another key works too"),
        ("test", "sk, 2 * SIGNATURE", "sk, 2 * SIGNATURE + 1", "canary overwritten"),
        ("bench", "N) != 0", "N) == 0", "did not verify"),
        ("bench", "enum", "nonsense", "nonsense"),
    ],
)
def test_a_broken_scheme_fails(command, old, new, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy = changed(tmp_path, "crypto_sign/lamport", "body.h", old, new)
    assert run(command, among=copy / "clean") == 1
    assert cause in "".join(capsys.readouterr())
    assert not list(tmp_path.glob("benchmarks/[a-z]*"))


def test_vectors_notice_an_implementation_that_only_agrees_with_itself(tmp_path, capsys):
    copy = changed(tmp_path, "crypto_sign/lamport", "m4f/bit.s", "[r0]", "[r0, #1]")
    assert run("testvectors", among=copy / "m4f") == 1
    assert "is not that of lamport/clean on the host" in capsys.readouterr().out


def test_a_config_mk_may_ask_for_all_of_ram(tmp_path):
    asked = "FROM_CONFIG_MK\nelf/crypto_sign_lamport_m4f_%.elf: LDSCRIPT = ldscripts/a_fullram.ld"
    copy = changed(tmp_path, "crypto_sign/lamport", "m4f/config.mk", "FROM_CONFIG_MK", asked)
    (directory,) = handwritten.under(copy / "m4f")
    image = build.image(directory, "test", rig().config)
    assert elf.symbols(image)["hal_stack_top"] == 0x2000_0000 + 128 * 1024
    assert simulator.run(image).output.count("OK") == 30  # what pqm4's own host counts


@pytest.mark.parametrize("where", [(), ("sim-nucleo-g071rb", "clang")], ids=["m4", "m0plus"])
def test_the_common_hashes_are_the_standards(where):
    (directory,) = handwritten.under(SCHEMES / "hashes")
    lines = rig(*where).run(directory, "testvectors", [12], 0).lines[2::3]
    stream = surf()
    for number, line in enumerate(lines):
        message = expected = bytes(islice(stream, (1 << number) // 2))
        for name in ("sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_384", "sha3_512"):
            expected += 2 * hashlib.new(name, message).digest()
        for name, custom, rate in (("shake_128", cSHAKE128, 168), ("shake_256", cSHAKE256, 136)):
            expected += 3 * hashlib.new(name, message).digest(2 * rate)
            expected += custom.new(message, custom=b"AB").read(rate)
        assert line[:-4] == (expected + hashlib.shake_128().digest(16)[3:]).hex()
    assert len(lines) == 12


@pytest.mark.needs("arm-none-eabi-size")
def test_make_finds_them_and_the_librarys_size_is_binutils(tmp_path):
    (tmp_path / "tree").symlink_to(paths.TREE)
    shutil.copytree(SCHEMES / "crypto_sign", tmp_path / "crypto_sign")
    command = ["make", "-f", "tree/Makefile", "libs"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    library = tmp_path / "obj/libcrypto_sign_lamport_m4f.a"
    totals = subprocess.check_output(["arm-none-eabi-size", "-t", library], text=True)
    assert tuple(map(int, totals.splitlines()[-1].split()[:3])) == elf.archive_sizes(library)


def test_they_may_stand_among_the_generated_directories(tmp_path, monkeypatch, capsys):
    shutil.copytree(SCHEMES, tmp_path, dirs_exist_ok=True)
    for name in ("m4", "avx2"):
        shutil.copytree(
            tmp_path / "crypto_sign/lamport/m4f", tmp_path / "crypto_sign/lamport" / name
        )
    catalog.write_directory(catalog.parse("lms-sha256-h5-w4"), tmp_path)
    assert catalog.directories(tmp_path) == ["lms-sha256-h5-w4"]
    monkeypatch.setattr(paths, "TREE", tmp_path)
    assert main(["list", "--format", "csv", "lamport", "toy*", "lms-sha256-h5-w4"]) == 0
    names = [line.split(",")[0] for line in capsys.readouterr().out.splitlines()[1:]]
    assert names == [
        "lamport/clean",
        "lamport/m4",
        "lamport/m4f",
        "toy-kem/ref",
        "lms-sha256-h5-w4",
    ]


@pytest.mark.parametrize(
    ("words", "among", "advice"),
    [
        (["test"], SCHEMES / "absent", "is not a folder"),
        (["test"], paths.TREE / "ldscripts", "no hand-written api.h"),
        (["test", "lamprot"], SCHEMES, "did you mean 'lamport'?"),
        (["list", "lamport/m4"], SCHEMES, "did you mean 'lamport/m4f'?"),
        (["bench", "--nospeed", "--nostack", "--nohashing", "--nosize"], SCHEMES, "keep one"),
    ],
)
def test_a_bad_call_gets_the_cure(words, among, advice, capsys):
    assert run(*words, among=among) == 2
    assert advice in capsys.readouterr().err


def test_a_name_that_make_would_run_is_refused(tmp_path, capsys):
    copy = shutil.copytree(SCHEMES / "crypto_kem/toy-kem", tmp_path / "$(error no)")
    assert run("test", among=copy) == 2
    assert "use only letters" in capsys.readouterr().err


def test_a_scheme_need_not_sign_in_place(tmp_path):
    folder = toys.toy(tmp_path)
    source, copy = (folder / "sign.c").read_text(), "memmove(sm, m, mlen);"
    (folder / "sign.c").write_text(source.replace(copy, f"memset(sm, 0, mlen); {copy}"))
    assert toys.bench(folder) == 0


def test_an_unused_declaration_of_nists_randombytes_does_not_break_assembly(tmp_path):
    unused = "#if 0\nvoid randombytes(unsigned char *x, unsigned long long n);\n#endif"
    assert toys.bench(toys.toy(tmp_path, top=unused, empty__S=".text\n"), "--nostack") == 0
