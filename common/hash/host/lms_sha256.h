/* LM-OTS chains on SHA-256 for the host. Each step's digest goes straight into the next block.
 *
 * The includer defines FUSED, the name of the hbs_fused, and N, the bytes of a value. */
#include "hash/bytes.h"
#include "hash/fused.h"
#include "hash/host/sha256_cpu.h"
#include "hash/sha2_buffer.h"

/* RFC 8554, algorithm 1: a step hashes I, q, i, j and the value. They fit one block. */
enum {
    LMS_Q_AT = 16,
    LMS_CHAIN_AT = 20,
    LMS_STEP_AT = 22,
    LMS_VALUE_AT = 23,
    SHA256_LENGTH_AT = 56 /* FIPS 180-4, section 5.1.1 */
};

#if HBS_SHA256_CPU
/* The value stays in registers. It starts this far before a quad of the block does. */
enum {
    LMS_SHIFT = 2 * SHA256_QUAD_BYTES - LMS_VALUE_AT
};

SHA256_TARGET static inline void lms_cpu_steps(uint8_t *bytes, uint32_t steps)
{
    static const uint8_t next_step[SHA256_QUAD_BYTES] = {[SHA256_QUAD_BYTES - 1] = 1};
    uint8_t kept[SHA256_QUAD_BYTES] = {0}; /* which of the digest's second half is value */
    for (size_t i = SHA256_QUAD_BYTES; i < N; i++) {
        kept[i - SHA256_QUAD_BYTES] = UINT8_MAX;
    }
    uint8_t *value = bytes + LMS_VALUE_AT;
    sha256_quad prefix = sha256_cpu_load(value - SHA256_QUAD_BYTES);
    sha256_quad low = sha256_cpu_load(value);
    sha256_quad high = sha256_cpu_load(value + SHA256_QUAD_BYTES);
    const sha256_quad mask = sha256_cpu_load(kept);
    const sha256_quad padding = high & ~mask;
    const sha256_quad last = sha256_cpu_load(bytes + HBS_SHA256_BLOCK_BYTES - SHA256_QUAD_BYTES);
    const sha256_quad suffix = SHA256_CPU_SPLICE(last, last, SHA256_QUAD_BYTES - LMS_SHIFT);

    for (; steps > 0; steps--) {
        sha256_quad block[SHA256_BLOCK_QUADS] = {
            sha256_cpu_load(bytes),
            SHA256_CPU_SPLICE(prefix, low, LMS_SHIFT),
            SHA256_CPU_SPLICE(low, high, LMS_SHIFT),
            SHA256_CPU_SPLICE(high, suffix, LMS_SHIFT),
        };
        sha256_quad state[2] = {sha256_cpu_load(hbs_sha256_initial),
                                sha256_cpu_load(hbs_sha256_initial + SHA256_QUAD_WORDS)};
        sha256_cpu_block(state, block);
        low = sha256_cpu_swap(state[0]);
        high = (sha256_cpu_swap(state[1]) & mask) | padding;
        prefix = sha256_cpu_add(prefix, sha256_cpu_load(next_step));
    }
    sha256_cpu_store(value, low);
    sha256_cpu_store(value + SHA256_QUAD_BYTES, high);
}
#endif

static inline void lms_steps(uint8_t *block, uint32_t steps)
{
#if HBS_SHA256_CPU
    if (hbs_cpu_features & HBS_CPU_SHA) {
        lms_cpu_steps(block, steps);
        return;
    }
#endif
    for (; steps > 0; steps--, block[LMS_STEP_AT]++) {
        uint32_t state[HBS_SHA2_STATE_WORDS];
        hbs_copy(state, hbs_sha256_initial, sizeof state);
        hbs_kernel_sha256_blocks(state, block, 1);
        for (size_t i = 0; i < N / sizeof state[0]; i++) {
            hbs_store_be32(block + LMS_VALUE_AT + i * sizeof state[0], state[i]);
        }
    }
}

static void lms_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                      uint32_t steps)
{
    uint8_t block[HBS_SHA256_BLOCK_BYTES] = {0};
    hbs_copy(block, place->seed, LMS_Q_AT);
    hbs_store_be32(block + LMS_Q_AT, place->leaf);
    block[LMS_CHAIN_AT] = (uint8_t)(chain >> 8);
    block[LMS_CHAIN_AT + 1] = (uint8_t)chain;
    block[LMS_STEP_AT] = (uint8_t)first;
    hbs_copy(block + LMS_VALUE_AT, value, N);
    block[LMS_VALUE_AT + N] = SHA2_FIRST_PADDING_BYTE;
    hbs_store_be64(block + SHA256_LENGTH_AT, 8 * (LMS_VALUE_AT + N));
    lms_steps(block, steps);
    hbs_copy(value, block + LMS_VALUE_AT, N);
}

extern const hbs_fused FUSED;
const hbs_fused FUSED = {.chain = lms_chain};
