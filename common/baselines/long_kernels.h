/* The two halves of Montgomery's multiplication, at any length: a flavour's long_kernels.S, or its
 * twin portable/long_kernels.c. No branch or address depends on a value.
 *
 * A number is m->words words, the least significant first, and R is 2^(32 m->words). */
#ifndef HBS_LONG_KERNELS_H
#define HBS_LONG_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LONG_WORD_BITS 32
#define LONG_STRIP 4

typedef struct {
    const uint32_t *value;     /* odd, and above R / 2 */
    size_t words;              /* a multiple of 16 */
    uint32_t negative_inverse; /* -1/m mod 2^32 */
    bool is_public;            /* so is every operand, and a product's time may depend on them */
} long_modulus;

/* Returns the bit that overflows. It shifts, since GCC would make a long product of a + a. */
static inline uint32_t hbs_long_double(uint32_t *a, size_t words)
{
    uint32_t carry = 0;
    for (size_t i = 0; i < words; i++) {
        const uint32_t word = a[i];
        a[i] = word << 1 | carry;
        carry = word >> (LONG_WORD_BITS - 1);
    }
    return carry;
}

/* Adds strip * b to a number. The sum's further LONG_STRIP words replace those above it. */
void hbs_long_add_product(uint32_t *total, const uint32_t strip[LONG_STRIP], const uint32_t *b,
                          const long_modulus *m);

/* The total is twice a number's length. */
void hbs_long_square(uint32_t *total, const uint32_t *a, const long_modulus *m);

/* total / R modulo m: below R, but not always below m. The total is destroyed. */
void hbs_long_reduce(uint32_t *out, uint32_t *total, const long_modulus *m);

#endif
