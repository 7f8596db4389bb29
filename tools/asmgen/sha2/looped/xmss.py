"""Chains, nodes and L-trees of XMSS with n = 32 (RFC 8391).

`prepared` holds the state after the PRF's first block.
"""

from contextlib import AbstractContextManager

from asmgen.assembler import LR, WORD_BYTES, WORD_MASK, Assembler, Mem, R, ror
from asmgen.fused import Place
from asmgen.sha2.constants import SHA256_CONSTANTS, SHA256_INITIAL
from asmgen.sha2.looped import folding, loops
from asmgen.sha2.looped.chains import Kernel, fetch
from asmgen.sha2.looped.folding import Folded, Kind
from asmgen.sha2.looped.frame import (
    CALL_ALIGNMENT,
    CONSTANTS_IN_FLASH,
    END_OF_MESSAGE,
    FIFTH_ARGUMENT,
    INITIAL,
    Frame,
    Words,
    padded,
    subroutine,
)
from asmgen.sha2.looped.loops import FIRST_WHOLE, STATE, word
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, ROUNDS, STATE_WORDS
from asmgen.sha2.xmss import (
    CHECKSUM_CHAINS,
    DOMAIN_F,
    DOMAIN_H,
    DOMAIN_PRF,
    FIRST_MASK,
    KEY,
    TYPE_L_TREE,
    TYPE_OTS,
)

PRF_UNROLLED_UNTIL, KEY_UNROLLED_UNTIL = 24, 22
"""As far as the cache has room beside the loops."""
TYPE, ROW, POSITION = R[1:4]
"""The address that `steps` and `parent` take. ROW is a chain or a height, and POSITION a step or an
index."""


def _prefix(domain: int) -> list[int]:
    """toByte(domain, 32)."""
    return [0] * (STATE_WORDS - 1) + [domain]


def _after_rounds(words: list[int]) -> list[int]:
    """FIPS 180-4, section 6.2.2, step 3, for a message's first words."""
    a, b, c, d, e, f, g, h = SHA256_INITIAL
    for constant, w in zip(SHA256_CONSTANTS, words, strict=False):
        t1 = h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (e & f ^ ~e & g) + constant + w
        t2 = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + (a & b ^ a & c ^ b & c)
        a, b, c, d, e, f, g, h = t1 + t2 & WORD_MASK, a, b, c, d + t1 & WORD_MASK, e, f, g
    return [a, b, c, d, e, f, g, h]


