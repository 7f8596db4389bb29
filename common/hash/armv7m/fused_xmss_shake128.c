/* XMSS with SHAKE128 and n = 32 (RFC 8391, section 5.1). */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_xmss_shake128
#define HASH hbs_shake128
#define RATE HBS_SHAKE128_RATE
#define N_WORDS 8
#define DOMAIN_WORDS 8
#define PRF_WORDS 34
#define HASH_PRF hbs_kernel_shake128_of34
#define F_WORDS 34
#define HASH_F hbs_kernel_shake128_of34
#define H_WORDS 34
#define HASH_H hbs_kernel_shake128_of34
#include "hash/armv7m/keccak_xmss.h"
