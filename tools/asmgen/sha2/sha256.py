"""SHA-256 (FIPS 180-4) on expressions, in the forms that take the fewest Thumb-2 instructions."""

from collections.abc import Sequence
from math import isqrt

from asmgen.assembler import WORD_BITS, WORD_BYTES, Assembler, Reg
from asmgen.dataflow.code import Pattern, Tuning
from asmgen.dataflow.words import SHIFTS, ZERO, Word, add, both, constant, mark

STATE_WORDS = 8
BLOCK_WORDS = 16
BLOCK_BYTES = BLOCK_WORDS * WORD_BYTES
LENGTH_WORDS = 2
ROUNDS = 64
LEAD = 7 - 2
"""From a word's first use in the schedule to its second."""
END_OF_MESSAGE = constant(1 << WORD_BITS - 1)

Sigma = tuple[int, int, int]
BIG_SIGMA0, BIG_SIGMA1 = (2, 13, 22), (6, 11, 25)  # (4.4) and (4.5): three rotations
SMALL_SIGMA0, SMALL_SIGMA1 = (7, 18, 3), (17, 19, 10)  # (4.6) and (4.7): two, and a shift


def _fraction_of_root(number: int, degree: int) -> Word:
    """The first 32 bits after the binary point of a square or cube root."""
    scaled, root = number << degree * WORD_BITS, 0
    for bit in reversed(range(WORD_BITS + number.bit_length())):
        if (root | 1 << bit) ** degree <= scaled:
            root |= 1 << bit
    return constant(root)  # which drops the whole part


_PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, isqrt(n) + 1))]
INITIAL = [_fraction_of_root(prime, 2) for prime in _PRIMES[:STATE_WORDS]]  # section 5.3.3
K = [_fraction_of_root(prime, 3) for prime in _PRIMES[:ROUNDS]]  # section 4.2.2


def big_sigma(x: Word, sigma: Sigma) -> Word:
    """The last rotation is left to the addition that follows, where it is free."""
    first, second, third = sigma
    return (x ^ x.ror(second - first) ^ x.ror(third - first)).ror(first)


def add_big_sigma(asm: Assembler, total: Reg, x: Reg, sigma: Sigma, scratch: Reg) -> None:
    """The same, and its addition, for the loops whose registers are fixed."""
    first, second, third = sigma
    asm.eor(scratch, x, x.ror(second - first))
    asm.eor(scratch, scratch, x.ror(third - first))
    asm.add(total, total, scratch.ror(first))


def small_sigma(w: Word, sigma: Sigma) -> Word:
    first, second, shift = sigma
    return w >> shift ^ w.ror(first) ^ w.ror(second)


def choose(e: Word, f: Word, g: Word) -> list[Word]:
    """(4.2), as two terms with no bit in common, which one UMAAL adds."""
    return [e & f, g.without(e)]


def majority(x: Word, y: Word, z: Word) -> list[Word]:
    """(4.3), likewise. Two rounds in a row pass the same x and y, and so share two operations."""
    return [(x ^ y) & z, x & y]


def schedule(block: Sequence[Word], early: Pattern) -> list[Word]:
    """Section 6.2.2, step 1.

    An early word gets its three oldest terms as soon as it can. That ends the life of two of them
    sooner, which leaves registers for words that would otherwise be loaded again.
    """
    w = list(block)
    begun: dict[int, Word] = {}
    for t in range(BLOCK_WORDS, ROUNDS):
        newest = small_sigma(w[t - 2], SMALL_SIGMA1)
        if t in begun:
            w.append(add(begun[t], newest))
        else:
            w.append(add(w[t - 16], newest, w[t - 7], small_sigma(w[t - 15], SMALL_SIGMA0)))
        u = t + LEAD
        if u < ROUNDS and early.has(u) and w[u - 16].level == w[u - 15].level == w[t].level:
            begun[u] = add(w[u - 16], small_sigma(w[u - 15], SMALL_SIGMA0), w[u - 7])
    return w


def _t1(e: Word, f: Word, g: Word, h: Word, k: Word, w: Word) -> list[Word]:
    """T1 as one term, or as two if only W is new: then each user folds the rest into its own."""
    if w.level > e.level:
        return [w, add(h, k, big_sigma(e, BIG_SIGMA1), *choose(e, f, g))]
    return [add(h, k, w, big_sigma(e, BIG_SIGMA1), *choose(e, f, g))]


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
            a, b, c, d = add(*first, big_sigma(a, BIG_SIGMA0), *majority(b, c, a)), a, b, c
            t += 1
            continue
        second = _t1(e, f, g, h, k[t + 1], w[t + 1])
        if t + 2 < len(w) and early.has(t // 2) and g.level == w[t + 2].level:
            add(g, k[t + 2], w[t + 2])  # the next T1 begins with this very sum
        between = add(*first, big_sigma(a, BIG_SIGMA0), *majority(a, b, c))
        e, f, g, h = add(c, *second), e, f, g
        new_a = add(*second, big_sigma(between, BIG_SIGMA0), *majority(a, b, between))
        a, b, c, d = new_a, between, a, b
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
    return pointer.store(compress(pointer.load(STATE_WORDS), block, tuning))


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
