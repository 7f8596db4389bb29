"""F, PRF and H of SLH-DSA on SHA-256 (FIPS 205, section 11.2)."""

from asmgen.assembler import WORD_BYTES, Assembler
from asmgen.dataflow.kernel import Options
from asmgen.dataflow.words import Word, add
from asmgen.sha2.chains import Chains, Step
from asmgen.sha2.fused import Fused
from asmgen.sha2.sha256 import BLOCK_BYTES, END_OF_MESSAGE, misaligned

ADDRESS_BYTES = 22
SECURITY_CATEGORY_1_N = 16
"""Above it, H and T are SHA-512."""


def kernel(name: str, n: int, options: Options) -> Assembler:
    """Each function is SHA-256(PK.seed || zeros to a whole block || ADRS^c || input)."""
    fused = Fused(name, "SLH-DSA on SHA-256", n, options)
    tree, call = fused.tree, fused.call
    midstate = fused.state_after(tree.seed.load_big_endian(fused.words))

    # Figure 18: a byte of layer, eight of tree, a byte of type, and then three whole words.
    def address(second: Word, third: Word) -> list[Word]:
        return [
            add(tree.layer << 24, tree.tree_high >> 8),
            add(tree.tree_high << 24, tree.tree_low >> 8),
            add(tree.tree_low << 24, call.type << 16, call.leaf >> 16),
            add(call.leaf << 16, second >> 16),
            add(second << 16, third >> 16),
        ]

    def tweakable(second: Word, third: Word, last_half: Word, words: list[Word]) -> list[Word]:
        length = BLOCK_BYTES + ADDRESS_BYTES + WORD_BYTES * len(words)
        start = address(second, third)
        tail = misaligned(last_half, ADDRESS_BYTES % WORD_BYTES, words, END_OF_MESSAGE, fused.dsp)
        return fused.finish(midstate, [*start, *tail], length)

    # No chain carries out of the low half of its step's number, so only that half counts.
    all_sha256 = n == SECURITY_CATEGORY_1_N
    Chains(fused, Step(16, counts_chain=False, apply=tweakable), whole_keys=all_sha256)
    if all_sha256:
        fused.node(lambda height, index, children: tweakable(height, index, index << 16, children))
    return fused.complete()