class _Xmss(Kernel):
    """Every member ends its frame with the same slots, in which the subroutines work."""

    def __init__(self, name: str, n: int) -> None:
        super().__init__(name, "XMSS", n)
        assert self.words == STATE_WORDS
        address = [*[Kind.SHARED] * FIRST_WHOLE, Kind.VARYING, Kind.VARYING]
        self.second_half = [END_OF_MESSAGE, *padded(STATE_WORDS + 1, BLOCK_BYTES + n)]
        self.prf_block = Folded([*address, *self.second_half], PRF_UNROLLED_UNTIL)

    def open_frame(self, frame: Frame, values: Words) -> None:
        """For the place in r0. It leaves r0 to r3 alone.

        `values` points to a chain's value or to two children, as words. A result replaces the
        first, and is in STATE too.
        """
        self.constants, self.inner_state = frame.copy_constants(), frame.slot(STATE_WORDS)
        self.position, self.end = frame.slot(), frame.slot()
        self.asm.ldr(R[4], Mem(R[0], Place.PREPARED))
        frame.point(R[5], values)
        self.place, self.prepared, self.values = frame.save([R[0], R[4], R[5]])
        self.bottom = frame.lowest

    def subroutine(self, part: str) -> AbstractContextManager[Frame]:
        return subroutine(self.asm, self.symbol(part), self.bottom)

    def write_prf(self) -> None:
        """For keyAndMask in r3. It ends with the rounds, in the frame of `steps` or `parent`."""
        asm, name = self.asm, self.symbol("prf")
        frame = Frame(asm, name, self.bottom)
        frame.slot()  # their return address
        frame.sp = frame.after_rounds
        with asm.function(name, exported=False):
            loops.start_cache_line(asm)
            frame.store([LR], frame.w(ROUNDS))
            frame.load([R[2]], self.position)
            frame.push(R[2:4], frame.w(FIRST_WHOLE))
            self.prf_block.schedule(frame, FIRST_WHOLE, dict(enumerate(R[2:4], FIRST_WHOLE)))
            folding.resume(asm)
            frame.start_rounds(FIRST_WHOLE, self.constants)

    def share(self, frame: Frame) -> None:
        """Section 2.5: all the PRF's calls for a row start with the same six words."""
        asm, (layer, high, low, type_, leaf, row) = self.asm, STATE[:FIRST_WHOLE]
        frame.store([POSITION], self.position)
        frame.load([layer, high, low], Words(self.place, Place.LAYER // WORD_BYTES))
        asm.ldr(leaf, Mem(R[0], Place.LEAF))
        asm.mov(type_, TYPE)
        asm.mov(row, ROW)
        self.prf_block.share(frame, Words(self.prepared))

    def prf(self, frame: Frame, key_and_mask: int) -> None:
        frame.move_sp(frame.after_rounds)
        self.asm.mov(R[3], key_and_mask)
        back = frame.link()
        self.asm.b_w(self.symbol("prf"))
        frame.land(back)
        frame.add_state(Words(self.prepared))

    def mask_and_key(self, frame: Frame, count: int, domain: int) -> None:
        """Masks the values in place, and leaves toByte(domain, 32) || KEY in `inner_state`."""
        for i in range(count):
            value = Words(self.values, i * self.words)
            self.prf(frame, FIRST_MASK + i)
            frame.combine("eor", STATE, value)
            self.asm.stmdb(LR, STATE)

        self.prf(frame, KEY)
        frame.push(STATE, frame.w(STATE_WORDS))
        frame.move_sp(frame.w(loops.stack_at(STATE_WORDS)))
        frame.load([word(t) for t in loops.RECENT], frame.w(loops.RECENT[0]))
        block = Folded([*_prefix(domain), *[Kind.VARYING] * self.words], KEY_UNROLLED_UNTIL)
        block.schedule(frame, STATE_WORDS, {})
        frame.load_state(Words(self.symbol("prefixes"), domain * STATE_WORDS))
        frame.rounds(STATE_WORDS, self.constants)
        frame.add_state(INITIAL)
        frame.store_state(self.inner_state)

    def write_steps(self) -> None:
        """Algorithm 2, from the step in POSITION to the one before `end`."""
        asm = self.asm
        with self.subroutine("steps") as frame:
            self.share(frame)
            again = frame.label_here()
            self.mask_and_key(frame, 1, DOMAIN_F)
            frame.load_state(Words(self.values))
            frame.push(STATE, frame.w(0))
            frame.open_block()
            frame.store_numbers(self.second_half, frame.w(STATE_WORDS))
            frame.compress(self.inner_state, self.constants)
            frame.store_state(Words(self.values))
            frame.load([R[0]], self.position)
            frame.load([R[1]], self.end)
            asm.add(R[0], R[0], 1)
            frame.store([R[0]], self.position)
            asm.cmp(R[0], R[1])
            asm.bne_w(again)

    def write_parent(self) -> None:
        """Algorithm 7. The last block is all padding, so its schedule is a table."""
        asm = self.asm
        with self.subroutine("parent") as frame:
            self.share(frame)
            self.mask_and_key(frame, 2, DOMAIN_H)
            for first in (self.words, 0):
                frame.load_state(Words(self.values, first))
                frame.push(STATE, frame.w(first))
            frame.open_block()
            frame.compress(self.inner_state, self.constants)
            frame.store_state(self.inner_state)

            asm.label("padding_compress")
            frame.push_table(Words(self.symbol("padding")), frame.w(0))
            frame.load_state(self.inner_state)
            asm.mov(loops.ONE, 1)
            frame.rounds(0, self.constants)
            frame.add_state(self.inner_state)
            frame.store_state(Words(self.values))

    def write_tables(self) -> None:
        asm = self.asm
        with asm.table(self.symbol("prefixes"), "The states after eight rounds of F and of H."):
            for domain in (DOMAIN_F, DOMAIN_H):
                asm.words(_after_rounds(_prefix(domain)))
        with asm.table(self.symbol("padding"), "The schedule of H's last block."):
            asm.words(folding.known_schedule([END_OF_MESSAGE, *padded(1, 2 * BLOCK_BYTES)]))

    def write_open_key(self) -> None:
        with self.member("open_key") as frame:
            frame.load(R[1:3], Words(R[0], Place.SEED // WORD_BYTES))
            prepared = Words(frame.save([R[2]])[0])
            frame.load_big_endian(STATE, Words(R[1]))
            frame.push(STATE, frame.w(BLOCK_WORDS - self.words))
            frame.open_block()
            frame.store_numbers(_prefix(DOMAIN_PRF), frame.w(0))
            frame.compress(INITIAL, CONSTANTS_IN_FLASH)
            frame.store_state(prepared)

    def write_chain(self) -> None:
        """The chain's number and first step arrive in ROW and POSITION."""
        asm = self.asm
        with self.member("chain") as frame:
            target, value = Words(frame.save([R[1]])[0]), frame.slot(self.words)
            self.open_frame(frame, value)
            frame.load([R[0]], FIFTH_ARGUMENT)
            asm.add(R[0], R[0], POSITION)
            frame.store([R[0]], self.end)
            frame.load_big_endian(STATE, Words(R[1]))
            frame.store_state(value)
            asm.mov(TYPE, TYPE_OTS)
            asm.bl(self.symbol("steps"))
            frame.store_big_endian(STATE, target)

    def write_node(self) -> None:
        with self.member("node") as frame:
            target, children = Words(frame.save([R[1]])[0]), frame.slot(2 * self.words)
            self.open_frame(frame, children)
            self.asm.ldr(TYPE, Mem(R[0], Place.TYPE))
            for i, child in enumerate(R[2:4]):
                frame.load_big_endian(STATE, Words(child))
                frame.store_state(children + i * self.words)
            frame.load([ROW, POSITION], FIFTH_ARGUMENT)
            self.asm.bl(self.symbol("parent"))
            frame.store_big_endian(STATE, target)

    def _move_values(self, frame: Frame, mnemonic: str) -> None:
        frame.load([R[0]], self.values)
        self.asm.emit(mnemonic, R[0], R[0], self.n)
        frame.store([R[0]], self.values)

    def write_l_tree(self) -> None:
        """`chains`: algorithm 8, in the order that hbs_xmss_l_tree in common/xmss/suite.c explains.

        One node waits for each 1 in the count of chains so far, and `values` points past them.
        """
        asm = self.asm
        with self.member("chains") as frame:
            starts, root, count = frame.save(R[1:4])
            chain, height = frame.slot(), frame.slot()
            nodes = frame.slot((2 * self.n + CHECKSUM_CHAINS).bit_length() * self.words)
            self.open_frame(frame, nodes)
            frame.load([R[0]], FIFTH_ARGUMENT)
            frame.store([R[0]], self.end)
            frame.store_numbers([0], chain)

            again = frame.label_here()
            climb, join, wait = (frame.new_label() for _ in range(3))
            frame.move_sp(frame.lowest + -(frame.lowest.index % CALL_ALIGNMENT))
            frame.load([R[3]], self.values)
            fetch(frame, starts, self.place, chain)
            frame.move_sp(frame.lowest)
            asm.mov(POSITION, R[0])
            frame.load_state(Words(self.values))
            frame.swap_bytes(STATE)
            asm.stm(R[0], STATE)
            frame.store_numbers([0], height)
            frame.load([R[0]], self.end)
            asm.cmp(POSITION, R[0])
            asm.beq_w(climb)
            frame.load([ROW], chain)
            asm.mov(TYPE, TYPE_OTS)
            asm.bl(self.symbol("steps"))

            asm.label(climb)
            frame.load([R[0]], chain)
            frame.load([R[1]], count)
            frame.load([ROW], height)
            asm.add(POSITION, ROW, 1)
            frame.store([POSITION], height)
            asm.lsrs_w(POSITION, R[0], POSITION)
            asm.bcs_w(join)
            asm.add(R[0], R[0], 1)
            asm.cmp(R[0], R[1])
            asm.bne_w(wait)
            asm.cmp(POSITION, 0)
            asm.bne_w(climb, note="the last end rises as it is")
            done = frame.new_label()
            asm.b_w(done)

            asm.label(join)
            self._move_values(frame, "sub")
            asm.mov(TYPE, TYPE_L_TREE)
            asm.bl(self.symbol("parent"))
            asm.b_w(climb)

            asm.label(wait)
            frame.store([R[0]], chain)
            self._move_values(frame, "add")
            asm.b_w(again)

            asm.label(done)
            frame.store_big_endian(STATE, Words(root))


def kernel(name: str, n: int) -> Assembler:
    xmss = _Xmss(name, n)
    xmss.write_open_key()
    xmss.write_chain()
    xmss.write_node()
    xmss.write_l_tree()
    xmss.write_steps()
    xmss.write_parent()
    xmss.write_prf()
    xmss.write_tables()
    return xmss.complete(prepared_words=STATE_WORDS)
