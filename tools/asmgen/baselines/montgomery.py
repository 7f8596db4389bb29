"""Montgomery's multiplication at any length, as common/baselines/long_kernels.h declares it.

All of it is made of strips. A strip keeps four words of one factor and four carries in registers,
and passes once over the other factor and the total. Each word of those, a column, takes two loads,
a store and four UMAALs: seven cycles for four products.
"""

from asmgen.abi import stack_frame
from asmgen.assembler import GENERAL, LR, SP, WORD_BYTES, Assembler, Mem, Needs, R
from asmgen.dataflow.code import Area, Code, Value
from asmgen.dataflow.colour import colour
from asmgen.dataflow.spill import NEVER, spill
from asmgen.dataflow.write import write_code
from asmgen.p256.field import Columns, constant

STRIP = 4
STRIP_BYTES = STRIP * WORD_BYTES
MODULUS_FIELDS = ("value", "words", "negative_inverse")
"""The first words of a long_modulus."""
_VALUE, _WORDS, _INVERSE = range(len(MODULUS_FIELDS))

TOTAL, OTHER, WORD = R[:3]
"""Pointers to the group of four columns that is in hand, and the other factor's word."""
SUMS, HELD, CARRIES = R[3:5], R[5:9], R[9:13]
LAST = LR
"""The value of OTHER in the last group."""


def strip(asm: Assembler, groups: int, first_group: int | None) -> None:
    """A loop over so many groups of columns, entered at one of them; if None, at whichever of two
    the length calls for. The four words above the last column are left in CARRIES.

    A store right after a load is free, so each sum waits for the loads of the next column.
    """
    if first_group is None:
        asm.sub(WORD, LAST, OTHER)
        asm.tst(WORD, STRIP_BYTES)
    asm.ldr(SUMS[0], TOTAL.word(0))
    asm.ldr(WORD, OTHER.word(0))
    if first_group is None:
        asm.beq("11f")
    asm.b(f"{10 + (first_group or 0)}f")
    asm.label("9", aligned=True)
    for group in range(groups):
        for column in range(STRIP):
            low, finished = SUMS[column % 2], SUMS[1 - column % 2]
            offset = WORD_BYTES * column or STRIP_BYTES
            asm.ldr(low, Mem(TOTAL, offset, writeback=column == 0))
            asm.ldr(WORD, Mem(OTHER, offset, writeback=column == 0))
            if column == 0:
                asm.str(finished, TOTAL.word(-1))
                asm.label(str(10 + group))
            else:  # wide, which keeps the products on word boundaries
                asm.str_w(finished, TOTAL.word(column - 1))
            for held, high in zip(HELD, CARRIES, strict=True):
                asm.umaal(low, high, held, WORD)
                low = high
    asm.cmp(OTHER, LAST)
    asm.bne("9b")
    asm.str(SUMS[1], TOTAL.word(STRIP - 1))


def product_strip(asm: Assembler, groups: int, first_group: int | None) -> None:
    for carry in CARRIES:
        asm.mov(carry, 0)
    strip(asm, groups, first_group)
    asm.store_words(CARRIES, TOTAL, STRIP)


def add_product(asm: Assembler) -> None:
    with asm.function("hbs_long_add_product"), stack_frame(asm, 1):
        asm.ldr(LAST, R[3].word(_WORDS))
        asm.ldm(R[1], HELD)
        asm.mov(OTHER, R[2])
        asm.add(LAST, OTHER, LAST.lsl(2))
        asm.sub(LAST, LAST, STRIP_BYTES)
        product_strip(asm, groups=4, first_group=0)


