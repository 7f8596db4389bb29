"""ChaCha's permutation with 12 rounds (Bernstein, 2008), and the hashes that are made of it."""

from asmgen.chacha12 import sphincs, xmss

FILES = {
    "hash/armv7m/chacha12.S": sphincs.kernels,
    "hash/armv7m/fused_xmss_chacha12.S": xmss.kernel,
}
