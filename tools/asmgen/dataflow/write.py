"""Writes out code whose values all have their registers."""

from collections.abc import Callable, Iterable, Mapping

from asmgen.assembler import SP, Assembler, Mem, Operand, R, Reg, S, Shifted
from asmgen.dataflow.code import Area, Code, Op, Slot, Value

MAY_BE_SHORT = ("ldr", "str", "add", "mov", "cmp", "rev")
SHORT_OFFSET_LIMIT = 128

Offset = Callable[[Slot], int]
"""Where a slot lies, in bytes above the stack pointer."""


def _has_short_form(op: Op, names: Mapping[Value, Reg]) -> bool:
    """The cases that are common here, of ARMv7-M's 16-bit encodings that leave the flags alone."""
    regs = [names[value] for value in (*op.outs, *op.ins)]
    if op.mnemonic in ("ldr", "str"):
        near = isinstance(op.address, Slot) or (op.address or 0) < SHORT_OFFSET_LIMIT
        return near and all(reg in R[:8] for reg in regs)
    return op.mnemonic == "add" and len(regs) == 3 and regs[0] == regs[1] and not op.shift


def write_code(
    asm: Assembler, code: Code, offset: Offset, marks: Iterable[str] = (), aligned: bool = True
) -> None:
    """If `aligned`, it takes 16-bit encodings only in pairs. That keeps 32-bit instructions on word
    boundaries: after a load, misaligned ones stall."""
    labels = iter(marks)
    short = [_has_short_form(op, code.registers) for op in code.ops]
    paired: set[int] = set()
    for i in range(len(short) - 1):
        if short[i] and short[i + 1] and i not in paired:
            paired |= {i, i + 1}
    for i, op in enumerate(code.ops):
        outs = [code.registers[value] for value in op.outs]
        ins = [code.registers[value] for value in op.ins[op.tied :]]
        if op.mnemonic == "mark":
            asm.label(next(labels))
        elif op.mnemonic == "constant":
            asm.constant(outs[0], op.immediate or 0)
        elif op.mnemonic == "ldm":
            base = code.registers[op.ins[0]]
            asm.ldm(f"{base}!" if op.tied else base, outs[op.tied :])
        elif op.mnemonic == "vldm":
            asm.vldm(*ins, S[: op.immediate])
        else:
            suffix = ".w" if aligned and op.mnemonic in MAY_BE_SHORT and i not in paired else ""
            asm.emit(op.mnemonic + suffix, *_operands(op, outs, ins, offset))


def _operands(op: Op, outs: list[Reg], ins: list[Reg], offset: Offset) -> list[Operand]:
    if isinstance(op.address, Slot) and op.address.area == Area.FPU:
        return [*outs, S[op.address.index], *ins]
    if isinstance(op.address, Slot):
        return [*outs, *ins, Mem(SP, offset(op.address))]
    if op.address is not None:
        return [*outs, *ins[:-1], Mem(ins[-1], op.address)]
    if op.mnemonic == "sbfx":  # the immediate is the width of a field that starts at bit 0
        return [*outs, *ins, 0, op.immediate or 0]
    if op.shift:
        return [*outs, *ins[:-1], Shifted(ins[-1], *op.shift)]
    return [*outs, *ins] if op.immediate is None else [*outs, *ins, op.immediate]
