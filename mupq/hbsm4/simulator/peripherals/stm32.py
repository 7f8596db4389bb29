"""The peripherals that STM32F4 and STM32L1 parts have in common (RM0090, RM0038)."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence

from hbsm4.simulator.faults import Fault
from hbsm4.simulator.peripherals.bus import Absent, Peripheral, System

Clock = Callable[[], bool]
"""Whether a peripheral's clock is on."""


def attach_plain_registers(system: System, size: int, dma: int, timers: Iterable[int]) -> None:
    """The peripheral buses. `dma` has two controllers, and `timers` are those of APB2."""
    system.bus.attach(Peripheral(system, 0x40000000, size))
    system.bus.attach(Absent(system, 0x40000000, 0x3400, "timers or watchdogs"))
    system.bus.attach(Absent(system, 0x40023000, 0x400, "the CRC unit"))
    system.bus.attach(Absent(system, 0x42000000, 0x2000000, "bit-banding"))
    system.bus.attach(Absent(system, dma, 0x800, "DMA"))
    for timer in timers:
        system.bus.attach(Absent(system, timer, 0x400, "timers"))


class Rcc(Peripheral):
    """Oscillators are ready, and the system clock switches, as soon as they are asked to."""

    CFGR = 0x08
    SW, SWS_SHIFT = 0b11, 2
    PRESCALERS = (1,) * 8 + (2, 4, 8, 16, 64, 128, 256, 512)

    def __init__(
        self, system: System, base: int, oscillators: Mapping[int, int], reset: Mapping[int, int]
    ) -> None:
        """`oscillators` has each register's enable bits. Each ready bit is the next one up."""
        super().__init__(system, base)
        self._oscillators = oscillators
        self.registers.update(reset)

    def write_word(self, offset: int, value: int) -> None:
        enables = self._oscillators.get(offset, 0)
        value = value & ~(enables << 1) | (value & enables) << 1
        if offset == self.CFGR:
            value = value & ~(self.SW << self.SWS_SHIFT) | (value & self.SW) << self.SWS_SHIFT
        super().write_word(offset, value)

    def cpu_mhz(self, sources: Sequence[float]) -> float:
        """The source that SW selects, after the AHB's prescaler."""
        setting = self.registers[self.CFGR]
        return sources[setting & self.SW] / self.PRESCALERS[setting >> 4 & 15]

    def clock(self, offset: int, bit: int) -> Clock:
        return lambda: bool(self.registers[offset] >> bit & 1)


class Uart(Peripheral):
    """What every kind of serial port has: the bytes that wait to be received."""

    def __init__(self, system: System, base: int) -> None:
        super().__init__(system, base)
        self.incoming: deque[int] = deque()


class ClockedUart(Uart):
    """An STM32's UART, which takes no time over a byte. A subclass says where its registers are."""

    STATUS: int
    RECEIVED: int
    TO_SEND: int
    BRR: int
    CR1: int
    UE: int
    RXNE, TC, TXE = 1 << 5, 1 << 6, 1 << 7
    RE, TE = 1 << 2, 1 << 3

    def __init__(self, system: System, base: int, clock: Clock) -> None:
        super().__init__(system, base)
        self.clock = clock

    def enabled(self, direction: int = 0) -> bool:
        return self.registers[self.CR1] & (self.UE | direction) == self.UE | direction

    def read_word(self, offset: int) -> int:
        waiting = self.incoming and self.enabled(self.RE)
        if offset == self.STATUS:
            return self.TXE | self.TC | (self.RXNE if waiting else 0)
        if offset == self.RECEIVED and waiting:
            self.registers[offset] = self.incoming.popleft()
        return super().read_word(offset)

    def write_word(self, offset: int, value: int) -> None:
        if not self.clock():
            raise Fault("a write to the UART while its clock is off in the RCC")
        if offset != self.TO_SEND:
            super().write_word(offset, value)
        elif self.enabled(self.TE) and self.registers[self.BRR]:
            self.system.bus.transmit(value & 0xFF)
        else:
            raise Fault("a byte for the UART before its baud rate, UE and TE are set")


class Usart(ClockedUart):
    SR, DR, BRR, CR1 = 0x00, 0x04, 0x08, 0x0C
    STATUS, RECEIVED, TO_SEND = SR, DR, DR
    UE = 1 << 13


class Rng(Peripheral):
    """Gives the same words in every run.

    The first word after each start, which RM0090 says not to use, is not one of `source`'s.
    """

    CR, SR, DR = 0x0, 0x4, 0x8
    RNGEN, DRDY = 1 << 2, 1
    FIRST_WORD = 0x0F1257F1

    def __init__(self, system: System, base: int, clock: Clock) -> None:
        super().__init__(system, base)
        self.clock = clock
        self.source = random.Random(0)
        self._is_first = True

    def read_word(self, offset: int) -> int:
        running = self.clock() and self.registers[self.CR] & self.RNGEN
        if offset == self.SR:
            return self.DRDY if running else 0
        if offset == self.DR and running:
            is_first, self._is_first = self._is_first, False
            return self.FIRST_WORD if is_first else self.source.getrandbits(32)
        return super().read_word(offset)

    def write_word(self, offset: int, value: int) -> None:
        if offset == self.CR and value & ~self.registers[offset] & self.RNGEN:
            self._is_first = True
        super().write_word(offset, value)
