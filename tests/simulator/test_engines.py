"""Choosing an engine, and the cache of translations."""

import ctypes
import os
import subprocess
import sys

import pytest

from hbsm4.paths import TREE
from hbsm4.simulator import Machine, native, run
from hbsm4.toolchain import hostcc
from support.assembly import ENGINES, assemble, firmware

pytestmark = pytest.mark.once

LOOP = "function loop; movs r1, #0; 1: add r1, r0; subs r0, #1; bne 1b; mov r0, r1; bx lr"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, in a process that has its runtime already."""
    native.library()
    monkeypatch.setenv("HBSM4_CACHE", str(tmp_path / "cache"))
    return native.cache()


def libraries(cache):
    return sorted(path.name for path in cache.glob("*.so"))


def test_auto_compiles_only_what_runs_long(tmp_path, cache):
    machine = Machine(assemble(tmp_path, LOOP))
    assert machine.call("loop", 1000).cycles == 4003
    assert libraries(cache) == []
    call = machine.call("loop", 10**7)
    assert (call.result, call.cycles) == (sum(range(10**7 + 1)) % 2**32, 4 * 10**7 + 3)
    assert len(libraries(cache)) == 1
    assert machine.cpu.state.interpreted < 10**6


def test_a_function_is_compiled_once_wherever_it_and_its_data_lie(tmp_path, cache):
    caller = "function f; push {r4, lr}; ldr r4, =word; ldr r0, [r4]; bl loop; pop {r4, pc}; .ltorg"
    for gap, count in ((4, 3), (64, 4)):
        text = f".space {gap}; {caller}; .size f, . - f; .space {gap}; {LOOP}"
        elf = assemble(tmp_path, f"{text}; .data; .space {gap}; word: .word {count}")
        machine = Machine(elf, engine="translator")
        assert machine.call("f").result == sum(range(count + 1))
        assert machine.cpu.state.interpreted == 0
    assert len(libraries(cache)) == 1


DAMAGE = {
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "one bit": lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_made_again(tmp_path, damage):
    elf = firmware(tmp_path, "movs r0, #200; b loop", LOOP)
    script = "import sys; from hbsm4.simulator import run\n"
    script += f"for e in {ENGINES}: r = run(sys.argv[1], engine=e); print(r.cycles, r.notices)"
    options = {"env": os.environ | {"HBSM4_CACHE": str(tmp_path)}, "text": True}
    for pattern in ("*.so", "*[!o]", "none"):
        printed = subprocess.check_output([sys.executable, "-c", script, elf], **options)
        assert printed == f"{run(elf).cycles} ()\n" * 2
        for path in (tmp_path / "simulator").glob(pattern):
            if data := path.read_bytes():
                path.write_bytes(DAMAGE[damage](data))


def test_a_library_follows_its_command_and_all_that_it_read(tmp_path, monkeypatch):
    folder = tmp_path / "a b#$c"
    (folder / "far").mkdir(parents=True)
    source, table = folder / "f.c", folder / "far/table.inc"
    source.write_text('#include "value.h"\nint f(void) { return VALUE + EXTRA; }')
    (folder / "far/value.h").write_text('#include "table.inc"')
    built, build = [], hostcc.build_library
    monkeypatch.setattr(hostcc, "build_library", lambda *a: built.append(build(*a)))

    def value(extra=0):
        flags = [f"-I{folder / 'far'}", f"-DEXTRA={extra}"]
        return ctypes.CDLL(str(hostcc.cached_library(tmp_path, flags, [source]))).f(), len(built)

    table.write_text("#define VALUE 1")
    assert value() == value() == (1, 1)
    table.write_text("#define VALUE 2")
    assert value() == (2, 2)
    assert value(extra=10) == (12, 3)
    (folder / "value.h").write_text("#define VALUE 3")
    assert value() == (3, 4)
    other = (*hostcc.compiler(), "-O1")
    monkeypatch.setattr(hostcc, "compiler", lambda: other)
    assert value() == (3, 5)


def test_the_environment_does_not_reach_the_compiler(tmp_path, monkeypatch):
    (tmp_path / "limits.h").write_text("#error from CPATH")
    monkeypatch.setenv("CPATH", str(tmp_path))
    text = "#include <limits.h>\nint f(void) { return CHAR_BIT; }"
    assert ctypes.CDLL(str(hostcc.add_library(tmp_path, ["-xc", "-"], text))).f() == 8


def test_floating_point_runs_on_unicorn_with_a_notice(tmp_path):
    main = """
        set r0, 0xe000ed88; mov r1, #0xf << 20; str r1, [r0]
        vmov.f32 s0, #3.0; vmul.f32 s0, s0, s0; vcvt.u32.f32 s0, s0; vmov r0, s0; bx lr
    """
    outcome = run(firmware(tmp_path, main), engine="translator")
    assert outcome.calls["main"][0].result == 9
    assert outcome.notices == ("main runs on Unicorn: the translator lacks vmul",)


def test_a_failing_compiler_leaves_the_run_to_unicorn(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(hostcc, "compiler", lambda: ("false",))
    outcome = run(firmware(tmp_path, "movs r0, #4; b loop", LOOP), engine="translator")
    assert outcome.calls["main"][0].result == 10
    assert outcome.notices[0].startswith("running on Unicorn: false could not compile")


def test_an_image_without_symbols_counts_the_same(tmp_path):
    main = "push {lr}; movs r0, #9; bl loop; ldr r1, =0x12345678; b .; .ltorg"
    named, stripped = (firmware(tmp_path, main, LOOP, flags=flags) for flags in ([], ["-s"]))
    cycles = {
        run(elf, engine=e).cycles for elf in (named, stripped) for e in ("auto", "translator")
    }
    assert len(cycles) == 1


def test_runs_at_once_share_an_empty_cache(tmp_path):
    elf = firmware(tmp_path, "movs r0, #200; b loop", LOOP)
    environment = os.environ | {"HBSM4_CACHE": str(tmp_path), "PYTHONPATH": str(TREE / "mupq")}
    command = [sys.executable, "-m", "hbsm4", "sim", "--engine", "translator", elf]
    options = {"env": environment, "stderr": subprocess.PIPE, "text": True}
    runs = [subprocess.Popen(command, **options) for _ in range(3)]
    reports = {process.communicate()[1] for process in runs}
    reports.add(subprocess.run(command, **options).stderr)
    assert reports == {f"{run(elf).cycles} cycles (simulated), 0 bytes of stack\n"}
