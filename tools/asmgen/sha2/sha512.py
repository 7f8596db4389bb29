"""SHA-512's compression (FIPS 180-4, section 6.4.2) on pairs of registers.

Its state alone would fill sixteen registers, so unrolling spares little traffic with memory.
Sixteen rounds and sixteen words of the schedule alternate in a loop.
"""

from collections.abc import Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from asmgen.assembler import WORD_BITS, WORD_BYTES, Assembler, R
from asmgen.dataflow.kernel import Kernel, Options
from asmgen.dataflow.words import ONE, Level, Word, add, both, constant, mark, variable
from asmgen.sha2.blocks import compile_entry
from asmgen.sha2.sha256 import BLOCK_WORDS, STATE_WORDS, choose, majority

ROUNDS = 80
LONG_BYTES = 2 * WORD_BYTES
BLOCK_BYTES = BLOCK_WORDS * LONG_BYTES


class Long(NamedTuple):
    low: Word
    high: Word


def rotations(x: Long, *amounts: int) -> Long:
    """The XOR of several rotations.

    Each half is rotated by itself. The bits that should have come from the other half are put right
    by a shift of low ^ high, and that correction is the same for both halves.
    """
    difference = x.low ^ x.high
    correction = reduce(xor, (difference << -amount % WORD_BITS for amount in amounts))

    def half(index: int) -> Word:
        rotated = (x[index ^ amount // WORD_BITS].ror(amount) for amount in amounts)
        return reduce(xor, rotated, correction)

    return Long(half(0), half(1))


def small_sigma(x: Long, first: int, second: int, shift: int) -> Long:
    """(4.12) and (4.13)."""
    low, high = rotations(x, first, second)
    return Long(low ^ x.low >> shift ^ x.high << WORD_BITS - shift, high ^ x.high >> shift)


def plus(total: Long, term: Long, other: Long | None = None) -> Long:
    """With a multiplier of one, UMAAL adds two low halves and gives their carry; UMLAL adds one."""
    if other is None:
        low, high = both("umlal", *total, term.low, ONE)
        return Long(low.now(), add(high, term.high))
    low, carry = both("umaal", total.low, term.low, other.low, ONE)
    return Long(low.now(), add(total.high, carry, term.high, other.high))


def _halves(low: Sequence[Word], high: Sequence[Word]) -> list[Long]:
    return [Long(*pair) for pair in zip(low, high, strict=True)]


def round_(state: Sequence[Long], k: Long, w: Long, odd: bool) -> list[Long]:
    """Step 3, with (4.8) to (4.11)."""
    a, b, c, d, e, f, g, h = state
    t1 = plus(h, k, w)
    t1 = plus(t1, *_halves(*(choose(*half) for half in zip(e, f, g, strict=True))))
    t1 = plus(t1, rotations(e, 14, 18, 41))
    new_e = plus(d, t1)
    t1 = plus(t1, rotations(a, 28, 34, 39))
    x, y, z = (b, c, a) if odd else (a, b, c)
    new_a = plus(t1, *_halves(*(majority(*half) for half in zip(x, y, z, strict=True))))
    return [new_a, a, b, c, new_e, e, f, g]


def next_word(w: Sequence[Long]) -> Long:
    """Step 1."""
    partial = plus(w[-16], small_sigma(w[-15], 1, 8, 7), w[-7])
    return plus(partial, small_sigma(w[-2], 19, 61, 6))


def _load(pointer: Word, index: int) -> Long:
    return Long(*pointer.load(2, LONG_BYTES * index))


def kernel(options: Options) -> Assembler:
    k = Kernel("The compression function of SHA-512 (FIPS 180-4, section 6.4.2).", options)
    chaining, data, end, constants, constants_end = (k.slot(Level.HASH) for _ in range(5))
    state, ring = (
        [Long(k.slot(Level.HASH), k.slot(Level.HASH)) for _ in range(count)]
        for count in (STATE_WORDS, BLOCK_WORDS)
    )

    enter = compile_entry(k, chaining, data, end, BLOCK_BYTES)

    table = variable(Level.HASH)
    effects = [k.assign(constants, table)]
    effects.append(k.assign(constants_end, add(table, constant(ROUNDS * LONG_BYTES))))
    for i, slots in enumerate(ring):
        effects += k.assign_each(slots, [half.byte_swapped() for half in reversed(_load(data, i))])
    for i, slots in enumerate(state):
        effects += k.assign_each(slots, _load(chaining, i))
    begin = k.block(Level.HASH, {R[0]: table}, {}, effects)

    effects, now = [], state
    for t in range(BLOCK_WORDS):
        now = round_(now, _load(constants, t), ring[t], odd=t % 2 == 1)
        if (age := BLOCK_WORDS - 1 - t) < STATE_WORDS // 2:
            effects += k.assign_each(state[age], now[0]) + k.assign_each(state[4 + age], now[4])
    effects += k.advance(constants, constants_end, BLOCK_BYTES)
    rounds = k.block(Level.HASH, {}, {}, effects)

    effects, w = [], list(ring)
    for slots in ring:
        w.append(next_word(w))
        effects += k.assign_each(slots, w[-1])
    schedule = k.block(Level.HASH, {}, {}, effects)

    effects, pointer = [], mark(chaining)
    for i, value in enumerate(state):
        effects += pointer.store(plus(value, _load(pointer, i)), LONG_BYTES * i)
    finish = k.block(Level.HASH, {}, {}, effects + k.advance(data, end, BLOCK_BYTES))

    with k.function("hbs_kernel_sha512_blocks"):
        k.write(enter)
        k.asm.label(".Lblock", aligned=True)
        k.asm.address(R[0], "hbs_sha512_constants")
        k.write(begin)
        k.asm.b_w(".Lrounds")
        k.asm.label(".Lschedule")
        k.write(schedule)
        k.asm.label(".Lrounds")
        k.write(rounds)
        k.asm.bne(".Lschedule")
        k.write(finish)
        k.asm.bne(".Lblock")
    return k.asm
