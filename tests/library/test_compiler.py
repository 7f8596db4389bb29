"""hbs/compiler.h alone goes beyond C99, and its fallbacks make a working library."""

import os
import shlex
import subprocess
import sys
import tomllib

import pytest

from hbsm4.paths import TREE
from hbsm4.toolchain import hostcc
from support.known_answers import DIGESTS

pytestmark = pytest.mark.once

FOLDERS = ("common", "mupq/crypto_sign", "mupq/hbsm4/export/templates")
EXTENSIONS = ("__attribute", "__builtin", "_Pragma", "#pragma", "__GNUC__")
BARRIERS = ('__asm__(""', '__asm__volatile(""')
WITH_INSTRUCTIONS = (
    "common/hal/",
    "common/core/wipe.c",
    "common/hash/host/cpu.c",
    "mupq/crypto_sign/",
)

# A compiler that knows only C99: any extension that is still reached is a syntax error.
PLAIN = [*hostcc.compiler(), "-std=c99", "-pedantic-errors", "-ffreestanding"]
PLAIN += ["-U__GNUC__", "-U__clang__", "-D__attribute__=@", "-D__asm__=@", "-D__builtin_clz=@"]


def beyond_c99(name):
    text = "".join((TREE / name).read_text().split())
    assembly = BARRIERS if name.startswith(WITH_INSTRUCTIONS) else ("__asm",)
    return [word for word in (*EXTENSIONS, *assembly) if word in text]


def test_no_other_file_spells_out_an_extension():
    files = (file for folder in FOLDERS for file in (TREE / folder).rglob("*"))
    names = [str(f.relative_to(TREE)) for f in files if {".c", ".h"} & set(f.suffixes)]
    before_any_header = "mupq/hbsm4/export/templates/kernels.h.in"
    assert [*filter(beyond_c99, names)] == ["common/include/hbs/compiler.h", before_any_header]


def test_the_fallbacks_give_the_known_answers():
    plain = shlex.join([*PLAIN, "-DHBS_ALLOW_SECRETS_ON_STACK"])
    settings = {"HOST_CC": plain, "PYTHONPATH": os.pathsep.join(sys.path)}
    names = [name for name in DIGESTS if "chacha12" not in name]  # its trees take seconds
    command = [sys.executable, "-m", "support.known_answers", *names]
    run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert tomllib.loads(run.stdout) == {name: DIGESTS[name] for name in names} != {}


@pytest.mark.parametrize(
    ("file", "complaint"),
    [("core/wipe.c", "the stack cannot be wiped"), ("hal/memory.c", "the firmware needs GCC")],
)
def test_what_has_no_fallback_is_refused(file, complaint):
    command = [*PLAIN, "-I.", "-Iinclude", "-E", file]
    run = subprocess.run(command, cwd=TREE / "common", capture_output=True, text=True)
    assert run.returncode != 0
    assert complaint in run.stderr
