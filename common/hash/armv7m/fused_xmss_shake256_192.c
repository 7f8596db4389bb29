/* XMSS with SHAKE256 and n = 24 (SP 800-208, section 5.4). */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_xmss_shake256_192
#define HASH hbs_shake256
#define RATE HBS_SHAKE256_RATE
#define N_WORDS 6
#define DOMAIN_WORDS 1
#define PRF_WORDS 18
#define HASH_PRF hbs_kernel_shake256_of18
#define F_WORDS 18
#define HASH_F hbs_kernel_shake256_of18
#define H_WORDS 26
#define HASH_H hbs_kernel_shake256_of26
#include "hash/armv7m/keccak_xmss.h"
