"""Moves loads earlier and stores later, as far as the free registers allow.

Two rules of the Cortex-M4 Technical Reference Manual (section 3.3.2) pay for it: a load that
directly follows a load takes one cycle and not two, and so a run of loads costs one cycle more
than its length; a store that directly follows a load hides in that extra cycle.
"""

from dataclasses import dataclass, field

from asmgen.dataflow.code import Code, Op

LOOK_BACK = 100
"""How many instructions before a run of loads to search for a store that could follow it."""


@dataclass
class _Group:
    """An instruction, and the accesses to memory that stand before it, in this order."""

    early_stores: list[Op] = field(default_factory=list)
    loads: list[Op] = field(default_factory=list)
    late_stores: list[Op] = field(default_factory=list)
    work: list[Op] = field(default_factory=list)

    @property
    def ops(self) -> list[Op]:
        return self.early_stores + self.loads + self.late_stores + self.work


def _groups(ops: list[Op]) -> list[_Group]:
    groups = [_Group()]
    for op in ops:
        if op.mnemonic == "ldr":
            groups[-1].loads.append(op)
        elif op.mnemonic == "str" and not groups[-1].loads:
            groups[-1].early_stores.append(op)
        else:
            (groups[-1].late_stores if op.mnemonic == "str" else groups[-1].work).append(op)
            groups.append(_Group())
    return groups


class _Timeline:
    """Counts live values at two moments in each group: 2g at its start, 2g + 1 after its loads."""

    def __init__(self, code: Code, registers: int) -> None:
        self.registers = registers
        self.groups = _groups(code.ops)
        self.born = dict.fromkeys(code.entry, 0)
        self.last = dict(self.born)
        self.overwritten = {value for op in code.ops for value in op.ins[: op.tied]}
        for g, group in enumerate(self.groups):
            for op in group.ops:
                moment = 2 * g + (op not in group.early_stores)
                self.last.update(dict.fromkeys(op.ins, moment))
                for out in op.outs:
                    self.born[out] = self.last[out] = moment + (op in group.work)
        self.last.update(dict.fromkeys(code.exit, 2 * len(self.groups) - 1))
        self.live = [0] * (2 * len(self.groups))
        for value, first in self.born.items():
            for moment in range(first, self.last[value] + 1):
                self.live[moment] += 1

    def occupy(self, spans: list[range]) -> bool:
        """Takes a register for each span, if that many are free."""
        moments = [moment for span in spans for moment in span]
        for moment in moments:
            self.live[moment] += 1
        if all(self.live[moment] <= self.registers for moment in moments):
            return True
        for moment in moments:
            self.live[moment] -= 1
        return False

    def accessed(self, mnemonic: str, like: Op, first: int, last: int) -> bool:
        """Whether these groups hold such an access to what may be the same address."""
        return any(
            op.mnemonic == mnemonic and op.address == like.address
            for group in self.groups[first : last + 1]
            for op in group.ops
        )

    def hoist(self, load: Op, source: int, target: int) -> None:
        moment = 2 * target + 1
        if (
            any(self.born[base] > moment for base in load.ins)
            or self.accessed("str", load, target, source)
            or not self.occupy([range(moment, 2 * source + 1)])
        ):
            return
        self.born[load.outs[0]] = moment
        self.groups[source].loads.remove(load)
        self.groups[target].loads.append(load)

    def sink(self, store: Op, source: int, target: int) -> None:
        moment = 2 * target + 1
        spans = [range(self.last[value] + 1, moment + 1) for value in store.ins]
        if (
            any(value in self.overwritten and self.last[value] < moment for value in store.ins)
            or self.accessed("ldr", store, source, target)
            or not self.occupy(spans)
        ):
            return
        self.last.update({value: max(self.last[value], moment) for value in store.ins})
        self.groups[source].early_stores.remove(store)
        self.groups[target].late_stores.append(store)

    def gather_loads(self, stores_first: bool) -> None:
        run = None
        for g, group in enumerate(self.groups):
            for load in list(group.loads):
                if run is not None:
                    self.hoist(load, g, run)
            if group.loads:
                run = g
                if stores_first:
                    self.hide_stores(run)

    def hide_stores(self, run: int) -> None:
        group = self.groups[run]
        for g in range(run, max(run - LOOK_BACK, -1), -1):
            # A store also delays a load that comes one or two instructions after it.
            if group.late_stores and g < run - 1:
                break
            for store in list(self.groups[g].early_stores):
                if g >= run - 1 or not group.late_stores:
                    self.sink(store, g, run)


def pipeline(code: Code, registers: int, stores_first: bool = False) -> Code:
    """With `stores_first`, a run of loads takes its store before later loads may join it."""
    timeline = _Timeline(code, registers)
    timeline.gather_loads(stores_first)
    for run, group in enumerate(timeline.groups):
        if group.loads:
            timeline.hide_stores(run)
    return Code(code.entry, [op for group in timeline.groups for op in group.ops], code.exit)
