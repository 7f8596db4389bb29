"""F, PRF and H of SLH-DSA (FIPS 205, section 11.2).

`prepared` holds the state after PK.seed's block, and then the round constants.
"""

from contextlib import AbstractContextManager, nullcontext

from asmgen.assembler import LR, WORD_BYTES, Assembler, Mem, R, Reg
from asmgen.fused import Place
from asmgen.sha2.chains import PREFIX_ODD_BYTES, PREFIX_WORDS
from asmgen.sha2.looped.chains import CONSTANTS, Chains
from asmgen.sha2.looped.frame import CARRY, FIFTH_ARGUMENT, INITIAL, Frame, Words, padding
from asmgen.sha2.looped.loops import STATE
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, ROUNDS, STATE_WORDS
from asmgen.sha2.slhdsa import ADDRESS_BYTES, SECURITY_CATEGORY_1_N


class _SlhDsa(Chains):
    """Each function is SHA-256(PK.seed || zeros to a whole block || ADRS^c || input)."""

    position_bytes, bytes_before, state = PREFIX_ODD_BYTES, BLOCK_BYTES, CONSTANTS + -STATE_WORDS
    # No chain carries out of the low half of its step's number, so only that half counts.
    counter_shift, chain_in_prefix = 16, True

    def load_prefix(self, frame: Frame) -> None:
        """Figure 18: a byte of layer, eight of tree, a byte of type, and then three whole words."""
        asm, second, third = self.asm, R[2], R[3]
        layer, high, low, leaf, last, type_ = STATE[:6]
        fields = Words(R[0], Place.LAYER // WORD_BYTES)
        frame.load([layer, high, low, type_, leaf], fields)
        for out, first, shift, *rest in [
            (layer, layer, 24, high.lsr(8)),
            (high, high, 24, low.lsr(8)),
            (low, low, 24, type_.lsl(16), leaf.lsr(16)),
            (leaf, leaf, 16, second.lsr(16)),
            (last, second, 16, third.lsr(16)),
        ]:
            asm.lsl(out, first, shift)
            for part in rest:
                asm.orr(out, out, part)

    def find_constants(self, frame: Frame, steps: Reg | None) -> AbstractContextManager[Words]:
        self.asm.ldr(LR, Mem(R[0], Place.PREPARED))
        if steps:
            return nullcontext(Words(LR, STATE_WORDS))
        return nullcontext(Words(frame.save([LR])[0], STATE_WORDS))

    def write_open_key(self) -> None:
        asm = self.asm
        with self.function("open_key") as frame:
            frame.load(R[1:3], Words(R[0], Place.SEED // WORD_BYTES))
            prepared = Words(frame.save([R[2]])[0])
            asm.add(R[2], R[2], WORD_BYTES * STATE_WORDS)
            frame.write_constants(R[2])

            frame.open_block()
            frame.load_big_endian(self.value, Words(R[1]))
            frame.store(self.value, frame.w(0))
            frame.store_numbers([0] * (BLOCK_WORDS - self.words), frame.w(self.words))
            frame.compress(INITIAL, prepared + STATE_WORDS)
            frame.store_state(prepared)

    def write_node(self) -> None:
        asm, children = self.asm, STATE[: 2 * self.words]
        with self.function("node") as frame:
            asm.ldr(LR, Mem(R[0], Place.PREPARED))
            out, left, right, prepared = map(Words, frame.save([*R[1:4], LR]))
            frame.open_block()
            frame.load(R[2:4], FIFTH_ARGUMENT)
            self.load_prefix(frame)
            frame.store(STATE[:PREFIX_WORDS], frame.w(0))
            asm.lsl(R[2], R[3], self.counter_shift)

            frame.load_big_endian(children[: self.words], left)
            frame.load_big_endian(children[self.words :], right)
            frame.move_value(children, self.position_bytes)
            asm.add(CARRY, CARRY, R[2])
            frame.store([CARRY, *children], frame.w(PREFIX_WORDS))
            used = PREFIX_WORDS + 1 + len(children)
            length = self.bytes_before + ADDRESS_BYTES + 2 * self.n
            frame.store_numbers(padding(used, length), frame.w(used))
            frame.compress(prepared, prepared + STATE_WORDS, self.words)
            frame.store_big_endian(self.value, out)


def kernel(name: str, n: int) -> Assembler:
    slhdsa = _SlhDsa(name, "SLH-DSA", n)
    slhdsa.write_open_key()
    slhdsa.write_steps()
    slhdsa.write_chain()
    if n == SECURITY_CATEGORY_1_N:
        slhdsa.write_chains()
        slhdsa.write_node()
    return slhdsa.complete(prepared_words=STATE_WORDS + ROUNDS)
