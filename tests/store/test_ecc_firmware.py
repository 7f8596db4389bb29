"""The driver for flash with ECC, and examples/signer on top of it under power cuts."""

import os

import pytest

from hbsm4.link import Refusal
from hbsm4.native import Status
from hbsm4.simulator import Fault
from hbsm4.simulator.peripherals.flash import Cells, PowerCut
from support.signer import (
    FIXTURE_SIGNATURES,
    SCHEME,
    WITH_ECC,
    Bench,
    at_a_sectors_edge,
    cut_everywhere,
)

pytestmark = pytest.mark.once

L476, L4R5, G071 = "nucleo-l476rg", "nucleo-l4r5zi", "nucleo-g071rb"
IS_THOROUGH = int(os.environ.get("HBSM4_STORE_ROUNDS", "1")) > 1
KEY_WRITES, RECORD_WRITES, ROW_WRITES = 2 * (32 + 128) // 8, 6, 16
SECTOR_BYTES = 8192
MARKED = 2**72 - 1
DATA = b"8 bytes."


@pytest.mark.parametrize("board", WITH_ECC)
def test_cuts_while_a_key_is_stored_and_used(board):
    bench, step = Bench("small", board=board), 1 if IS_THOROUGH else 3 if board == L476 else 11
    signatures = SCHEME.signatures if IS_THOROUGH else 1
    points = cut_everywhere(bench, signatures, step)
    print(points, "points;", dict(bench.cuts), bench.nmis, "NMIs")
    operations = 3 + KEY_WRITES + (2 + signatures) * RECORD_WRITES
    assert points == len(range(0, operations + IS_THOROUGH * (2 * ROW_WRITES + 1), step))
    assert bench.nmis and bench.cuts["erases"]


@pytest.mark.parametrize("board", WITH_ECC)
def test_cuts_while_the_log_changes_sectors(board):
    bench, step = at_a_sectors_edge(board), 1 if IS_THOROUGH else 2 if board == L476 else 8
    points = cut_everywhere(bench, FIXTURE_SIGNATURES, step)
    print(points, "points;", dict(bench.cuts), bench.nmis, "NMIs")
    assert points == len(range(0, 2 * ROW_WRITES + 1 + RECORD_WRITES, step))
    assert bench.nmis and bench.cuts["erases"]


def test_a_driver_that_is_not_ready_for_the_nmi_fails():
    bench = Bench("small", "naive", board=L476)
    bench.sign()
    with pytest.raises(Fault, match="in a handler"):
        cut_everywhere(bench)
    assert bench.nmis == 1


def test_a_signer_that_releases_before_saving_fails():
    bench = Bench("small", "hasty", board=L476)
    bench.sign()
    with pytest.raises(AssertionError, match="an index was released twice"):
        cut_everywhere(bench)


def test_a_part_with_no_random_generator_stores_no_key():
    bench = Bench(board=G071)
    with pytest.raises(Refusal) as caught:
        bench.sign()
    assert caught.value.status == Status.RANDOM_FAILED
    assert not any(bench.cells.programmed.values())


class Driver:
    """Calls the driver's functions. The store's first units have these cells."""

    def __init__(self, board, *units):
        bench = Bench("small", board=board)
        first = sum(unit << 72 * place for place, unit in enumerate(units))
        bench.cells = Cells({bench.pages[0]: first})
        self.controller, self.machine = bench.power_up(), bench.machine
        self.flash, self.unit = self.machine.allocate(24), self.machine.allocate(8)

    def open(self):
        self.machine.call("hal_flash", self.flash)
        return self

    def call(self, callback, *arguments):
        address = int.from_bytes(self.machine.read(self.flash + 4 * callback, 4), "little")
        return self.machine.call(address, self.flash, *arguments).result

    def read(self, offset):
        return self.machine.read(self.unit, 8) if self.call(0, offset, self.unit) else None

    def write(self, offset, data):
        self.machine.write(self.unit, data)
        return self.call(1, offset, self.unit)

    def erase(self, sector):
        return self.call(2, sector)


@pytest.mark.parametrize("board", WITH_ECC)
def test_a_double_error_fails_every_read_of_its_unit_and_of_no_other(board):
    sound, corrected, damaged = MARKED, MARKED ^ 1, MARKED ^ 3
    units = (damaged, sound, sound, damaged, corrected, sound, damaged, damaged)
    driver = Driver(board, *units).open()
    for place in (0, 0, 1, 0, 2, 3, 3, 2, 4, 6, 7, 4, 4, 0):
        assert driver.read(8 * place) == (None if units[place] == damaged else bytes(8))


@pytest.mark.parametrize("board", WITH_ECC)
def test_a_unit_takes_one_write_and_then_only_a_mark(board):
    driver = Driver(board, 0, 0b111 << 20 | 1).open()
    assert driver.write(0, DATA) and driver.read(0) == DATA
    assert not driver.write(0, b"another.") and driver.read(0) == DATA
    for offset in (0, 8):
        assert driver.write(offset, bytes(8)) and driver.read(offset) == bytes(8)


@pytest.mark.parametrize("board", WITH_ECC)
def test_an_erase_clears_all_pages_of_its_sector_and_no_other(board):
    driver = Driver(board).open()
    offsets = range(2040, 3 * SECTOR_BYTES, 2048)
    assert all(driver.write(offset, DATA) for offset in offsets)
    assert driver.read(offsets[7]) == DATA and driver.erase(1) and driver.read(offsets[7]) != DATA
    assert [driver.read(at) for at in offsets] == [DATA] * 4 + [b"\xff" * 8] * 4 + [DATA] * 4
    assert driver.machine.read(driver.machine.part.flash.stop - 8, 8) == DATA
    assert not driver.erase(3) and not driver.write(3 * SECTOR_BYTES, DATA)


@pytest.mark.parametrize("board", WITH_ECC)
def test_nothing_is_changed_in_voltage_range_2(board):
    driver = Driver(board).open()
    driver.machine.bus.at(0x40022000, "").write(0x40022000, 1, 1)  # the wait state that it needs
    driver.machine.bus.at(0x40007000, "").registers[0] = 2 << 9
    assert not driver.write(0, DATA) and not driver.erase(0)
    assert driver.controller.operations == 0


@pytest.mark.parametrize(("register", "bit"), [(0x40022020, 20), (0x40010000, 8)])
def test_banks_that_may_be_swapped_are_refused(register, bit):
    driver = Driver(L4R5)
    driver.machine.call("board_setup", 1)
    peripheral = driver.machine.bus.at(register, "")
    peripheral.registers[register - peripheral.addresses.start] |= 1 << bit
    with pytest.raises(Fault, match="endless wait"):
        driver.open()
    assert b"cannot follow a swap of flash banks" in driver.machine.bus.transmitted


@pytest.mark.parametrize("was_blank", [False, True])
@pytest.mark.parametrize(("board", "offset", "bit"), [(L4R5, 0x10, 17), (G071, 0x00, 16)])
def test_an_image_clears_the_flag_that_would_boot_the_rom(board, offset, bit, was_blank):
    bench = Bench("small", board=board)
    controller = bench.power_up()
    controller.registers[offset] |= was_blank << bit
    controller.cut_at = 0
    with pytest.raises(PowerCut):
        bench.machine.run()
    assert not controller.registers[offset] >> bit & 1
