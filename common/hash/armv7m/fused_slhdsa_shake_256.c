/* SLH-DSA-SHAKE-256s and 256f. */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_slhdsa_shake_256
#define N_WORDS 8
#define TYPE_FIELD 4
#define F_WORDS 26
#define HASH_F hbs_kernel_shake256_of26
#define H_WORDS 34
#define HASH_H hbs_kernel_shake256_of34
#include "hash/armv7m/keccak_tweak.h"
