/* LMS with SHAKE256 and n = 32 (SP 800-208, section 4.3). */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_lms_shake256
#define N_WORDS 8
#define HASH_CHAIN hbs_kernel_shake256_lms
#include "hash/armv7m/keccak_lms.h"
