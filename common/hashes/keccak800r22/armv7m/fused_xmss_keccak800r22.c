/* XMSS with Keccak-p[800, 22]. */
#include "hash/armv7m/keccak800_words.h"

#define FUSED hbs_fused_xmss_keccak800r22
#define HASH hbs_keccak800r22
#define RATE HBS_KECCAK800_RATE
#define N_WORDS 8
#define DOMAIN_WORDS 8
#define PRF_WORDS 25
#define HASH_PRF(out, state) hbs_kernel_keccak800_of_state(out, state, 22)
#define F_WORDS 25
#define HASH_F(out, message) hbs_kernel_keccak800_of25(out, message, 22)
#define H_WORDS 33
#define HASH_H(out, message) hbs_kernel_keccak800_of33(out, message, 22)
#include "hash/armv7m/keccak_xmss.h"
