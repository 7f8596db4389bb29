"""Chains and nodes of LMS on SHA-256 and SHA-256/192 (RFC 8554 and SP 800-208)."""

from asmgen.assembler import SP, WORD_BYTES, Assembler, R
from asmgen.dataflow.kernel import Options
from asmgen.dataflow.words import Level, Word, constant
from asmgen.sha2.chains import Chains, Step
from asmgen.sha2.fused import Fused, arguments
from asmgen.sha2.sha256 import END_OF_MESSAGE, INITIAL, misaligned, padded

D_INTR, DOMAIN_BYTES = 0x8383, 2
IDENTIFIER_WORDS = 4
POSITION_BYTES = 3  # u16str(i) || u8str(j)


def kernel(name: str, n: int, options: Options) -> Assembler:
    """A step is H(I || u32str(q) || u16str(i) || u8str(j) || tmp), in one block."""
    fused = Fused(name, "LMS on SHA-256", n, options)
    prefix = [*fused.call.seed.load_big_endian(IDENTIFIER_WORDS), fused.call.leaf]
    length = WORD_BYTES * len(prefix) + POSITION_BYTES + n

    def step(_chain: Word, _first: Word, position: Word, value: list[Word]) -> list[Word]:
        tail = misaligned(position.ror(16), POSITION_BYTES, value, END_OF_MESSAGE, fused.dsp)
        return fused.finish(INITIAL, [*prefix, *tail], length)

    # j counts in the top byte, where it wraps without touching i.
    Chains(fused, Step(24, counts_chain=True, apply=step), whole_keys=True)
    _node(fused, prefix[:IDENTIFIER_WORDS])
    return fused.complete()


def _node(fused: Fused, identifier: list[Word]) -> None:
    """H(I || u32str(r) || u16str(D_INTR) || left || right). Nodes are too few to unroll."""
    fused.new_frame()
    out, left, right, _, number = given = arguments(5)
    children = left.load_big_endian(fused.words) + right.load_big_endian(fused.words)
    length = WORD_BYTES * (len(identifier) + 1 + len(children)) + DOMAIN_BYTES
    # Moving the bytes as they lie in memory spares two byte swaps for each word. In that order the
    # last word is the most significant.
    backwards = [word.byte_swapped() for word in reversed(children)]
    marker, domain = END_OF_MESSAGE >> 8, constant(D_INTR).byte_swapped()
    moved = misaligned(marker, DOMAIN_BYTES, backwards, domain, fused.dsp)
    tail = [word.byte_swapped() for word in reversed(moved)]
    buffer, stores = fused.hash_buffer(padded([*identifier, number, *tail], length))
    *state, target = slots = [fused.slot(Level.HASH) for _ in range(len(INITIAL) + 1)]
    stores += fused.assign_each(slots, [*INITIAL, out])
    before = fused.set_up(given, {}, stores)
    after = fused.block(Level.HASH, {}, {}, target.store_big_endian(state[: fused.words]))
    with fused.function(fused.member("node"), stacked=R[4:6]):
        fused.write(before)
        fused.asm.add_w(R[0], SP, fused.offset_of(state[0]))
        fused.write_compress(buffer)
        fused.write(after)
