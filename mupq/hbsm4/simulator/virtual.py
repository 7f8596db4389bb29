"""A simulated part behind a pseudo-terminal, which a host opens as it would a board's port."""

import os
import select
import threading
import tty
from pathlib import Path
from typing import Self

from hbsm4.simulator.machine import Machine
from hbsm4.simulator.peripherals.wire import SwitchedOff, Wire

_POLL_SECONDS = 0.02
_CHUNK_BYTES = 4096


class VirtualBoard:
    """Unlike SerialPort, it runs freely, in a thread. After a fault it is silent."""

    def __init__(self, part: str) -> None:
        self.part = part
        self.failure: Exception | None = None
        """What ended the latest run, if that ended badly."""
        self._device_end, self._host_end = os.openpty()
        tty.setraw(self._host_end)
        os.set_blocking(self._device_end, False)
        self.port = os.ttyname(self._host_end)
        self._running: tuple[threading.Thread, Wire] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        os.close(self._device_end)
        os.close(self._host_end)

    def flash(self, elf: Path, image: bytes) -> None:
        """Writes flash from its start and resets. The ELF tells where the functions are."""
        self._stop()
        machine = Machine(elf, self.part)
        machine.write(machine.part.flash.start, image)

        def receive() -> None:
            if select.select([self._device_end], [], [], _POLL_SECONDS)[0]:
                wire.deliver(os.read(self._device_end, _CHUNK_BYTES))

        def send(byte: bytes) -> None:
            while not select.select([], [self._device_end], [], _POLL_SECONDS)[1]:
                wire.advance()
            os.write(self._device_end, byte)
            machine.bus.transmitted.clear()

        wire = machine.bus.attach(Wire(machine, 0, receive))
        machine.bus.on_transmit = send
        self.failure = None
        self._running = threading.Thread(target=self._run, args=(machine,), daemon=True), wire
        self._running[0].start()

    def _run(self, machine: Machine) -> None:
        try:
            machine.run()
        except SwitchedOff:
            pass
        except Exception as failure:
            self.failure = failure
        finally:
            machine.close()

    def _stop(self) -> None:
        if self._running:
            thread, wire = self._running
            wire.switched_off = True
            thread.join()
            self._running = None