def diagonal() -> Code:
    """Doubles eight words of the total, and adds the square of four words and two carries."""
    code = Code(entry=[Value() for _ in range(4)])
    total, pointer, *carries = code.entry
    pointer, *a = code.load_multiple(pointer, STRIP, writeback=True)
    cross, sums, two = Columns(code), Columns(code), constant(2)
    sums.addends[0] = carries
    for column in range(2 * STRIP):
        doubled = [code.load(total, WORD_BYTES * column)]
        if column:
            code.store(sums.word(column - 1), total, WORD_BYTES * (column - 1))
        cross.add(column, [(a[i], a[column - i]) for i in range(STRIP) if i < column - i < STRIP])
        squared = [] if column % 2 else [(a[column // 2], a[column // 2])]
        doubled += cross.addends[column]
        if column == 2 * STRIP - 1:  # it has three addends and one product
            doubled.append(constant(0))
        sums.add(column, squared + [(word, two) for word in doubled])
    code.store(sums.word(2 * STRIP - 1), total, WORD_BYTES * (2 * STRIP - 1))
    total = code.compute("add", total, immediate=2 * STRIP_BYTES)
    code.exit = [total, pointer, *sums.addends[2 * STRIP]]
    return code


def square(asm: Assembler) -> None:
    """Each strip is multiplied by the words above it. Then the diagonal finishes the total."""
    row, held = SP.word(0), SP.word(1)
    frame = stack_frame(asm, 3, arguments=2)
    with asm.function("hbs_long_square"), frame as (whole_total, number):
        asm.ldr(LAST, R[2].word(_WORDS))
        asm.str(TOTAL, row)
        asm.add(WORD, TOTAL, LAST.lsl(2))
        asm.add(SUMS[0], TOTAL, LAST.lsl(3))
        asm.add(LAST, OTHER, LAST.lsl(2))
        asm.sub(LAST, LAST, STRIP_BYTES)
        for register in HELD:
            asm.movs(register, 0)
        asm.stmdb(SUMS[0], HELD, note="no strip writes the top four words")
        asm.label("1")
        asm.stm(f"{TOTAL}!", HELD)
        asm.stm(f"{TOTAL}!", HELD)
        asm.cmp(TOTAL, WORD)
        asm.bne("1b")

        asm.label("2")
        asm.ldr(TOTAL, row)
        asm.ldm(f"{OTHER}!", HELD)
        asm.add(WORD, TOTAL, 2 * STRIP_BYTES)
        asm.adds(TOTAL, STRIP_BYTES)
        asm.str(WORD, row)
        asm.str(OTHER, held)
        product_strip(asm, groups=2, first_group=None)
        asm.ldr(OTHER, held)
        asm.cmp(OTHER, LAST)
        asm.bne("2b")

        asm.ldr(TOTAL, whole_total)
        asm.ldr(OTHER, number)
        state = R[:4]
        for carry in state[2:]:
            asm.movs(carry, 0)
        free = [register for register in GENERAL if register != LAST]
        code = colour(spill(diagonal(), len(free), NEVER), state, state, free)
        assert not code.frame_words(Area.SPILLS)
        asm.label("3", aligned=True)
        write_code(asm, code, lambda slot: 0)
        asm.cmp(OTHER, LAST)
        asm.bls("3b")


def first_columns(asm: Assembler, modulus: Mem, inverse: Mem) -> None:
    """Finds in HELD the multiple of the modulus that clears four words of the total.

    Each row leaves a zero, whose register then takes the next row's carry.
    """
    low_words = (OTHER, WORD, SUMS[0], LAST)
    carry, *sums = (CARRIES[0], CARRIES[1], CARRIES[2], CARRIES[3], SUMS[1])
    asm.ldr(OTHER, modulus)
    asm.ldr(HELD[-1], inverse)
    asm.load_words(sums, TOTAL)
    asm.ldm(OTHER, low_words)
    asm.mov(carry, 0)
    for held in HELD:
        asm.mul(held, sums[0], HELD[-1])
        for low, word in zip(sums, low_words, strict=True):
            asm.umaal(low, carry, held, word)
        carry, *sums = *sums, carry
    assert tuple(sums) == CARRIES


def reduce(asm: Assembler) -> None:
    """Between strips, the carry out of the total is kept as 0, and its absence as all ones."""
    modulus, inverse, last, row, rows_end, no_carry = map(SP.word, range(6))
    with asm.function("hbs_long_reduce"), stack_frame(asm, 6, arguments=1) as (out,):
        asm.load_words(HELD[: len(MODULUS_FIELDS)], R[2])
        asm.mov(TOTAL, R[1])
        asm.str(HELD[_VALUE], modulus)
        asm.str(HELD[_INVERSE], inverse)
        asm.add(WORD, TOTAL, HELD[_WORDS].lsl(2))
        asm.str(WORD, rows_end)
        asm.add(WORD, HELD[_VALUE], HELD[_WORDS].lsl(2))
        asm.subs(WORD, STRIP_BYTES)
        asm.str(WORD, last)
        asm.mvn(WORD, 0)
        asm.str(WORD, no_carry)

        asm.label("1", aligned=True)
        first_columns(asm, modulus, inverse)
        asm.adds(TOTAL, STRIP_BYTES)
        asm.ldr(OTHER, modulus)
        asm.ldr(LAST, last)
        asm.str(TOTAL, row)
        asm.adds(OTHER, STRIP_BYTES)
        strip(asm, groups=4, first_group=1)
        asm.load_words(HELD, TOTAL, STRIP)
        asm.ldr(WORD, no_carry)
        asm.ldr(OTHER, rows_end)
        asm.rsbs(WORD, WORD, 0)
        for index, (word, carry) in enumerate(zip(HELD, CARRIES, strict=True)):
            asm.adcs(word, word, carry)
            asm.str(word, TOTAL.word(STRIP + index))
        asm.sbcs(WORD, WORD, WORD)
        asm.ldr(TOTAL, row)
        asm.str(WORD, no_carry)
        asm.cmp(TOTAL, OTHER)
        asm.bne("1b")

        asm.comment("Subtracts the modulus if there was a carry. CMP has left no borrow.")
        asm.ldr(OTHER, modulus)
        asm.ldr(SUMS[0], out)
        asm.add(LAST, LAST, STRIP_BYTES)
        asm.label("2", aligned=True)
        asm.ldm(f"{TOTAL}!", HELD)
        asm.ldm(f"{OTHER}!", CARRIES)
        for word, term in zip(HELD, CARRIES, strict=True):
            asm.bic(term, term, WORD)
            asm.sbcs(word, word, term)
        asm.stm(f"{SUMS[0]}!", HELD)
        asm.teq(OTHER, LAST)
        asm.bne("2b")


def kernels() -> Assembler:
    summary = "Montgomery's multiplication, with UMAAL. See baselines/long_kernels.h."
    asm = Assembler(summary, Needs.ARMV7EM)
    for function in (add_product, square, reduce):
        function(asm)
    return asm
