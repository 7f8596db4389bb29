"""An export is the build that `choose` timed, or it does not compile."""

import re
import shlex
import subprocess

import pytest

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.simulator import Fault, Machine
from hbsm4.simulator.image import Image
from hbsm4.toolchain import elf
from support import cross
from support.exports import LINKER_SCRIPT, MESSAGE, compiled, exported, run

pytestmark = pytest.mark.once

LMS = "lms-sha256-h10-w4"
TRAP_UNALIGNED = bytes.fromhex("0249 0868 40f00800 0860 7047 14ed00e0".replace(" ", ""))
"""Sets CCR.UNALIGN_TRP: ldr r1, =CCR; ldr r0, [r1]; orr r0, #8; str r0, [r1]; bx lr."""


def linked(folder, core, flags, compiler=None, entry="hbs_verify_embedded"):
    objects = compiled(folder, [*cross.command(core, compiler), *flags[1:]], flags[0])
    keep = ["-Wl,--gc-sections", f"-Wl,-e,{entry}", "-Wl,-u,hbs_sets"]
    image = folder / "image.elf"
    return cross.link(image, LINKER_SCRIPT, *keep, *objects, core=core, compiler=compiler)


@pytest.mark.needs(cross.GCC)
@pytest.mark.parametrize(
    ("core", "cpu", "part", "mhz", "limits"),
    [
        ("m4", "m4-soft", "stm32f407", 168, "--max-flash 8k"),
        ("m3", "m3", "stm32l100", 32, "--max-flash 2k"),
        ("m0plus", "m0", "stm32g071", 64, ""),
    ],
)
def test_the_printed_export_keeps_the_figures(core, cpu, part, mhz, limits, tmp_path, capsys):
    job = f"choose --image 8k --no-fpu --core {core} --clock {mhz} {limits}"
    assert main(job.split()) == 0
    *lines, command = capsys.readouterr().out.splitlines()
    name, opt, *_, bound, _, _, ram, flash, _, _ = lines[4].replace(",", "").split()
    assert main([*shlex.split(command)[1:-1], str(tmp_path / "hbs")]) == 0
    flags = ["-Os" if opt == "size" else "-O2", "-fconserve-stack"]
    image = linked(tmp_path, cpu, flags, "gcc", "hbs_verify")

    machine, message = Machine(image, part, mhz=mhz), bytes(8192)
    made = native.samples(catalog.parse(name), [message])
    arguments, at = [machine.address_of("hbs_sets"), 1], machine.part.flash.start + 0x10000
    for data in (made.public_key, message, made.signatures[0]):
        machine.write(at, data)
        arguments += [at, len(data)]
        at += len(data) + -len(data) % 4
    call = machine.call("hbs_verify", *arguments)
    assert call.result == 0
    assert 0.7 < call.cycles / mhz / 1000 / float(bound) < 1
    assert call.stack_bytes == pytest.approx(int(ram), rel=0.05)
    assert elf.footprint(image).code_bytes == pytest.approx(int(flash), rel=0.05)
    guide = (tmp_path / "hbs" / "README.md").read_text().replace(",", "")
    *_, worst, each = re.findall(rf"\| {flash} \| {ram} \| (\d+) \| ([\d.]+) \|", guide)[-1]
    assert int(worst) + 8192 * float(each) == pytest.approx(float(bound) * mhz * 1000, rel=0.01)


@pytest.mark.parametrize("compiler", cross.BOTH)
def test_no_function_of_a_hard_float_build_uses_the_fpu(compiler, tmp_path):
    exported(tmp_path, ["xmss-sha512-h10", "slh-dsa-shake-128f", "ecdsa-p256"], "-o", "looped")
    objects = compiled(tmp_path, cross.command("m4", compiler), "-O2")
    image = cross.link(tmp_path / "all.elf", LINKER_SCRIPT, *objects, compiler=compiler)
    ours = {f.symbol for f in Image(image).functions if re.match("hbs_(?!.*constants)", f.symbol)}
    assert {"hbs_wipe_scratch", "hbs_field_multiply"} <= ours
    machine = Machine(image, "stm32f407", "unicorn")
    steps = {name: machine.code.unit_at(machine.address_of(name)).steps for name in ours}
    assert not [n for n in ours if any(step.instruction.text.startswith("v") for step in steps[n])]


@pytest.mark.parametrize(
    ("flags", "core", "more", "why"),
    [
        (["-o", "looped"], "m3", [], "need the DSP extension"),
        (["--core", "m3"], "m0", [], "need Thumb-2"),
        (["--core", "m4"], "m4", ["-mno-unaligned-access"], "make unaligned accesses"),
        (["--fpu"], "m4-soft", [], "use the FPU"),
        (["--core", "m3"], "m4", [], None),
        (["--core", "m4", "-o", "size"], "m3", ["-mno-unaligned-access"], None),
        (["-o", "looped"], "m3", ["-DHBS_KERNELS=HBS_KERNELS_ARMV7M"], None),
    ],
)
def test_kernels_that_cannot_run_stop_the_compiler(flags, core, more, why, tmp_path):
    assert main(["export", LMS, "ecdsa-p256", *flags, "--out", str(tmp_path)]) == 0
    words = [*cross.command(core), *cross.spelled(more), "-Iinclude", "-c", "src/hbs_sets.c"]
    result = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode != 0, f"kernels {why}" in result.stderr) == (bool(why), bool(why))


@pytest.mark.parametrize(
    ("opt", "flags"),
    [
        ("speed", ["-O2", "-mno-unaligned-access"]),
        ("size", ["-Os", "-mno-unaligned-access"]),
        ("speed", ["-O2"]),
    ],
)
def test_no_unaligned_access_is_honoured(opt, flags, tmp_path):
    signature = exported(tmp_path, [LMS], "--verify-only", "-o", opt)
    machine = Machine(linked(tmp_path, "m4", cross.spelled(flags)), engine="unicorn")
    machine.write(trap := machine.part.flash.start + 0x40000, TRAP_UNALIGNED)
    machine.call(trap)
    message, signed = (machine.allocate(b"\0" + data) + 1 for data in (MESSAGE, signature))
    call = "hbs_verify_embedded", message, len(MESSAGE), signed, len(signature)
    if "-mno-unaligned-access" in flags:
        assert machine.call(*call).result == 0
    else:
        with pytest.raises(Fault, match="unaligned"):
            machine.call(*call)


@pytest.mark.needs("cmake", cross.GCC)
def test_cmake_gives_the_assembly_the_flags_for_c(tmp_path):
    exported(tmp_path, [LMS], "--verify-only", "--core", "m4")
    settings = {
        "SYSTEM_NAME": "Generic",
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "C_COMPILER": cross.GCC,
        "C_FLAGS": "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Werror",
    }
    run(["cmake", "-Bbuild", "-Shbs", *(f"-DCMAKE_{k}={v}" for k, v in settings.items())], tmp_path)
    run(["cmake", "--build", "build"], tmp_path)
    assert b"hbs_kernel_lms_sha256_steps" in (tmp_path / "build/libhbs.a").read_bytes()
