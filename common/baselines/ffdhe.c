/* Diffie-Hellman with a short exponent: RFC 7919, section 5.2. All numbers are big-endian. */
#include "baselines/ffdhe.h"

#include "hal/randombytes.h"
#include "hash/bytes.h"

#define TOP_BIT 0x80U

static void raise(uint8_t out[LONG_BYTES], uint32_t x[LONG_WORDS], const uint8_t *exponent)
{
    uint32_t table[LONG_POWERS * LONG_WORDS];
    const long_modulus p = hbs_long_modulus(hbs_ffdhe_prime, LONG_WORDS, false);
    hbs_long_r_squared(table, &p);
    hbs_long_montgomery(x, x, table, &p);
    hbs_long_power(x, exponent, CRYPTO_SECRETKEYBYTES, table, &p);
    hbs_long_encode(out, x, LONG_WORDS);
}

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk)
{
    if (randombytes(sk, CRYPTO_SECRETKEYBYTES) != 0) {
        return -1;
    }
    sk[0] |= TOP_BIT;
    uint32_t generator[LONG_WORDS];
    hbs_zero(generator, sizeof generator);
    generator[0] = FFDHE_GENERATOR;
    raise(pk, generator, sk);
    return 0;
}

/* Section 5.1: 1 < y < p - 1. Since p is odd, that is so if y | 1 is neither 1 nor p or more. */
static bool is_in_range(uint32_t y[LONG_WORDS])
{
    uint32_t above_one = y[0] >> 1;
    for (size_t i = 1; i < LONG_WORDS; i++) {
        above_one |= y[i];
    }
    const uint32_t lowest = y[0];
    y[0] |= 1;
    const bool is_below = hbs_long_is_below(y, hbs_ffdhe_prime, LONG_WORDS) != 0;
    y[0] = lowest;
    return above_one != 0 && is_below;
}

int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk)
{
    uint32_t y[LONG_WORDS];
    hbs_long_decode(y, ct, LONG_WORDS);
    if (!is_in_range(y)) {
        hbs_zero(ss, CRYPTO_BYTES);
        return -1;
    }
    raise(ss, y, sk);
    return 0;
}
