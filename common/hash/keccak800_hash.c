/* Research hashes on Keccak-p[800], padded as SHAKE is. docs/reference/variants.md defines them. */
#include "hash/keccak.h"

#define DEFINE_HASH(name, permute, rate)                                                         \
    static const hbs_sponge name##_sponge = {                                                    \
        permute, hbs_words_xor, hbs_words_extract, HBS_KECCAK800_BYTES, rate, HBS_SUFFIX_SHAKE}; \
    HBS_DEFINE_SPONGE_HASH(name, name##_sponge, HBS_KECCAK800_BYTES)

DEFINE_HASH(hbs_keccak800r22, hbs_kernel_keccak800r22_permute, HBS_KECCAK800_RATE);
DEFINE_HASH(hbs_keccak800r12, hbs_kernel_keccak800r12_permute, HBS_KECCAK800_RATE);
DEFINE_HASH(hbs_keccak800r22_rate512, hbs_kernel_keccak800r22_permute, HBS_KECCAK800_RATE_512);
DEFINE_HASH(hbs_keccak800r12_rate512, hbs_kernel_keccak800r12_permute, HBS_KECCAK800_RATE_512);
