"""Chains and nodes of LMS (RFC 8554 and SP 800-208)."""

from contextlib import AbstractContextManager, nullcontext

from asmgen.assembler import WORD_BYTES, Assembler, Mem, R, Reg
from asmgen.dataflow.words import constant
from asmgen.fused import Place
from asmgen.sha2.lms import D_INTR, DOMAIN_BYTES, IDENTIFIER_WORDS, POSITION_BYTES
from asmgen.sha2.looped.blocks import BLOCKS
from asmgen.sha2.looped.chains import Chains
from asmgen.sha2.looped.frame import END_OF_MESSAGE, FIFTH_ARGUMENT, INITIAL, Frame, Words, padding
from asmgen.sha2.looped.loops import STATE
from asmgen.sha2.sha256 import BLOCK_WORDS, STATE_WORDS

NODE_BLOCKS = 2


class _Lms(Chains):
    """A step is H(I || u32str(q) || u16str(i) || u8str(j) || tmp)."""

    position_bytes, bytes_before, state = POSITION_BYTES, 0, INITIAL
    # j counts in the top byte, where it wraps without touching i.
    counter_shift, chain_in_prefix = 24, False

    def load_prefix(self, frame: Frame) -> None:
        self.asm.ldr(R[1], Mem(R[0], Place.SEED))
        self.asm.ldr(STATE[IDENTIFIER_WORDS], Mem(R[0], Place.LEAF))
        frame.load_big_endian(STATE[:IDENTIFIER_WORDS], Words(R[1]))

    def find_constants(self, frame: Frame, steps: Reg | None) -> AbstractContextManager[Words]:
        return frame.constants_for(steps) if steps else nullcontext(frame.copy_constants())

    def write_node(self) -> None:
        """H(I || u32str(r) || u16str(D_INTR) || left || right), laid out in bytes."""
        asm, value = self.asm, self.value
        place, out, left, right = R[:4]
        with self.function("node") as frame:
            target = Words(frame.save([out])[0])
            message, state = frame.slot(NODE_BLOCKS * BLOCK_WORDS), frame.slot(STATE_WORDS)
            frame.move_sp(state)

            prefix = STATE[: IDENTIFIER_WORDS + 2]
            *identifier, number, domain = prefix
            asm.ldr(place, Mem(place, Place.SEED))
            frame.load(identifier, Words(place))
            frame.load_big_endian([number], FIFTH_ARGUMENT + 1)
            asm.constant(domain, D_INTR)
            frame.store(prefix, message)

            # The children end half way through a word, which the padding completes.
            last = len(prefix) - 1 + 2 * self.words
            rest = padding(last + 1, WORD_BYTES * last + DOMAIN_BYTES)
            numbers = [END_OF_MESSAGE >> 8 * DOMAIN_BYTES, *rest]
            in_memory = [constant(number).byte_swapped().number for number in numbers]
            frame.store_numbers(in_memory, message + last)
            frame.point(R[0], message + (len(prefix) - 1))
            asm.add(R[0], R[0], DOMAIN_BYTES)
            for i, child in enumerate((left, right)):
                frame.load(value, Words(child))
                frame.store(value, Words(R[0], i * self.words))

            frame.load_state(INITIAL)
            frame.store_state(state)
            frame.point(R[1], message)
            asm.mov(R[2], NODE_BLOCKS)
            asm.bl(BLOCKS)
            frame.load(value, state)
            frame.store_big_endian(value, target)


def kernel(name: str, n: int) -> Assembler:
    lms = _Lms(name, "LMS", n)
    lms.write_steps()
    lms.write_chain()
    lms.write_chains()
    lms.write_node()
    return lms.complete()
