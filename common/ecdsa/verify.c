/* FIPS 186-5, section 6.4.2. Every value here is public, and the time depends on them. */
#include "ecdsa/ecdsa.h"
#include "ecdsa/point.h"
#include "hash/bytes.h"

/* The public key's scalar is cut into odd digits between -2^(WINDOW - 1) and 2^(WINDOW - 1). */
#define WINDOW 5
#define ODD_MULTIPLES (1U << (WINDOW - 2))
#define DIGITS (P256_BITS + 1)

/* Quicker than hbs_p256_is_zero: it nearly always stops at the first word. */
static bool is_zero(const p256_number *a)
{
    return a->word[0] == 0 && hbs_p256_is_zero(a);
}

static void set_point(p256_point *out, const p256_affine *scaled, const p256_number *z)
{
    out->scaled = *scaled;
    out->z = z != NULL ? *z : hbs_p256_one;
}

/* Adds or subtracts a term, which is not infinity, whatever the sum is. */
static void accumulate(p256_point *sum, const p256_affine *term, const p256_number *z,
                       bool negative)
{
    p256_affine opposite;
    if (negative) {
        opposite.x = term->x;
        hbs_field_subtract(&opposite.y, &hbs_p256_zero, &term->y);
        term = &opposite;
    }
    if (is_zero(&sum->z)) {
        set_point(sum, term, z);
        return;
    }
    hbs_p256_add_distinct(sum, term, z);
    if (is_zero(&sum->z) && is_zero(&sum->scaled.x)) {
        set_point(sum, term, z);
        hbs_p256_double(sum);
    }
}

/* The non-adjacent form of that width: the scalar is the sum of digits[i] * 2^i. */
static void recode(int8_t digits[DIGITS], const p256_number *scalar)
{
    uint32_t carry = 0;
    hbs_zero(digits, DIGITS);
    for (unsigned i = 0; i < DIGITS;) {
        if (p256_bit(scalar, i) == carry) {
            i++;
            continue;
        }
        uint32_t window = carry;
        for (unsigned bit = 0; bit < WINDOW; bit++) {
            window += p256_bit(scalar, i + bit) << bit;
        }
        carry = window >> (WINDOW - 1);
        digits[i] = (int8_t)((int32_t)window - (int32_t)(carry << WINDOW));
        i += WINDOW;
    }
}

/* of_base * G + of_key * key. The comb's columns share the last of the key's doublings. */
static void combine(p256_point *sum, const p256_number *of_base, const p256_number *of_key,
                    const p256_affine *key)
{
    p256_point multiples[ODD_MULTIPLES];
    set_point(&multiples[0], key, NULL);
    *sum = multiples[0];
    hbs_p256_double(sum);
    for (size_t i = 1; i < ODD_MULTIPLES; i++) {
        multiples[i] = multiples[i - 1];
        accumulate(&multiples[i], &sum->scaled, &sum->z, false);
    }

    int8_t digits[DIGITS];
    p256_odd_scalar comb;
    recode(digits, of_key);
    hbs_p256_make_odd(&comb, of_base);

    hbs_zero(&sum->z, sizeof sum->z);
    for (unsigned i = DIGITS; i-- > 0;) {
        if (!is_zero(&sum->z)) {
            hbs_p256_double(sum);
        }
        if (digits[i] != 0) {
            bool negative = digits[i] < 0;
            const p256_point *term = &multiples[(negative ? -digits[i] : digits[i]) / 2];
            accumulate(sum, &term->scaled, &term->z, negative);
        }
        if (i < P256_COMB_COLUMNS) {
            p256_digit digit = hbs_p256_comb_digit(&comb, i);
            accumulate(sum, &hbs_p256_comb[digit.entry], NULL, digit.negative != 0);
        }
    }
}

/* Whether the point's affine x is r modulo n. It is r or r + n, and either is compared without an
 * inversion. */
static bool has_x(const p256_point *point, const p256_number *r)
{
    if (is_zero(&point->z)) {
        return false;
    }
    p256_number z_squared;
    p256_number x = *r;
    hbs_field_square(&z_squared, &point->z);
    do {
        p256_number scaled;
        hbs_field_multiply(&scaled, &x, &hbs_p256_prime.r_squared);
        hbs_field_multiply(&scaled, &scaled, &z_squared);
        hbs_field_subtract(&scaled, &scaled, &point->scaled.x);
        if (is_zero(&scaled)) {
            return true;
        }
    } while (hbs_p256_add(&x, &x, &hbs_p256_order.value) == 0 &&
             hbs_p256_is_below(&x, &hbs_p256_prime.value));
    return false;
}

static hbs_status read_scalar(p256_number *out, hbs_source *signature)
{
    uint8_t bytes[P256_BYTES];
    hbs_status status = hbs_read(signature, bytes, sizeof bytes);
    if (status != HBS_OK) {
        return status;
    }
    hbs_p256_decode(out, bytes);
    return hbs_p256_is_scalar(out) ? HBS_OK : HBS_INVALID;
}

static hbs_status ecdsa_begin(hbs_verifier *verifier, size_t public_key_bytes,
                              const hbs_context *context, hbs_source *signature)
{
    (void)context;
    (void)signature;
    if (public_key_bytes != ECDSA_PUBLIC_KEY_BYTES) {
        return HBS_BAD_KEY;
    }
    verifier->set->hash->init(&verifier->message);
    return HBS_OK;
}

static hbs_status ecdsa_finish(hbs_verifier *verifier, hbs_source *signature)
{
    p256_affine key;
    if (!hbs_p256_decode_point(&key, verifier->public_key)) {
        return HBS_BAD_KEY;
    }
    p256_number r;
    p256_number s;
    hbs_status status = read_scalar(&r, signature);
    if (status == HBS_OK) {
        status = read_scalar(&s, signature);
    }
    if (status != HBS_OK) {
        return status;
    }

    uint8_t digest[P256_BYTES];
    p256_number of_base;
    p256_number of_key;
    verifier->set->hash->finish(&verifier->message, digest, sizeof digest);
    hbs_p256_decode(&of_base, digest);
    hbs_p256_invert(&s, &s, &hbs_p256_order);
    hbs_p256_montgomery(&of_base, &of_base, &s, &hbs_p256_order);
    hbs_p256_montgomery(&of_key, &r, &s, &hbs_p256_order);

    p256_point sum;
    combine(&sum, &of_base, &of_key, &key);
    return has_x(&sum, &r) ? HBS_OK : HBS_INVALID;
}

const hbs_family hbs_ecdsa = {.begin = ecdsa_begin,
                              .finish = ecdsa_finish,
                              .kind = HBS_KIND_ECDSA,
                              HBS_CHECKED_BY(hbs_ecdsa_admits)};
