/* SHA-256's compression with the processor's instructions, or in portable C where it has none. */
#include "hash/host/sha256_cpu.h"

#if HBS_SHA256_CPU
/* This file takes the portable one's place in the build, so it brings that in, renamed. */
static void portable_blocks(uint32_t state[HBS_SHA2_STATE_WORDS], const uint8_t *blocks,
                            size_t count);
#define hbs_kernel_sha256_blocks portable_blocks
#endif

#include "hash/portable/sha256_blocks.c" /* NOLINT(bugprone-suspicious-include) */

#if HBS_SHA256_CPU
#undef hbs_kernel_sha256_blocks

SHA256_TARGET static void cpu_blocks(uint32_t *words, const uint8_t *blocks, size_t count)
{
    sha256_quad state[2] = {sha256_cpu_load(words), sha256_cpu_load(words + SHA256_QUAD_WORDS)};
    for (; count > 0; count--, blocks += HBS_SHA256_BLOCK_BYTES) {
        sha256_quad block[SHA256_BLOCK_QUADS];
        HBS_SHA2_UNROLL
        for (size_t i = 0; i < SHA256_BLOCK_QUADS; i++) {
            block[i] = sha256_cpu_load(blocks + i * SHA256_QUAD_BYTES);
        }
        sha256_cpu_block(state, block);
    }
    sha256_cpu_store(words, state[0]);
    sha256_cpu_store(words + SHA256_QUAD_WORDS, state[1]);
}

void hbs_kernel_sha256_blocks(uint32_t state[HBS_SHA2_STATE_WORDS], const uint8_t *blocks,
                              size_t count)
{
    (hbs_cpu_features & HBS_CPU_SHA ? cpu_blocks : portable_blocks)(state, blocks, count);
}
#endif
