"""Chains and nodes of XMSS on SHA-256 (RFC 8391; SP 800-208), and of its simple variant."""

from collections.abc import Sequence

from asmgen import xmss
from asmgen.assembler import LR, SP, WORD_BYTES, Assembler, Mem, R
from asmgen.dataflow.code import Area, Code
from asmgen.dataflow.kernel import Options, in_registers
from asmgen.dataflow.words import ONE, ZERO, Level, Word, add, compare, constant, variable
from asmgen.sha2.chains import Chains, Step
from asmgen.sha2.fused import STATE_BYTES, Fused, Place, arguments
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, END_OF_MESSAGE
from asmgen.xmss import FIRST_MASK, KEY, SECOND_MASK


def _address(trees: Place, *rest: Word) -> list[Word]:
    """RFC 8391, section 2.5."""
    return [trees.layer, trees.tree_high, trees.tree_low, *rest]


class _Robust(Fused):
    """Chains, nodes and L-trees share a frame, and three subroutines that work in it.

    The PRF's calls for a key and its masks differ in the address's last word alone. What they
    share is computed once for each step, and what the steps share once for each chain.
    """

    def __init__(self, name: str, n: int, options: Options) -> None:
        super().__init__(name, "XMSS on SHA-256", n, options)
        self.type = variable(Level.LOOP)
        self.row = variable(Level.LOOP)  # the chain address, or the tree height
        self.position = variable(Level.INNER_LOOP)  # the hash address, or the tree index
        self.address_in = in_registers([self.position, self.type, self.row])
        # `right` also holds a chain's value, and the result of a step or of `parent`.
        self.left, self.right = ([self.slot(Level.HASH) for _ in range(self.words)] for _ in "lr")
        self.back_from_prf, self.back, self.out, self.end = (self.slot(Level.HASH) for _ in "1234")
        self.given = [variable(Level.HASH) for _ in range(self.words)]  # the PRF's result

        self.prf = self.compile_prf()
        shared = [word for word in self.frame if word.level == Level.INNER_LOOP]
        for_prf = self.hoisted(Level.LOOP, Level.INNER_LOOP)
        self.begin_parent = self.block(Level.LOOP, self.address_in, {}, for_prf, back=self.back)
        self.begin_step = self.block(
            Level.INNER_LOOP, {R[0]: self.position}, {}, self.hoisted(Level.INNER_LOOP)
        )
        # What the PRF's calls share is dead once F or H, with their longer schedules, begin.
        survived = (self.prf, self.begin_parent, self.begin_step)
        self.overlay(shared, max(block.frame_words(Area.SPILLS) for block in survived))
        self.begin_steps, self.step = self.compile_steps()
        self.parent = self.compile_parent()

    def prefix(self, domain: int) -> list[Word]:
        """toByte(domain, 32), or toByte(domain, 4) for n = 24 (SP 800-208, section 5.2)."""
        zeros = self.words - 1 if 2 * self.words == BLOCK_WORDS else 0
        return [*[ZERO] * zeros, constant(domain)]

    def compile_prf(self) -> Code:
        call, key_and_mask = self.call, variable(Level.HASH)
        address = _address(call, self.type, call.leaf, self.row, self.position, key_and_mask)
        if 2 * self.words == BLOCK_WORDS:
            slots = self.state_after(self.prf_start(self.tree))
            state = call.prepared.load(len(slots), self.table[slots[0]])
            length = BLOCK_BYTES + WORD_BYTES * len(address)
            out = self.finish(state, [*address, END_OF_MESSAGE], length)
        else:
            out = self.digest([*self.prf_start(call), *address])
        return self.block(
            Level.HASH, {R[0]: key_and_mask}, in_registers(out), hot=True, back=self.back_from_prf
        )

    def prf_start(self, place: Place) -> list[Word]:
        return [*self.prefix(xmss.DOMAIN_PRF), *place.seed.load_big_endian(self.words)]

    def read(self, slots: Sequence[Word], pointer: Word) -> list[Word]:
        return self.assign_each(slots, pointer.load_big_endian(self.words))

    def masking(self, slots: Sequence[Word]) -> Code:
        masked = [slot ^ mask for slot, mask in zip(slots, self.given, strict=True)]
        return self.block(Level.HASH, in_registers(self.given), {}, self.assign_each(slots, masked))

    def compile_steps(self) -> tuple[Code, dict[int, Code]]:
        """Algorithm 2, from the step in `position` to the one before `end`."""
        counter = self.left[0]  # a chain has no other use for it
        result = self.digest([*self.prefix(xmss.DOMAIN_F), *self.given, *self.right])
        effects = [*self.assign_each(self.right, result), *self.advance(counter, self.end, 1)]
        following = {R[0]: add(counter, ONE)}
        f = self.block(Level.HASH, in_registers(self.given), following, effects, hot=True)
        effects = [self.assign(counter, self.position), *self.hoisted(Level.LOOP)]
        begin = self.block(
            Level.LOOP, self.address_in, {R[0]: self.position}, effects, back=self.back
        )
        return begin, {FIRST_MASK: self.masking(self.right), KEY: f}

    def compile_parent(self) -> dict[int, Code]:
        """Algorithm 7."""
        result = self.digest([*self.prefix(xmss.DOMAIN_H), *self.given, *self.left, *self.right])
        h = self.block(
            Level.HASH, in_registers(self.given), {}, self.assign_each(self.right, result)
        )
        return {FIRST_MASK: self.masking(self.left), SECOND_MASK: self.masking(self.right), KEY: h}

    def compile_chain(self) -> Code:
        value, chain, first, steps = given = arguments(4)
        effects = self.assign_all({self.out: value, self.end: add(first, steps)})
        effects += self.read(self.right, value)
        return self.set_up(given, in_registers([first, constant(xmss.TYPE_OTS), chain]), effects)

    def compile_node(self) -> Code:
        out, left, right, height, index = given = arguments(5)
        effects = [self.assign(self.out, out), *self.read(self.left, left)]
        effects += self.read(self.right, right)
        return self.set_up(given, in_registers([index, self.call.type, height]), effects)

    def write_hash(self, after_each_prf: dict[int, Code]) -> None:
        for key_and_mask, block in after_each_prf.items():
            self.asm.mov(R[0], key_and_mask)
            self.asm.bl(self.symbol("prf"))
            self.write(block)

    def write_subroutines(self) -> None:
        with self.subroutine(self.symbol("steps"), self.back):
            self.write(self.begin_steps)
            self.asm.label(".Lstep", aligned=True)
            self.write(self.begin_step)
            self.write_hash(self.step)
            self.asm.bne(".Lstep")
        with self.subroutine(self.symbol("parent"), self.back):
            self.write(self.begin_parent)
            self.write_hash(self.parent)
        with self.subroutine(self.symbol("prf"), self.back_from_prf):
            self.write(self.prf)


