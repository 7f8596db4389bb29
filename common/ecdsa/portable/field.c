#include "ecdsa/field.h"

#include <stddef.h>

/* Adds p to a if the bit is set, and returns the carry. */
static uint32_t add_prime_if(p256_number *a, uint32_t bit)
{
    p256_number larger;
    uint32_t carry = hbs_p256_add(&larger, a, &hbs_p256_prime.value);
    hbs_p256_copy_if(a, &larger, p256_mask_of(bit));
    return carry & bit;
}

void hbs_field_add(p256_number *out, const p256_number *a, const p256_number *b)
{
    hbs_p256_reduce(out, hbs_p256_add(out, a, b), &hbs_p256_prime.value);
}

void hbs_field_subtract(p256_number *out, const p256_number *a, const p256_number *b)
{
    add_prime_if(out, hbs_p256_subtract(out, a, b));
}

void hbs_field_subtract_twice(p256_number *out, const p256_number *a, const p256_number *b)
{
    p256_number once; /* of b + b, GCC would make a long product */
    hbs_field_subtract(&once, a, b);
    hbs_field_subtract(out, &once, b);
}

void hbs_field_three_halves(p256_number *out, const p256_number *a)
{
    p256_number half = *a;
    uint32_t above = add_prime_if(&half, a->word[0] & 1);
    for (size_t i = P256_WORDS; i-- > 0;) {
        uint32_t word = half.word[i];
        half.word[i] = word >> 1 | above << (P256_WORD_BITS - 1);
        above = word;
    }
    hbs_field_add(out, a, &half);
}

void hbs_field_multiply(p256_number *out, const p256_number *a, const p256_number *b)
{
    hbs_p256_montgomery(out, a, b, &hbs_p256_prime);
}

void hbs_field_square(p256_number *out, const p256_number *a)
{
    hbs_field_multiply(out, a, a);
}
