"""Ascon-p[12] (SP 800-232, section 3) on bit-interleaved lanes, with the state in ten registers.

A lane is two words, its even bits and its odd bits, so that a rotation is free in an operand. Two
of the S-box's terms take ORN in place of BIC, which stands in for its NOT. A round is then 54
instructions of one cycle.
"""

from collections.abc import Sequence

from asmgen.assembler import LR, PC, SP, WORD_BYTES, Assembler, Needs, R, Reg, Shifted

LANES, ROUNDS, DIGEST_LANES = 5, 12, 4
INITIAL_VALUE = 0x0000080100CC0002  # of Ascon-Hash256: section 5.1
ROTATIONS = ((19, 28), (61, 39), (1, 6), (10, 17), (7, 41))
CONSTANTS = [0xF0 - 0x0F * number for number in range(ROUNDS)]
_ALL = 2**64 - 1

STATE = R[2:12]
HALVES = STATE[0::2], STATE[1::2]
SCRATCH = R[0], R[12]
POINTER = R[1]
"""The only register that the permutation leaves alone."""
PERMUTE = "hbs_kernel_ascon_permute"


def permuted(lanes: Sequence[int]) -> list[int]:
    """The specification, for the constant states."""
    x = [*lanes]
    for constant in CONSTANTS:
        x = [x[0] ^ x[4], x[1], x[2] ^ constant ^ x[1], x[3], x[4] ^ x[3]]
        x = [x[i] ^ ~x[(i + 1) % LANES] & x[(i + 2) % LANES] for i in range(LANES)]
        x = [x[0] ^ x[4], x[1] ^ x[0], x[2] ^ _ALL, x[3] ^ x[2], x[4]]
        x = [v ^ _ror(v, a) ^ _ror(v, b) for v, (a, b) in zip(x, ROTATIONS, strict=True)]
    return x


def _ror(lane: int, bits: int) -> int:
    return (lane >> bits | lane << 64 - bits) & _ALL


def _sbox(asm: Assembler, x: Sequence[Reg]) -> None:
    def term(out: Reg, lane: int) -> None:
        following, after = x[(lane + 1) % LANES], x[(lane + 2) % LANES]
        if lane in (2, 3):  # both come out complemented, which the last step takes out of lane 3
            asm.orn(out, following, after)
        else:
            asm.bic(out, after, following)

    for to, other in ((0, 4), (4, 3), (2, 1)):
        asm.eor(x[to], x[to], x[other])
    # A term is the same from the next lane's new value, so only one has to be computed ahead.
    term(SCRATCH[1], 3)
    for lane in (0, 2, 4, 1):
        if lane == 1:  # its next lane is a complement by now
            asm.and_(SCRATCH[0], x[2], x[3])
        else:
            term(SCRATCH[0], lane)
        asm.eor(x[lane], x[lane], SCRATCH[0])
    asm.eor(x[3], x[3], SCRATCH[1])
    for to, other in ((1, 0), (0, 4), (3, 2)):
        asm.eor(x[to], x[to], x[other])


def _rotated(halves: Sequence[Reg], bits: int) -> tuple[Shifted, Shifted]:
    even, odd = halves
    if bits % 2:
        return odd.ror(bits // 2), even.ror(bits // 2 + 1)
    return even.ror(bits // 2), odd.ror(bits // 2)


def _halves_of(lane: int) -> list[int]:
    bits = f"{lane:064b}"
    return [int(bits[1::2], 2), int(bits[::2], 2)]


def _write_permutation(asm: Assembler) -> None:
    with asm.function(PERMUTE, "On r2 to r11. It changes r0 and r12.", exported=False):
        for constant in CONSTANTS:
            for x, part in zip(HALVES, _halves_of(constant), strict=True):
                asm.eor(x[2], x[2], part)
                _sbox(asm, x)
            for lane, (first, second) in zip(zip(*HALVES, strict=True), ROTATIONS, strict=True):
                for out, half, term in zip(
                    SCRATCH, lane, _rotated(lane, second - first), strict=True
                ):
                    asm.eor(out, half, term)
                for half, term in zip(lane, _rotated(SCRATCH, first), strict=True):
                    asm.eor(half, half, term)
        asm.bx(LR)


def _write_interleaving(asm: Assembler, word: Reg, upper: bool) -> None:
    """Adds a word of a block to its half of both of the rate's words (Hacker's Delight, 7-2)."""
    for distance, mask in ((1, 0x22222222), (2, 0x0C0C0C0C), (4, 0x00F000F0), (8, 0x0000FF00)):
        asm.eor(LR, word, word.lsr(distance))
        asm.and_(LR, LR, mask)
        asm.eor(word, word, LR)
        asm.eor(word, word, LR.lsl(distance))
    even, odd = STATE[:2]
    asm.lsl(LR, word, 16)
    asm.eor(even, even, LR if upper else LR.lsr(16))
    asm.lsr(LR, word, 16)
    asm.eor(odd, odd, LR.lsl(16) if upper else LR)


def _write_blocks(asm: Assembler, name: str, summary: str, are_bytes: bool, squeezes: bool) -> None:
    """Its arguments are the state, the blocks, their count and, if it squeezes, the digest."""
    with asm.function(name, summary):
        asm.add(R[2], POINTER, R[2].lsl(3))
        if not squeezes:
            asm.mov(R[3], R[0], note="where the result goes")
        asm.push([*R[2:12], LR])
        asm.ldm(R[0], STATE)
        asm.label(f".L{name}", aligned=True)
        asm.load_words(SCRATCH, POINTER)
        asm.add(POINTER, POINTER, 2 * WORD_BYTES)
        for half, word in enumerate(SCRATCH):
            if are_bytes:
                _write_interleaving(asm, word, upper=bool(half))
            else:
                asm.eor(STATE[half], STATE[half], word)
        asm.bl(PERMUTE)
        asm.ldr(R[0], SP.word(0))
        asm.cmp(R[0], POINTER)
        asm.bne(f".L{name}")
        asm.pop(R[:2])
        for lane in range(DIGEST_LANES if squeezes else 0):
            if lane:
                asm.bl(PERMUTE)
            asm.store_words(STATE[:2], POINTER, 2 * lane)
        if not squeezes:
            asm.stm(POINTER, STATE)
        asm.pop([*R[4:12], PC])


def _write_state(asm: Assembler, name: str, summary: str, prefix: bytes) -> None:
    lanes = permuted([INITIAL_VALUE, 0, 0, 0, 0])
    for at in range(0, len(prefix), 8):
        lanes = permuted([lanes[0] ^ int.from_bytes(prefix[at : at + 8], "little"), *lanes[1:]])
    with asm.table(name, summary, exported=True):
        asm.words((half for lane in lanes for half in _halves_of(lane)), per_line=2)


def kernel() -> Assembler:
    asm = Assembler("Ascon-p[12] on bit-interleaved lanes.", Needs.ARMV7M, wide=True)
    _write_permutation(asm)
    _write_blocks(asm, "hbs_kernel_ascon_blocks", "See ascon.h.", are_bytes=True, squeezes=False)
    for part, squeezes in (("absorb", False), ("digest", True)):
        _write_blocks(asm, f"hbs_kernel_ascon_{part}", "See words.h.", False, squeezes)
    _write_state(asm, "hbs_ascon_initial", "", b"")
    _write_state(asm, "hbs_ascon_after_f_prefix", "After XMSS's toByte(0, 32).", bytes(32))
    _write_state(asm, "hbs_ascon_after_h_prefix", "After toByte(1, 32).", (1).to_bytes(32))
    return asm


FILES = {"hashes/ascon/armv7m/ascon.S": kernel}
