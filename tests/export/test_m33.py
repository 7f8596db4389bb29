"""An export gives the right verdicts on QEMU's Cortex-M33, with and without DSP and FPU."""

import subprocess

import pytest

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.paths import TREE
from support import cross

pytestmark = pytest.mark.needs("qemu-system-arm")

SETS = ["lms-sha256-h5-w4", "xmss-sha256-h4", "slh-dsa-sha2-128f"]
MESSAGE = b"an application"
SECTIONS = """SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .bss (NOLOAD) : { *(.bss*) } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}
stack_top = ORIGIN(RAM) + LENGTH(RAM);
"""
PROGRAM = """
#include "hbs.h"

static void semihost(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void stop(void) { semihost(0x18, 0x20026); }

static void say(const char *signature, size_t length)
{
    hbs_status status = hbs_verify_embedded((const uint8_t *)MESSAGE, sizeof MESSAGE - 1,
                                            (const uint8_t *)signature, length);
    semihost(4, (uintptr_t)(status == HBS_OK ? "valid\\n" : status == HBS_INVALID ? "invalid\\n"
                                                                                  : "error\\n"));
}

static void reset(void)
{
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 = 0xF << 20; /* CPACR */
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    CASES
    stop();
}

extern char stack_top[];
HBS_SECTION(".vectors") HBS_USED static const struct {
    char *stack;
    void (*reset)(void), (*nmi)(void), (*fault)(void);
} vectors = {stack_top, reset, stop, stop};
"""


def literal(data):
    return '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, cases = tmp_path_factory.mktemp("m33"), []
    for name in SETS:
        made = native.samples(catalog.parse(name), [MESSAGE])
        (folder / name).write_bytes(made.public_key)
        good = made.signatures[0]
        damaged = good[:-1] + bytes([good[-1] ^ 1])
        cases += [f"say({literal(each)}, {len(each)});" for each in (good, damaged)]
    keys = [f"--key={folder / name}" for name in SETS]
    assert main(["export", *SETS, "--verify-only", "--research", *keys, f"--out={folder}/hbs"]) == 0
    program = PROGRAM.replace("MESSAGE", literal(MESSAGE)).replace("CASES", "\n".join(cases))
    (folder / "main.c").write_text(program)
    return folder


@pytest.mark.parametrize("core", ["m33", "m33-soft"])
def test_the_verdicts(core, folder):
    script = (TREE / "common/hal/boards/mps2-an505/memory.ld").read_text() + SECTIONS
    sources = [folder / "main.c", *folder.glob("hbs/src/*.[cS]")]
    flags = ["-O1", "-ffreestanding", f"-I{folder}/hbs/include"]
    image = cross.link(folder / f"{core}.elf", script, *flags, *sources, core=core)
    command = ["qemu-system-arm", "-machine", "mps2-an505", "-nodefaults", "-nic", "none"]
    command += ["-display", "none", "-chardev", "stdio,id=out"]
    command += ["-semihosting-config", "enable=on,chardev=out", "-kernel", image]
    run = subprocess.run(command, input="", capture_output=True, text=True, timeout=60)
    assert run.stdout.split() == ["valid", "invalid"] * len(SETS), run.stderr
