/* Secret scalars, and the multiples of the base point by them. */
#include "ecdsa/secret.h"

#include <stddef.h>

#include "ecdsa/point.h"
#include "ecdsa/product.h"
#include "ecdsa/select.h"
#include "hash/bytes.h"

/* Takes in the seed's last words one by one. What that shifts out is worth 2^256 - (n - 1) times
 * itself, and since that factor is below 2^224, the product is below n - 1. */
void hbs_p256_scalar_from_seed(p256_number *scalar, const uint8_t seed[P256_SEED_BYTES])
{
    static const p256_number one = {{1}};
    p256_number modulus;
    p256_number excess;
    hbs_p256_subtract(&modulus, &hbs_p256_order.value, &one);
    hbs_p256_subtract(&excess, &one, &hbs_p256_order.value);
    hbs_p256_decode(scalar, seed);
    for (size_t at = P256_BYTES; at < P256_SEED_BYTES; at += sizeof(uint32_t)) {
        p256_number worth;
        uint32_t top = scalar->word[P256_WORDS - 1];
        uint32_t below = hbs_load_be32(seed + at);
        uint64_t column = 0;
        for (size_t i = 0; i < P256_WORDS; i++) {
            column = p256_product(top, excess.word[i]) + (column >> P256_WORD_BITS);
            worth.word[i] = (uint32_t)column;
            uint32_t word = scalar->word[i];
            scalar->word[i] = below;
            below = word;
        }
        hbs_p256_reduce(scalar, 0, &modulus);
        hbs_p256_reduce(scalar, hbs_p256_add(scalar, scalar, &worth), &modulus);
    }
    hbs_p256_add(scalar, scalar, &one);
}

void hbs_p256_look_up(p256_affine *out, const p256_affine *table, size_t entries, p256_digit digit)
{
    p256_number opposite;
    hbs_select_entry(out, table, entries, sizeof *table / sizeof(uint32_t), digit.entry);
    hbs_field_subtract(&opposite, &hbs_p256_zero, &out->y);
    hbs_p256_copy_if(&out->y, &opposite, p256_mask_of(digit.negative));
}

static void look_up(p256_affine *out, const p256_odd_scalar *scalar, unsigned column)
{
    hbs_p256_look_up(out, hbs_p256_comb, P256_COMB_ENTRIES, hbs_p256_comb_digit(scalar, column));
}

void hbs_p256_to_plain(p256_number *x, p256_number *y, const p256_point *point)
{
    p256_number plain;
    p256_number inverse;
    hbs_p256_invert(&plain, &point->z, &hbs_p256_prime); /* z's own factor R cancels */
    hbs_field_multiply(&inverse, &plain, &hbs_p256_prime.r_squared);
    hbs_field_multiply(&plain, &plain, &inverse);
    hbs_field_multiply(x, &point->scaled.x, &plain);
    hbs_field_multiply(&plain, &plain, &inverse);
    hbs_field_multiply(y, &point->scaled.y, &plain);
}

/* The additions never meet equal or opposite points. Before column c is added, the sum is an even
 * multiple of G and the term an odd one, so their sum and difference are odd multiples, by less
 * than 2^(258 - c). From column 3 up that is below n, and neither is infinity. A collision in
 * columns 0 to 2 would fix the scalar by their digits: tests/ecdsa/test_host.py tries them all. */
void hbs_p256_base_multiple(p256_number *x, p256_number *y, const p256_number *scalar)
{
    p256_odd_scalar comb;
    p256_point sum;
    hbs_p256_make_odd(&comb, scalar);
    look_up(&sum.scaled, &comb, P256_COMB_COLUMNS - 1);
    sum.z = hbs_p256_one;
    for (unsigned column = P256_COMB_COLUMNS - 1; column-- > 0;) {
        p256_affine term;
        look_up(&term, &comb, column);
        hbs_p256_double(&sum);
        hbs_p256_add_distinct(&sum, &term, NULL);
    }
    hbs_p256_to_plain(x, y, &sum);
}

void hbs_p256_public_key(uint8_t out[P256_POINT_BYTES], const p256_number *scalar)
{
    p256_number x;
    p256_number y;
    hbs_p256_base_multiple(&x, &y, scalar);
    out[0] = P256_UNCOMPRESSED;
    hbs_p256_encode(out + 1, &x);
    hbs_p256_encode(out + 1 + P256_BYTES, &y);
}
