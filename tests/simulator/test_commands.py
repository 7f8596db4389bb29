"""`hbsm4 sim` and `hbsm4 profile`, and the project's own firmware on both engines."""

import itertools
import random
import re
import sys
from xml.etree import ElementTree

import pytest

from hbsm4 import build, catalog
from hbsm4.cli import main
from hbsm4.simulator import Machine, run
from hbsm4.simulator.profile import Profiler
from hbsm4.toolchain import find_compiler
from support.assembly import ENGINES, RAM, UART_ON, assemble, firmware

pytestmark = pytest.mark.once

SCHEME = "xmss-sha256-h2"


@pytest.fixture
def command(capfd):
    def call(*words):
        return main([str(word) for word in words]), *capfd.readouterr()

    return call


@pytest.fixture
def hello(tmp_path):
    return firmware(tmp_path, f"{UART_ON}; movs r1, #'!'; str r1, [r0, #4]; bx lr")


def image(program):
    return build.image(catalog.parse(SCHEME), program, build.Config(find_compiler()))


def test_sim_prints_the_uart_and_then_the_cycles(command, hello):
    status, out, err = command("sim", hello, "--watch", "main", "--mhz", "168")
    assert (status, out) == (0, "!")
    assert re.match(r"main: 1 call of \d+ cycles, 0 bytes of stack\n\d+ cycles \(simulated\)", err)
    assert err.endswith("ms at 168 MHz\n")
    idle = firmware(hello.parent, "bx lr")
    assert "not checked against silicon" in command("sim", idle, "--part=stm32l476", "--mhz=80")[2]


def test_static_functions_of_one_name_are_told_apart(command, tmp_path):
    sources = []
    for name, body in (("one", "bl two"), ("two", "nop")):
        text = f'.file "{name}.c"; .section .rodata_code, "ax"; .syntax unified; .thumb'
        text += f"; .global {name}"
        text += f"; .type {name}, %function; {name}: b.w helper"
        text += f"; .type helper, %function; helper: push {{r4, lr}}; {body}; pop {{r4, pc}}\n"
        sources.append(tmp_path / f"{name}.s")
        sources[-1].write_text(text)
    elf = firmware(tmp_path, "b.w one", flags=sources)
    lines = command("sim", elf, "--watch", "helper")[2].splitlines()
    assert [line.partition(" of ")[0] for line in lines[:2]] == [
        "helper (one.c): 1 call",
        "helper (two.c): 1 call",
    ]
    machine = Machine(elf)
    profiler = Profiler(machine, "one", instructions=True)
    machine.run()
    names = ["one", "helper (one.c)", "two", "helper (two.c)"]
    assert [branch.name for branch, _ in profiler.tree().descend()] == names
    assert {cost.function for cost in profiler.instructions()} == set(names)
    assert max(cost.cycles for cost in profiler.functions()) == profiler.calls[0].cycles


def test_sim_refuses_endless_input(command, hello):
    status, _, err = command("sim", hello, "--input", "/dev/zero")
    assert status == 2
    assert "longer than 16 MB" in err


def test_qemus_image_can_be_looked_into_but_not_timed(command):
    config = build.Config(find_compiler(), "mps2-an386")
    elf = build.image(catalog.parse(SCHEME), "speed", config)
    ours, theirs = (
        run(path, part, watch=["crypto_sign_open"])
        for path, part in ((image("speed"), "stm32f407"), (elf, "mps2"))
    )
    assert theirs.output.endswith("#\n")
    assert ours.calls["crypto_sign_open"][0].stack_bytes > 0
    assert len({r.calls["crypto_sign_open"][0].stack_bytes for r in (ours, theirs)}) == 1
    assert command("sim", elf, "--part", "mps2")[0] == 2


def test_sim_exits_1_at_its_cycle_limit(command, tmp_path):
    status, _, err = command("sim", firmware(tmp_path, "1: nop; b 1b"), "--max-cycles", "1e4")
    assert status == 1
    assert "still running after 10,000 cycles, in main at 0x0800" in err


@pytest.mark.parametrize("flag", ["--max-cycles=0", "--max-cycles=inf", "--mhz=0", "--engine=fast"])
def test_sim_refuses_a_bad_flag(command, hello, flag):
    assert command("sim", hello, flag)[0] == 2


