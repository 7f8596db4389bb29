/* SLH-DSA-SHAKE-128s and 128f. */
#include "hash/armv7m/keccak1600_words.h"

#define FUSED hbs_fused_slhdsa_shake_128
#define N_WORDS 4
#define TYPE_FIELD 4
#define F_WORDS 18
#define HASH_F hbs_kernel_shake256_of18
#define H_WORDS 26
#define HASH_H hbs_kernel_shake256_of26
#include "hash/armv7m/keccak_tweak.h"
