"""Gimli (Bernstein and others, CHES 2017): the permutation, and chains of Gimli-Hash."""

from asmgen.assembler import Needs
from asmgen.gimli import lms, permutation, xmss

FILES = {
    "hashes/gimli/armv7m/gimli.S": permutation.unrolled,
    "hashes/gimli/small/gimli.S": permutation.compact,
    "hashes/gimli/armv7m/fused_lms_gimli.S": lambda: lms.kernel(Needs.ARMV7M),
    "hashes/gimli/fpu/fused_lms_gimli.S": lambda: lms.kernel(Needs.ARMV7EM_FPU),
    "hashes/gimli/armv7m/gimli_xmss_chains.S": xmss.kernels,
}
