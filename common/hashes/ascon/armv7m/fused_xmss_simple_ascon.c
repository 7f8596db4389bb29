/* The simple variant of XMSS on Ascon. */
#define FUSED hbs_fused_xmss_simple_ascon
#define N_WORDS 8
#define IS_SLHDSA 0
#include "tweak.h"
