/* What the fused kernels on Keccak are built from: the functions that tools/asmgen/keccak
 * generates, and work on whole lanes.
 *
 * Messages and digests are in the state's layout: see keccak1600_words.h and keccak800_words.h. */
#ifndef HBS_KECCAK_KERNELS_H
#define HBS_KECCAK_KERNELS_H

#include "hash/bytes.h"
#include "hash/fused.h"
#include "hash/keccak.h"

enum {
    DIGEST_WORDS = 8,
    LMS_PREFIX_WORDS = 6, /* I, q, i and two zero bytes */
    LMS_WORDS = DIGEST_WORDS + LMS_PREFIX_WORDS
};

/* The digest of a message that ends with the padding's first byte, then zeros up to the number of
 * words in the name. The kernel adds the padding's last bit. digest may lie inside message. */
void hbs_kernel_shake256_of18(uint32_t digest[DIGEST_WORDS], const uint32_t message[18]);
void hbs_kernel_shake256_of26(uint32_t digest[DIGEST_WORDS], const uint32_t message[26]);
void hbs_kernel_shake256_of34(uint32_t digest[DIGEST_WORDS], const uint32_t message[34]);
void hbs_kernel_shake128_of34(uint32_t digest[DIGEST_WORDS], const uint32_t message[34]);

/* The same with Keccak-p[800], where these make two blocks. rounds is 22 or 12. */
void hbs_kernel_keccak800_of25(uint32_t digest[DIGEST_WORDS], const uint32_t message[25],
                               uint32_t rounds);
void hbs_kernel_keccak800_of33(uint32_t digest[DIGEST_WORDS], const uint32_t message[33],
                               uint32_t rounds);
void hbs_kernel_keccak800_rate512_of25(uint32_t digest[DIGEST_WORDS], const uint32_t message[25],
                                       uint32_t rounds);

/* The same from a state that has absorbed all this already. */
void hbs_kernel_keccak800_of_state(uint32_t digest[DIGEST_WORDS], const uint32_t state[25],
                                   uint32_t rounds);

/* The steps from first to end - 1, modulo 256. words holds the value, then the prefix. */
void hbs_kernel_shake256_lms(uint32_t words[LMS_WORDS], uint32_t first, uint32_t end);
void hbs_kernel_shake256_192_lms(uint32_t words[LMS_WORDS], uint32_t first, uint32_t end);
void hbs_kernel_keccak800_lms(uint32_t words[LMS_WORDS], uint32_t first, uint32_t end,
                              uint32_t rounds);

#define INLINE HBS_ALWAYS_INLINE static inline
#define UNROLLED HBS_UNROLL(66)

/* These are the same in either width's layout. Counts are constants, so the loops unroll. */
INLINE void copy_words(uint32_t *out, const uint32_t *in, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] = in[i];
    }
}

INLINE void zero_words(uint32_t *out, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] = 0;
    }
}

INLINE void xor_words(uint32_t *out, const uint32_t *in, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] ^= in[i];
    }
}

#endif
