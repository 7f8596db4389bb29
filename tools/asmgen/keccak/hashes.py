"""Kernels around the shared loop: the plain permutation, and digests of short messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from asmgen.assembler import WORD_BYTES, Assembler, R
from asmgen.dataflow.code import Value
from asmgen.keccak.allocate import CURSOR, VARIABLES, compile_block, write
from asmgen.keccak.block import Block, Word
from asmgen.keccak.core import Core
from asmgen.keccak.rounds import Source, State, Width

DIGEST_WORDS = 8
LAST_BIT = 0x80  # of the padding: FIPS 202, section 5.1
OUTPUT, MESSAGE, FIRST_ROUND = VARIABLES[:3]


def first_round(core: Core, block: Block, words: Sequence[Source], cursor: Value) -> None:
    state = State.summed(block, core.width, words)
    core.leave_state(block, core.round(block, state, cursor).result, cursor, rounds=1)


def _last_round(core: Core, words: int) -> Block:
    """Computes only the first so many words, and stores them."""
    block = Block()
    out = block.take(OUTPUT)

    def store(index: int, word: Word) -> Word:
        if index < words:
            block.store(block.settle(word), out, index * WORD_BYTES)
        return word

    core.round(block, core.take_state(block), block.take(CURSOR), then=store)
    return block


def write_permutation(core: Core, asm: Assembler, name: str) -> None:
    """void name(void *state), with the number of rounds as a second argument if counted."""
    block = Block()
    state, cursor = block.take(R[0]), block.take(R[2])
    block.leave(state, OUTPUT)
    words = [partial(block.load_word, state, i * WORD_BYTES) for i in range(core.width.words)]
    first_round(core, block, words, cursor)
    head, tail = compile_block(block), compile_block(_last_round(core, len(words)))
    with asm.function(name, exported=not core.width.counted), core.frame(asm, [head, tail]):
        core.point_at_first_round(asm, R[2], R[1])
        write(asm, head)
        asm.bl(core.loop_name)
        write(asm, tail)


@dataclass(frozen=True)
class Digest:
    """void name(uint32_t digest[8], const uint32_t message[words]), and the rounds if counted.

    The message is in the state's layout, and ends with the first byte of its padding and zeros.
    With `whole_state` it is no message but a state, which has absorbed all of that.
    """

    name: str
    rate: int
    words: int
    whole_state: bool = False

    def _input(self, width: Width, block: Block, message: Value, number: int, index: int) -> Word:
        """What the block with this number adds to a word of the state."""
        blocks = self._blocks(width)
        positions = blocks[number][index:]
        word = block.load_word(message, positions[0] * WORD_BYTES) if positions else 0
        padding = width.byte_at(self.rate - 1, LAST_BIT) if number == len(blocks) - 1 else {}
        return block.xor(word, padding.get(index, 0))

    def _blocks(self, width: Width) -> list[range]:
        """For each block, the numbers of its words in the message."""
        span = width.words if self.whole_state else self.rate // WORD_BYTES
        return [range(self.words)[start : start + span] for start in range(0, self.words, span)]

    def _head(self, core: Core) -> Block:
        block = Block()
        out, message, cursor = block.take(R[0]), block.take(R[1]), block.take(R[3])
        block.leave(out, OUTPUT)
        if len(self._blocks(core.width)) > 1:
            block.leave(message, MESSAGE)
            block.leave(cursor, FIRST_ROUND)
        word = partial(self._input, core.width, block, message, 0)
        first_round(core, block, [partial(word, i) for i in range(core.width.words)], cursor)
        return block

    def _seam(self, core: Core) -> Block:
        """The first permutation's last round, the second block, and the next first round."""
        block = Block()
        message, restart = block.take(MESSAGE), block.take(FIRST_ROUND)

        def absorb(index: int, word: Word) -> Word:
            return block.xor(word, self._input(core.width, block, message, 1, index))

        state = core.round(block, core.take_state(block), block.take(CURSOR), then=absorb).result
        core.leave_state(block, core.round(block, state, restart).result, restart, rounds=1)
        return block

    def write(self, core: Core, asm: Assembler) -> None:
        assert len(self._blocks(core.width)) <= 2
        seams = [self._seam(core)] if len(self._blocks(core.width)) > 1 else []
        blocks = [self._head(core), *seams, _last_round(core, DIGEST_WORDS)]
        *starts, tail = codes = [compile_block(block) for block in blocks]
        with asm.function(self.name), core.frame(asm, codes):
            core.point_at_first_round(asm, R[3], R[2])
            for number, start in enumerate(starts):
                write(asm, start)
                asm.label(f"{self.name}_{number}_permute")
                asm.bl(core.loop_name)
            write(asm, tail)
