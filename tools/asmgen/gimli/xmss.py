"""WOTS+ chains on Gimli-Hash, for RFC 8391 and for the simple variant.

A hash of an address starts from a prepared state that has absorbed all but the address's last
block: leaf, chain, step, keyAndMask. The first two of those words fall in the left half of the
state, which does not meet the right for three rounds: those are run once per chain.
"""

from enum import IntEnum

from asmgen.abi import CALLEE_SAVED, SAVED_WORDS, repeat
from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Mem, Needs, R
from asmgen.fused import Place
from asmgen.gimli import rounds
from asmgen.gimli.permutation import EARLY_ROUNDS, LAST_ROUND, call_core
from asmgen.gimli.rounds import COLUMNS, RATE_WORDS, SCRATCH, STATE, X_ROTATION, State
from asmgen.xmss import DOMAIN_F, DOMAIN_H, DOMAIN_PRF, FIRST_MASK, KEY

VALUE_WORDS = 8
LEFT, RIGHT = COLUMNS[:2], COLUMNS[2:]
LEAF, CHAIN, STEP, KEY_AND_MASK = COLUMNS

PREFIX = "hbs_gimli_after_{}_prefix"
ROTATED_F_PREFIX = PREFIX.format("rotated_f")

# A small number as a big-endian word is itself times 2^24.
BIG_ENDIAN = 24


class Slot(IntEnum):
    """The stack frame, in words. Word 0 is the core's. Values and keys are rotated as x is."""

    START = 1  # the state from which each hash of an address goes on
    STEP = START + len(STATE)
    END = STEP + 1
    VALUE = END + 1
    KEY = VALUE + VALUE_WORDS
    TOP = KEY + VALUE_WORDS


