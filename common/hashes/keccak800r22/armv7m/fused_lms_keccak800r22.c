/* LMS with Keccak-p[800, 22]. */
#include "hash/armv7m/keccak800_words.h"

#define FUSED hbs_fused_lms_keccak800r22
#define N_WORDS 8
#define HASH_CHAIN(words, first, end) hbs_kernel_keccak800_lms(words, first, end, 22)
#include "hash/armv7m/keccak_lms.h"
