"""Winternitz chains whose step is one block of code, with the value in registers throughout."""

from collections.abc import Callable
from dataclasses import dataclass

from asmgen.assembler import LR, SP, WORD_BYTES, R
from asmgen.dataflow import words
from asmgen.dataflow.code import Area, Code
from asmgen.dataflow.kernel import in_registers
from asmgen.dataflow.words import ONE, ZERO, Level, Word, add, compare, constant, variable
from asmgen.sha2.fused import ABSORBED_AT, BLOCK_AT, Fused, arguments
from asmgen.sha2.sha256 import BLOCK_WORDS, compress_in_memory, misaligned

PREFIX_WORDS, PREFIX_ODD_BYTES = divmod(22, WORD_BYTES)
"""What precedes the chains' ends in their block: I, q and D_PBLC in LMS, ADRS^c in SLH-DSA."""


@dataclass(frozen=True)
class Step:
    """A chain's step. Its counter holds the step's number as the hash's input needs it."""

    shift: int
    """The counter is the step's number, shifted left by this much."""
    counts_chain: bool
    """Whether the counter's low bits hold the chain's number."""
    apply: Callable[[Word, Word, Word, list[Word]], list[Word]]
    """Takes the chain's number, the first step's, the counter and a value; gives the next value."""


class Chains:
    """Writes the members `chain` and, if asked, `chains`. Both call one routine for the steps."""

    def __init__(self, fused: Fused, step: Step, whole_keys: bool) -> None:
        self.fused, self.asm = fused, fused.asm
        fused.new_frame()
        self.number, self.end = fused.slot(Level.LOOP), fused.slot(Level.LOOP)
        self.back, self.target = fused.slot(Level.HASH), fused.slot(Level.HASH)
        self.value = [variable(Level.HASH) for _ in range(fused.words)]
        self.carried = {LR: ONE} if fused.dsp else {}
        if not fused.pooled:
            fused.keep(fused.table_pointer)
            self.carried[R[12]] = fused.table_pointer

        begin, body = self.compile_steps(step)
        enter, leave = self.compile_chain()
        if whole_keys:
            _WholeKey(self, begin.frame_words(Area.SPILLS)).write()
        with fused.function(fused.member("chain"), stacked=R[4:5]):
            fused.write(enter)
            self.asm.bl(fused.symbol("steps"))
            fused.write(leave)
        with fused.subroutine(fused.symbol("steps"), self.back):
            fused.write(begin)
            self.asm.beq_w(".Lchain_end")
            self.asm.label(".Lstep", aligned=True)
            fused.write(body)
            self.asm.bne(".Lstep")
            self.asm.label(".Lchain_end")

    def compile_steps(self, step: Step) -> tuple[Code, Code]:
        """From the first step's number in r0 and the value's address in r1, to the chain's end."""
        fused, stride = self.fused, constant(1 << step.shift)
        first, source = variable(Level.LOOP), variable(Level.LOOP)
        counter, last = fused.slot(Level.HASH), fused.slot(Level.HASH)
        counting = fused.advance(counter, last, stride.number)
        result = step.apply(self.number, first, add(counter, stride), self.value)
        body = fused.block(
            Level.HASH,
            in_registers(self.value) | self.carried,
            in_registers(result) | self.carried,
            counting,
            hot=True,
        )
        base = (self.number if step.counts_chain else ZERO) - stride
        limits = {counter: add(base, first << step.shift), last: add(base, self.end << step.shift)}
        begin = fused.block(
            Level.LOOP,
            {R[0]: first, R[1]: source},
            in_registers(source.load_big_endian(fused.words)) | self.carried,
            [
                *fused.assign_all(limits),
                compare(first, self.end),
                *fused.hoisted(Level.LOOP),
            ],
            back=self.back,
        )
        return begin, body

    def compile_chain(self) -> tuple[Code, Code]:
        fused = self.fused
        stores = self.target.store_big_endian(self.value)
        leave = fused.block(Level.HASH, in_registers(self.value), {}, stores)
        value, number, first, steps = given = arguments(4)
        slots = {self.target: value, self.number: number, self.end: add(first, steps)}
        return fused.set_up(given, {R[0]: first, R[1]: value}, fused.assign_all(slots)), leave


