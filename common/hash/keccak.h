/* The Keccak permutations (FIPS 202, section 3), which each flavour provides. */
#ifndef HBS_KECCAK_H
#define HBS_KECCAK_H

#include "hash/sponge.h"

enum {
    HBS_KECCAK1600_BYTES = 200,
    HBS_KECCAK800_BYTES = 100,
    HBS_SHAKE128_RATE = 168, /* FIPS 202, section 6.2 */
    HBS_SHAKE256_RATE = 136,
    HBS_KECCAK800_RATE = 68,    /* a capacity of 256 bits */
    HBS_KECCAK800_RATE_512 = 64 /* for XMSS simplepre, whose prefix then fills a block */
};

/* The research hashes of hashes/keccak800r22 and keccak800r12. */
HBS_DECLARE_HASH(hbs_keccak800r22);
HBS_DECLARE_HASH(hbs_keccak800r12);
HBS_DECLARE_HASH(hbs_keccak800r22_rate512);
HBS_DECLARE_HASH(hbs_keccak800r12_rate512);

/* Keccak-f[1600]. The state's layout is the flavour's own: reach it through these alone. */
void hbs_kernel_keccak1600_permute(void *state);
void hbs_keccak1600_xor(void *state, const uint8_t *in, size_t offset, size_t length);
void hbs_keccak1600_extract(const void *state, uint8_t *out, size_t offset, size_t length);

/* Keccak-p[800, 22] and Keccak-p[800, 12], on 25 words in the standard's order. */
void hbs_kernel_keccak800r22_permute(void *state);
void hbs_kernel_keccak800r12_permute(void *state);

/* Defines one of those hashes, which pad as SHAKE does. */
#define HBS_DEFINE_KECCAK800_HASH(name, permute, rate)                                           \
    static const hbs_sponge name##_sponge = {                                                    \
        permute, hbs_words_xor, hbs_words_extract, HBS_KECCAK800_BYTES, rate, HBS_SUFFIX_SHAKE}; \
    HBS_DEFINE_SPONGE_HASH(name, name##_sponge, HBS_KECCAK800_BYTES)

/* Initialises an hbs_sponge: SHA3-256 is HBS_KECCAK1600_SPONGE(136, HBS_SUFFIX_SHA3). */
#define HBS_KECCAK1600_SPONGE(rate, suffix) \
    {hbs_kernel_keccak1600_permute,         \
     hbs_keccak1600_xor,                    \
     hbs_keccak1600_extract,                \
     HBS_KECCAK1600_BYTES,                  \
     rate,                                  \
     suffix}

#endif
