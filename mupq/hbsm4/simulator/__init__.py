"""A cycle-counting simulator of Cortex-M microcontrollers: docs/design/simulator.md."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing

from hbsm4.simulator.calls import Call
from hbsm4.simulator.code import ENGINES
from hbsm4.simulator.faults import CycleLimit, Fault, StackOverflow, TimeLimit
from hbsm4.simulator.hashing import counts_hashes
from hbsm4.simulator.image import Image
from hbsm4.simulator.listing import Line, listing
from hbsm4.simulator.machine import DEFAULT_MAX_CYCLES, Machine, Run
from hbsm4.simulator.peripherals.stm32 import Uart

__all__ = [
    "DEFAULT_MAX_CYCLES",
    "ENGINES",
    "Call",
    "CycleLimit",
    "Fault",
    "Line",
    "Machine",
    "Run",
    "StackOverflow",
    "TimeLimit",
    "counts_hashes",
    "listing",
    "run",
]


def run(
    elf: str | os.PathLike[str] | Image,
    part: str = "stm32f407",
    engine: str = "auto",
    *,
    max_cycles: int = DEFAULT_MAX_CYCLES,
    seconds: float | None = None,
    mhz: float | None = None,
    fitted: bool = True,
    watch: Iterable[str] = (),
    between: tuple[str, str] | None = None,
    uart_input: bytes = b"",
    on_output: Callable[[bytes], object] | None = None,
) -> Run:
    """Run an image from reset."""
    with closing(Machine(elf, part, engine, mhz=mhz, fitted=fitted)) as machine:
        machine.watch(watch)
        if between:
            machine.watch_between(*between)
        machine.bus.find(Uart).incoming.extend(uart_input)
        machine.bus.on_transmit = on_output
        return machine.run(max_cycles, seconds)
