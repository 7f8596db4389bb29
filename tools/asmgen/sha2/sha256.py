"""SHA-256 (FIPS 180-4) on expressions, in the forms that take the fewest Thumb-2 instructions."""

from collections.abc import Sequence

from asmgen.assembler import WORD_BITS, WORD_BYTES
from asmgen.dataflow.code import Pattern, Tuning
from asmgen.dataflow.words import SHIFTS, ZERO, Word, add, both, constant, load, mark, store
from asmgen.sha2.constants import SHA256_CONSTANTS, SHA256_INITIAL

STATE_WORDS = 8
BLOCK_WORDS = 16
BLOCK_BYTES = BLOCK_WORDS * WORD_BYTES
LENGTH_WORDS = 2
LEAD = 7 - 2
"""From a word's first use in the schedule to its second."""
ROUNDS = len(SHA256_CONSTANTS)
INITIAL = [constant(value) for value in SHA256_INITIAL]
K = [constant(value) for value in SHA256_CONSTANTS]
END_OF_MESSAGE = constant(1 << WORD_BITS - 1)


def big_sigma0(a: Word) -> Word:
    """(4.4). The last rotation is left to the addition that follows, where it is free."""
    return (a ^ a.ror(11) ^ a.ror(20)).ror(2)


def big_sigma1(e: Word) -> Word:
    """(4.5)."""
    return (e ^ e.ror(5) ^ e.ror(19)).ror(6)


def small_sigma0(w: Word) -> Word:
    """(4.6)."""
    return w >> 3 ^ w.ror(7) ^ w.ror(18)


def small_sigma1(w: Word) -> Word:
    """(4.7)."""
    return w >> 10 ^ w.ror(17) ^ w.ror(19)


def choose(e: Word, f: Word, g: Word) -> list[Word]:
    """(4.2), as two terms with no bit in common, which one UMAAL adds."""
    return [e & f, g.without(e)]


def majority(x: Word, y: Word, z: Word) -> list[Word]:
    """(4.3), likewise. Two rounds in a row pass the same x and y, and so share two operations."""
    return [(x ^ y) & z, x & y]


def next_word(w: Sequence[Word]) -> Word:
    return add(w[-16], small_sigma1(w[-2]), w[-7], small_sigma0(w[-15]))


def schedule(block: Sequence[Word], early: Pattern) -> list[Word]:
    """Section 6.2.2, step 1.

    An early word gets its three oldest terms as soon as it can. That ends the life of two of them
    sooner, which leaves registers for words that would otherwise be loaded again.
    """
    w = list(block)
    begun: dict[int, Word] = {}
    for t in range(BLOCK_WORDS, ROUNDS):
        if t in begun:
            w.append(add(begun[t], small_sigma1(w[t - 2])))
        else:
            w.append(next_word(w))
        u = t + LEAD
        if u < ROUNDS and early.has(u) and w[u - 16].level == w[u - 15].level == w[t].level:
            begun[u] = add(w[u - 16], small_sigma0(w[u - 15]), w[u - 7])
    return w


def _t1(e: Word, f: Word, g: Word, h: Word, k: Word, w: Word) -> list[Word]:
    """T1 as one term, or as two if only W is new: then each user folds the rest into its own."""
    if w.level > e.level:
        return [w, add(h, k, big_sigma1(e), *choose(e, f, g))]
    return [add(h, k, w, big_sigma1(e), *choose(e, f, g))]


def rounds(
    state: Sequence[Word], k: Sequence[Word], w: Sequence[Word], early: Pattern
) -> list[Word]:
    """Section 6.2.2, step 3, two rounds at a time where it can be.

    Both T1 come first, so the terms that the two Maj share need no register while K and W do. An
    early round takes its K and W with those of the two before it, which may spare a run of loads.
    """
    a, b, c, d, e, f, g, h = state
    t = 0
    while t < len(w):
        first = _t1(e, f, g, h, k[t], w[t])
        e, f, g, h = add(d, *first), e, f, g
        if a.level > b.level or t + 1 == len(w):
            a, b, c, d = add(*first, big_sigma0(a), *majority(b, c, a)), a, b, c
            t += 1
            continue
        second = _t1(e, f, g, h, k[t + 1], w[t + 1])
        if t + 2 < len(w) and early.has(t // 2) and g.level == w[t + 2].level:
            add(g, k[t + 2], w[t + 2])  # the next T1 begins with this very sum
        between = add(*first, big_sigma0(a), *majority(a, b, c))
        e, f, g, h = add(c, *second), e, f, g
        a, b, c, d = add(*second, big_sigma0(between), *majority(a, b, between)), between, a, b
        t += 2
    return [a, b, c, d, e, f, g, h]


def compress(
    state: Sequence[Word], block: Sequence[Word], tuning: Tuning, wanted: int = STATE_WORDS
) -> list[Word]:
    """Section 6.2.2. The whole schedule comes first, while the rounds need no registers."""
    w, k, offsets = schedule(block, tuning.early_words), list(K), list(state)
    if state[0].level < w[-1].level:
        # The last T1 goes into both a and e, so the last K can carry one of the final additions.
        carried = state[4] if wanted > 4 else state[0]
        k[-1] = add(k[-1], carried)
        offsets[0], offsets[4] = state[0] - carried, state[4] - carried
    final = rounds(state, k, w, tuning.early_rounds)
    final[0] = mark(final[0])
    return [add(*pair) for pair in zip(final[:wanted], offsets, strict=False)]


def compress_in_memory(pointer: Word, block: Sequence[Word], tuning: Tuning) -> list[Word]:
    """The stores that update the state at a pointer."""
    state = [load(pointer, WORD_BYTES * i) for i in range(STATE_WORDS)]
    result = compress(state, block, tuning)
    return [store(word, pointer, WORD_BYTES * i) for i, word in enumerate(result)]


def padded(tail: Sequence[Word], length: int) -> list[Word]:
    """Section 5.1.1, for `length` bytes in all. The tail ends with the padding's first word."""
    zeros = -(len(tail) + LENGTH_WORDS) % BLOCK_WORDS
    return [*tail, *[ZERO] * zeros, ZERO, constant(8 * length)]


def misaligned(
    head: Word, head_bytes: int, words: Sequence[Word], then: Word, multiply: bool
) -> list[Word]:
    """The first bytes of `head`, then whole words, then the first bytes of `then`.

    A long multiplication gives both parts of a word at once. Every second word needs one: the
    parts of the others are shifts, which are free in the addition that joins them.
    """
    right = 8 * head_bytes
    left = WORD_BITS - right
    tail = []
    for word in words:
        if multiply and head.op in SHIFTS:
            low, high = both("umull", word, constant(1 << left))
        else:
            low, high = word << left, word >> right
        tail.append(add(head, high))
        head = low
    return [*tail, add(head, then >> right)]
