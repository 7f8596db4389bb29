"""A whole LM-OTS chain: value = H(I || q || i || j || value) (RFC 8554, section 4.3)."""

from dataclasses import dataclass
from functools import partial

from asmgen.assembler import GENERAL, SP, WORD_BITS, WORD_BYTES, Assembler, R, Reg
from asmgen.dataflow.code import Value
from asmgen.keccak.allocate import CURSOR, VARIABLES, compile_block, write
from asmgen.keccak.block import Block, Rotated, Word
from asmgen.keccak.core import Core
from asmgen.keccak.hashes import DIGEST_WORDS, LAST_BIT, first_round
from asmgen.keccak.rounds import Source, Width, fetch

STEP_OFFSET, VALUE_OFFSET = 22, 23  # bytes into the message
PREFIX_WORDS = 6
SHAKE_SUFFIX = 0x1F
WORDS, STEP, END, FIRST_ROUND = VARIABLES


def _step_words(block: Block, width: Width, step: Value) -> list[tuple[Value, int]]:
    """The low byte of step, as each word of its lane holds it: a value and its shift left."""
    shift = STEP_OFFSET % width.lane_bytes * 8 // width.parts
    if width.parts == 1:
        return [(block.compute("and", step, immediate=0xFF), shift)]
    # Gather the even bits in the lower half and the odd bits in the upper, both at once.
    bits = step
    for spread, mask in (
        (("lsl", 15), 0x00550055),
        (("lsr", 1), 0x00330033),
        (("lsr", 2), 0x000F000F),
    ):
        bits = block.compute("and", block.compute("orr", bits, bits, shift=spread), immediate=mask)
    return [(bits, shift), (block.compute("lsr", bits, immediate=16), shift)]


@dataclass(frozen=True)
class Chain:
    """void name(uint32_t words[14], uint32_t first, uint32_t end), and the rounds if counted.

    words holds the value, then from word 8 the message's first 24 bytes, the last two zero.
    """

    name: str
    rate: int
    value_words: int

    def _message(self, block: Block, width: Width, value: list[Value]) -> list[Source]:
        """The value starts one byte before the end of a lane, so each word straddles two."""
        prefix = block.take(WORDS)
        words: list[Source] = [0] * width.words
        for index in range(PREFIX_WORDS):
            words[index] = partial(block.load_word, prefix, (DIGEST_WORDS + index) * WORD_BYTES)

        def merge(index: int, low: Value, high: Value, shift: int) -> None:
            words[index] = Rotated(block.compute("orr", low, high, shift=("lsl", shift)))

        first = PREFIX_WORDS - width.parts
        left = VALUE_OFFSET % width.lane_bytes * 8 // width.parts
        carried = []
        for index, (bits, shift) in enumerate(_step_words(block, width, block.take(STEP)), first):
            merge(index, block.settle(fetch(words[index])), bits, shift)
            carried.append(block.settle(fetch(words[index])))
        for index, word in enumerate(value, first):
            merge(index, carried.pop(0), word, left)
            carried.append(block.compute("lsr", word, immediate=WORD_BITS - left))
        for index, word in enumerate(carried, first + len(value)):
            words[index] = Rotated(word)
        suffix = width.byte_at(VALUE_OFFSET + len(value) * WORD_BYTES, SHAKE_SUFFIX)
        for index, constant in (suffix | width.byte_at(self.rate - 1, LAST_BIT)).items():
            words[index] = block.xor(fetch(words[index]), constant)
        return words

    def _head(self, core: Core, registers: list[Reg]) -> Block:
        block = Block()
        value = [block.take(register) for register in registers]
        first_round(core, block, self._message(block, core.width, value), block.take(FIRST_ROUND))
        return block

    def _tail(self, core: Core) -> Block:
        block = Block()
        value: dict[int, Value] = {}

        def keep(index: int, word: Word) -> Word:
            if index < self.value_words:
                value[index] = block.settle(word)
            return word

        step, end = block.take(STEP), block.take(END)
        core.round(block, core.take_state(block), block.take(CURSOR), then=keep)
        block.exit = [value[index] for index in sorted(value)]
        following = block.compute("add", step, immediate=1)
        block.leave(following, STEP)
        block.set_flags("cmp", following, end)
        return block

    def write(self, core: Core, asm: Assembler) -> None:
        tail = compile_block(self._tail(core))
        value = [tail.registers[word] for word in tail.exit]
        head = compile_block(self._head(core, value))
        pointer = next(register for register in GENERAL if register not in value)

        with asm.function(self.name), core.frame(asm, [head, tail]):
            core.point_at_first_round(asm, R[12], R[3])
            asm.store_words((*R[:3], R[12]), SP, VARIABLES.start)
            asm.ldr(pointer, SP.word(WORDS))
            asm.load_words(value, pointer)
            asm.label("1", aligned=True)
            write(asm, head)
            asm.label(f"{self.name}_permute")
            asm.bl(core.loop_name)
            write(asm, tail)
            asm.bne("1b")
            asm.ldr(pointer, SP.word(WORDS))
            asm.store_words(value, pointer)
