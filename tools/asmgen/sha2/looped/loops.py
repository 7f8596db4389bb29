"""The two loops of SHA-256's compression (FIPS 180-4, section 6.2.2), which every caller shares.

They follow no calling convention but their own. W[0] to W[63] lie at the bottom of the stack. The
rounds pop them, which spares a register and lets the constants lie anywhere.
"""

from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, Needs, R, Reg
from asmgen.sha2 import sha256
from asmgen.sha2.looped.dense import Dense
from asmgen.sha2.sha256 import BLOCK_WORDS, ROUNDS, STATE_WORDS, Sigma, add_big_sigma

UNROLL = STATE_WORDS
"""Words or rounds in one iteration. After eight, each register has its first role again."""
STATE, ONE = R[4:12], R[12]
SCRATCH, WINDOW, WINDOW_END = R[:3]
"""In the schedule, which leaves r3 alone."""
CONSTANTS, TEMPORARIES = R[3], (*R[:3], LR)
"""In the rounds."""

FIRST_WHOLE = 6
"""The first word of a block that is a whole word of a chain's value, and the round that adds it."""
SCHEDULE_ENTRIES, ROUND_ENTRIES = (0, 4, 6), (0, 2, FIRST_WHOLE)
"""Where in an iteration a caller may start."""
OLDEST = BLOCK_WORDS - 1
"""W[t] loads only W[t - 15]: the words after W[t - 8] are in registers, and so is W[t - 16]."""
RECENT = range(BLOCK_WORDS - UNROLL + 1, BLOCK_WORDS)
"""The words of a block that the schedule expects in their registers."""
CACHE_LINE_BYTES = 16

PUSH_TABLE, TABLE = "hbs_kernel_sha256_push_table", R[12]
SHARED_ROUNDS = (FIRST_WHOLE, FIRST_WHOLE + UNROLL)
"""The numbers of first rounds that a caller can run alone, as if they were the last rounds."""

# A pointer moves on with the last load of a run, where that is free by any reading of the manual.
STACK_MOVES_AFTER, CONSTANTS_MOVE_AFTER = (5, 7), (3,)
K = [k.number for k in sha256.K]
ONLY_THE_LAST_REACHES = 0xC2000000
"""Of the constants that end an iteration, only the last is this large, so no counter is needed."""
assert max(K[UNROLL - 1 : -1 : UNROLL]) < ONLY_THE_LAST_REACHES <= K[-1]
TOP_DIGIT = 0xF0000000


def first_constants(count: int) -> str:
    return f"hbs_sha256_first_{count}_constants"


def excess(count: int) -> int:
    """Added to the last of `first_constants`, to end the loop. The caller subtracts it from W."""
    return TOP_DIGIT & ~K[count - 1]


def word(t: int) -> Reg:
    """The schedule's register for W[t]. It takes W[t - 16] first."""
    return STATE[(t - FIRST_WHOLE) % UNROLL]


def state_before(t: int) -> list[Reg]:
    """The registers of a to h before round t."""
    return [STATE[(i - t) % UNROLL] for i in range(STATE_WORDS)]


def window_at(t: int) -> int:
    """The word that WINDOW points to while W[t] is computed."""
    return t - t % UNROLL - OLDEST


def _last_before(t: int, places: tuple[int, ...]) -> int:
    return max(u for u in range(t - UNROLL, t) if u % UNROLL in places)


def stack_at(t: int) -> int:
    """The word of the schedule that sp points to before round t."""
    return _last_before(t, STACK_MOVES_AFTER)


def constants_at(t: int) -> int:
    """The constant that CONSTANTS points to before round t."""
    return _last_before(t, CONSTANTS_MOVE_AFTER)


def schedule_entry(t: int) -> str:
    return _entry("hbs_kernel_sha256_schedule", t)


def rounds_entry(t: int) -> str:
    return _entry("hbs_kernel_sha256_rounds", t)


def _entry(name: str, t: int) -> str:
    return f"{name}_from_{t % UNROLL}" if t % UNROLL else name


def _export(asm: Assembler, name: str) -> None:
    asm.directive("global", name)
    asm.directive("type", name, "%function")
    asm.label(name)


def start_cache_line(asm: Assembler) -> None:
    asm.directive("balign", CACHE_LINE_BYTES)


def small_sigma(asm: Assembler, out: Reg, w: Reg, sigma: Sigma) -> None:
    """(4.6) and (4.7)."""
    first, second, shift = sigma
    asm.lsr(out, w, shift)
    asm.eor(out, out, w.ror(first))
    asm.eor(out, out, w.ror(second))


