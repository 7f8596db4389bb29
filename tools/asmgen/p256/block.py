"""A function without branches, written on values, and the choice of registers for them.

When registers run out, the value whose next use is furthest away (Belady's rule) waits in s0 to
s15. A move there or back takes one cycle and leaves the flags alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from asmgen.assembler import (
    CALLEE_SAVED,
    LR,
    PC,
    SCRATCH_FPU,
    Assembler,
    R,
    Reg,
    S,
    word_at,
)

PREFERENCE = (*R[:4], R[12], LR, *CALLEE_SAVED)
"""The registers that cost nothing to use come first."""


class Value:
    """One word. An instruction that updates it in place keeps its identity."""


@dataclass(frozen=True)
class _Step:
    emit: Callable[..., None]  # takes the assembler, then a register for each of new and used
    new: Sequence[Value] = ()
    used: Sequence[Value] = ()
    changed: Sequence[Value] = ()  # those of used that it overwrites
    parked: Sequence[Value] = ()  # new values that arrive in s0 and up


class Block:
    """Records instructions, then writes them with the given number of core registers."""

    def __init__(self, arguments: int, registers: int = len(PREFERENCE)) -> None:
        self.arguments = [Value() for _ in range(arguments)]
        self._registers = PREFERENCE[:registers]
        self._steps: list[_Step] = []

    def constant(self, number: int) -> Value:
        out = Value()
        self._steps.append(_Step(lambda asm, reg: asm.constant(reg, number), [out]))
        return out

    def load(self, pointer: Value, count: int) -> list[Value]:
        """The next words, after which the pointer points."""
        words = [Value() for _ in range(count)]

        def emit(asm: Assembler, *regs: Reg) -> None:
            asm.ldm(f"{regs[-1]}!", regs[:-1])

        self._steps.append(_Step(emit, words, [pointer], [pointer]))
        return words

    def load_parked(self, pointer: Value, count: int) -> list[Value]:
        """Words that wait in the FPU until they are used. It must be the first step."""
        words = [Value() for _ in range(count)]
        self._steps.append(
            _Step(lambda asm, base: asm.vldm(base, S[:count]), used=[pointer], parked=words)
        )
        return words

    def store(self, pointer: Value, index: int, word: Value) -> None:
        def emit(asm: Assembler, base: Reg, reg: Reg) -> None:
            asm.emit("str", reg, word_at(base, index))

        self._steps.append(_Step(emit, used=[pointer, word]))

    def compute(self, mnemonic: str, *operands: Value | int, results: int = 1) -> list[Value]:
        """An instruction whose results are new values."""
        new = [Value() for _ in range(results)]
        self._record(mnemonic, new, operands, ())
        return new

    def update(self, mnemonic: str, word: Value, *operands: Value | int | str) -> None:
        """An instruction whose result replaces its first operand."""
        self._record(mnemonic, (), (word, word, *operands), [word])

    def umaal(self, low: Value, high: Value, x: Value, y: Value) -> None:
        """high : low = low + high + x * y."""
        self._record("umaal", (), (low, high, x, y), [low, high])

    def _record(
        self,
        mnemonic: str,
        new: Sequence[Value],
        operands: Sequence[Value | int | str],
        changed: Sequence[Value],
    ) -> None:
        used = [operand for operand in operands if isinstance(operand, Value)]

        def emit(asm: Assembler, *regs: Reg) -> None:
            place = dict(zip([*new, *used], regs, strict=True))
            texts = [place[o] if isinstance(o, Value) else o for o in (*new, *operands)]
            asm.emit(mnemonic, *texts)

        self._steps.append(_Step(emit, new, used, changed))

    def write(self, asm: Assembler) -> None:
        """The whole function, from saving the caller's registers to the return."""
        saved = [reg for reg in self._registers if reg in CALLEE_SAVED]
        asm.push([*saved, LR])
        _Allocation(asm, self._steps, self.arguments, self._registers).run()
        asm.pop([*saved, PC])


class _Allocation:
    def __init__(
        self, asm: Assembler, steps: list[_Step], arguments: list[Value], registers: Sequence[Reg]
    ) -> None:
        self.asm, self.steps, self.registers = asm, steps, registers
        self.core = dict(zip(arguments, R, strict=False))
        self.fpu: dict[Value, Reg] = {}
        self.uses: dict[Value, list[int]] = {}
        for time, step in enumerate(steps):
            for value in dict.fromkeys(step.used):
                self.uses.setdefault(value, []).append(time)

    def run(self) -> None:
        for step in self.steps:
            for value in step.used:
                if value not in self.core:
                    self.core[value] = self._free_register(step)
                    self.asm.vmov(self.core[value], self.fpu[value])
                if value in step.changed:
                    self.fpu.pop(value, None)
            for value in step.new:
                self.core[value] = self._free_register(step)
            ascending = sorted((self.core[value] for value in step.new), key=R.index)  # for LDM
            self.core.update(zip(step.new, ascending, strict=True))
            self.fpu.update(zip(step.parked, SCRATCH_FPU, strict=False))
            step.emit(self.asm, *(self.core[value] for value in (*step.new, *step.used)))

            for value in dict.fromkeys(step.used):
                self.uses[value].pop(0)
            for place in (self.core, self.fpu):
                for value in [value for value in place if not self.uses.get(value)]:
                    del place[value]

    def _free_register(self, step: _Step) -> Reg:
        for reg in self.registers:
            if reg not in self.core.values():
                return reg
        idle = [value for value in self.core if value not in (*step.new, *step.used)]
        victim = max(idle, key=lambda value: self.uses[value][0])
        if victim not in self.fpu:
            self.fpu[victim] = self._free_slot()
            self.asm.vmov(self.fpu[victim], self.core[victim])
        return self.core.pop(victim)

    def _free_slot(self) -> Reg:
        for slot in SCRATCH_FPU:
            if slot not in self.fpu.values():
                return slot
        return self.fpu.pop(next(value for value in self.fpu if value in self.core))
