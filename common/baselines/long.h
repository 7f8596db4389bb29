/* Arithmetic modulo a long number, for RSA and Diffie-Hellman. long_kernels.h defines a number and
 * R. No branch or address depends on a value, and an output may be the same object as an input. */
#ifndef HBS_LONG_H
#define HBS_LONG_H

#include "api.h"
#include "baselines/long_kernels.h"

/* Of the longest number. */
#define LONG_BYTES (HBS_MODULUS_BITS / 8)
#define LONG_WORDS (HBS_MODULUS_BITS / LONG_WORD_BITS)

/* An exponent is taken four bits at a time. With five, reading the table costs more than it saves.
 */
#define LONG_WINDOW 4
#define LONG_POWERS (1U << LONG_WINDOW)

/* Both are big-endian. */
void hbs_long_decode(uint32_t *out, const uint8_t *in, size_t words);
void hbs_long_encode(uint8_t *out, const uint32_t *a, size_t words);

/* out += b & mask, and out -= b & mask, modulo R. They return the carry and the borrow. */
uint32_t hbs_long_add(uint32_t *out, const uint32_t *b, uint32_t mask, size_t words);
uint32_t hbs_long_subtract(uint32_t *out, const uint32_t *b, uint32_t mask, size_t words);
#define LONG_ALWAYS UINT32_MAX

/* 1 if a is below b, and else 0. */
uint32_t hbs_long_is_below(const uint32_t *a, const uint32_t *b, size_t words);

long_modulus hbs_long_modulus(const uint32_t *value, size_t words, bool is_public);

/* Brings any number below m. */
void hbs_long_normalise(uint32_t *a, const long_modulus *m);

/* Adds a * b to a number. The sum is twice as long. */
void hbs_long_multiply(uint32_t *total, const uint32_t *a, const uint32_t *b,
                       const long_modulus *m);

/* The rest give a number that is right modulo m, and may be above it. */

/* a * b / R. It is quicker if a and b are the same object. */
void hbs_long_montgomery(uint32_t *out, const uint32_t *a, const uint32_t *b,
                         const long_modulus *m);

void hbs_long_r_squared(uint32_t *out, const long_modulus *m);

/* Replaces x * R by the plain x^exponent, which is below m. The exponent is big-endian, and the
 * table is room for LONG_POWERS numbers. */
void hbs_long_power(uint32_t *x, const uint8_t *exponent, size_t exponent_bytes, uint32_t *table,
                    const long_modulus *m);

#endif
