"""The permutation: unrolled around a core that the XMSS kernels share, and as a small loop."""

from collections.abc import Iterator
from contextlib import contextmanager

from asmgen.abi import store_words
from asmgen.assembler import (
    CALLEE_SAVED,
    LR,
    PC,
    SP,
    WORD_BYTES,
    Assembler,
    Mem,
    Needs,
    R,
    stack_slot,
    word_at,
)
from asmgen.gimli.rounds import (
    BIG_SWAP,
    COLUMNS,
    RATE_WORDS,
    ROUND_CONSTANT,
    ROUNDS,
    SCRATCH,
    SMALL_SWAP,
    STATE,
    X_ROTATION,
    X_SHIFT,
    Y_ROTATION,
    Y_SHIFT,
    Z_SHIFT,
    State,
)
from asmgen.rotated import Word
from asmgen.wide import WideAssembler

PERMUTE, BLOCKS = "hbs_kernel_gimli_permute", "hbs_kernel_gimli_blocks"
CORE, LATE_CORE = "hbs_kernel_gimli_core", "hbs_kernel_gimli_late_core"

# Until the first big swap, the left and the right half of the state do not meet.
EARLY_ROUNDS, LATE_ROUNDS, LAST_ROUND = ROUNDS[:3], ROUNDS[3:-1], ROUNDS[-1:]

# The core works in lr, and keeps its return address in a word that its caller sets aside.
RETURN_SLOT = Mem(SP)


def _layout_after(*spans: range) -> State:
    state = State(Assembler("", needs=Needs.ARMV7M), X_ROTATION)
    for span in spans:
        state.run(span)
    return state


def call_core(state: State, late: bool = False) -> None:
    """Runs all rounds but the last, which callers prune in their own ways."""
    entry = _layout_after(EARLY_ROUNDS) if late else _layout_after()
    state.x = [
        state.rotated(word, goal.rotation) for word, goal in zip(state.x, entry.x, strict=True)
    ]
    if (state.x, state.y) != (entry.x, entry.y):
        raise ValueError("the state is not where the core expects it")
    state.asm.bl(LATE_CORE if late else CORE)
    state.adopt(_layout_after(EARLY_ROUNDS, LATE_ROUNDS))


def unrolled() -> Assembler:
    asm = WideAssembler("The Gimli permutation for ARMv7-M, unrolled.", needs=Needs.ARMV7M)
    summary = (
        "Rounds 24 to 2 on r0 to r11, with x rotated left by 24. Uses r12, and the word at sp.\n"
        f"{LATE_CORE} joins at round 21."
    )
    with asm.function(CORE, summary):
        state = State(asm, X_ROTATION)
        asm.str(LR, RETURN_SLOT)
        state.run(EARLY_ROUNDS)
        asm.label(".Llate")
        state.run(LATE_ROUNDS)
        asm.ldr(PC, RETURN_SLOT)
        asm.directive("global", LATE_CORE)
        asm.directive("thumb_func")
        asm.label(LATE_CORE)
        asm.str(LR, RETURN_SLOT)
        asm.b(".Llate")

    with asm.function(PERMUTE, "void (uint32_t state[12])"), _in_registers(asm, 1) as state:
        call_core(state)
        state.run(LAST_ROUND, plain=True)

    summary = "void (uint32_t state[12], const uint8_t *blocks, size_t count)"
    with asm.function(BLOCKS, summary), _in_registers(asm, 3) as state:
        _blocks(state, blocks=_argument(1), count=_argument(2))
    return asm


def _argument(index: int) -> Mem:
    return stack_slot(1 + index)


@contextmanager
def _in_registers(asm: Assembler, arguments: int) -> Iterator[State]:
    """Loads the state that the first argument points to, and stores it at the end."""
    state, pointer = State(asm), SCRATCH[0]
    asm.push([*R[:arguments], *CALLEE_SAVED, LR])
    asm.sub(SP, SP, WORD_BYTES)
    asm.ldm(R[0], STATE)
    yield state
    state.x = [state.rotated(word, 0) for word in state.x]
    asm.ldr(pointer, _argument(0))
    asm.add(SP, SP, _argument(arguments).offset)
    store_words(asm, STATE, pointer)
    asm.pop([*CALLEE_SAVED, PC])


def _blocks(state: State, blocks: Mem, count: Mem) -> None:
    asm, (pointer, word) = state.asm, SCRATCH
    state.x = [state.rotated(x, X_ROTATION) for x in state.x]
    asm.label("gimli_block_permute")
    call_core(state)
    state.run(LAST_ROUND)
    asm.ldr(pointer, blocks)
    asm.ldr(word, count)
    asm.subs(word, word, 1)
    asm.bcc(".Ldone")
    asm.str(word, count)
    for column in COLUMNS:
        asm.ldr(word, word_at(pointer, column))
        state.add(column, Word(word))
    asm.add(pointer, pointer, RATE_WORDS * WORD_BYTES)
    asm.str(pointer, blocks)
    asm.b("gimli_block_permute")
    asm.label(".Ldone")


def compact() -> Assembler:
    """No x ever moves: the swaps change where each column finds its own, and cancel in the end."""
    asm = Assembler("The Gimli permutation for ARMv7-M, as small as it goes.", needs=Needs.ARMV7M)
    state, number, swaps, column, x, y, z, term = R[:8]
    x_offset, pointer = SCRATCH
    row_bytes = RATE_WORDS * WORD_BYTES
    with asm.function(PERMUTE, "void (uint32_t state[12])"):
        asm.push([x, y, z, term, LR])
        asm.movs(number, ROUNDS[0])
        asm.movs(swaps, 0)
        asm.label(".Lround")
        asm.movs(column, COLUMNS[-1] * WORD_BYTES)
        asm.label(".Lcolumn")
        asm.eor(x_offset, column, swaps)
        asm.add(pointer, state, column)
        asm.ldr(x, Mem(state, x_offset))
        asm.ldr(y, Mem(pointer, row_bytes))
        asm.ldr(z, Mem(pointer, 2 * row_bytes))
        asm.ror(x, x, x.ror(-X_ROTATION).bits)
        asm.ror(y, y, y.ror(-Y_ROTATION).bits)
        asm.and_(term, y, z)
        asm.eor(term, x, term.lsl(Z_SHIFT))
        asm.eor(term, term, z.lsl(1))
        asm.str(term, Mem(pointer, 2 * row_bytes))
        asm.orr(term, x, z)
        asm.eor(term, x, term.lsl(Y_SHIFT))
        asm.eors(term, y)
        asm.str(term, Mem(pointer, row_bytes))
        asm.ands(x, y)
        asm.eor(x, z, x.lsl(X_SHIFT))
        asm.eors(x, y)
        asm.str(x, Mem(state, x_offset))
        asm.subs(column, WORD_BYTES)
        asm.bpl(".Lcolumn")

        asm.lsls(term, number, 31, note="Z: the round is even. C: its bit 1")
        asm.bne(".Lnext")
        asm.ite("cs")
        asm.eorcs(swaps, swaps, BIG_SWAP * WORD_BYTES)
        asm.eorcc(swaps, swaps, SMALL_SWAP * WORD_BYTES)
        asm.bcs(".Lnext")
        asm.constant(term, ROUND_CONSTANT)
        asm.ldr(x, Mem(state, swaps))
        asm.eors(x, term)
        asm.eors(x, number)
        asm.str(x, Mem(state, swaps))
        asm.label(".Lnext")
        asm.subs(number, 1)
        asm.bne(".Lround")
        asm.pop([x, y, z, term, PC])
    return asm
