"""Takes a block through the dataflow passes, and packs its spills in among the state's slots."""

from itertools import count

from asmgen.assembler import GENERAL, WORD_BYTES, Assembler, Reg
from asmgen.dataflow.code import Area, Code, Op, Slot, Tuning
from asmgen.dataflow.colour import colour
from asmgen.dataflow.pipeline import pipeline
from asmgen.dataflow.spill import NEVER, spill
from asmgen.dataflow.write import Block as NamedBlock
from asmgen.dataflow.write import write_block
from asmgen.keccak.block import Block

Span = tuple[int, int]
"""The positions of a store and of the last load after it."""


def schedule(block: Block) -> Code:
    """The block's instructions in their final order, with spills and reloads."""
    code = spill(block.pruned(), len(GENERAL), fpu_registers=0, tuning=Tuning(patience=NEVER))
    return pipeline(code, len(GENERAL), stores_first=True)


def _spans(ops: list[Op]) -> dict[Slot, list[Span]]:
    """A named slot is full from the start until its last load, and from its store to the end."""
    spans: dict[Slot, list[Span]] = {}
    for position, op in enumerate(ops):
        if isinstance(op.address, Slot):
            own = spans.setdefault(op.address, [])
            if op.mnemonic == "ldr":
                start, end = own.pop() if own else (-1, -1)
                own.append((start, max(end, position)))
            else:
                own.append((position, len(ops) if op.address.area == Area.NAMED else position))
    return spans


def _pack(ops: list[Op], first_free: int) -> None:
    """Gives each spill the slot that fits it most tightly, so that rounds work almost in place."""
    spans = _spans(ops)
    taken = {slot.index: own for slot, own in spans.items() if slot.area == Area.NAMED}

    def slack(index: int, span: Span) -> int:
        """How long the slot stays empty after the span. Not positive if it is in use."""
        starts = [start for start, end in taken.get(index, []) if end >= span[0]]
        return min(starts, default=2 * len(ops)) - span[1]

    for slot, (span, *_) in spans.items():
        if slot.area == Area.SPILLS:
            unused = next(index for index in count(first_free) if index not in taken)
            candidates = [index for index in sorted([*taken, unused]) if index >= first_free]
            gaps = {index: gap for index in candidates if (gap := slack(index, span)) > 0}
            slot.index = min(gaps, key=gaps.__getitem__)
            taken.setdefault(slot.index, []).append(span)


class Compiled:
    """A block whose registers and slots are allocated. Its spills use no slot below first_free."""

    def __init__(self, block: Block, first_free: int) -> None:
        code = schedule(block)
        _pack(code.ops, first_free)
        names = colour(code, block.entry_registers, block.exit_registers)
        self.ops = code.ops
        self.named = NamedBlock(code.ops, names)
        self.exit_registers: list[Reg] = [names[value] for value in code.exit]
        slots = [op.address.index for op in code.ops if isinstance(op.address, Slot)]
        self.stack_words = max(slots) + 1

    def write(self, asm: Assembler) -> None:
        asm.directive("balign", WORD_BYTES)
        write_block(asm, self.named, lambda slot: slot.index * WORD_BYTES)
