"""What each instruction of a function costs, and why, without running it."""

import os
from dataclasses import dataclass

from hbsm4.simulator.cores import Stall
from hbsm4.simulator.machine import Machine
from hbsm4.simulator.units import Step, Unit


@dataclass(frozen=True)
class Line:
    address: int
    text: str
    cycles: int
    """When it follows the line above, does not branch, and finds any data aligned and in RAM.
    Literals are known to be in flash, and are charged."""
    stalls: tuple[Stall, ...]


def text_of(unit: Unit, step: Step) -> str:
    """The instruction, with the address of its target in place of an offset."""
    this = step.instruction
    if this.target is None:
        return this.text
    return f"{this.text.rpartition('#')[0]}{unit.base + step.offset + this.target:#x}"


def listing(
    elf: str | os.PathLike[str], function: str, part: str = "stm32f407", *, fitted: bool = True
) -> list[Line]:
    machine = Machine(elf, part, "unicorn", fitted=fitted)
    unit = machine.code.unit_at(machine.address_of(function))
    lines = []
    for step in unit.steps:
        stalls, access = list(step.stalls), step.instruction.access
        if access and access.base == "r15" and unit.in_flash and machine.timing.flash_load:
            stalls.append(("load from flash", machine.timing.flash_load))
        cycles = 1 + sum(extra for _, extra in stalls)
        lines.append(Line(unit.base + step.offset, text_of(unit, step), cycles, tuple(stalls)))
    return lines
