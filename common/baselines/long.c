#include "baselines/long.h"

#include "ecdsa/number.h"
#include "ecdsa/select.h"
#include "hash/bytes.h"

#define LOG_WORD_BITS 5

void hbs_long_decode(uint32_t *out, const uint8_t *in, size_t words)
{
    for (; words > 0; in += sizeof *out) {
        out[--words] = hbs_load_be32(in);
    }
}

void hbs_long_encode(uint8_t *out, const uint32_t *a, size_t words)
{
    for (; words > 0; out += sizeof *a) {
        hbs_store_be32(out, a[--words]);
    }
}

uint32_t hbs_long_add(uint32_t *out, const uint32_t *b, uint32_t mask, size_t words)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < words; i++) {
        sum = (sum >> LONG_WORD_BITS) + out[i] + (b[i] & mask);
        out[i] = (uint32_t)sum;
    }
    return (uint32_t)(sum >> LONG_WORD_BITS);
}

uint32_t hbs_long_subtract(uint32_t *out, const uint32_t *b, uint32_t mask, size_t words)
{
    uint32_t borrow = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t difference = (uint64_t)out[i] - (b[i] & mask) - borrow;
        out[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> LONG_WORD_BITS) & 1;
    }
    return borrow;
}

uint32_t hbs_long_is_below(const uint32_t *a, const uint32_t *b, size_t words)
{
    uint32_t borrow = 0;
    for (size_t i = 0; i < words; i++) {
        borrow = (uint32_t)(((uint64_t)a[i] - b[i] - borrow) >> LONG_WORD_BITS) & 1;
    }
    return borrow;
}

/* An odd number is its own inverse modulo 8, and each of Newton's steps doubles those 3 bits. */
long_modulus hbs_long_modulus(const uint32_t *value, size_t words, bool is_public)
{
    uint32_t inverse = value[0];
    for (unsigned bits = 3; bits < LONG_WORD_BITS; bits *= 2) {
        inverse *= 2 - value[0] * inverse;
    }
    return (long_modulus){value, words, 0U - inverse, is_public};
}

/* One subtraction is enough, since m is above R / 2. */
void hbs_long_normalise(uint32_t *a, const long_modulus *m)
{
    const uint32_t is_below = hbs_long_is_below(a, m->value, m->words);
    hbs_long_subtract(a, m->value, ~p256_mask_of(is_below), m->words);
}

void hbs_long_multiply(uint32_t *total, const uint32_t *a, const uint32_t *b, const long_modulus *m)
{
    for (size_t i = 0; i < m->words; i += LONG_STRIP) {
        hbs_long_add_product(total + i, a + i, b, m);
    }
}

void hbs_long_montgomery(uint32_t *out, const uint32_t *a, const uint32_t *b, const long_modulus *m)
{
    uint32_t total[2 * LONG_WORDS];
    if (a == b) {
        hbs_long_square(total, a, m);
    } else {
        hbs_zero(total, m->words * sizeof *total);
        hbs_long_multiply(total, a, b, m);
    }
    hbs_long_reduce(out, total, m);
}

/* R mod m, which is R - m. */
static void one_times_r(uint32_t *out, const long_modulus *m)
{
    hbs_zero(out, m->words * sizeof *out);
    hbs_long_subtract(out, m->value, LONG_ALWAYS, m->words);
}

/* Doublings give 2^words * R, and five squarings raise its first factor to the 32nd power. */
void hbs_long_r_squared(uint32_t *out, const long_modulus *m)
{
    one_times_r(out, m);
    for (size_t i = 0; i < m->words; i++) {
        const uint32_t carry = hbs_long_double(out, m->words);
        const uint32_t is_below = hbs_long_is_below(out, m->value, m->words);
        hbs_long_subtract(out, m->value, p256_mask_of(carry | (is_below ^ 1)), m->words);
    }
    for (size_t i = 0; i < LOG_WORD_BITS; i++) {
        hbs_long_montgomery(out, out, out, m);
    }
}

void hbs_long_power(uint32_t *x, const uint8_t *exponent, size_t exponent_bytes, uint32_t *table,
                    const long_modulus *m)
{
    const size_t words = m->words;
    one_times_r(table, m);
    hbs_copy(table + words, x, words * sizeof *x);
    for (size_t power = 2; power < LONG_POWERS; power++) {
        const uint32_t *half = table + power / 2 * words;
        hbs_long_montgomery(table + power * words, half, half + power % 2 * words, m);
    }

    uint32_t factor[LONG_WORDS];
    hbs_select_entry(x, table, LONG_POWERS, words, exponent[0] >> LONG_WINDOW);
    for (size_t window = 1; window < 2 * exponent_bytes; window++) {
        const uint32_t digit = (uint32_t)exponent[window / 2] >> (window % 2 ? 0 : LONG_WINDOW);
        for (size_t bit = 0; bit < LONG_WINDOW; bit++) {
            hbs_long_montgomery(x, x, x, m);
        }
        hbs_select_entry(factor, table, LONG_POWERS, words, digit % LONG_POWERS);
        hbs_long_montgomery(x, x, factor, m);
    }

    hbs_zero(factor, words * sizeof *factor);
    factor[0] = 1;
    hbs_long_montgomery(x, x, factor, m);
    hbs_long_normalise(x, m);
}