class _LTree:
    """The member `chains`. The current node is `right`.

    The treehash stack starts in the hash's state, which is unused, and goes on in the frame.
    """

    # Bytes of one word: the number of chains, the size of the treehash stack, and a node's height.
    COUNT, DEPTH, HEIGHT = range(3)

    def __init__(self, fused: _Robust) -> None:
        self.fused, self.asm, self.state = fused, fused.asm, fused.out
        self.tree, self.starts, self.chain, self.counters = (fused.annex_slot() for _ in range(4))
        self.n = WORD_BYTES * fused.words
        self.in_state = STATE_BYTES // self.n
        in_frame = xmss.l_tree_height(self.n) - 1 - self.in_state
        self.stack = [fused.annex_slot() for _ in range(in_frame * fused.words)]

        starts, state, count, end = given = arguments(4)
        slots = {self.tree: fused.call.pointer, self.starts: starts, self.state: state}
        slots |= {self.counters: count, fused.end: end, self.chain: ZERO}
        self.enter = fused.set_up(given, {}, fused.assign_all(slots))
        first = variable(Level.HASH)
        self.take_start = fused.block(
            Level.HASH,
            {R[0]: first},
            in_registers([first, constant(xmss.TYPE_OTS), self.chain]),
            [
                *fused.assign_each(fused.right, [word.byte_swapped() for word in fused.right]),
                compare(first, fused.end),
            ],
        )

    def counter(self, byte: int) -> Mem:
        return Mem(SP, self.fused.offset_of(self.counters) + byte)

    def write_move(self, nodes: Sequence[Word], push: bool) -> None:
        """Pushes a node on the treehash stack, or pops one."""
        fused, asm = self.fused, self.asm
        depth, top, node, words = R[3], R[12], LR, R[4 : 4 + fused.words]
        asm.ldrb(depth, self.counter(self.DEPTH))
        asm.ldr(top, fused.address(self.state))
        asm.add(node, depth, self.n if push else -self.n)
        asm.strb(node, self.counter(self.DEPTH))
        asm.cmp(depth if push else node, self.in_state * self.n)
        asm.it("hs")
        asm.addhs(top, SP, fused.offset_of(self.stack[0]) - self.in_state * self.n)
        asm.add(top, top, depth if push else node)
        asm.add(node, SP, fused.offset_of(nodes[0]))
        asm.ldm(node if push else top, words)
        asm.stm(top if push else node, words)

    def write_chain(self) -> None:
        fused = self.fused
        fused.write_fetch(self.starts, self.tree, self.chain, fused.right[0], fused.left[0])
        fused.write(self.take_start)
        self.asm.it("ne")
        self.asm.blne(fused.symbol("steps"))

    def write(self, leave: Code) -> None:
        fused, (index, type_, height, spare) = self.fused, R[:4]
        with fused.function(fused.member("chains"), stacked=R[4:5], annex=True):
            fused.write(self.enter)
            xmss.write_l_tree(
                self.asm,
                (type_, height, index, spare),
                (fused.address(self.chain), self.counter(self.COUNT), self.counter(self.HEIGHT)),
                fused.symbol("parent"),
                self.write_chain,
                push=lambda: self.write_move(fused.right, push=True),
                pop=lambda: self.write_move(fused.left, push=False),
            )
            self.asm.label(".Lroot", aligned=True)
            fused.write(leave)


