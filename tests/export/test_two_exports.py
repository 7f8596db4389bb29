"""Two exports in one program fail to link, unless --prefix keeps them apart."""

import subprocess
import sys

import pytest

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.toolchain import hostcc

MESSAGE = b"m"
SETS = {"a": "lms-sha256-h5-w4", "b": "xmssmt-sha256-h4-d2", "c": "lms-sha256-h5-w4"}
"""b has other buffer sizes than a, and c only another key."""

CALLER = """
#include "{prefix}hbs.h"
static const uint8_t signature_{name}[] = {{{signature}}};
int {name}(void)
{{
    return {prefix}hbs_verify_embedded((const uint8_t *)"m", 1, signature_{name},
                                       sizeof signature_{name});
}}
"""
MAIN = "int a(void), {0}(void);\nint main(void) {{ return a() || {0}(); }}\n"


def export(folder, name, *flags):
    made = native.samples(catalog.parse(SETS[name]), [MESSAGE], name.encode())
    (folder / "key").write_bytes(made.public_key)
    words = ["-o", "size", "--key", str(folder / "key"), "--out", str(folder / name), *flags]
    assert main(["export", SETS[name], "--research", *words]) == 0
    prefix = f"{name}_" * ("--prefix" in flags)
    signature = ",".join(map(str, made.signatures[0]))
    (folder / f"{name}.c").write_text(CALLER.format(name=name, prefix=prefix, signature=signature))
    (folder / f"main_{name}.c").write_text(MAIN.format(name))


def run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def cc(folder, *words):
    return run(folder, *hostcc.compiler(), "-fPIC", "-fdata-sections", *words)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    for name in SETS:
        export(folder, name, "--verify-only")
        assert cc(folder / name, "-Iinclude", "-c", *folder.glob(f"{name}/src/*.c")).returncode == 0
        assert cc(folder, "-O2", f"-I{name}/include", "-c", f"{name}.c").returncode == 0
    return folder


@pytest.mark.needs("ar")
@pytest.mark.parametrize("other", ["b", "c"])
def test_static_libraries_do_not_link(other, plain):
    for name in ("a", other):
        assert run(plain, "ar", "rc", f"lib{name}.a", *plain.glob(f"{name}/*.o")).returncode == 0
    assert cc(plain, "main_a.c", "a.o", "liba.a").returncode == 0
    collect = "-Wl,-dead_strip" if sys.platform == "darwin" else "-Wl,--gc-sections"
    for order in (
        ["a.o", f"{other}.o", "liba.a", f"lib{other}.a"],
        ["a.o", "liba.a", f"{other}.o", f"lib{other}.a"],
    ):
        linked = cc(plain, collect, f"main_{other}.c", *order)
        assert linked.returncode != 0
        assert "each_need_their_own_prefix" in linked.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's loader merges their names")
def test_shared_libraries_do_not_start(plain):
    for name in "ac":
        objects = [f"{name}.o", *plain.glob(f"{name}/*.o")]
        assert cc(plain, "-shared", *objects, "-o", f"{name}.so").returncode == 0
    for other, stops in (("a", False), ("c", True)):
        assert cc(plain, f"main_{other}.c", "./a.so", f"./{other}.so").returncode == 0
        started = run(plain, "./a.out")
        assert (started.returncode != 0, "--prefix" in started.stderr) == (stops, stops)


def test_the_wrong_header_does_not_compile(plain):
    (plain / "both.c").write_text('#include "a/include/hbs.h"\n#include "c/include/hbs.h"\n')
    for words in (["both.c"], ["-Ia/include", "-Ic/include", "c/src/hbs_sets.c"]):
        compiled = cc(plain, "-c", *words)
        assert compiled.returncode != 0
        assert "its own --prefix" in compiled.stderr


CMAKE = """
cmake_minimum_required(VERSION 3.16)
project(user LANGUAGES C)
add_compile_options(-Wall -Wextra -Werror)
add_subdirectory(a)
add_subdirectory(b)
add_executable(user both.c)
target_link_libraries(user hbs b_hbs)
"""


@pytest.mark.needs("cmake")
def test_a_prefix_keeps_them_apart_in_one_file_and_in_cmake(tmp_path):
    export(tmp_path, "a", "--verify-only")
    export(tmp_path, "b", "--verify-only", "--prefix", "b")
    (tmp_path / "both.c").write_text('#include "a.c"\n#include "b.c"\n#include "main_b.c"\n')
    (tmp_path / "CMakeLists.txt").write_text(CMAKE)
    for command in (["cmake", "-B", "build"], ["cmake", "--build", "build"], ["build/user"]):
        result = run(tmp_path, *command)
        assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("prefix", ["", "1a", "a-b", "../a", "_a", "é", "a" * 33])
def test_a_prefix_must_suit_c(prefix, tmp_path, capsys):
    assert main(["export", SETS["a"], "--prefix", prefix, "--out", str(tmp_path)]) == 2
    assert "is not a letter" in capsys.readouterr().err
