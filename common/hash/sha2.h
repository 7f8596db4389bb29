/* The compression functions of SHA-256 and SHA-512 (FIPS 180-4), and their constants. */
#ifndef HBS_SHA2_H
#define HBS_SHA2_H

#include <stddef.h>
#include <stdint.h>

#include "hbs/compiler.h"

#ifndef __OPTIMIZE_SIZE__
#define HBS_SHA2_UNROLL HBS_UNROLL(80)
#else
#define HBS_SHA2_UNROLL
#endif

/* FIPS 180-4, figure 1 and section 6. */
enum {
    HBS_SHA2_STATE_WORDS = 8,
    HBS_SHA2_BLOCK_WORDS = 16,
    HBS_SHA256_BLOCK_BYTES = 64,
    HBS_SHA256_ROUNDS = 64,
    HBS_SHA512_BLOCK_BYTES = 128,
    HBS_SHA512_ROUNDS = 80
};

extern const uint32_t hbs_sha256_initial[HBS_SHA2_STATE_WORDS];
extern const uint32_t hbs_sha256_constants[HBS_SHA256_ROUNDS];
extern const uint64_t hbs_sha512_initial[HBS_SHA2_STATE_WORDS];
extern const uint64_t hbs_sha512_constants[HBS_SHA512_ROUNDS];

/* Compresses count >= 1 blocks, at any alignment, into state. Each flavour defines these. */
void hbs_kernel_sha256_blocks(uint32_t state[HBS_SHA2_STATE_WORDS], const uint8_t *blocks,
                              size_t count);
void hbs_kernel_sha512_blocks(uint64_t state[HBS_SHA2_STATE_WORDS], const uint8_t *blocks,
                              size_t count);

/* Compresses one block, aligned to 4 bytes, and may overwrite it. Builds for size use no other. */
void hbs_kernel_sha256_own_block(uint32_t state[HBS_SHA2_STATE_WORDS], uint8_t *block);

#endif
