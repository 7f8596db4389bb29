/* The first include of every file that computes on a secret.
 *
 * The Cortex-M3's long multiplications end early for small operands, and on a core that has none
 * the compiler's routine may branch. Verification keeps them, because they are faster. The signer
 * gets a second copy of all that multiplies, secret.c, which makes each product from 16-bit halves.
 * Only the cores below are trusted to need no such copy. With Thumb-1 the halves are the faster
 * way, so there verification uses them too, and one copy serves both. */
#ifndef HBS_ECDSA_SECRET_H
#define HBS_ECDSA_SECRET_H

#include "hbs/compiler.h"

#if !(defined(__ARM_ARCH_7EM__) || defined(__x86_64__) || defined(__aarch64__) || HBS_THUMB_1)

#ifdef HBS_ECDSA_NUMBER_H
#error "include ecdsa/secret.h before ECDSA's other headers"
#endif

#define P256_BY_HALVES
#define hbs_p256_montgomery hbs_p256_secret_montgomery
#define hbs_p256_invert hbs_p256_secret_invert
#define hbs_field_multiply hbs_field_secret_multiply
#define hbs_field_square hbs_field_secret_square
#define hbs_p256_rescale hbs_p256_secret_rescale
#define hbs_p256_double hbs_p256_secret_double
#define hbs_p256_add_distinct hbs_p256_secret_add_distinct
#define hbs_p256_make_odd hbs_p256_secret_make_odd
#define hbs_p256_comb_digit hbs_p256_secret_comb_digit

#endif

#endif
