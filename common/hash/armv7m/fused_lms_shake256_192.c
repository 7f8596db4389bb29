/* LMS with SHAKE256 and n = 24 (SP 800-208, section 4.4). */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_lms_shake256_192
#define N_WORDS 6
#define HASH_CHAIN hbs_kernel_shake256_192_lms
#include "hash/armv7m/keccak_lms.h"
