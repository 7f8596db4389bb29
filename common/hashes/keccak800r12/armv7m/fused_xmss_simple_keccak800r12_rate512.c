/* XMSS simplepre with Keccak-p[800, 12]. */
#include "hash/armv7m/keccak800_words.h"

#define FUSED hbs_fused_xmss_simple_keccak800r12_rate512
#define N_WORDS 8
#define TYPE_FIELD 3
#define F_WORDS 25
#define HASH_F(out, message) hbs_kernel_keccak800_rate512_of25(out, message, 12)
#include "hash/armv7m/keccak_tweak.h"
