"""A running machine behind pyserial's interface."""

import threading
from typing import Self

from hbsm4.simulator.machine import DEFAULT_MAX_CYCLES, Machine
from hbsm4.simulator.peripherals.wire import SwitchedOff, Wire


class SerialPort:
    """Runs an image from reset, in lockstep with its host, so that every run takes the same cycles.

    The firmware runs only during a read that has too few bytes, and then until it waits for input
    or ends. So a short read means that no more will come, whatever the timeout. What ends the run
    badly, such as a Fault, is raised by the read that follows the last byte before it.
    """

    def __init__(
        self,
        machine: Machine,
        cycles_per_byte: float = 0,
        max_cycles: int = DEFAULT_MAX_CYCLES,
        seconds: float | None = None,
    ) -> None:
        self.machine = machine
        self.timeout: float | None = None
        self.write_timeout: float | None = None
        self.wire = machine.bus.attach(Wire(machine, cycles_per_byte, self._wait_for_host))
        self._written = bytearray()
        self._failure: BaseException | None = None
        self._started = self._ended = False
        self._device_turn, self._host_turn = threading.Semaphore(0), threading.Semaphore(0)
        self._thread = threading.Thread(target=self._run, args=(max_cycles, seconds), daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def in_waiting(self) -> int:
        return len(self.machine.bus.transmitted)

    def write(self, data: bytes, /) -> int:
        self._written += data
        return len(data)

    def read(self, size: int = 1, /) -> bytes:
        if self.in_waiting < size and not self._started:
            self._started = True
            self._thread.start()
            self._host_turn.acquire()
        if self.in_waiting < size and self._written and not self._ended:
            self.wire.deliver(bytes(self._written))
            self._written.clear()
            self._device_turn.release()
            self._host_turn.acquire()
        if self._failure and not self.in_waiting:
            raise self._failure
        transmitted = self.machine.bus.transmitted
        data = bytes(transmitted[:size])
        del transmitted[:size]
        return data

    def close(self) -> None:
        """Stops the machine. Its memory can still be read."""
        self.wire.switched_off = True
        self._device_turn.release()
        if self._started:
            self._thread.join()
        self._started = self._ended = True

    def _wait_for_host(self) -> None:
        self._host_turn.release()
        self._device_turn.acquire()

    def _run(self, max_cycles: int, seconds: float | None) -> None:
        try:
            self.machine.run(max_cycles, seconds)
        except SwitchedOff:
            pass
        except BaseException as failure:
            self._failure = failure
        self._ended = True
        self._host_turn.release()
