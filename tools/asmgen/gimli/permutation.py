"""The permutation: unrolled around a core that the XMSS kernels share, and as a small loop."""

from collections.abc import Iterator
from contextlib import contextmanager

from asmgen.abi import CALLEE_SAVED
from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, Needs, R
from asmgen.gimli import rounds
from asmgen.gimli.rounds import COLUMNS, RATE_WORDS, ROUNDS, SCRATCH, STATE, X_ROTATION, State

PERMUTE, BLOCKS = "hbs_kernel_gimli_permute", "hbs_kernel_gimli_blocks"
CORE, LATE_CORE = "hbs_kernel_gimli_core", "hbs_kernel_gimli_late_core"

# Until the first big swap, the left and the right half of the state do not meet.
EARLY_ROUNDS, LATE_ROUNDS, LAST_ROUND = ROUNDS[:3], ROUNDS[3:-1], ROUNDS[-1:]

# The core works in lr, and keeps its return address in a word that its caller sets aside.
RETURN_SLOT = Mem(SP)


def _layout_after(*spans: range) -> State:
    state = State(Assembler("", Needs.ARMV7M), X_ROTATION)
    for span in spans:
        state.run(span)
    return state


def call_core(state: State, late: bool = False) -> None:
    """Runs all rounds but the last, which callers prune in their own ways."""
    entry = _layout_after(EARLY_ROUNDS) if late else _layout_after()
    state.x = [state.rotated(x, goal.bits) for x, goal in zip(state.x, entry.x, strict=True)]
    if (state.x, state.y) != (entry.x, entry.y):
        raise ValueError("the state is not where the core expects it")
    state.asm.bl(LATE_CORE if late else CORE)
    state.adopt(_layout_after(EARLY_ROUNDS, LATE_ROUNDS))


def unrolled() -> Assembler:
    asm = Assembler("The Gimli permutation for ARMv7-M, unrolled.", Needs.ARMV7M, wide=True)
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
    return SP.word(1 + index)


@contextmanager
def _in_registers(asm: Assembler, arguments: int) -> Iterator[State]:
    """Loads the state that the first argument points to, and stores it at the end."""
    state, pointer = State(asm), SCRATCH[0]
    asm.push([*R[:arguments], *CALLEE_SAVED, LR])
    asm.sub(SP, SP, WORD_BYTES)
    asm.ldm(R[0], STATE)
    yield state
    state.rotate_x(0)
    asm.ldr(pointer, _argument(0))
    asm.add(SP, SP, _argument(arguments).offset)
    asm.store_words(STATE, pointer)
    asm.pop([*CALLEE_SAVED, PC])


def _blocks(state: State, blocks: Mem, count: Mem) -> None:
    asm, (pointer, word) = state.asm, SCRATCH
    state.rotate_x(X_ROTATION)
    asm.label("gimli_block_permute")
    call_core(state)
    state.run(LAST_ROUND)
    asm.ldr(pointer, blocks)
    asm.ldr(word, count)
    asm.subs(word, word, 1)
    asm.bcc(".Ldone")
    asm.str(word, count)
    for column in COLUMNS:
        asm.ldr(word, pointer.word(column))
        state.add(column, word.ror(0))
    asm.add(pointer, pointer, RATE_WORDS * WORD_BYTES)
    asm.str(pointer, blocks)
    asm.b("gimli_block_permute")
    asm.label(".Ldone")


def compact() -> Assembler:
    """No x ever moves: the swaps change where each column finds its own, and cancel in the end."""
    asm = Assembler("The Gimli permutation for ARMv7-M, as small as it goes.", Needs.ARMV7M)
    state, number, swaps, column, x, y, z, term = R[:8]
    x_offset, pointer = SCRATCH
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
        asm.ldr(y, pointer.word(RATE_WORDS))
        asm.ldr(z, pointer.word(2 * RATE_WORDS))
        asm.ror(x, x, x.rol(X_ROTATION).bits)
        asm.ror(y, y, y.rol(rounds.Y_ROTATION).bits)
        asm.and_(term, y, z)
        asm.eor(term, x, term.lsl(rounds.Z_SHIFT))
        asm.eor(term, term, z.lsl(1))
        asm.str(term, pointer.word(2 * RATE_WORDS))
        asm.orr(term, x, z)
        asm.eor(term, x, term.lsl(rounds.Y_SHIFT))
        asm.eors(term, y)
        asm.str(term, pointer.word(RATE_WORDS))
        asm.ands(x, y)
        asm.eor(x, z, x.lsl(rounds.X_SHIFT))
        asm.eors(x, y)
        asm.str(x, Mem(state, x_offset))
        asm.subs(column, WORD_BYTES)
        asm.bpl(".Lcolumn")

        asm.lsls(term, number, 31, note="Z: the round is even. C: its bit 1")
        asm.bne(".Lnext")
        asm.ite("cs")
        asm.eorcs(swaps, swaps, rounds.BIG_SWAP * WORD_BYTES)
        asm.eorcc(swaps, swaps, rounds.SMALL_SWAP * WORD_BYTES)
        asm.bcs(".Lnext")
        asm.constant(term, rounds.ROUND_CONSTANT)
        asm.ldr(x, Mem(state, swaps))
        asm.eors(x, term)
        asm.eors(x, number)
        asm.str(x, Mem(state, swaps))
        asm.label(".Lnext")
        asm.subs(number, 1)
        asm.bne(".Lround")
        asm.pop([x, y, z, term, PC])
    return asm
