"""SHA-256's compression of whole blocks from memory, unrolled."""

from asmgen.assembler import Assembler
from asmgen.dataflow.code import Code
from asmgen.dataflow.kernel import Kernel, Options, in_registers
from asmgen.dataflow.words import Level, Word, add, variable
from asmgen.sha2.sha256 import BLOCK_BYTES, BLOCK_WORDS, compress_in_memory


def compile_entry(k: Kernel, state: Word, data: Word, end: Word, block_bytes: int) -> Code:
    """Sets these variables from the arguments: a state, the data, and its number of blocks."""
    state_in, data_in, count = given = [variable(Level.HASH) for _ in range(3)]
    end_in = add(data_in, count << block_bytes.bit_length() - 1)
    effects = k.assign_each((state, data, end), (state_in, data_in, end_in))
    return k.block(Level.HASH, in_registers(given), {}, effects)


def kernel(options: Options) -> Assembler:
    k = Kernel("The compression function of SHA-256 (FIPS 180-4, section 6.2.2).", options)
    state, data, end = (k.slot(Level.HASH) for _ in range(3))
    stores = compress_in_memory(state, data.load_big_endian(BLOCK_WORDS), k.tuning)
    body = k.block(Level.HASH, {}, {}, [*stores, *k.advance(data, end, BLOCK_BYTES)])
    enter = compile_entry(k, state, data, end, BLOCK_BYTES)
    with k.function("hbs_kernel_sha256_blocks"):
        k.write(enter)
        k.asm.label(".Lblock", aligned=True)
        k.write(body)
        k.asm.bne(".Lblock")
    return k.asm
