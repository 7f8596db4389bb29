"""The compression of whole blocks from memory."""

from asmgen.assembler import Assembler, Needs, R
from asmgen.sha2.looped.dense import Dense
from asmgen.sha2.looped.frame import Frame, Words
from asmgen.sha2.looped.loops import ONE
from asmgen.sha2.sha256 import BLOCK_BYTES

BLOCKS = "hbs_kernel_sha256_blocks"


def kernel() -> Assembler:
    asm = Dense("SHA-256's compression of whole blocks from memory, on the loops.", Needs.ARMV7EM)
    frame = Frame(asm, BLOCKS)
    with frame.function(exported=True), frame.constants_for(R[2]) as constants:
        block, end = R[1:3]
        asm.add(end, block, end.lsl(BLOCK_BYTES.bit_length() - 1))
        state, saved, _end = frame.save(R[:3])
        frame.move_sp(frame.after_rounds)
        back = frame.set_return()
        asm.mov(ONE, 1)
        again = frame.label_here()
        frame.open_block()
        frame.compress_bytes(Words(block), Words(state), constants, back)
        frame.load([block, end], saved)
        asm.add(block, block, BLOCK_BYTES)
        frame.store([block], saved)
        asm.cmp(block, end)
        asm.bne(again)
    return asm
