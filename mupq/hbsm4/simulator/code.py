"""Loads the code that the firmware reaches, and decides which engine runs each function."""

import ctypes
import functools
import re
import struct
from collections.abc import Callable

from hbsm4.errors import Error
from hbsm4.simulator.cores import Timing
from hbsm4.simulator.cpu import Cpu, reserve
from hbsm4.simulator.faults import Fault
from hbsm4.simulator.image import Image
from hbsm4.simulator.native import Observed, UnitState
from hbsm4.simulator.parts import Part
from hbsm4.simulator.store import Prepared, Store
from hbsm4.simulator.units import FLAGS_OFFSET, STEP, Flag, Step, Unit

ENGINES = ("auto", "translator", "unicorn")
MAX_UNITS = 1 << 16
_FPU_MOVES = re.compile(r"v(mov|mrs|msr|ld|st|push|pop).*")

# "auto" compiles a unit once Unicorn has spent on it about a third of what compiling takes, since
# later runs find it in the cache. The prices are in instructions run by Unicorn.
_PRICE_OF_A_BYTE, _PRICE_OF_A_UNIT, _COMPILER_START = 400, 30_000, 500_000
_NEARLY_DUE = 1 / 8
"""When the compiler runs anyway, it also takes units that are at this share of their price."""


class Code:
    def __init__(self, cpu: Cpu, image: Image, part: Part, timing: Timing, engine: str) -> None:
        self._cpu, self._image, self._part, self._timing = cpu, image, part, timing
        self.slots = self.slot(part.ram.stop)
        self._steps, cpu.state.steps = reserve(STEP.size * (self.slots + 2))
        self._unit_of, cpu.state.unit_of = reserve(2 * (self.slots + 2))
        self._states, address = reserve(ctypes.sizeof(UnitState) * MAX_UNITS)
        cpu.state.units = ctypes.cast(address, ctypes.POINTER(UnitState))
        self.units: dict[int, Unit] = {}
        """By their number in the runtime, which starts at 1."""
        self._current: set[int] = set()
        self._watched: set[int] = set()
        self._engine = engine
        self._links: list[ctypes.Array[ctypes.c_uint32]] = []
        self._declined: set[int] = set()
        self._next_look = _COMPILER_START
        self.notices: dict[str, None] = {}
        self.on_load: Callable[[int, Unit], None] | None = None

    @functools.cached_property
    def _store(self) -> Store:
        """Made on first use, when it is settled whether the run is observed."""
        state, banks = self._cpu.state, [bank.addresses for bank in self._part.banks]
        stack = next(n for n, bank in enumerate(banks) if self._part.stack_top - 1 in bank)
        macros = {
            "FIRST_BYTES": len(banks[0]),
            "STACK_BASE": banks[stack].start,
            "STACK_BYTES": len(banks[stack]),
            "STACK_MEMORY": state.bank_memory[stack],
        }
        return Store(Observed(state.observed), bool(state.uses_ccm), macros)

    def slot(self, address: int) -> int:
        """sim_slot of runtime/machine.h."""
        flash, ram = self._part.flash, self._part.ram
        offset = address - flash.start if address in flash else len(flash) + address - ram.start
        return 1 + offset // 2

    def address_in(self, slot: int) -> int:
        flash, offset = self._part.flash, 2 * (slot - 1)
        return offset + (flash.start if offset < len(flash) else self._part.ram.start - len(flash))

    def size_and_it_state(self, address: int) -> tuple[int, int]:
        """Of an instruction that has been loaded."""
        size, *_, it_state, _ = STEP.unpack_from(self._steps, self.slot(address) * STEP.size)
        return size, it_state

    def unit_at(self, address: int) -> Unit:
        return Unit(self._image, self._part, self._timing, self._cpu.memory, address)

    def step_at(self, address: int) -> Step:
        unit = self.unit_at(address)
        for step in unit.steps:
            if unit.base + step.offset == address:
                return step
        raise Fault("execution of what the image marks as data", address)

    def load(self, address: int) -> None:
        """Make the code at `address` ready to run."""
        number = len(self.units) + 1
        if number == MAX_UNITS:
            raise Fault(f"more than {MAX_UNITS} separate pieces of code")
        unit = self.units[number] = self.unit_at(address)
        state = self._cpu.state.units[number]
        state.base, state.hashing = unit.base, unit.hashing
        if not unit.in_flash:
            state.code, state.code_bytes = unit.code, len(unit.code)
        self._links.append((ctypes.c_uint32 * len(unit.links))(*unit.links.values()))
        state.links = self._links[-1]
        self._current.add(number)
        if self.on_load:
            self.on_load(number, unit)
        self._make_ready(number)

    def _make_ready(self, number: int) -> None:
        unit = self.units[number]
        if self._engine == "translator":
            self._compile(self._with_callees(unit))
        compiled = None if self._engine == "unicorn" else self._store.compiled(unit)
        self._prepare(number, compiled or self._store.decoded(unit))

    def tune(self) -> None:
        """Translate the units on which Unicorn spends its time."""
        state = self._cpu.state
        if state.uses_ccm and not self._store.uses_ccm:
            del self._store  # Code that counts the turns of the bus is slower, so few runs get it.
            for number in self._current:
                self._make_ready(number)
        if self._engine != "auto":
            return
        if state.interpreted >= self._next_look:
            self._next_look = state.interpreted + _COMPILER_START
            share = {
                number: state.units[number].heat / _price(self.units[number])
                for number in self._current - self._declined
                if not state.units[number].translation
            }
            if sum(state.units[n].heat for n in share if share[n] >= 1) >= _COMPILER_START:
                self._promote([number for number in share if share[number] >= _NEARLY_DUE])
        state.patience = self._next_look

    def _promote(self, numbers: list[int]) -> None:
        self._compile([self.units[number] for number in numbers])
        for number in numbers:
            if compiled := self._store.compiled(self.units[number]):
                self._prepare(number, compiled)
            else:
                self._declined.add(number)

    def _compile(self, units: list[Unit]) -> None:
        wanted = []
        for unit in units:
            if self._store.compiled(unit):
                continue
            if (name := _floating_point(unit)) is None:
                wanted.append(unit)
            else:
                self.notices[f"{unit.name} runs on Unicorn: the translator lacks {name}"] = None
        try:
            if wanted:
                self._store.compile(wanted)
        except Error as error:
            self._engine = "unicorn"
            self.notices[f"running on Unicorn: {' '.join(str(error).splitlines()[:2])}"] = None

    def _with_callees(self, unit: Unit) -> list[Unit]:
        found = [unit]
        seen = {unit.base}
        for caller in found:
            if self._store.compiled(caller):
                continue
            for function in map(self._image.function_at, caller.links.values()):
                if function and function.start not in seen and function.start in self._part.flash:
                    seen.add(function.start)
                    found.append(self.unit_at(function.start))
        return found

    def _prepare(self, number: int, prepared: Prepared) -> None:
        state = self._cpu.state.units[number]
        state.translation = prepared.translation
        state.uses_fpu = any(
            flags & Flag.FPU.value for flags in set(prepared.table[FLAGS_OFFSET :: STEP.size])
        )
        self._install(number, prepared.table)

    def watch(self, addresses: set[int]) -> None:
        self._watched |= addresses
        for address in addresses:
            at = self.slot(address) * STEP.size + FLAGS_OFFSET
            (flags,) = struct.unpack_from("<I", self._steps, at)
            struct.pack_into("<I", self._steps, at, flags | Flag.WATCHED)

    def overwritten(self, start: int, end: int) -> None:
        """Forget the code between two addresses."""
        for number in list(self._current):
            unit = self.units[number]
            if unit.base < end and start < unit.base + len(unit.code):
                self._current.remove(number)
                self._cpu.state.units[number].code = None
                self._install(number, bytes(STEP.size * (len(unit.code) // 2)))
                self._cpu.forget_code()

    def _install(self, number: int, table: bytes) -> None:
        first, count = self.slot(self.units[number].base), len(table) // STEP.size
        self._steps[first * STEP.size : (first + count) * STEP.size] = table
        self._unit_of[2 * first : 2 * (first + count)] = struct.pack("<H", number) * count
        self.watch(self._watched)


def _price(unit: Unit) -> int:
    return _PRICE_OF_A_UNIT + _PRICE_OF_A_BYTE * len(unit.code)


def _floating_point(unit: Unit) -> str | None:
    """The unit's first FPU arithmetic instruction, if any. Such a unit stays on Unicorn, which is
    faster than changing engines at each of them."""
    names = (s.instruction.name for s in unit.steps if s.instruction.extension == "fpu")
    return next((name for name in names if not _FPU_MOVES.fullmatch(name)), None)
