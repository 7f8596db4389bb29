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

typedef struct {
    uint32_t words[HBS_SHA2_STATE_WORDS];
    uint64_t absorbed;
    uint8_t block[HBS_SHA256_BLOCK_BYTES];
} sha256_state;

/* The length that a state of hbs_sha256 would put into its padding, modulo 2^32. */
uint32_t hbs_sha256_bits(const void *opaque);

/* The members of hbs_sha256 in a build for size. The state is as large as a sha256_state, but its
 * layout is the flavour's own. */
uint32_t hbs_kernel_sha256_compact_bits(const void *opaque);
void hbs_kernel_sha256_compact_init(void *opaque);
void hbs_kernel_sha256_compact_absorb(void *opaque, const uint8_t *in, size_t length);
void hbs_kernel_sha256_compact_finish(void *opaque, uint8_t *out, size_t length);

#endif
