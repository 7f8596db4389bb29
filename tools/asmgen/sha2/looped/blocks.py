"""The compression of whole blocks from memory."""

from asmgen.assembler import Assembler, R
from asmgen.sha2.looped.dense import Dense
from asmgen.sha2.looped.frame import Words, function
from asmgen.sha2.sha256 import BLOCK_BYTES

BLOCKS = "hbs_kernel_sha256_blocks"


def kernel() -> Assembler:
    asm = Dense("SHA-256's compression of whole blocks from memory, on the loops.")
    with function(asm, BLOCKS, exported=True) as frame, frame.constants_for(R[2]) as constants:
        state, block, _count = frame.save(R[:3])
        again = frame.label_here()
        frame.open_block()
        frame.compress_bytes(Words(R[1]), Words(state), constants)
        frame.load(R[1:3], block)
        asm.add(R[1], R[1], BLOCK_BYTES)
        asm.sub(R[2], R[2], 1)
        frame.store(R[1:3], block)
        frame.move_sp(state)
        asm.cmp(R[2], 0)
        asm.bne_w(again)
    return asm
