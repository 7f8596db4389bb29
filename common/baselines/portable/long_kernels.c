#include "ecdsa/secret.h"

#include "baselines/long_kernels.h"
#include "ecdsa/product.h"
#include "hash/bytes.h"

/* Adds factor * b to so many words, and returns the word that overflows. ecdsa/secret.h says where
 * a product of secrets is made from halves. */
static uint32_t add_row(uint32_t *sum, uint32_t factor, const uint32_t *b, size_t words,
                        const long_modulus *m)
{
    uint64_t column = 0;
    (void)m;
#ifdef P256_BY_HALVES
    for (; m->is_public && words > 0; words--) {
        column = (uint64_t)factor * *b++ + *sum + (column >> LONG_WORD_BITS);
        *sum++ = (uint32_t)column;
    }
#endif
    for (; words > 0; words--) {
        column = p256_product(factor, *b++) + *sum + (column >> LONG_WORD_BITS);
        *sum++ = (uint32_t)column;
    }
    return (uint32_t)(column >> LONG_WORD_BITS);
}

void hbs_long_add_product(uint32_t *total, const uint32_t strip[LONG_STRIP], const uint32_t *b,
                          const long_modulus *m)
{
    for (size_t i = 0; i < LONG_STRIP; i++) {
        total[m->words + i] = add_row(total + i, strip[i], b, m->words, m);
    }
}

/* Each product of two different words is made once, and then their sum is doubled. */
void hbs_long_square(uint32_t *total, const uint32_t *a, const long_modulus *m)
{
    const size_t words = m->words;
    hbs_zero(total, words * sizeof *total);
    for (size_t i = 0; i < words; i++) {
        total[words + i] = add_row(total + 2 * i + 1, a[i], a + i + 1, words - 1 - i, m);
    }
    hbs_long_double(total, 2 * words);
    uint64_t column = 0;
    for (size_t i = 0; i < words; i++) {
        uint32_t square[2] = {0, 0};
        square[1] = add_row(square, a[i], a + i, 1, m);
        for (size_t half = 0; half < 2; half++, total++) {
            column = (column >> LONG_WORD_BITS) + *total + square[half];
            *total = (uint32_t)column;
        }
    }
}

void hbs_long_reduce(uint32_t *out, uint32_t *total, const long_modulus *m)
{
    const size_t words = m->words;
    uint64_t top = 0;
    for (size_t i = 0; i < words; i++) {
        top += add_row(total + i, total[i] * m->negative_inverse, m->value, words, m);
        top += total[words + i];
        total[words + i] = (uint32_t)top;
        top >>= LONG_WORD_BITS;
    }
    const p256_mask too_large = p256_mask_of((uint32_t)top);
    uint32_t borrow = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t difference = (uint64_t)total[words + i] - (m->value[i] & too_large) - borrow;
        out[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> LONG_WORD_BITS) & 1;
    }
}