class Chain:
    def __init__(self, asm: Assembler, name: str, robust: bool) -> None:
        self.asm, self.name, self.robust = asm, name, robust
        self.frame = (Slot.TOP if robust else Slot.KEY) * WORD_BYTES
        self.state, self.start = State(asm), State(asm)
        self.permutations = 0

    def emit(self) -> None:
        self.enter()
        self.asm.label(f".L{self.name}_step", aligned=True)
        if self.robust:
            self.robust_step()
        else:
            self.simple_step()
        repeat(self.asm, f".L{self.name}_step", SP.word(Slot.STEP), SP.word(Slot.END), SCRATCH)
        self.leave()

    def simple_step(self) -> None:
        self.hash_address(KEY)
        self.absorb(Slot.VALUE)
        self.finish(Slot.VALUE)

    def robust_step(self) -> None:
        """RFC 8391, algorithm 2."""
        self.hash_address(KEY)
        self.finish(Slot.KEY)
        self.hash_address(FIRST_MASK)
        self.finish(Slot.VALUE, masks=True)
        self.asm.address(SCRATCH[0], ROTATED_F_PREFIX)
        self.asm.ldm(SCRATCH[0], STATE)
        self.state = State(self.asm, X_ROTATION)
        self.absorb(Slot.KEY)
        self.absorb(Slot.VALUE)
        self.finish(Slot.VALUE)

    def enter(self) -> None:
        asm, state, (place, value, chain, first) = self.asm, self.start, R[:4]
        leaf, end = SCRATCH
        asm.push([value, *CALLEE_SAVED, LR])
        asm.ldr(end, SP.word(1 + SAVED_WORDS))
        asm.sub(SP, SP, self.frame)
        asm.add(end, end, first)
        asm.str(first, SP.word(Slot.STEP))
        asm.str(end, SP.word(Slot.END))
        asm.load_words(CALLEE_SAVED, value)
        for index, reg in enumerate(CALLEE_SAVED):
            asm.mov(reg, reg.rol(X_ROTATION))
            asm.str(reg, SP.word(Slot.VALUE + index))

        asm.ldr(leaf, Mem(place, Place.LEAF))
        asm.ldr(place, Mem(place, Place.PREPARED))
        asm.rev(leaf, leaf)
        asm.rev(LR, chain)
        asm.ldm(place, STATE)
        state.add(LEAF, leaf.ror(0))
        state.add(CHAIN, LR.ror(0))
        self.early_rounds(state, LEFT)
        state.rotate_x(X_ROTATION, RIGHT)
        asm.store_words(STATE, SP, Slot.START)

    def leave(self) -> None:
        asm, pointer, words = self.asm, SCRATCH[0], R[:VALUE_WORDS]
        asm.ldr(pointer, Mem(SP, self.frame))
        asm.load_words(words, SP, Slot.VALUE)
        for index, reg in enumerate(words):
            asm.mov(reg, reg.ror(X_ROTATION))
            asm.str(reg, pointer.word(index))
        asm.add(SP, SP, self.frame + WORD_BYTES)
        asm.pop([*CALLEE_SAVED, PC])

    def early_rounds(self, state: State, half: range) -> None:
        """Stops short of the big swap."""
        for number in EARLY_ROUNDS:
            self.asm.comment(f"round {number}, columns {half[0]} and {half[1]}")
            for column in half:
                state.sp_box(column)
            if number != EARLY_ROUNDS[-1]:
                state.mix(number, half)

    def hash_address(self, key_and_mask: int) -> None:
        asm, state = self.asm, self.state
        state.adopt(self.start)
        asm.load_words([*STATE, SCRATCH[0]], SP, Slot.START)
        state.add(STEP, SCRATCH[0].ror(-BIG_ENDIAN))
        if key_and_mask:
            state.add_immediate(KEY_AND_MASK, key_and_mask << BIG_ENDIAN)
        self.early_rounds(state, RIGHT)
        state.swap(EARLY_ROUNDS[-1])
        self.core(late=True)
        state.run(LAST_ROUND)

    def core(self, late: bool = False) -> None:
        self.permutations += 1
        self.asm.label(f"{self.name}_{self.permutations}_permute")
        call_core(self.state, late)

    def absorb(self, first_slot: int) -> None:
        for block in range(first_slot, first_slot + VALUE_WORDS, RATE_WORDS):
            for half in (LEFT, RIGHT):
                self.asm.load_words(SCRATCH, SP, block + half[0])
                for column, reg in zip(half, SCRATCH, strict=True):
                    self.state.add(column, reg.ror(X_ROTATION))
            self.core()
            self.state.run(LAST_ROUND)

    def finish(self, first_slot: int, masks: bool = False) -> None:
        """Pads and squeezes. The digest replaces the slots, or masks them."""
        self.state.pad()
        self.core()
        self.state.run(LAST_ROUND)
        self.squeeze(first_slot, masks)
        self.core()
        self.state.run_last_for_x()
        self.squeeze(first_slot + RATE_WORDS, masks)

    def squeeze(self, block: int, masks: bool) -> None:
        for half in (LEFT, RIGHT):
            if masks:
                self.asm.load_words(SCRATCH, SP, block + half[0])
            for column, old in zip(half, SCRATCH, strict=True):
                x = self.state.x[column] = self.state.rotated(self.state.x[column], X_ROTATION)
                if masks:
                    self.asm.eor(old, old, x.reg)
                self.asm.str(old if masks else x.reg, SP.word(block + column))


def _after_prefix(domain: int) -> list[int]:
    """The state that has absorbed toByte(domain, 32)."""
    words = rounds.permuted([0] * len(STATE))
    words[RATE_WORDS - 1] ^= domain << BIG_ENDIAN
    return rounds.permuted(words)


def kernels() -> Assembler:
    asm = Assembler(
        "WOTS+ chains on Gimli-Hash, for ARMv7-M: see hash/fused.h.", Needs.ARMV7M, wide=True
    )
    for name, robust in (("xmss_gimli", True), ("xmss_simple_gimli", False)):
        with asm.function(f"hbs_kernel_{name}_chain"):
            Chain(asm, name, robust).emit()
    with asm.table(ROTATED_F_PREFIX, "The state after F's prefix, x rotated."):
        words = _after_prefix(DOMAIN_F)
        rate = [rounds.rol(word, X_ROTATION) for word in words[:RATE_WORDS]]
        asm.words(rate + words[RATE_WORDS:])
    for function, domain in (("h", DOMAIN_H), ("prf", DOMAIN_PRF)):
        with asm.table(PREFIX.format(function), exported=True):
            asm.words(_after_prefix(domain))
    return asm
