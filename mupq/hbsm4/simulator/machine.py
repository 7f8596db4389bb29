"""A simulated microcontroller with an image in its flash."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from hbsm4.errors import UsageError
from hbsm4.simulator import cores, interrupts, parts
from hbsm4.simulator.backtrace import Backtrace
from hbsm4.simulator.calls import Call, Meter, Observer
from hbsm4.simulator.code import ENGINES, Code
from hbsm4.simulator.cpu import Cpu, junk
from hbsm4.simulator.faults import CycleLimit, Fault, NotModelled, StackOverflow, TimeLimit
from hbsm4.simulator.frames import Frames
from hbsm4.simulator.image import Image, plain_name
from hbsm4.simulator.native import LR, PC, SP, Arrival, Event, Special
from hbsm4.simulator.peripherals.bus import Bus
from hbsm4.simulator.peripherals.private import SystemControl, attach_private_peripherals
from hbsm4.simulator.peripherals.rng import SEED_SYMBOL, Rng
from hbsm4.simulator.units import name_at

DEFAULT_MAX_CYCLES = 10**12
RETURN = 0xFFFFFFFF
"""The link register after a reset. `call` uses it too."""
_SLICE = 1 << 24
"""Cycles between chances for Ctrl-C and for the time limit."""
_BRISK_CYCLES_A_SECOND = 10**8
"""Translated code is faster than this, and code that polls a peripheral is slower."""
_CROSSINGS = 1 << 12
"""Watched calls are slow, so a slice also ends after this many of their entries and returns."""
_ARGUMENT_REGISTERS = 4
_HEAP_NOTICE = "hal_heap_reaches"
"""Our firmware calls it with the end of its heap, which the stack may not pass."""
_SEMIHOSTING_EXIT = 0xBEAB, 0x18
"""BKPT 0xAB, and SYS_EXIT in r0."""
_BIT_BAND = range(0x22000000, 0x24000000)


@dataclass(frozen=True, kw_only=True)
class Run(Call):
    """A run from reset to its end, measured as a call of the reset handler."""

    output: str
    cycles: int
    calls: dict[str, list[Call]]
    """The finished calls of each watched function."""
    notices: tuple[str, ...]
    spans: list[Call]
    """What `watch_between` has measured."""
    ended_in: str
    """The function in which the firmware began to wait for ever, or `main` if that returned."""
    backtrace: Backtrace = field(compare=False, repr=False)
    """Of that place."""


class Machine:
    """Runs an image from reset, or calls its functions one by one."""

    def __init__(
        self,
        elf: str | os.PathLike[str] | Image,
        part: str = "stm32f407",
        engine: str = "auto",
        *,
        mhz: float | None = None,
        fitted: bool = True,
    ) -> None:
        if engine not in ENGINES:
            raise UsageError(f"no engine is named '{engine}'; choose from {', '.join(ENGINES)}")
        self.image = elf if isinstance(elf, Image) else Image(elf)
        self.part = parts.find(part)
        self.timing = cores.find(self.part.core)
        self.bus = Bus()
        self.cpu = Cpu(self.part, self.timing, mhz, fitted, self.bus)
        self.code = Code(self.cpu, self.image, self.part, self.timing, engine)
        self.registers = self.cpu.registers
        self._state = self.cpu.state
        self.meter = Meter(self._state)
        self.frames = Frames(self._state)
        self.observer: Observer | None = None
        self.on_crossing: Callable[[Event], None] = lambda _: None
        """Is told of each watched address, and of the guarded frames' calls and returns."""
        self._unpowered = {ram: bytearray(junk(len(ram))) for ram in (self.part.ram, self.part.ccm)}
        """What RAM will hold when the first run begins: junk, but for what `write` puts there."""
        self._inherited: dict[Special, int] = {}
        self._load()
        self._attach_peripherals()
        self._heap_notices = self.watch_entries(_HEAP_NOTICE)
        self._set_stack(self.part.stack_top)
        self._state.fpu_enabled = self._state.fpu_active = "fpu" in self.timing.extensions

    @property
    def cycles(self) -> int:
        return int(self._state.cycles)

    def stall(self, cycles: int) -> None:
        self._state.cycles += cycles

    def count_hash_calls(self, calls: int) -> None:
        self._state.hash_calls += calls

    def reschedule(self) -> None:
        self._state.deadline = 0

    def report_flash_loads(self, start: int) -> None:
        self._state.plain_flash[:] = self.part.flash.start, start - self.part.flash.start

    def address_of(self, place: str | int) -> int:
        return self.image.address_of(place)

    def read(self, place: str | int, size: int) -> bytes:
        address = self._locate(place, size)
        return bytes(self.cpu.memory[address : address + size])

    def write(self, place: str | int, data: bytes) -> None:
        """Put bytes into RAM or flash, as a debugger would."""
        if isinstance(place, str) and 0 < self.image.sizes.get(place, 0) < len(data):
            raise UsageError(
                f"{len(data)} bytes do not fit in the {self.image.sizes[place]} of {place}"
            )
        address = self._locate(place, len(data))
        self.cpu.memory[address : address + len(data)] = data
        self.code.overwritten(address, address + len(data))
        for ram, content in self._unpowered.items():
            if address in ram:
                content[address - ram.start : address - ram.start + len(data)] = data

    def allocate(self, content: bytes | int) -> int:
        """The address of fresh RAM between static data and the stack, aligned to eight bytes."""
        data = bytes(content)
        address: int = self._state.stack_limit + -self._state.stack_limit % 8
        if address + len(data) > self._state.r[SP]:
            raise UsageError(f"the {self.part.name} has no room for {len(data)} more bytes")
        self._state.stack_limit = address + len(data)
        self.write(address, data)
        return address

    def watch(self, functions: Iterable[str]) -> None:
        """Measure every call of these functions. One that the image lacks has no calls."""
        for function in functions:
            self.meter.calls.setdefault(function, [])
            self.meter.watched |= dict.fromkeys(self.watch_entries(function), function)

    def watch_between(self, first: str, second: str) -> None:
        """Measure each span from a return of `first` to the next entry into `second`."""
        self.meter.span_openers = dict.fromkeys(self.watch_entries(first), first)
        self.meter.span_closers = self.watch_entries(second)

    def watch_entries(self, function: str) -> set[int]:
        """The addresses of that name. From now on, a jump to one is an event."""
        addresses = {
            address
            for address, name in self.image.labels
            if plain_name(name) == function and self.part.holds_code(address)
        }
        self.code.watch(addresses)
        return addresses

    def call(
        self,
        function: str | int,
        *arguments: int,
        max_cycles: int = DEFAULT_MAX_CYCLES,
        trace: bool = False,
        seconds: float | None = None,
    ) -> Call:
        """Call a function with 32-bit arguments, by the AAPCS. Registers stay as it leaves them."""
        state, address = self._state, self.address_of(function) & ~1
        resting, stacked = state.r[SP], arguments[_ARGUMENT_REGISTERS:]
        for number, value in enumerate(arguments[:_ARGUMENT_REGISTERS]):
            state.r[number] = value
        if stacked:
            state.r[SP] = resting - 4 * len(stacked) & ~7
            self.write(state.r[SP], b"".join((v % 2**32).to_bytes(4, "little") for v in stacked))
        state.tracing, state.trace = trace, 1
        self._start(address)
        at_entry = state.r[SP]
        try:
            self._execute(max_cycles, seconds, in_call=True)
            if moved := state.r[SP] - at_entry:
                raise self._located(Fault(f"the stack pointer is off by {moved} bytes", address))
            return self.meter.finish()
        finally:
            state.r[SP], state.tracing = resting, False

    def run(
        self,
        max_cycles: int = DEFAULT_MAX_CYCLES,
        seconds: float | None = None,
        assured_cycles: int = 0,
    ) -> Run:
        """Run from reset until `main` returns or the firmware branches to itself.

        `seconds` limits this thread's CPU time. The time starts again whenever a span begins or
        ends, and whenever an outermost watched call does. `main` does not count as one.
        The first `assured_cycles` since then may take longer, as long as they pass briskly.
        """
        self.reset()
        self._execute(max_cycles, seconds, in_call=False, assured_cycles=assured_cycles)
        waited = self._state.event == Event.TRAP
        return Run(
            **vars(self.meter.finish()),
            output=self.bus.transmitted.decode(errors="replace"),
            calls=self.meter.calls,
            notices=tuple(self.code.notices),
            spans=self.meter.spans,
            ended_in=name_at(self.image, self._state.event_pc) if waited else "main",
            backtrace=Backtrace(self.image, self._state.event_pc, self.frames.callers()),
        )

    @property
    def has_vector_table(self) -> bool:
        stack, entry = memoryview(self.read(self.part.flash.start, 8)).cast("I")
        has_stack = self.part.region(stack - 4, 4) not in (None, self.part.flash)
        return has_stack and bool(entry & 1) and entry in self.part.flash

    def reset(self) -> None:
        """Stands at the first instruction of the reset handler."""
        stack, entry = memoryview(self.read(self.part.flash.start, 8)).cast("I")
        if not self.has_vector_table:
            raise UsageError(
                f"{self.image.path} has no vector table for the {self.part.name} at"
                f" {self.part.flash.start:#010x} (stack {stack:#010x}, entry {entry:#010x});"
                " check its linker script"
            )
        self._set_stack(stack)
        self._power_up()
        self.cpu.reset()
        if inherited := self._inherited:
            for which, value in inherited.items():
                self.cpu.set_special(which, value)
            self._state.fpu_enabled = self.bus.find(SystemControl).grants_fpu()
            self._inherited = {}
        self.watch(["main"])
        self._start(entry & ~1)

    def inherit(self, earlier: "Machine") -> None:
        """Start where another image stopped, as after `st-flash write` without `--reset`.

        The peripherals, RAM and interrupt masks are its. Flash has only this image.
        """
        if earlier.part is not self.part:
            raise UsageError(f"an {self.part.name} cannot go on from an {earlier.part.name}")
        earlier._advance()
        theirs = {(type(each), each.addresses): each for each in earlier.bus.peripherals}
        for peripheral in self.bus.peripherals:
            peripheral.inherit(theirs[type(peripheral), peripheral.addresses])
        self.bus.pending |= earlier.bus.pending
        for ram in filter(None, self._unpowered):
            self._unpowered[ram][:] = earlier.read(ram.start, len(ram))
        self._inherited = {which: earlier.cpu.special(which) for which in Special}

    def power_cycle(self) -> None:
        """Keep flash, and the code that is ready to run. RAM and the peripherals lose all."""
        self.bus.peripherals.clear()
        self.bus.pending.clear()
        self.bus.transmitted.clear()
        for ram in filter(None, (self.part.ram, self.part.ccm)):
            self.write(ram.start, junk(len(ram)))
        self._attach_peripherals()

    def close(self) -> None:
        """Frees Unicorn now, and not when the garbage collector comes. Memory can still be read."""
        self.cpu.close()

    def _attach_peripherals(self) -> None:
        self.bus.nmi = False
        self.report_flash_loads(self.part.flash.stop)
        attach_private_peripherals(self, self._state, self.timing)
        self.part.attach_peripherals(self)
        for generator in (each for each in self.bus.peripherals if isinstance(each, Rng)):
            generator.source.seed(self.image.symbols.get(SEED_SYMBOL, 0))

    def _power_up(self) -> None:
        """The first run finds junk in RAM, as on a board. A later one finds what was left there."""
        unpowered, self._unpowered = self._unpowered, {}
        for ram, content in unpowered.items():
            if ram:
                self.write(ram.start, bytes(content))
        for segment in self.image.segments:
            if any(segment.data) and segment.load_address not in self.part.flash:
                self.code.notices[
                    f"the {len(segment.data)} bytes at {segment.load_address:#010x} have no copy in"
                    " flash, so they start as junk; place their section with AT > FLASH"
                ] = None

    def _load(self) -> None:
        """Initialised data goes both to flash and to RAM, so that `call` needs no start-up."""
        for segment in self.image.segments:
            for address, size in (
                (segment.load_address, len(segment.data)),
                (segment.address, segment.size),
            ):
                if size and not self.part.region(address, size):
                    flash, ram = self.part.flash, self.part.ram
                    raise UsageError(
                        f"{self.image.path} is linked for other addresses: it has {size} bytes at"
                        f" {address:#010x}, and the {self.part.name} has {len(flash) >> 10} KB of"
                        f" flash at {flash.start:#010x} and {len(ram) >> 10} KB of RAM at"
                        f" {ram.start:#010x}"
                    )
                self.cpu.memory[address : address + len(segment.data)] = segment.data

    def _locate(self, place: str | int, size: int) -> int:
        address = self.address_of(place)
        if not self.part.region(address, size):
            raise UsageError(f"the {self.part.name} has no {size} bytes at {address:#010x}")
        return address

    def _vector(self, number: int) -> int:
        control = self.bus.find(SystemControl)
        address = (control.registers[control.VTOR] or self.part.flash.start) + 4 * number
        if not self.part.region(address, 4):
            raise Fault(f"VTOR puts a vector at {address:#010x}, where there is no memory")
        return int.from_bytes(self.read(address, 4), "little")

    def _set_stack(self, top: int) -> None:
        """The stack may grow down to the static data below it."""
        region = self.part.region(top - 4, 4) or self.part.ram
        ends = [
            section.stop
            for name, section in self.image.sections.items()
            if section and region.start < section.stop < top and "stack" not in name.lower()
        ]
        self._state.stack_limit = max(ends, default=region.start)
        self._state.r[SP] = top

    def _start(self, address: int) -> None:
        state = self._state
        state.r[LR], state.r[PC], state.branch_from = RETURN, address, address
        state.arrival = Arrival.JUMP_PENDING
        self.frames.start()
        self.meter.start(name_at(self.image, address), self.observer)
        state.exception = 0

    def _execute(
        self, max_cycles: int, seconds: float | None, in_call: bool, assured_cycles: int = 0
    ) -> None:
        state = self._state
        limit = self.cycles + max_cycles
        state.deadline = crossings = 0
        try:
            while True:
                event = self.cpu.run()
                if event == Event.WATCH and (crossings := crossings + 1) % _CROSSINGS == 0:
                    self.reschedule()
                if event == Event.DEADLINE:
                    if self.cycles >= limit:
                        raise CycleLimit(f"still running after {max_cycles:,} cycles")
                    if seconds:
                        self._check_time(seconds, assured_cycles)
                    self._schedule(limit)
                elif self._handle(event, in_call):
                    return self.bus.raise_deferred()
        except Fault as fault:
            raise self._located(fault) from None

    def _check_time(self, seconds: float, assured_cycles: int) -> None:
        spent, cycles = self.meter.since_progress()
        if spent >= seconds and not _BRISK_CYCLES_A_SECOND * spent <= cycles < assured_cycles:
            raise TimeLimit(f"still running after {max(seconds, int(spent)):g} s of simulation")

    def _located(self, fault: Fault) -> Fault:
        fault.address = fault.address or self._state.event_pc
        fault.function = name_at(self.image, fault.address)
        fault.backtrace = Backtrace(self.image, fault.address, self.frames.callers())
        return fault

    def _next_event(self) -> int | None:
        events = (peripheral.next_event() for peripheral in self.bus.peripherals)
        return min((cycle for cycle in events if cycle is not None), default=None)

    def _advance(self) -> None:
        for peripheral in self.bus.peripherals:
            peripheral.advance()

    def _is_outranked(self) -> bool:
        """Whether FAULTMASK or BASEPRI holds SysTick back."""
        control, special = self.bus.find(SystemControl), self.cpu.special
        return bool(special(Special.FAULTMASK)) or control.masks_systick(special(Special.BASEPRI))

    def _take_interrupt(self) -> bool:
        """Nothing masks the NMI, and only the NMI interrupts a handler."""
        bus, active = self.bus, self._state.exception
        if bus.nmi and active != interrupts.NMI:
            number = interrupts.NMI
        elif active or not bus.pending or self.cpu.special(Special.PRIMASK) or self._is_outranked():
            return False
        else:
            number = min(bus.pending)
            bus.pending.remove(number)
        self.meter.enter_handler()
        interrupts.enter(self.cpu, number, self._vector(number))
        self.frames.enter_handler()
        return True

    def _schedule(self, limit: int) -> None:
        """Between two instructions: let time pass for the peripherals, and take an interrupt."""
        self._advance()
        if self._take_interrupt():
            self.stall(self.timing.interrupt_entry)
        self.code.tune()
        due = self._next_event()
        end = min(limit, self.cycles + _SLICE, limit if due is None else due)
        self._state.deadline = max(end, self.cycles + 1)

    def _handle(self, event: Event, in_call: bool) -> bool:
        """Deal with an event, and say whether it is the end."""
        address = self._state.event_address
        match event:
            case Event.NO_STEP:
                return self._reach(address)
            case Event.ENTERED | Event.RETURNED:
                self.on_crossing(event)
                return False
            case Event.WATCH:
                if address in self._heap_notices:
                    self._state.stack_limit = max(self._state.stack_limit, self._state.r[0])
                self.on_crossing(event)
                return self.meter.cross(address) and not in_call
            case Event.TRAP:
                return self._trap(address, in_call)
            case Event.STACK_OVERFLOW:
                raise StackOverflow(
                    f"stack overflow: {address:#010x} is below the stack's limit of"
                    f" {self._state.stack_limit:#010x}"
                )
            case Event.OTHER_MODE:
                raise NotModelled.of("the process stack or unprivileged execution")
            case Event.REWRITTEN:
                raise NotModelled.of("code that is changed in RAM after it has run")
            case Event.BAD_ADDRESS if address in _BIT_BAND:
                raise NotModelled.of("bit-banding")
            case Event.UNALIGNED | Event.BAD_ADDRESS:
                text = self.code.step_at(self._state.event_pc).instruction.text
                why = "is unaligned" if event == Event.UNALIGNED else "has no memory"
                raise Fault(f"'{text}' reaches {address:#010x}, which {why}")
            case Event.FPU_OFF:
                raise Fault("an FPU instruction before CPACR has enabled the FPU")
            case Event.ARM_STATE:
                raise self._stray(address, "which lacks the Thumb bit")
        text = self.code.step_at(self._state.event_pc).instruction.text
        raise Fault(f"Unicorn cannot execute '{text}' (its error {address})")

    def _reach(self, address: int) -> bool:
        if address == RETURN & ~1:
            self.meter.cross(address)
            return True
        if address in interrupts.EXC_RETURN and self._state.exception:
            self.meter.cross(address)
            interrupts.leave(self.cpu, address | 1)
            self.meter.leave_handler()
            self.frames.leave_handler()
            self._advance()
            chained = self._take_interrupt()
            self.stall(self.timing.tail_chain if chained else self.timing.interrupt_return)
            self.reschedule()
        elif not self.part.holds_code(address) or self.read(address, 2) == b"\xff\xff":
            raise self._stray(address, "where there is no code")
        else:
            self.code.load(address)
        return False

    def _stray(self, target: int, why: str) -> Fault:
        origin = self._state.branch_from
        fault = Fault(f"a jump to {target:#010x}, {why}", origin)
        access = self.part.holds_code(origin) and self.code.step_at(origin).instruction.access
        if access and access.base == "r13":
            fault.remark = "the return address on the stack is overwritten, or SP is wrong"
        return fault

    def _trap(self, address: int, in_call: bool) -> bool:
        instruction = self.code.step_at(address).instruction
        name = instruction.name
        if name == "wfe" or (name in ("wfi", "yield") and instruction.it_state):
            raise NotModelled.of(f"'{instruction.text}'")
        if name in ("wfi", "yield") and (cycles := 1 if name == "yield" else self._sleep()):
            self.stall(cycles)
            self._state.r[PC] = address + instruction.size
            return False
        exits = self.part.emulated and (instruction.encoding, self._state.r[0]) == _SEMIHOSTING_EXIT
        if name in ("wfi", "b") or exits:
            if self._state.exception or in_call:
                raise Fault("an endless wait" + (" in a handler" if self._state.exception else ""))
            return True
        if instruction.extension:
            raise Fault(
                f"'{instruction.text}' is not an instruction of the cortex-{self.part.core}"
            )
        raise Fault(f"'{instruction.text}' raises an exception")

    def _sleep(self) -> int | None:
        """The cycles of a WFI, if anything ends it. PRIMASK does not keep the CPU asleep."""
        if self._state.exception or self._is_outranked():
            return None
        due = self.cycles if self.bus.pending else self._next_event()
        return None if due is None else max(1, due - self.cycles)
