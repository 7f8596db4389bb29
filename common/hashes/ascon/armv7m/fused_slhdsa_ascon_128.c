/* SLH-DSA on Ascon, with n = 16. */
#define FUSED hbs_fused_slhdsa_ascon_128
#define N_WORDS 4
#define IS_SLHDSA 1
#include "tweak.h"
