"""SHA-256 (FIPS 180-4) as an hbs_hash in little flash and stack. No access is unaligned.

A state holds the message's length in bits, the chaining value and a block. The last two lie
backwards, with their first byte at the highest address. On a little-endian processor that makes
every big-endian word, and the length in the padding, an ordinary number, so nothing swaps bytes.
"""

from asmgen.abi import CALLEE_SAVED
from asmgen.assembler import LR, PC, SP, WORD_BITS, WORD_BYTES, Assembler, Mem, Needs, R, Reg
from asmgen.sha2 import sha256
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, ROUNDS, Sigma, add_big_sigma

PREFIX = "hbs_kernel_sha256_compact"
COMPRESS = f"{PREFIX}_compress"
LENGTH_BYTES = sha256.LENGTH_WORDS * WORD_BYTES
VALUE_BYTES = sha256.STATE_WORDS * WORD_BYTES
BYTE_SHIFT = 3
"""From bytes to bits."""
FIRST_PADDING_BYTE = 0x80

# The registers of the compression.
WINDOW, T, U, V = R[:4]
X, CONSTANT = R[12], LR
H, G, F, E, D, C, B, A = CALLEE_SAVED

# Those of absorb and finish. BLOCK is also where the chaining value ends.
BLOCK, DATA, LENGTH, BYTE, LOW, HIGH, ROOM = R[:7]
FRONT_END_SAVES = [LOW, HIGH, ROOM]


def _two_rounds(asm: Assembler) -> None:
    """Section 6.2.2, step 3. U gathers T1 and then the new a of the first, and T of the second."""
    asm.ldmdb(f"{WINDOW}!", [T, U])
    asm.add(U, H)
    asm.add(T, G)
    asm.ldm(f"{CONSTANT}!", [V, H])
    asm.add(U, V)
    asm.add(T, H)
    asm.eors(G, F)
    asm.bics(G, E)
    asm.eors(G, F, note="Ch")
    asm.add(U, G)
    add_big_sigma(asm, U, E, sha256.BIG_SIGMA1, V)
    asm.mov(H, F)
    asm.mov(G, E)
    asm.add(F, D, U)
    asm.eors(E, H)
    asm.ands(E, F)
    asm.eors(E, H, note="Ch")
    asm.add(T, E)
    add_big_sigma(asm, T, F, sha256.BIG_SIGMA1, V)
    asm.add(E, C, T)
    add_big_sigma(asm, U, A, sha256.BIG_SIGMA0, V)
    asm.and_(V, A, B, note="a term of both rounds' Maj")
    asm.add(U, V)
    asm.add(T, V)
    asm.eor(V, A, B)
    asm.and_(X, V, C)
    asm.mov(D, B)
    asm.mov(C, A)
    asm.add(B, U, X)
    add_big_sigma(asm, T, B, sha256.BIG_SIGMA0, U)
    asm.and_(V, V, B)
    asm.add(A, T, V)


def _add_small_sigma(asm: Assembler, word: Reg, sigma: Sigma) -> None:
    """(4.6) and (4.7)."""
    first, second, shift = sigma
    asm.lsrs(V, word, shift)
    asm.eor(V, V, word.ror(first))
    asm.eor(V, V, word.ror(second))
    asm.add(T, V)


def _schedule_word(asm: Assembler) -> None:
    """Step 1. The new word goes below the last 16, and also replaces the oldest of them."""
    for reg, back in ((T, 16), (U, 15), (V, 7), (X, 2)):
        asm.ldr(reg, WINDOW.word(back - 1))
    asm.add(T, V)
    _add_small_sigma(asm, U, sha256.SMALL_SIGMA0)
    _add_small_sigma(asm, X, sha256.SMALL_SIGMA1)
    asm.str(T, WINDOW.word(BLOCK_WORDS - 1))
    asm.str(T, Mem(WINDOW, -WORD_BYTES, writeback=True))


