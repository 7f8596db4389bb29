"""Arithmetic modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1, as common/ecdsa/field.h declares it."""

from collections import defaultdict

from asmgen.assembler import WORD_BITS, WORD_BYTES, WORD_MASK, Assembler, Needs
from asmgen.p256.block import Block, Value
from asmgen.p256.curve import WORDS, P, words

STRIP = 4
"""Words of one factor that stay in registers while the other passes by."""
ADDITIVE_REGISTERS = 12
"""A sum, two pointers and a pair of words. Each further register would cost a push and a pop."""


class Columns:
    """A sum of products, as the words that wait in each column.

    UMAAL takes two waiting words in with each product, and UMULL none. In order of columns, they
    leave one word in each, and no carry flag is involved.
    """

    def __init__(self, block: Block) -> None:
        self.block = block
        self.waiting: defaultdict[int, list[Value]] = defaultdict(list)

    def add(self, column: int, products: list[tuple[Value, Value]]) -> None:
        pile = self.waiting[column]
        for done, (x, y) in enumerate(products, 1):
            if not pile or (len(pile) == 1 and done < len(products)):
                low, high = self.block.compute("umull", x, y, results=2)
            else:
                low = pile.pop()
                high = pile.pop() if pile else self.block.constant(0)
                self.block.umaal(low, high, x, y)
            pile.append(low)
            self.waiting[column + 1].append(high)

    def word(self, column: int) -> Value:
        (only,) = self.waiting[column]
        return only


def add_prime_if(block: Block, total: list[Value], mask: Value) -> None:
    """Each word of p is 0, 1 or all ones."""
    for index, (word, term) in enumerate(zip(total, words(P), strict=True)):
        shift = [f"lsr #{WORD_BITS - 1}"] if term == 1 else []
        block.update("adcs" if index else "adds", word, mask if term else 0, *shift)


def borrow_mask(block: Block, any_word: Value) -> Value:
    """All ones if the carry flag is clear."""
    return block.compute("sbc", any_word, any_word)[0]


def reduce_once(block: Block, total: list[Value]) -> None:
    """The total, with the carry flag as its top bit, is below 2p. Brings it below p."""
    top = borrow_mask(block, total[-1])  # the top bit, minus 1
    for index, (word, term) in enumerate(zip(total, words(P), strict=True)):
        block.update("sbcs" if index else "subs", word, term)
    block.update("adc", top, 0)
    add_prime_if(block, total, top)


def montgomery(block: Block, t: list[Value]) -> list[Value]:
    """t / 2^256 mod p, for a product t.

    -1/p is 1 modulo 2^32, so each low word m is its own multiplier. Adding m * p clears it, adds m
    three and six words higher, and adds m * (2^32 - 1) seven words higher. These three sums run
    side by side, with one carry in the flag and two in registers.
    """
    for column in range(3, 6):
        block.update("adcs" if column > 3 else "adds", t[column], t[column - 3])
    one, carry = block.constant(1), block.constant(0)
    for column in range(6, 2 * WORDS - 1):
        if column == 7:
            all_ones, wide_carry = block.constant(WORD_MASK), block.constant(0)
        if column >= 7:
            block.umaal(t[column], wide_carry, t[column - 7], all_ones)
        if column - 6 < WORDS:
            block.umaal(t[column], carry, t[column - 6], one)
        if column - 3 < WORDS:
            block.update("adcs", t[column], t[column - 3])
        if column - 3 == WORDS - 1:
            block.update("adc", carry, 0)
    block.update("adds", t[-2], carry)
    block.update("adcs", t[-1], wide_carry)
    reduce_once(block, t[WORDS:])
    return t[WORDS:]


def finish(block: Block, result: list[Value]) -> Block:
    for index, word in enumerate(result):
        block.store(block.arguments[0], index, word)
    return block


def multiply() -> Block:
    block = Block(arguments=3)
    _, a_pointer, b_pointer = block.arguments
    b = block.load_parked(b_pointer, WORDS)
    product = Columns(block)
    for start in range(0, WORDS, STRIP):
        strip = block.load(a_pointer, STRIP)
        for column in range(STRIP + WORDS - 1):
            rows = [i for i in reversed(range(STRIP)) if 0 <= column - i < WORDS]
            product.add(start + column, [(strip[i], b[column - i]) for i in rows])
    return finish(block, montgomery(block, [product.word(k) for k in range(2 * WORDS)]))


def square() -> Block:
    """Each product of two different words is made once, and its column is doubled."""
    block = Block(arguments=2)
    a = block.load(block.arguments[1], WORDS)
    two = block.constant(2)
    cross, total = Columns(block), Columns(block)
    for column in range(2 * WORDS - 1):
        cross.add(column, [(a[i], a[column - i]) for i in range(WORDS) if i < column - i < WORDS])
        squared = [] if column % 2 else [(a[column // 2], a[column // 2])]
        doubled = [(cross.word(column), two)] if column else []
        total.add(column, squared + doubled)
    top = total.waiting[2 * WORDS - 1]
    block.update("add", top[0], top[1])
    top.pop()
    return finish(block, montgomery(block, [total.word(k) for k in range(2 * WORDS)]))


def combine(block: Block, first: str, rest: str, total: list[Value], pointer: Value) -> None:
    """Adds or subtracts the number at a pointer, and leaves the carry in the flag."""
    for start in range(0, WORDS, 2):
        for index, word in enumerate(block.load(pointer, 2), start):
            block.update(rest if index else first, total[index], word)


def subtract_from(block: Block, total: list[Value], pointer: Value) -> None:
    combine(block, "subs", "sbcs", total, pointer)
    add_prime_if(block, total, borrow_mask(block, total[-1]))


def start_sum(arguments: int) -> tuple[Block, list[Value]]:
    block = Block(arguments, ADDITIVE_REGISTERS)
    return block, block.load(block.arguments[1], WORDS)


def add() -> Block:
    block, total = start_sum(arguments=3)
    combine(block, "adds", "adcs", total, block.arguments[2])
    reduce_once(block, total)
    return finish(block, total)


def subtract() -> Block:
    block, total = start_sum(arguments=3)
    subtract_from(block, total, block.arguments[2])
    return finish(block, total)


def subtract_twice() -> Block:
    block, total = start_sum(arguments=3)
    subtract_from(block, total, block.arguments[2])
    block.update("sub", block.arguments[2], WORDS * WORD_BYTES)
    subtract_from(block, total, block.arguments[2])
    return finish(block, total)


def three_halves() -> Block:
    """Half of an odd number is half of its sum with p. RRX shifts through the carry flag."""
    block, total = start_sum(arguments=2)
    block.update("sub", block.arguments[1], WORDS * WORD_BYTES)
    add_prime_if(block, total, block.compute("sbfx", total[0], 0, 1)[0])
    for word in reversed(total):
        block.update("rrxs", word)
    combine(block, "adds", "adcs", total, block.arguments[1])
    reduce_once(block, total)
    return finish(block, total)


def kernels() -> Assembler:
    summary = "Arithmetic modulo P-256's prime, with UMAAL. See ecdsa/field.h."
    asm = Assembler(summary, needs=Needs.ARMV7EM_FPU)
    for operation in (add, subtract, subtract_twice, three_halves, multiply, square):
        with asm.function(f"hbs_field_{operation.__name__}"):
            operation().write(asm)
    return asm
