/* Signing. The only branch on a secret withholds a signature that does not verify. */
#include "baselines/rsa.h"
#include "ecdsa/number.h"
#include "hal/memory.h"
#include "hal/randombytes.h"
#include "hash/bytes.h"

#define HALF_BYTES (LONG_BYTES / 2)
#define HALF_WORDS (LONG_WORDS / 2)

enum {
    P,
    Q,
    D_P,
    D_Q,
    Q_INVERSE
};

static const uint8_t *part_of(const uint8_t *secret_key, size_t part)
{
    return secret_key + LONG_BYTES + part * HALF_BYTES;
}

/* No key is generated: the throwaway keys take turns. */
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk)
{
    static unsigned turn;
    hbs_copy(sk, hbs_rsa_throwaway_keys[turn++ % RSA_KEYS], CRYPTO_SECRETKEYBYTES);
    hbs_copy(pk, sk, CRYPTO_PUBLICKEYBYTES);
    return 0;
}

/* x^exponent modulo a prime, where x is as long as n. It leaves R^2 modulo that prime. */
static void half_power(uint32_t *out, uint32_t *r_squared, const uint8_t x[LONG_BYTES],
                       const uint8_t exponent[HALF_BYTES], const long_modulus *prime)
{
    uint32_t table[LONG_POWERS * HALF_WORDS];
    hbs_long_r_squared(r_squared, prime);
    hbs_long_decode(table, x, LONG_WORDS);
    hbs_long_reduce(out, table, prime);
    hbs_long_montgomery(out, out, r_squared, prime);
    hbs_long_montgomery(out, out, r_squared, prime);
    hbs_long_power(out, exponent, HALF_BYTES, table, prime);
}

/* RFC 8017, section 5.2.1, step 2b, by the Chinese remainder theorem. */
HBS_NOINLINE static void take_root(uint32_t s[LONG_WORDS], const uint8_t x[LONG_BYTES],
                                   const uint8_t *sk)
{
    uint32_t primes[2][HALF_WORDS];
    uint32_t h[HALF_WORDS];
    uint32_t r_squared[HALF_WORDS];
    uint32_t *spare = s + HALF_WORDS;
    hbs_long_decode(primes[P], part_of(sk, P), HALF_WORDS);
    hbs_long_decode(primes[Q], part_of(sk, Q), HALF_WORDS);
    const long_modulus p = hbs_long_modulus(primes[P], HALF_WORDS, false);
    const long_modulus q = hbs_long_modulus(primes[Q], HALF_WORDS, false);
    half_power(s, r_squared, x, part_of(sk, D_Q), &q);
    half_power(h, r_squared, x, part_of(sk, D_P), &p);

    hbs_copy(spare, s, HALF_BYTES);
    hbs_long_normalise(spare, &p);
    const uint32_t borrow = hbs_long_subtract(h, spare, LONG_ALWAYS, HALF_WORDS);
    hbs_long_add(h, p.value, p256_mask_of(borrow), HALF_WORDS);
    hbs_long_decode(spare, part_of(sk, Q_INVERSE), HALF_WORDS);
    hbs_long_montgomery(h, h, spare, &p);
    hbs_long_montgomery(h, h, r_squared, &p);
    hbs_long_normalise(h, &p);
    hbs_long_multiply(s, h, q.value, &q);
}

/* A root that is wrong modulo one prime alone would give that prime away. Until it has passed this
 * check it is a secret, and so is not given to the verifier's division. */
HBS_NOINLINE static bool is_root(const uint32_t s[LONG_WORDS], const uint8_t x[LONG_BYTES],
                                 const uint8_t *sk)
{
    uint32_t modulus[LONG_WORDS];
    uint32_t raised[LONG_WORDS];
    uint8_t bytes[LONG_BYTES];
    hbs_long_decode(modulus, sk, LONG_WORDS);
    const long_modulus n = hbs_long_modulus(modulus, LONG_WORDS, false);
    hbs_long_r_squared(raised, &n);
    hbs_long_montgomery(raised, raised, s, &n);
    hbs_rsa_raise(raised, s, &n);
    hbs_long_encode(bytes, raised, LONG_WORDS);
    return HBS_DECLASSIFIED(hbs_equal(bytes, x, LONG_BYTES));
}

int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk)
{
    uint8_t salt[RSA_SALT_BYTES];
    uint8_t encoded[LONG_BYTES];
    uint32_t s[LONG_WORDS];
    *siglen = 0;
    if (randombytes(salt, sizeof salt) != 0) {
        return -1;
    }
    hbs_rsa_encode(encoded, m, mlen, salt);
    take_root(s, encoded, sk);
    if (!is_root(s, encoded, sk)) {
        return -1;
    }
    hbs_long_encode(sig, s, LONG_WORDS);
    *siglen = CRYPTO_BYTES;
    return 0;
}

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk)
{
    const uint8_t *moved = memmove(sm + CRYPTO_BYTES, m, mlen);
    const int result = crypto_sign_signature(sm, smlen, moved, mlen, sk);
    *smlen += result == 0 ? mlen : 0;
    return result;
}