def _schedule(asm: Assembler) -> None:
    """Step 1. Each word is stored behind the next one's load, where a store is free."""

    def at(t: int) -> Mem:
        return WINDOW.word(t - window_at(0))

    asm.label(".Lschedule")
    for t in range(UNROLL):
        if t in SCHEDULE_ENTRIES:
            _export(asm, schedule_entry(t))
        small_sigma(asm, SCRATCH, word(t - 2), sha256.SMALL_SIGMA1)
        asm.umaal(word(t), SCRATCH, word(t - 7), ONE)
        asm.ldr(word(t + 1), at(t - OLDEST))
        asm.str(word(t - 1), at(t - 1))
        small_sigma(asm, SCRATCH, word(t + 1), sha256.SMALL_SIGMA0)
        asm.add(word(t), word(t), SCRATCH)
    asm.add(WINDOW, WINDOW, WORD_BYTES * UNROLL)
    asm.cmp(WINDOW, WINDOW_END)
    asm.bne(".Lschedule")
    asm.label("sha256_compress")
    asm.str(word(-1), at(-1))
    asm.bx(LR)


def _add_sigma1_and_choice(asm: Assembler, e: Reg, f: Reg, g: Reg, h: Reg) -> None:
    """(4.5), and (4.2) as two terms with no bit in common."""
    one, other = TEMPORARIES[:2]
    add_big_sigma(asm, h, e, sha256.BIG_SIGMA1, one)
    asm.and_(one, e, f)
    asm.bic(other, g, e)
    asm.umaal(h, one, other, ONE)


def _add_sigma0_and_majority(asm: Assembler, h: Reg, a: Reg, third: Reg, scratch: Reg) -> None:
    """(4.3) from the two terms that both rounds of a pair share, and (4.4)."""
    differ, agree = TEMPORARIES[1:3]
    asm.and_(scratch, differ, third)
    asm.umaal(h, scratch, agree, ONE)
    add_big_sigma(asm, h, a, sha256.BIG_SIGMA0, scratch)


def _two_rounds(asm: Assembler, t: int) -> None:
    a, b, c, d, e, f, g, h = state_before(t)

    def constant(u: int) -> Mem:
        return Mem(CONSTANTS, WORD_BYTES * (u - constants_at(t)), u in CONSTANTS_MOVE_AFTER)

    def scheduled(u: int) -> Mem:
        return Mem(SP, WORD_BYTES * (u - stack_at(t)), u in STACK_MOVES_AFTER)

    _add_sigma1_and_choice(asm, e, f, g, h)
    later = sorted([constant(t + 1), scheduled(t + 1)], key=lambda address: address.writeback)
    loads = [*zip(TEMPORARIES, [constant(t), scheduled(t), *later], strict=True)]
    # With the long load first, the last short one pairs with the addition to d.
    for reg, address in loads if later[-1].writeback else reversed(loads):
        asm.ldr(reg, address)
    asm.umaal(h, *TEMPORARIES[:2], ONE)
    asm.add(d, d, h)
    if t + 2 == UNROLL:
        asm.cmp(TEMPORARIES[2], ONLY_THE_LAST_REACHES)
    asm.umaal(g, *TEMPORARIES[2:], ONE)
    _add_sigma1_and_choice(asm, d, e, f, g)

    asm.eor(TEMPORARIES[1], a, b)
    asm.and_(TEMPORARIES[2], a, b)
    _add_sigma0_and_majority(asm, h, a, c, TEMPORARIES[0])
    asm.add(c, c, g)
    _add_sigma0_and_majority(asm, g, h, h, TEMPORARIES[1])


def _rounds(asm: Assembler) -> None:
    """Step 3. They need lr, so they end at the address in the word above W[63]."""
    asm.label(".Lrounds")
    for t in range(0, UNROLL, 2):
        if t in ROUND_ENTRIES:
            _export(asm, rounds_entry(t))
        _two_rounds(asm, t)
    asm.blo(".Lrounds")
    asm.ldr(PC, SP.word(ROUNDS - stack_at(ROUNDS)))


def kernel() -> Assembler:
    asm = Dense("SHA-256's compression (FIPS 180-4, section 6.2.2), looped.", Needs.ARMV7EM)
    with asm.function("hbs_kernel_sha256_loops", exported=False):
        start_cache_line(asm)
        _schedule(asm)
        _rounds(asm)
    with asm.function(PUSH_TABLE, f"Pushes the 64 words that end at {TABLE}, by way of r4 to r11."):
        for _ in range(ROUNDS // len(STATE)):
            asm.ldmdb(f"{TABLE}!", STATE)
            asm.push(STATE)
        asm.bx(LR)
    for count in SHARED_ROUNDS:
        with asm.table(first_constants(count), exported=True):
            *head, last = K[:count]
            assert all(constant < ONLY_THE_LAST_REACHES for constant in head[-UNROLL::-UNROLL])
            asm.words([*head, last + excess(count)])
    return asm
