/* ECDH on P-256 (SP 800-56A, section 5.7.1.2), on ECDSA's arithmetic. A secret key is the scalar.
 * The only branch on a secret refuses a damaged key. */
#include "ecdsa/secret.h"

#include "api.h"
#include "ecdsa/point.h"
#include "hal/randombytes.h"
#include "hash/bytes.h"

/* An odd scalar is cut into odd digits between -2^WINDOW and 2^WINDOW. */
#define WINDOW 4
#define ODD_MULTIPLES (1U << (WINDOW - 1))
#define DIGITS (P256_BITS / WINDOW)

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    uint8_t seed[P256_SEED_BYTES];
    if (randombytes(seed, sizeof seed) != 0) {
        return -1;
    }
    p256_number scalar;
    hbs_p256_scalar_from_seed(&scalar, seed);
    hbs_p256_public_key(pk, &scalar);
    hbs_p256_encode(sk, &scalar);
    return 0;
}

/* The point in table[0] times 1, 3, 5 and so on. One inversion serves them all, and then every
 * addition of one is the cheaper kind. */
HBS_NOINLINE static void odd_multiples(p256_affine table[ODD_MULTIPLES])
{
    p256_number z[ODD_MULTIPLES];
    p256_number product[ODD_MULTIPLES]; /* of the z up to each */
    p256_point sum = {table[0], hbs_p256_one};
    p256_point twice = sum;
    hbs_p256_double(&twice);
    product[0] = hbs_p256_one;
    for (size_t i = 1; i < ODD_MULTIPLES; i++) {
        hbs_p256_add_distinct(&sum, &twice.scaled, &twice.z);
        table[i] = sum.scaled;
        z[i] = sum.z;
        hbs_field_multiply(&product[i], &product[i - 1], &sum.z);
    }
    p256_number *inverse = &product[ODD_MULTIPLES - 1];
    hbs_p256_invert(inverse, inverse, &hbs_p256_prime);
    hbs_field_multiply(inverse, inverse, &hbs_p256_prime.r_squared);
    for (size_t i = ODD_MULTIPLES - 1; i > 0; i--) {
        hbs_field_multiply(&product[i - 1], &product[i - 1], inverse); /* 1 / z[i] */
        hbs_p256_rescale(&table[i], &table[i], &product[i - 1]);
        hbs_field_multiply(inverse, inverse, &z[i]);
    }
}

/* As in the comb, the term 2^i is positive if bit i + 1 is set, and the highest always is. */
static void look_up(p256_affine *out, const p256_affine *table, const p256_number *odd,
                    unsigned place)
{
    uint32_t signs = place == DIGITS - 1 ? ODD_MULTIPLES : 0;
    for (unsigned bit = 0; bit < WINDOW; bit++) {
        signs |= p256_bit(odd, place * WINDOW + bit + 1) << bit;
    }
    const uint32_t negative = (signs / ODD_MULTIPLES) ^ 1;
    const p256_digit digit = {(signs ^ p256_mask_of(negative)) % ODD_MULTIPLES, negative};
    hbs_p256_look_up(out, table, ODD_MULTIPLES, digit);
}

/* Until the last addition, the sum is a multiple of the point by at least 16 and by less than
 * n - 15, and so is neither the term nor its negative. In the last they are equal if the scalar is
 * n - 2, and then twice the term takes the sum's place. */
HBS_NOINLINE static void multiply(p256_point *sum, const p256_affine *table, const p256_number *odd)
{
    p256_point term = {.z = hbs_p256_one};
    look_up(&term.scaled, table, odd, DIGITS - 1);
    *sum = term;
    for (unsigned place = DIGITS - 1; place-- > 0;) {
        for (unsigned bit = 0; bit < WINDOW; bit++) {
            hbs_p256_double(sum);
        }
        look_up(&term.scaled, table, odd, place);
        hbs_p256_add_distinct(sum, &term.scaled, NULL);
    }
    const p256_mask were_equal = hbs_p256_is_zero(&sum->z);
    hbs_p256_double(&term);
    hbs_p256_copy_if(&sum->scaled.x, &term.scaled.x, were_equal);
    hbs_p256_copy_if(&sum->z, &term.z, were_equal);
}

/* The secret is the x of the product, which a scalar shares with its negative. */
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    p256_affine table[ODD_MULTIPLES];
    p256_number number;
    hbs_p256_decode(&number, sk);
    if (!hbs_p256_decode_point(&table[0], ct) || !HBS_DECLASSIFIED(hbs_p256_is_scalar(&number))) {
        hbs_zero(ss, CRYPTO_BYTES);
        return -1;
    }
    p256_odd_scalar scalar;
    p256_point product;
    hbs_p256_make_odd(&scalar, &number);
    odd_multiples(table);
    multiply(&product, table, &scalar.odd);
    hbs_p256_to_plain(&number, &product.scaled.y, &product);
    hbs_p256_encode(ss, &number);
    return 0;
}
