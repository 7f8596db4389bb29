/* Long division of public numbers, in a time that depends on them. */
#include "baselines/rsa.h"
#include "hash/bytes.h"

/* A quotient of LONG_STRIP words from so many of the divisor's is at most 1 too large. */
#define LEADING (LONG_STRIP + 1)

/* (2^64 - 1) / d, for a d whose top bit is set. The compiler's division is large and slow. */
static uint64_t reciprocal_of(uint32_t d)
{
    uint64_t quotient = 0;
    uint64_t rest = UINT64_MAX;
    for (uint64_t step = (uint64_t)d << LONG_WORD_BITS; step >= d; step >>= 1) {
        quotient = 2 * quotient + (rest >= step);
        rest -= rest >= step ? step : 0;
    }
    return quotient;
}

/* Two words, of which the higher is at most d, divided by d; but no more than a word holds. */
static uint32_t divide(const uint32_t words[2], uint32_t d, uint64_t reciprocal)
{
    uint64_t quotient = words[1] * reciprocal >> LONG_WORD_BITS;
    uint64_t rest = ((uint64_t)words[1] << LONG_WORD_BITS | words[0]) - quotient * d;
    for (; rest >= d; rest -= d) {
        quotient++;
    }
    return quotient > UINT32_MAX ? UINT32_MAX : (uint32_t)quotient;
}

/* The quotient of top by the divisor, or 2^128 - 1 if that would not fit: Knuth, The Art of
 * Computer Programming, section 4.3.1, algorithm D. */
static void estimate(uint32_t quotient[LONG_STRIP], const uint32_t top[LONG_STRIP + LEADING],
                     const uint32_t divisor[LEADING], uint64_t reciprocal)
{
    uint32_t rest[LONG_STRIP + LEADING];
    hbs_copy(rest, top, sizeof rest);
    if (!hbs_long_is_below(top + LONG_STRIP, divisor, LEADING)) {
        for (size_t i = 0; i < LONG_STRIP; i++) {
            quotient[i] = UINT32_MAX;
        }
        return;
    }
    for (size_t i = LONG_STRIP; i-- > 0;) {
        uint32_t *part = rest + i;
        quotient[i] = divide(part + LEADING - 1, divisor[LEADING - 1], reciprocal);
        uint32_t owed = 0;
        for (size_t j = 0; j < LEADING; j++) {
            const uint64_t product = (uint64_t)quotient[i] * divisor[j] + owed;
            owed = (uint32_t)(product >> LONG_WORD_BITS) + (part[j] < (uint32_t)product);
            part[j] -= (uint32_t)product;
        }
        for (part[LEADING] -= owed; part[LEADING] != 0; quotient[i]--) {
            part[LEADING] += hbs_long_add(part, divisor, LONG_ALWAYS, LEADING);
        }
    }
}

/* To subtract a multiple of n is to add that of R - n, but for the words that overflow. */
void hbs_rsa_times_r(uint32_t *out, const uint32_t *s, const long_modulus *n)
{
    uint32_t rest[2 * LONG_WORDS];
    uint32_t *complement = out;
    const uint64_t reciprocal = reciprocal_of(n->value[LONG_WORDS - 1]);
    hbs_zero(complement, LONG_BYTES);
    hbs_long_subtract(complement, n->value, LONG_ALWAYS, LONG_WORDS);
    hbs_zero(rest, LONG_BYTES);
    hbs_copy(rest + LONG_WORDS, s, LONG_BYTES);
    for (uint32_t *part = rest + LONG_WORDS; part != rest;) {
        uint32_t quotient[LONG_STRIP];
        part -= LONG_STRIP;
        estimate(quotient, part + LONG_WORDS - LEADING, n->value + LONG_WORDS - LEADING,
                 reciprocal);
        const uint32_t above = part[LONG_WORDS];
        hbs_long_add_product(part, quotient, complement, n);
        if (above + part[LONG_WORDS] != quotient[0]) { /* the rest is below zero */
            hbs_long_add(part, n->value, LONG_ALWAYS, LONG_WORDS);
        }
    }
    hbs_copy(out, rest, LONG_BYTES);
}
