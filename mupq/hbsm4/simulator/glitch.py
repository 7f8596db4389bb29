"""Skips one instruction at a time in a call that refuses, and sees whether it then accepts.

The call runs twice without a fault: once to list its instructions, and once more to stop at each.
There the machine is saved, goes on with that instruction skipped, and is put back.
"""

import copy
import ctypes
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from hbsm4.errors import Error, UsageError
from hbsm4.simulator.faults import CycleLimit, Fault
from hbsm4.simulator.machine import RETURN, Machine
from hbsm4.simulator.native import FORCED, LR, PC, RECENT, Event, Frame, Special
from hbsm4.simulator.peripherals.bus import Spin

MAX_CYCLES = 10**9
_SPARE_CYCLES = 1 << 18
"""A run with a fault has hung once it takes twice the cycles of one without, and these more."""
_FIRST_CONDITION_BIT = 4  # of ITSTATE: ARMv7-M ARM, A7.3.3
_CRASHES = (
    *(Event.STACK_OVERFLOW, Event.BAD_ADDRESS, Event.UNALIGNED),
    *(Event.UNICORN_ERROR, Event.FPU_OFF, Event.ARM_STATE),
)


class End(StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    CRASHED = "crashed"
    HUNG = "hung"


class Goal(NamedTuple):
    """Acceptance is returning this value, or coming to this address."""

    value: int | None = None
    address: int | None = None


class Skip(NamedTuple):
    serial: int
    """Counts the instructions from the call's first. An IT block counts as one."""
    address: int


@dataclass
class Campaign:
    instructions: int
    ends: Counter[End] = field(default_factory=Counter)
    accepting: list[Skip] = field(default_factory=list)


def _saved(thing: object) -> dict[str, Any]:
    def own(value: Any) -> Any:
        if isinstance(value, Spin | random.Random):
            return copy.copy(value)
        return value.copy() if hasattr(value, "copy") else value

    return {name: own(value) for name, value in vars(thing).items()}


class _Snapshot:
    def __init__(self, machine: Machine) -> None:
        self._machine, state, part = machine, machine.cpu.state, machine.part
        self._state = bytes(state)
        self._frames = ctypes.string_at(state.frames, ctypes.sizeof(Frame) * (state.depth + 1))
        self._ram = {
            ram.start: machine.read(ram.start, len(ram)) for ram in (part.ram, part.ccm) if ram
        }
        self._special = [machine.cpu.special(which) for which in Special]
        things = (machine.bus, machine.meter, machine.frames, *machine.bus.peripherals)
        self._things = [(thing, _saved(thing)) for thing in things]

    def restore(self) -> None:
        """Once only. What the simulator has learnt about the code stays."""
        machine, state = self._machine, self._machine.cpu.state
        learnt = state.interpreted, state.patience
        ctypes.memmove(ctypes.byref(state), self._state, len(self._state))
        state.interpreted, state.patience = learnt
        ctypes.memmove(state.frames, self._frames, len(self._frames))
        for start, content in self._ram.items():
            machine.cpu.memory[start : start + len(content)] = content
        for which, value in zip(Special, self._special, strict=True):
            machine.cpu.set_special(which, value)
        for thing, attributes in self._things:
            thing.__dict__ = attributes


class Glitched(Machine):
    """Start it with `enter` or `reset`, go to a call with `run_into`, and run a `campaign`."""

    _flash_before: dict[int, bytes]

    def enter(self, function: str, *arguments: int) -> None:
        """Takes up to four arguments."""
        self._state.r[: len(arguments)] = arguments
        self._start(self.address_of(function))

    def run_into(self, function: str) -> bool:
        """Goes on to the function's first call, and returns False if that never comes."""
        entry = self.address_of(function)
        if self._state.r[PC] != entry:
            self.code.watch({entry})
            limit = self.cycles + MAX_CYCLES
            if self._go(Goal(address=entry), limit, is_faulty=False) is not End.ACCEPTED:
                return False
        self._state.r[LR] = RETURN
        return True

    def write(self, place: str | int, data: bytes) -> None:
        address = self.address_of(place)
        if address in self.part.flash and hasattr(self, "_flash_before"):
            self._flash_before.setdefault(address, self.read(address, len(data)))
        super().write(place, data)

    def campaign(self, goal: Goal) -> Campaign:
        """Skips each instruction's first and last execution, and the last RECENT of all."""
        state, began = self._state, self.cycles
        sightings, recent = (
            np.zeros((self.code.slots + 2, 2), np.uint32),
            np.zeros(RECENT, np.uint64),
        )
        state.sightings, state.recent = sightings.ctypes.data, recent.ctypes.data
        state.serial = state.noted = state.stop_serial = 0
        self.code.watch(
            {goal.address} if goal.address and self.part.holds_code(goal.address) else set()
        )
        start, self._flash_before = _Snapshot(self), {}
        if self._go(goal, began + MAX_CYCLES, is_faulty=False) is End.ACCEPTED:
            raise UsageError("it accepts with no fault at all; give it input that it must refuse")
        total, limit = state.serial, began + 2 * (self.cycles - began) + _SPARE_CYCLES
        found = Campaign(state.noted)
        skips = {Skip(entry >> 32, entry % 2**32) for entry in recent.tolist() if entry}
        for slot in sightings[:, 0].nonzero()[0].tolist():
            skips |= {
                Skip(serial, self.code.address_in(slot)) for serial in sightings[slot].tolist()
            }
        self._put_back(start)

        for serial, group in groupby(sorted(skips), lambda skip: skip.serial):
            state.stop_serial = serial
            if self._go(goal, limit, is_faulty=False) is not None:
                raise Error("the call ran differently the second time, so it cannot be glitched")
            self._try(group, goal, limit, found)
        state.stop_serial = 0
        if (self._go(goal, limit, is_faulty=False), state.serial) != (End.REFUSED, total):
            raise Error("the call ended differently the second time, so it cannot be glitched")
        state.sightings = None
        return found

    def _put_back(self, snapshot: _Snapshot) -> None:
        for address, content in reversed(self._flash_before.items()):
            super().write(address, content)
        self._flash_before = {}
        snapshot.restore()

    def _try(self, skips: Iterable[Skip], goal: Goal, limit: int, found: Campaign) -> None:
        for skip in skips:
            snapshot, self._flash_before, known = _Snapshot(self), {}, len(self.code.units)
            self._state.sightings = None
            self._step_over(skip.address)
            end = self._go(goal, limit, is_faulty=True)
            assert end is not None
            found.ends[end] += 1
            found.accepting += [skip] * (end is End.ACCEPTED)
            self._put_back(snapshot)
            # A jump into the middle of an instruction, or into data, has misread the code there.
            for number in range(known + 1, len(self.code.units) + 1):
                unit = self.code.units[number]
                if (
                    function := self.image.function_at(unit.base)
                ) is None or function.start != unit.base:
                    self.code.overwritten(unit.base, unit.base + len(unit.code))

    def _step_over(self, address: int) -> None:
        """The machine stands at the instruction, or at the IT whose block it is in."""
        state = self._state
        here = state.r[PC]
        self._load_missing(here)
        state.r[PC] = following = here + self.code.size_and_it_state(here)[0]
        if address == here:
            state.forced_it = FORCED * bool(self.code.size_and_it_state(following)[1])
            return
        # Its condition held, since it ran. So it is skipped if that is turned round.
        place, at = 0, following
        while at < address:
            place, at = place + 1, at + self.code.size_and_it_state(at)[0]
        it_state = self.code.size_and_it_state(following)[1]
        state.forced_it = FORCED | it_state ^ 1 << _FIRST_CONDITION_BIT - place

    def _load_missing(self, address: int) -> None:
        if not self.code.size_and_it_state(address)[0]:
            self.code.load(address)

    def _go(self, goal: Goal, limit: int, *, is_faulty: bool) -> End | None:
        """None at the serial to stop at. Without a fault, a crash or a hang is raised."""
        state = self._state
        state.deadline = 0
        try:
            while (event := self.cpu.run()) != Event.STOPPED:
                arrives = event in (Event.NO_STEP, Event.WATCH)
                if arrives and state.event_address == goal.address:
                    return End.ACCEPTED
                if event == Event.NO_STEP and state.event_address == RETURN & ~1:
                    return End.ACCEPTED if state.r[0] == goal.value else End.REFUSED
                if is_faulty and event in _CRASHES:  # putting it into words would take long
                    return End.CRASHED
                if event != Event.DEADLINE:
                    if self._handle(event, in_call=False):
                        return End.REFUSED
                elif self.cycles < limit:
                    self._schedule(limit)
                else:
                    raise CycleLimit(f"still running after {MAX_CYCLES:,} cycles")
        except Fault as fault:
            if not is_faulty:
                raise self._located(fault) from None
            return End.HUNG if isinstance(fault, CycleLimit) else End.CRASHED
        return None