def _compress(asm: Assembler) -> None:
    """Sixteen rounds alternate with sixteen words of the schedule, which so takes two blocks of
    stack and needs no addressing modulo 16."""
    kept = [BLOCK, DATA, LENGTH, *CALLEE_SAVED]
    asm.push([*kept, LR])
    asm.adds(BLOCK, BLOCK_BYTES)
    for _ in range(BLOCK_WORDS // len(CALLEE_SAVED)):
        asm.ldmdb(f"{BLOCK}!", CALLEE_SAVED)
        asm.push(CALLEE_SAVED)
    asm.ldmdb(BLOCK, CALLEE_SAVED)
    asm.ldr(T, ".Lconstants_end")
    asm.sub(CONSTANT, T, WORD_BYTES * ROUNDS)
    asm.b(".Lsixteen_rounds")

    asm.label(".Lsixteen_words")
    asm.sub(SP, BLOCK_BYTES)
    asm.label(".Lword")
    _schedule_word(asm)
    asm.cmp(SP, WINDOW)
    asm.bne(".Lword")
    asm.add(SP, BLOCK_BYTES)

    asm.label(".Lsixteen_rounds")
    asm.add(WINDOW, SP, BLOCK_BYTES)
    asm.label(".Ltwo_rounds", aligned=True)
    _two_rounds(asm)
    asm.cmp(SP, WINDOW)
    asm.bne(".Ltwo_rounds")
    asm.ldr(T, ".Lconstants_end")
    asm.cmp(T, CONSTANT)
    asm.bne(".Lsixteen_words")

    asm.add(SP, BLOCK_BYTES)
    asm.ldr(BLOCK, Mem(SP))
    before = (T, U, V, X)
    for half in (CALLEE_SAVED[4:], CALLEE_SAVED[:4]):
        asm.ldmdb(BLOCK, before)
        for word, addend in zip(half, before, strict=True):
            asm.add(word, addend)
        asm.stmdb(f"{BLOCK}!", half)
    asm.pop([*kept, PC])
    asm.label(".Lconstants_end", aligned=True)
    asm.words([f"hbs_sha256_constants + {WORD_BYTES * ROUNDS}"])


def _init(asm: Assembler) -> None:
    words = R[2:7]
    asm.push([*FRONT_END_SAVES, LR])
    asm.adr(R[1], ".Linitial")
    for _ in range(2):
        asm.ldm("r1!", words)
        asm.stm("r0!", words)
    asm.pop([*FRONT_END_SAVES, PC])
    asm.label(".Linitial", aligned=True)
    asm.words([0] * sha256.LENGTH_WORDS + [word.number for word in reversed(sha256.INITIAL)])


def _room(asm: Assembler) -> None:
    """The bytes that the block still takes, from 1 to 64."""
    asm.ubfx(ROOM, LOW, BYTE_SHIFT, BLOCK_BYTES.bit_length() - 1)
    asm.rsb(ROOM, ROOM, BLOCK_BYTES)


def _absorb(asm: Assembler) -> None:
    piece, to = LOW, HIGH
    asm.push([*FRONT_END_SAVES, LR])
    asm.ldrd(LOW, HIGH, Mem(R[0]))
    _room(asm)
    asm.adds(LOW, LOW, LENGTH.lsl(BYTE_SHIFT))
    asm.adc(HIGH, HIGH, LENGTH.lsr(WORD_BITS - BYTE_SHIFT))
    asm.stm("r0!", [LOW, HIGH])
    asm.adds(BLOCK, VALUE_BYTES)
    asm.label(".Lpiece")
    asm.cbz(LENGTH, ".Labsorbed")
    asm.adds(to, BLOCK, ROOM)
    asm.mov(piece, ROOM)
    asm.subs(LENGTH, ROOM)
    asm.it("cc")
    asm.addcc(piece, LENGTH, note="all that is left, which does not fill the block")
    asm.label(".Lbyte_in", aligned=True)
    asm.ldrb(BYTE, Mem(DATA, 1, post=True))
    asm.strb(BYTE, Mem(to, -1, writeback=True))
    asm.subs(piece, 1)
    asm.bne(".Lbyte_in")
    asm.cmp(to, BLOCK)
    asm.bne(".Labsorbed")
    asm.bl(COMPRESS)
    asm.movs(ROOM, BLOCK_BYTES)
    asm.b(".Lpiece")
    asm.label(".Labsorbed")
    asm.pop([*FRONT_END_SAVES, PC])


def _finish(asm: Assembler) -> None:
    """Section 5.1.1."""
    asm.push([*FRONT_END_SAVES, LR])
    asm.ldm("r0!", [LOW, HIGH])
    asm.adds(BLOCK, VALUE_BYTES)
    _room(asm)
    asm.movs(BYTE, FIRST_PADDING_BYTE)
    asm.label(".Lpad")
    asm.subs(ROOM, 1)
    asm.strb(BYTE, Mem(BLOCK, ROOM))
    asm.bne(".Lhas_room")
    asm.bl(COMPRESS)
    asm.movs(ROOM, BLOCK_BYTES)
    asm.label(".Lhas_room")
    asm.movs(BYTE, 0)
    asm.cmp(ROOM, LENGTH_BYTES)
    asm.bne(".Lpad")
    asm.strd(LOW, HIGH, Mem(BLOCK))
    asm.bl(COMPRESS)
    asm.cbz(LENGTH, ".Lfinished")
    asm.label(".Lbyte_out", aligned=True)
    asm.ldrb(BYTE, Mem(BLOCK, -1, writeback=True))
    asm.strb(BYTE, Mem(DATA, 1, post=True))
    asm.subs(LENGTH, 1)
    asm.bne(".Lbyte_out")
    asm.label(".Lfinished")
    asm.pop([*FRONT_END_SAVES, PC])


def _bits(asm: Assembler) -> None:
    asm.ldr(R[0], Mem(R[0]))
    asm.bx(LR)


def kernel() -> Assembler:
    asm = Assembler("SHA-256 (FIPS 180-4), for size.", Needs.ARMV7M)
    with asm.function(COMPRESS, "Takes a state's block, and keeps r0 to r2.", exported=False):
        _compress(asm)
    functions = {"init": _init, "absorb": _absorb, "finish": _finish, "bits": _bits}
    for name, write in functions.items():
        with asm.function(f"{PREFIX}_{name}"):
            write(asm)
    return asm
