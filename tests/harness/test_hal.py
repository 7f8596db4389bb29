"""The HAL's cycle counter and stack painting, and the linker scripts."""

from itertools import pairwise
from pathlib import Path

import pytest

from hbsm4 import build, catalog
from hbsm4.errors import Error
from hbsm4.toolchain import elf
from support.rigs import rig

FIRMWARE = Path(__file__).parent / "firmware"
SCHEME = catalog.parse("lms-sha256-h5-w4")
WRAPS, MASKED_WRAPS, LONG_COUNT, STACK, UNALIGNED = range(5)
PERIOD = 1 << 24
RAM_KIB = {"sim": 112, "sim-stm32l100c": 16, "mps2-an386": 4096}
QEMU = pytest.mark.needs("qemu-system-arm")


def run(*inputs, platform="sim"):
    return rig(platform, programs=FIRMWARE).run(SCHEME, "hal_checks", inputs, 0)


@pytest.mark.parametrize("check", [WRAPS, MASKED_WRAPS])
def test_time_is_right_wherever_in_a_reading_the_counter_wraps(check):
    times = run(check).numbers("time")
    steps = [step for at in range(0, len(times), 3) for step in pairwise(times[at : at + 3])]
    assert all(0 < later - earlier < 200 for earlier, later in steps)
    assert sum(earlier // PERIOD != later // PERIOD for earlier, later in steps) > 30


def test_counts_above_32_bits_survive_printing_and_parsing():
    transcript = run(LONG_COUNT)
    (count,) = transcript.numbers("long cycles")
    assert count // PERIOD == 1000
    assert transcript.numbers("largest") == [2**64 - 1]


@pytest.mark.parametrize(
    "platform", ["sim", "sim-stm32l100c", pytest.param("mps2-an386", marks=QEMU)]
)
def test_painting_stays_in_the_stacks_ram_and_measures_known_depths(platform):
    config = rig(platform, programs=FIRMWARE).config
    symbols = elf.symbols(build.image(SCHEME, "hal_checks", config))
    ram = range(0x2000_0000, 0x2000_0000 + 1024 * RAM_KIB[platform])
    assert ram.start < symbols["hal_bss_end"] <= symbols["hal_stack_limit"] < ram.stop
    assert symbols["hal_stack_top"] == ram.stop

    for depth in (256, 4096):
        assert run(STACK, depth, platform=platform).numbers("depth") == [depth]
    with pytest.raises(Error, match="the stack ran out"):
        run(STACK, 0, platform=platform)


@pytest.mark.parametrize(
    ("platform", "message"),
    [("sim", "unaligned"), pytest.param("mps2-an386", "the processor took a fault", marks=QEMU)],
)
def test_the_targets_trap_an_unaligned_ldm(platform, message):
    with pytest.raises(Error, match=message):
        run(UNALIGNED, platform=platform)
