/* XMSS with SHAKE256 and n = 64 (RFC 8391, section 5.1), whose long messages and digests go
 * through the plain permutation. */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_xmss_shake256_512
#define HASH hbs_shake256
#define RATE HBS_SHAKE256_RATE
#define N_WORDS 16
#define DOMAIN_WORDS 16

enum {
    RATE_WORDS = RATE / 4
};

/* Adds the last bit of the padding, and squeezes. */
static void hbs_kernel_finish(uint32_t out[N_WORDS], uint32_t state[STATE_WORDS])
{
    add_word(state, RATE_WORDS - 1, (uint32_t)HBS_SPONGE_LAST_BIT << 24);
    hbs_kernel_keccak1600_permute(state);
    copy_words(out, state, N_WORDS);
}

static void hbs_kernel_of_state(uint32_t out[N_WORDS], const uint32_t absorbed[STATE_WORDS])
{
    uint32_t state[STATE_WORDS];
    copy_words(state, absorbed, STATE_WORDS);
    hbs_kernel_finish(out, state);
}

INLINE void of_two_blocks(uint32_t out[N_WORDS], const uint32_t *message, size_t words)
{
    uint32_t state[STATE_WORDS];
    copy_words(state, message, RATE_WORDS);
    zero_words(state + RATE_WORDS, STATE_WORDS - RATE_WORDS);
    hbs_kernel_keccak1600_permute(state);
    xor_words(state, message + RATE_WORDS, words - RATE_WORDS);
    hbs_kernel_finish(out, state);
}

#define PRF_WORDS STATE_WORDS
#define HASH_PRF hbs_kernel_of_state
#define F_WORDS 50
#define HASH_F(out, message) of_two_blocks(out, message, F_WORDS)
#define H_WORDS 66
#define HASH_H(out, message) of_two_blocks(out, message, H_WORDS)
#include "hash/armv7m/keccak_xmss.h"