def robust(name: str, n: int, options: Options) -> Assembler:
    fused = _Robust(name, n, options)
    l_tree, enter_chain, enter_node = _LTree(fused), fused.compile_chain(), fused.compile_node()
    leave = fused.block(Level.HASH, {}, {}, fused.out.store_big_endian(fused.right))
    l_tree.write(leave)
    for member, stacked, enter, work in [
        ("chain", R[4:5], enter_chain, "steps"),
        ("node", R[4:6], enter_node, "parent"),
    ]:
        with fused.function(fused.member(member), stacked):
            fused.write(enter)
            fused.asm.bl(fused.symbol(work))
            fused.write(leave)
    fused.write_subroutines()
    return fused.complete()


def simple(name: str, n: int, options: Options) -> Assembler:
    """A step or a node is SHA-256(SEED || ADRS || input)."""
    fused = Fused(name, "The simple variant of XMSS on SHA-256", n, options)
    seed = fused.tree.seed.load_big_endian(fused.words)

    def tweakable(row: Word, position: Word, words: list[Word]) -> list[Word]:
        address = _address(fused.tree, fused.call.type, fused.call.leaf, row, position, ZERO)
        return fused.digest([*seed, *address, *words])

    def step(chain: Word, _first: Word, position: Word, value: list[Word]) -> list[Word]:
        return tweakable(chain, position, value)

    Chains(fused, Step(0, counts_chain=False, apply=step), whole_keys=False)
    fused.node(tweakable)
    return fused.complete()
