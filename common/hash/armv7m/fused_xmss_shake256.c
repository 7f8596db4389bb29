/* XMSS with SHAKE256 and n = 32 (SP 800-208, section 5.3). */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_xmss_shake256
#define HASH hbs_shake256
#define RATE HBS_SHAKE256_RATE
#define N_WORDS 8
#define DOMAIN_WORDS 8
#define PRF_WORDS 26
#define HASH_PRF hbs_kernel_shake256_of26
#define F_WORDS 26
#define HASH_F hbs_kernel_shake256_of26
#define H_WORDS 34
#define HASH_H hbs_kernel_shake256_of34
#include "hash/armv7m/keccak_xmss.h"
