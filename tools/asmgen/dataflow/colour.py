"""Gives each value a register, such that the code starts and ends with the registers asked for."""

from collections.abc import Sequence

from asmgen.assembler import GENERAL, R, Reg
from asmgen.dataflow.code import Code, Value


class _Colouring:
    def __init__(self, code: Code, entry: Sequence[Reg], registers: Sequence[Reg]) -> None:
        self.code, self.registers = code, registers
        self.names = code.registers = dict(zip(code.entry, entry, strict=True))
        self.born = dict.fromkeys(code.entry, -1)
        self.busy: list[set[Reg]] = []  # the registers that keep a value across each instruction
        last = {value: i for i, op in enumerate(code.ops) for value in op.ins}
        last.update(dict.fromkeys(code.exit, len(code.ops)))
        live = [value for value in code.entry if value in last]
        for i, op in enumerate(code.ops):
            live = [value for value in live if last.get(value, -1) > i]
            self.busy.append({self.names[value] for value in live})
            taken = set(self.busy[i])
            for out in op.outs:
                # An operand's register comes first: tied results need it, and ADD is shorter so.
                choices = (*(self.names[value] for value in op.ins), *registers)
                self.names[out] = next(reg for reg in choices if reg not in taken)
                self.born[out] = i
                taken.add(self.names[out])
            if op.mnemonic == "ldm":  # it fills its registers in ascending order
                words = op.outs[op.tied :]
                ascending = sorted((self.names[word] for word in words), key=R.index)
                self.names.update(zip(words, ascending, strict=True))
            self.busy[i] |= {self.names[value] for value in op.ins[: op.tied]}
            live += op.outs

    def exchange(self, one: Reg, other: Reg) -> None:
        """Swaps two registers in all code after the last point at which both are free."""
        swap = {one: other, other: one}
        for i in reversed(range(len(self.busy))):
            if self.busy[i].isdisjoint(swap):
                for value, reg in self.names.items():
                    if self.born[value] >= i:
                        self.names[value] = swap.get(reg, reg)
                self.busy[i + 1 :] = [{swap.get(r, r) for r in regs} for regs in self.busy[i + 1 :]]
                return

    def finish_in(self, wanted: Sequence[Reg]) -> None:
        results = list(zip(self.code.exit, wanted, strict=True))
        for value, reg in results:
            if self.names[value] != reg:
                self.exchange(self.names[value], reg)
        moves = {reg: self.names[value] for value, reg in results if self.names[value] != reg}
        while moves:
            target = next((reg for reg in moves if reg not in moves.values()), None)
            if target is None:  # a cycle: break it through a free register
                target = next(reg for reg in self.registers if reg not in wanted)
                source = next(iter(moves))
                moves = {reg: target if old == source else old for reg, old in moves.items()}
            else:
                source = moves.pop(target)
            self.names[moved := Value()] = source
            self.names[self.code.compute("mov", moved)] = target


def colour(
    code: Code,
    entry: Sequence[Reg],
    results: Sequence[Reg] | None,
    registers: Sequence[Reg] = GENERAL,
) -> Code:
    """Fills code.registers, and appends moves where renaming cannot put a result in its register.

    With no `results`, they stay where they are computed. Earlier `registers` are preferred.
    """
    colouring = _Colouring(code, entry, registers)
    if results is not None:
        colouring.finish_in(results)
    return code