class _WholeKey:
    """`chains`: absorbs each end from the registers, into a block that it keeps as words.

    Where an end falls in the block repeats every few chains, so each offset has its own code.
    """

    def __init__(self, chains: Chains, spill_words: int) -> None:
        self.chains, self.fused = chains, chains.fused
        fused, self.state = chains.fused, chains.target
        self.tree, self.starts, self.count = (fused.slot(Level.HASH) for _ in range(3))

        stores = compress_in_memory(
            self.state, self.state.load(BLOCK_WORDS, BLOCK_AT), fused.tuning
        )
        self.compress = fused.block(Level.HASH, {}, {}, stores, back=chains.back)
        # First a chain's start, and later the part of its end that overflows the block.
        self.buffer = [fused.slot(Level.HASH) for _ in range(fused.words)]
        fused.overlay(self.buffer, max(spill_words, self.compress.frame_words(Area.SPILLS)))

        self.offsets: dict[int, list[Code]] = {}
        offset = PREFIX_WORDS
        while offset not in self.offsets:
            self.offsets[offset] = self.compile_absorb(offset)
            offset = (offset + fused.words) % BLOCK_WORDS
        as_bytes = [word.byte_swapped() for word in self.state.load(BLOCK_WORDS, BLOCK_AT)]
        self.leave = fused.block(Level.HASH, {}, {}, self.state.store(as_bytes, BLOCK_AT))
        self.enter = self.compile_enter()

    def compile_enter(self) -> Code:
        fused, chains = self.fused, self.chains
        starts, state, count, end = given = arguments(4)
        *prefix, odd = (word.byte_swapped() for word in state.load(PREFIX_WORDS + 1, BLOCK_AT))
        unused_bits = 8 * (WORD_BYTES - PREFIX_ODD_BYTES)
        n = constant(WORD_BYTES * fused.words)
        absorbed = words.operation("mla", count, n, *state.load(1, ABSORBED_AT))
        effects = [
            *fused.assign_all({self.tree: fused.call.pointer, self.starts: starts}),
            *fused.assign_all({self.state: state, self.count: count}),
            *fused.assign_all({chains.end: end, chains.number: ZERO}),
            *state.store([*prefix, odd >> unused_bits << unused_bits], BLOCK_AT),
            *state.store([absorbed], ABSORBED_AT),
        ]
        return fused.set_up(given, {}, effects)

    def compile_absorb(self, offset: int) -> list[Code]:
        """One block of code; or two, if a compression must come between them."""
        fused, value = self.fused, self.chains.value
        at = BLOCK_AT + WORD_BYTES * offset
        (head,) = self.state.load(1, at)
        end = misaligned(head, PREFIX_ODD_BYTES, value, ZERO, fused.dsp)
        fitting, overflow = end[: BLOCK_WORDS - offset], end[BLOCK_WORDS - offset :]
        effects = self.state.store(fitting, at)
        effects += fused.assign_each(self.buffer[: len(overflow)], overflow)
        counting = fused.advance(self.chains.number, self.count, 1)
        if not overflow:
            return [fused.block(Level.LOOP, in_registers(value), {}, effects + counting)]
        refill = self.state.store(self.buffer[: len(overflow)], BLOCK_AT)
        return [
            fused.block(Level.LOOP, in_registers(value), {}, effects),
            fused.block(Level.LOOP, {}, {}, refill + counting),
        ]

    def write(self) -> None:
        fused, asm = self.fused, self.fused.asm
        with fused.function(fused.member("chains"), stacked=R[4:5]):
            fused.write(self.enter)
            asm.label(".Lnext_chain", aligned=True)
            for offset, (absorb, *refill) in self.offsets.items():
                asm.comment(f"A chain whose end starts in word {offset} of the block.")
                start = self.buffer[0]
                fused.write_fetch(self.starts, self.tree, self.chains.number, start, lowest=start)
                asm.add(R[1], SP, fused.offset_of(start))
                asm.bl(fused.symbol("steps"))
                fused.write(absorb)
                for block in refill:
                    asm.bl(fused.symbol("block"))
                    fused.write(block)
                asm.beq(".Llast_chain")
            asm.b(".Lnext_chain")
            asm.label(".Llast_chain")
            fused.write(self.leave)
        with fused.subroutine(fused.symbol("block"), self.chains.back):
            fused.write(self.compress)
