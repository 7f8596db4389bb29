"""The wire between a UART and a host: the time that bytes take on it, and those that are lost."""

import math
from collections import deque
from collections.abc import Callable

from hbsm4.simulator.peripherals.bus import Peripheral, System
from hbsm4.simulator.peripherals.stm32 import Uart

BITS_PER_BYTE = 10
"""A start bit, eight data bits and a stop bit."""

_POLLING_CYCLES = 40
"""A register that is read again so soon, with nothing received, is being waited on."""
_POLLS_BEFORE_IDLE = 4


class SwitchedOff(Exception):
    """Ends the run of a machine that its host has switched off."""


class Wire(Peripheral):
    """Stands in front of the UART. Where firmware would spin on a flag, the CPU is stalled.

    The UART holds one byte each way, beside the one on the wire. A byte that arrives before the
    last was read is lost. The host answers in no time, once the device's last byte has reached it.
    """

    def __init__(self, system: System, cycles_per_byte: float, on_idle: Callable[[], None]) -> None:
        """`on_idle` is called when the firmware waits, and nothing is on its way."""
        uart = system.bus.find(Uart)
        super().__init__(system, uart.addresses.start, len(uart.addresses))
        self.overruns = 0
        self.switched_off = False
        """Another thread sets this to stop the machine, whether it computes or waits."""
        self._uart, self._byte_time, self._on_idle = uart, cycles_per_byte, on_idle
        self._arriving: deque[tuple[float, int]] = deque()
        self._sent_by = 0.0
        self._polls = self._polled_at = 0

    def advance(self) -> None:
        if self.switched_off:
            raise SwitchedOff

    def deliver(self, data: bytes) -> None:
        if not self._byte_time:
            self._uart.incoming.extend(data)
            return
        busy_until = self._arriving[-1][0] if self._arriving else 0
        start = max(self.system.cycles, self._sent_by, busy_until)
        self._arriving += ((start + (i + 1) * self._byte_time, b) for i, b in enumerate(data))

    def read(self, address: int, size: int) -> int:
        incoming, arriving = self._uart.incoming, self._arriving
        if incoming:
            self._polls = 0
        else:
            self._notice_polling()
        while arriving and arriving[0][0] <= self.system.cycles:
            _, byte = arriving.popleft()
            if incoming:
                self.overruns += 1
            else:
                incoming.append(byte)
        return self._uart.read(address, size)

    def write(self, address: int, size: int, value: int) -> None:
        transmitted = self.system.bus.transmitted
        before, self._polls = len(transmitted), 0
        self._uart.write(address, size, value)
        if self._byte_time and len(transmitted) > before:
            self._stall_until(self._sent_by - self._byte_time)
            self._sent_by = max(self._sent_by, self.system.cycles) + self._byte_time

    def _notice_polling(self) -> None:
        soon = self.system.cycles - self._polled_at <= _POLLING_CYCLES
        self._polls = self._polls + 1 if soon else 1
        if self._polls >= _POLLS_BEFORE_IDLE and not self._arriving:
            self._polls = 0
            self._on_idle()
            self.advance()
        elif self._polls > 1 and self._arriving:
            self._stall_until(self._arriving[0][0])
        self._polled_at = self.system.cycles

    def _stall_until(self, cycle: float) -> None:
        self.system.stall(max(0, math.ceil(cycle) - self.system.cycles))
