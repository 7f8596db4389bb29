"""The STM32F407's flash controller (RM0090, "Embedded Flash memory interface"), with power cuts."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from hbsm4.errors import Error
from hbsm4.simulator.faults import Fault
from hbsm4.simulator.peripherals.bus import Peripheral, System
from hbsm4.simulator.peripherals.f4_supply import Supply

_SIZES = [16 << 10] * 4 + [64 << 10] + [128 << 10] * 7
SECTORS = tuple(range(*ends) for ends in pairwise(accumulate(_SIZES, initial=0x08000000)))

# Typical times with 32-bit parallelism, from the data sheet, DS8626.
_WRITE_MICROSECONDS = 16
_ERASE_MICROSECONDS = {16 << 10: 250_000, 64 << 10: 550_000, 128 << 10: 1_000_000}
_ROW_BYTES = 16
_LEAST_VOLTS = (1.8, 2.1, 2.7, 2.7)  # for each PSIZE


class PowerCut(Error):
    """The power failed inside a write or an erase."""

    def __init__(self, erasing: bool) -> None:
        super().__init__(f"the power was cut inside {'an erase' if erasing else 'a write'}")
        self.erasing = erasing


@dataclass
class Cells:
    """What outlives a machine: the sectors that firmware has changed, as little-endian numbers."""

    programmed: dict[int, int] = field(default_factory=dict)
    """By sector, the bits that read 0 for certain."""
    weak: dict[int, int] = field(default_factory=dict)
    """Those that a cut has left in between. They read anew at every power-up."""


class FlashController(Peripheral):
    """Operations stall the CPU for their whole time, so BSY is never seen set.

    An operation at too low a voltage reads back correctly, but leaves its bits weak.

    Option bytes, write protection, the interrupt and stale caches are not modelled.
    """

    KEYR, SR, CR = 0x04, 0x0C, 0x10
    KEYS = (0x45670123, 0xCDEF89AB)
    EOP, PGAERR, PGPERR, PGSERR = 1, 1 << 5, 1 << 6, 1 << 7
    PG, SER, MER, STRT, EOPIE, LOCK = 1, 1 << 1, 1 << 2, 1 << 16, 1 << 24, 1 << 31
    SNB_SHIFT, PSIZE_SHIFT = 3, 8

    def __init__(self, system: System, supply: Supply, mhz: Callable[[], float]) -> None:
        super().__init__(system, 0x40023C00)
        self.registers[self.CR] = self.LOCK
        self.cells = Cells()
        self.operations = 0
        """Writes and erases that were begun."""
        self.cut_at: int | None = None
        """The number of the operation in which the power fails, counted from 0."""
        self.sags: dict[int, Sequence[float]] = {}
        """By the same count, the voltages that the supply goes through inside an operation."""
        self.chance = random.Random(0)
        self._supply, self._mhz = supply, mhz
        self._keys_given = 0
        system.bus.attach(_Memory(system, self))

    def power_up(self, cells: Cells) -> None:
        """Takes over the cells of an earlier machine."""
        self.cells = cells
        for number, programmed in cells.programmed.items():
            bits = programmed | self._some_of(cells.weak.get(number, 0))
            self._show(SECTORS[number], bits)

    def write_word(self, offset: int, value: int) -> None:
        if offset == self.KEYR:
            self._unlock(value)
        elif offset == self.SR:
            self.registers[offset] &= ~value
        elif offset != self.CR:
            self.registers[offset] = value
        elif not self.registers[offset] & self.LOCK:
            self.registers[offset] = value & ~self.STRT
            if value & self.STRT:
                self._start_erase(value)

    def program(self, address: int, size: int, value: int) -> None:
        control = self.registers[self.CR]
        if control & self.LOCK:
            raise Fault(f"a store to {address:#010x}, which is in locked flash")
        if not control & self.PG:
            self.registers[self.SR] |= self.PGSERR
        elif size != 1 << (control >> self.PSIZE_SHIFT & 3):
            self.registers[self.SR] |= self.PGPERR
        elif address % _ROW_BYTES + size > _ROW_BYTES:
            self.registers[self.SR] |= self.PGAERR
        else:
            self._write(address, size, ~value & (1 << 8 * size) - 1)

    def _unlock(self, key: int) -> None:
        if key != self.KEYS[self._keys_given] or not self.registers[self.CR] & self.LOCK:
            raise Fault("a wrong key sequence, which locks the flash controller until a reset")
        self._keys_given = (self._keys_given + 1) % len(self.KEYS)
        if not self._keys_given:
            self.registers[self.CR] &= ~self.LOCK

    def _start_erase(self, control: int) -> None:
        number = control >> self.SNB_SHIFT & 0xF
        if control & self.MER:
            raise Fault("a mass erase, which would erase the running firmware")
        if not control & self.SER or number >= len(SECTORS):
            raise Fault("an erase that names no sector")
        cells, sector = self.cells, SECTORS[number]
        before = self._programmed(number)
        cut, changed, weak = self._operate(before | cells.weak.get(number, 0))
        cells.programmed[number] = before & ~(changed | weak)
        cells.weak[number] = cells.weak.get(number, 0) & ~changed | weak
        self._show(sector, cells.programmed[number])
        self._end(cut, _ERASE_MICROSECONDS[len(sector)], erasing=True)

    def _write(self, address: int, size: int, bits: int) -> None:
        number = next(number for number, sector in enumerate(SECTORS) if address in sector)
        cells, shift = self.cells, 8 * (address - SECTORS[number].start)
        cut, changed, weak = self._operate(bits)
        cells.programmed[number] = programmed = (
            self._programmed(number) | (changed & ~weak) << shift
        )
        if weak or cells.weak.get(number):
            cells.weak[number] = (cells.weak.get(number, 0) | weak << shift) & ~programmed
        place = range(address, address + size)
        self._show(place, self._seen(place) | changed)
        self._end(cut, _WRITE_MICROSECONDS, erasing=False)

    def _operate(self, changing: int) -> tuple[bool, int, int]:
        """Whether the power is cut, the bits that now read as changed, and those left weak."""
        cut = self.operations == self.cut_at
        lowest = self._supply.volts
        for volts in self.sags.get(self.operations, ()):
            self._supply.move_to(volts)
            lowest = min(lowest, volts)
        self.operations += 1
        if not cut:
            suffices = lowest >= _LEAST_VOLTS[self.registers[self.CR] >> self.PSIZE_SHIFT & 3]
            return False, changing, 0 if suffices else changing
        weak = self._some_of(changing)
        return True, self._some_of(changing & ~weak), weak

    def _end(self, cut: bool, microseconds: int, erasing: bool) -> None:
        if cut:
            raise PowerCut(erasing)
        self.system.stall(round(microseconds * self._mhz()))
        if self.registers[self.CR] & self.EOPIE:
            self.registers[self.SR] |= self.EOP

    def _some_of(self, bits: int) -> int:
        """None of the bits, all of them, or a random subset, which alone would never be either."""
        return bits & self.chance.choice((0, -1, self.chance.getrandbits(bits.bit_length())))

    def _programmed(self, number: int) -> int:
        known = self.cells.programmed.get(number)
        return self._seen(SECTORS[number]) if known is None else known

    def _seen(self, place: range) -> int:
        ones = (1 << 8 * len(place)) - 1
        return int.from_bytes(self.system.read(place.start, len(place)), "little") ^ ones

    def _show(self, place: range, programmed: int) -> None:
        ones = (1 << 8 * len(place)) - 1
        self.system.write(place.start, (programmed ^ ones).to_bytes(len(place), "little"))


class _Memory(Peripheral):
    """Loads from flash never reach the bus. Stores do."""

    def __init__(self, system: System, controller: FlashController) -> None:
        super().__init__(system, SECTORS[0].start, SECTORS[-1].stop - SECTORS[0].start)
        self._controller = controller

    def read(self, address: int, size: int) -> int:
        raise Fault(f"a load from {address:#010x}, which runs past the end of flash")

    def write(self, address: int, size: int, value: int) -> None:
        self._controller.program(address, size, value)