def test_sim_says_what_is_wrong_with_a_file(command, hello, tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    whole = hello.read_bytes()
    cases = [
        (tmp_path / "absent.elf", "cannot read"),
        (tmp_path, "cannot read"),
        (saved("empty.elf", b""), "not an ELF file"),
        (saved("image.hex", b":020000040800F2\r\n"), "not an ELF file"),
        (saved("x86.elf", whole[:18] + b"\x03\0" + whole[20:]), "it is for x86"),
        *((saved(f"cut{n}.elf", whole[:n]), "cut short") for n in (10, 60, 2000, len(whole) - 1)),
        (assemble(tmp_path, "nop", flags=["-r"]), "not an executable"),
        (assemble(tmp_path, "nop", flash=0x400), "linked for other addresses"),
        (assemble(tmp_path, "nop; .bss; .space 200000"), "linked for other addresses"),
        (assemble(tmp_path, "nop; nop; nop; nop"), "no vector table"),
    ]
    if sys.platform == "linux":
        cases.append((sys.executable, "not a 32-bit little-endian Arm"))
    for path, words in cases:
        status, out, err = command("sim", path)
        assert (status, out, err.count("\n")) == (2, "", 1), path
        assert words in err


def test_a_damaged_file_never_gives_a_traceback(command, hello):
    whole, source = hello.read_bytes(), random.Random(0)
    places = [*range(4, 120), *range(0x1000, 0x1070), *range(len(whole) - 700, len(whole))]
    statuses = set()
    for _ in range(200):
        damaged = bytearray(whole)
        for place in source.sample(places, 6):
            damaged[place] = source.randrange(256)
        hello.write_bytes(damaged)
        statuses.add(main(["sim", str(hello), "--max-cycles=1e4"]))
    assert statuses == {0, 1, 2}


def test_our_firmware_leaves_the_same_on_both_engines():
    seen = []
    for engine in ENGINES:
        machine = Machine(image("speed"), engine=engine)
        machine.watch(["crypto_sign_keypair", "crypto_sign", "crypto_sign_open"])
        outcome = machine.run()
        registers = [machine.registers[name] for name in [*(f"r{n}" for n in range(16)), "apsr"]]
        seen.append((outcome, registers, machine.read(RAM, len(machine.part.ram))))
    assert seen[0] == seen[1]
    printed = int(re.search(r"keypair cycles:\n(\d+)", outcome.output)[1])
    assert 0 < printed - outcome.calls["crypto_sign_keypair"][0].cycles < 200


def test_the_stack_figure_agrees_with_painting():
    functions = ["crypto_sign_keypair", "crypto_sign", "crypto_sign_open"]
    outcome = run(image("stack"), watch=functions)
    painted = [int(number) for number in re.findall(r"stack usage:\n(\d+)", outcome.output)]
    seen = [outcome.calls[function][0].stack_bytes for function in functions]
    assert painted == pytest.approx(seen, abs=16)


@pytest.mark.parametrize("operation", ["keygen", "sign", "verify"])
def test_profile_finds_the_time_in_the_kernels(command, operation):
    status, out, _ = command("profile", SCHEME, operation, "-i", "1")
    assert status == 0
    assert re.search(r"^hbs_\w+", out, re.MULTILINE)[0].startswith("hbs_kernel_")


@pytest.mark.parametrize(
    ("flags", "core", "code"),
    [(["--portable"], "M4", "plain C"), (["-p", "sim-stm32l100c"], "M3", "with kernels")],
)
def test_profile_names_the_core_and_the_code(command, flags, core, code):
    out = " ".join(command("profile", SCHEME, "verify", "-i1", *flags)[1].split())
    assert f"Simulated Cortex-{core}," in out
    assert f"-o speed, {code}." in out


def test_profile_ends_at_its_timeout(command, monkeypatch):
    monkeypatch.setattr("time.thread_time", itertools.count().__next__)
    status, _, err = command("profile", SCHEME, "sign", "--timeout", "3")
    assert status == 1
    assert re.search(r"still running after 3 s of simulation, in \w+ .*--timeout", err)


def test_profile_lists_instructions_and_draws(command, tmp_path):
    picture = tmp_path / "flame.svg"
    status, out, _ = command("profile", SCHEME, "verify", "-i1", "--instructions", "--svg", picture)
    assert status == 0
    assert re.search(r"^0800\w{4} .* ldr.* load \+1 ", out, re.MULTILINE)
    assert ElementTree.parse(picture).find(".//{*}title").text.startswith("crypto_sign_open")


@pytest.mark.parametrize(
    "words",
    [
        ("lms-sha265-h5-w4", "sign"),
        (SCHEME, "signing"),
        ("lms-sha256-h20-w4", "keygen"),
        (SCHEME, "sign", "--svg", "absent/flame.svg"),
    ],
)
def test_profile_refuses_a_bad_call(command, words):
    assert command("profile", *words)[0] == 2
