"""Start-up code and linker scripts: constructors, and sections of any name, with both linkers."""

import subprocess

import pytest

from hbsm4.paths import TREE
from hbsm4.simulator import Machine
from hbsm4.simulator.image import Image
from hbsm4.toolchain import elf
from support import cross

PROGRAM = r"""
#include <stdint.h>
#define IN(name) __attribute__((section(name), used, noinline))
#define AT(name) __attribute__((section(name), used))

volatile uint32_t order, found[8];
static void note(uint32_t digit) { order = 10 * order + digit; }
__attribute__((constructor)) static void fourth(void) { note(4); }
__attribute__((constructor(900))) static void third(void) { note(3); }
__attribute__((constructor(200))) static void second(void) { note(2); }
static void first(void) { note(1); }
static void fifth(void) { note(5); }
AT(".preinit_array") static void (*early)(void) = first;
AT(".ctors") static void (*old_style)(void) = fifth;

AT(".ramdata") volatile uint32_t in_ram = 11;
AT(".ccmram") volatile uint32_t in_ccm = 12;
AT("mine") volatile uint32_t zeros[250];
AT(".noinit") volatile uint32_t kept[500];
AT(".tables") const uint32_t table[1000] = {13, [999] = 14};
IN(".ramfunc") uint32_t from_ram(void) { return in_ram + in_ccm; }
IN(".elsewhere") uint32_t from_flash(uint32_t i) { return table[i]; }

int main(void)
{
    found[0] = from_ram();
    found[1] = from_flash(zeros[249]);
    found[2] = from_flash(999 + zeros[0]);
    found[3] = kept[499];
    return (int)order;
}
"""
NO_BOARD = """
void hal_abort(void) { for (;;); }
void board_halt(void) { for (;;); }
void sys_tick_handler(void) {}
"""


def link(folder, compiler, text, footprint=False):
    (folder / "main.c").write_text(text + NO_BOARD * (not footprint))
    scripts = ["footprint"] if footprint else ["stm32f407", "sections"]
    script = "".join((TREE / f"ldscripts/{name}.ld").read_text() for name in scripts)
    (folder / "script.ld").write_text(script)
    start = "-Wl,--entry=main" if footprint else TREE / "common/hal/startup.c"
    command = [*cross.command(compiler=compiler), "-O2", "-nostdlib", "-ffunction-sections"]
    command += ["-Wl,--gc-sections", "-T", "script.ld", "main.c", start, "-o", "image.elf"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "image.elf"


@pytest.mark.parametrize("compiler", cross.BOTH)
def test_flash_alone_brings_up_every_section(tmp_path, compiler):
    image = link(tmp_path, compiler, PROGRAM)
    machine = Machine(image)
    flash = elf.flash_image(image, inputs=b"\x77" * 8000)
    machine.write(machine.part.flash.start, flash)
    outcome = machine.run()
    assert (outcome.calls["main"][0].result, outcome.notices) in ((12345, ()), (12354, ()))
    *found, junk = memoryview(machine.read("found", 16)).cast("I")
    assert found == [23, 13, 14]
    assert junk > 0xFFFF
    assert machine.address_of("from_ram") in machine.part.ram
    assert machine.address_of("from_flash") < machine.address_of("hal_inputs")
    assert machine.address_of("kept") + 2000 <= machine.address_of("hal_stack_limit")


@pytest.mark.parametrize("text", [PROGRAM, "int n; int main(void) { return n++; }"], ids=len)
def test_zigs_objcopy_gives_the_contents_of_flash(tmp_path, text):
    image = link(tmp_path, "clang", text)
    subprocess.run([cross.ZIG, "objcopy", "-O", "binary", image, tmp_path / "bin"], check=True)
    expected = elf.flash_image(image)
    assert (tmp_path / "bin").stat().st_size == len(expected)
    assert (tmp_path / "bin").read_bytes() == expected


@pytest.mark.parametrize("compiler", cross.BOTH)
def test_a_footprint_counts_every_section(tmp_path, compiler):
    image = link(tmp_path, compiler, PROGRAM, footprint=True)
    sizes, size = Image(image).sizes, elf.footprint(image)
    constructors = sum(sizes[name] + 4 for name in ("first", "second", "third", "fourth", "fifth"))
    copied = 8 + 1000 + sizes["from_ram"]
    assert 0 <= size.static_bytes - (copied + 36 + 2000) < 20
    assert 0 <= size.code_bytes - (copied + 4000 + constructors + sizes["main"]) < 80


@pytest.mark.parametrize("compiler", cross.BOTH)
@pytest.mark.parametrize("value", [0, 1])
def test_thread_local_data_fails_the_link(tmp_path, capfd, compiler, value):
    text = f"__thread int n = {value}; void *__aeabi_read_tp(void) {{ return 0; }}"
    with pytest.raises(subprocess.CalledProcessError):
        link(tmp_path, compiler, text + "int main(void) { return n++; }")
    assert "remove __thread" in capfd.readouterr().err
