/* SHA-256 (FIPS 180-4) as an hbs_hash, on any flavour's compression function. */
#include "hash/sha2.h"
#include "hash/sha2_buffer.h"
#include "hbs/hash.h"

/* Section 5.3.3. */
const uint32_t hbs_sha256_initial[HBS_SHA2_STATE_WORDS] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};

/* Section 4.2.2. */
const uint32_t hbs_sha256_constants[HBS_SHA256_ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#ifdef __OPTIMIZE_SIZE__

const hbs_hash hbs_sha256 = {hbs_kernel_sha256_compact_init, hbs_kernel_sha256_compact_absorb,
                             hbs_kernel_sha256_compact_finish, sizeof(sha256_state)};

uint32_t hbs_sha256_bits(const void *opaque)
{
    return hbs_kernel_sha256_compact_bits(opaque);
}

#else

uint32_t hbs_sha256_bits(const void *opaque)
{
    return (uint32_t)((const sha256_state *)opaque)->absorbed * 8;
}

static inline void compress_blocks(void *words, const uint8_t *blocks, size_t count)
{
    hbs_kernel_sha256_blocks(words, blocks, count);
}

static inline sha2_buffer buffer_of(sha256_state *state)
{
    return (sha2_buffer){compress_blocks, state->words, &state->absorbed, state->block,
                         sizeof state->block};
}

static void hbs_kernel_sha256_init(void *opaque)
{
    sha256_state *state = opaque;
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        state->words[i] = hbs_sha256_initial[i];
    }
    state->absorbed = 0;
}

static void hbs_kernel_sha256_absorb(void *opaque, const uint8_t *in, size_t length)
{
    sha2_absorb(buffer_of(opaque), in, length);
}

static void hbs_kernel_sha256_finish(void *opaque, uint8_t *out, size_t length)
{
    sha256_state *state = opaque;
    sha2_pad(buffer_of(state));
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        hbs_store_be32(state->block + i * sizeof state->words[i], state->words[i]);
    }
    hbs_copy(out, state->block, length);
}

const hbs_hash hbs_sha256 = {hbs_kernel_sha256_init, hbs_kernel_sha256_absorb,
                             hbs_kernel_sha256_finish, sizeof(sha256_state)};

#endif
