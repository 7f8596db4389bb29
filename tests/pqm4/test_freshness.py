"""An image is built from what is there now, whatever the times of its files say."""

import os
import subprocess
from pathlib import Path

import pytest

from hbsm4 import build, paths
from hbsm4.build.make import objects_of
from hbsm4.catalog import handwritten
from hbsm4.toolchain import elf
from support.rigs import rig
from support.toys import keygen_row, spin, toy

pytestmark = pytest.mark.once

ASSEMBLY = """
.syntax unified
.thumb
.global number
.section .rodata.number
number: {}
"""
USE_NUMBER = {"top": "extern const unsigned char number;", "keygen": spin("1000 * number")}


def thousands(folder, *words):
    """Of turns that the toy's loop made."""
    return keygen_row(folder, "--nostack", *words).cycles_mean // 3000


def rewrite(path, text):
    """As a backup that is put back does it: the file's time does not move on."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def image_of(folder, **config):
    (directory,) = handwritten.under(folder)
    return build.image(directory, "speed", rig(**config).config)


@pytest.mark.parametrize("header", ["turns.h", "deep/turns.txt", "../beside.h", "a $(b) #c.h"])
def test_a_changed_header_counts_wherever_it_is(header, tmp_path):
    folder = toy(tmp_path, spin("1000 * TURNS"), f'#include "{header}"')
    (folder / header).parent.mkdir(exist_ok=True)
    (folder / header).write_text("#define TURNS 1\n")
    assert thousands(folder) == 1
    rewrite(folder / header, "#define TURNS 7\n")
    assert thousands(folder) == 7


@pytest.mark.parametrize(
    ("file", "line", "one", "seven"),
    [
        ("number.S", '.include "deep/part"', ".byte 1\n", ".byte 7\n"),
        ("number.s", '.include "deep/part"', ".byte 1\n", ".byte 7\n"),
        ("number.s", '.incbin "deep/part"', "\1", "\7"),
        ("number.c", '.incbin "deep/part"', "\1", "\7"),
    ],
)
def test_what_the_assembler_reads_counts(file, line, one, seven, tmp_path):
    folder = toy(tmp_path, **USE_NUMBER)
    text = ASSEMBLY.format(line)
    quoted = text.replace('"', r"\"").replace("\n", r"\n")
    (folder / file).write_text(f'__asm__("{quoted}");' if file.endswith(".c") else text)
    (folder / "deep").mkdir()
    (folder / "deep/part").write_text(one)
    assert thousands(folder) == 1
    rewrite(folder / "deep/part", seven)
    assert thousands(folder) == 7


def test_so_it_does_behind_a_header_that_is_named_by_its_whole_path(tmp_path):
    header, part = tmp_path / "elsewhere.h", tmp_path / "part"
    header.write_text(ASSEMBLY.format(f'.incbin "{part}"'))
    folder = toy(tmp_path, **USE_NUMBER, number__S=f'#include "{header}"\n')
    part.write_text("\1")
    assert thousands(folder) == 1
    rewrite(part, "\7")
    assert thousands(folder) == 7


def test_a_new_header_takes_the_place_of_ours(tmp_path):
    top = "#include <compat.h>\n#ifndef TURNS\n#define TURNS 1\n#endif"
    folder = toy(tmp_path, spin("1000 * TURNS"), top)
    assert thousands(folder) == 1
    (folder / "compat.h").write_text("#define TURNS 7\n")
    assert thousands(folder) == 7


def test_changed_flags_and_a_removed_source_count(tmp_path):
    top = "__attribute__((weak)) volatile int more = 0;"
    folder = toy(tmp_path, spin("1000 * (TURNS + more)"), top, more__c="volatile int more = 4;")
    (folder / "config.mk").write_text("elf/crypto_sign_toy_ref_%.elf: CPPFLAGS += -DTURNS=1\n")
    assert thousands(folder) == 5
    rewrite(folder / "config.mk", "CFLAGS += '-DTURNS=(1 + 2)'\n")
    (folder / "more.c").unlink()
    assert thousands(folder) == 3


def test_two_directories_of_one_name_share_no_object(tmp_path):
    folders = [toy(tmp_path / str(turns), spin(1000 * turns)) for turns in (1, 7)]
    assert [thousands(folder) for folder in (*folders, *folders)] == [1, 7, 1, 7]


def test_the_environment_changes_nothing(tmp_path, monkeypatch):
    folder = toy(tmp_path, 'for (int i = 0; i < 99; i++) __asm__ volatile("nop");')
    before = elf.image_digest(image_of(folder))
    (tmp_path / "string.h").write_text("#error from the environment\n")
    (tmp_path / "extra.mk").write_text("CFLAGS += -O0\n")
    for name in ("LTO_FLAGS", "CFLAGS", "CFLAGS_EXTRA", "SMALL_FRAMES", "PROGRAM_FLAGS_speed"):
        monkeypatch.setenv(name, "-O0")
    monkeypatch.setenv("CPATH", str(tmp_path))
    monkeypatch.setenv("MAKEFILES", str(tmp_path / "extra.mk"))
    monkeypatch.setenv("GNUMAKEFLAGS", "DEBUG=1")
    (folder / "sign.c").write_text((folder / "sign.c").read_text() + "\n")
    assert elf.image_digest(image_of(folder)) == before


def test_an_unchanged_object_is_kept_and_a_damaged_one_is_built_again(tmp_path):
    folder = toy(tmp_path, spin(1000))
    image_of(folder)  # a source that changes just as it is read is not vouched for
    image = image_of(folder)
    good = image.read_bytes()
    own = objects_of(image)[Path("crypto_sign/toy/ref/sign.c")]
    inode, code = own.stat().st_ino, own.read_bytes()
    assert (image_of(folder).read_bytes(), own.stat().st_ino) == (good, inode)

    def in_use():
        """A build may turn from a damaged shared object to the directory's own, or the reverse."""
        used = objects_of(image)[Path("crypto_sign/toy/ref/sign.c")]
        return used, used.with_suffix(".read"), image, image.with_name(f".{image.name}.objects")

    for which in range(len(in_use())):
        whole = in_use()[which].read_bytes()
        for damaged in (whole[: len(whole) // 2], bytes(len(whole))):
            in_use()[which].write_bytes(damaged)
            assert image_of(folder).read_bytes() == good
            assert in_use()[which].read_bytes() not in (damaged, b"")
            assert in_use()[0].read_bytes() == code


ODD_NAMES = [
    "a`>MARK`",
    "$(shell touch MARK)",
    "b;touch MARK;",
    "run-12:30",
    "~$c",
    "d e'f\"",
    "-g",
]


@pytest.mark.parametrize("suffix", [".txt", ".c", ".h"])
def test_a_files_name_is_only_a_name(suffix, tmp_path):
    folder = toy(tmp_path, spin(1000))
    for name in ODD_NAMES:
        (folder / f"{name}{suffix}").write_text("typedef int unused;\n")
    (folder / "._sign.c").write_bytes(b"\0\5\x16\7")  # left by macOS
    assert thousands(folder) == 1
    stage = image_of(folder).parents[1]
    assert [place for place in (stage, folder) if (place / "MARK").exists()] == []


def test_make_itself_runs_no_name_and_goes_by_content(tmp_path):
    def make(*goals):
        command = ["make", "-f", "tree/Makefile", *rig().config.compiler.make_variables, *goals]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "tree").symlink_to(paths.TREE)
    folder = toy(tmp_path, name="crypto_sign/toy/ref", size__c="char table[100];")
    (folder / "$(shell >MARK)`>MARK`.c").write_text("typedef int unused;\n")
    for size in (100, 700):
        rewrite(folder / "size.c", f"char table[{size}];")
        assert make("libs").returncode == 0
        assert elf.archive_sizes(tmp_path / "obj/libcrypto_sign_toy_ref.a").bss == size

    toy(tmp_path, name="crypto_sign/`>MARK`/ref")
    assert "use only letters, digits" in make("libs").stderr
    assert not (tmp_path / "MARK").exists()
