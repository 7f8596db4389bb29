/* Sponges on the library's Keccak-p[800, 12]. docs/reference/variants.md defines them. */
#include "hash/keccak.h"

HBS_DEFINE_KECCAK800_HASH(hbs_keccak800r12, hbs_kernel_keccak800r12_permute, HBS_KECCAK800_RATE);
HBS_DEFINE_KECCAK800_HASH(hbs_keccak800r12_rate512, hbs_kernel_keccak800r12_permute,
                          HBS_KECCAK800_RATE_512);
