/* XMSS simple with SHAKE256. */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_xmss_simple_shake256
#define N_WORDS 8
#define TYPE_FIELD 3
#define F_WORDS 26
#define HASH_F hbs_kernel_shake256_of26
#include "hash/armv7m/keccak_tweak.h"
