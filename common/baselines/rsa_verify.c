/* PSS's encoding, and verification. */
#include "baselines/rsa.h"
#include "hal/memory.h"
#include "hash/bytes.h"
#include "hash/sha2.h"
#include "hbs/hash.h"
#include "pqm4/profile.h"

/* RFC 8017, section 9.1: the masked block, which ends in 1 and the salt; H; and the trailer. */
#define BLOCK_BYTES (LONG_BYTES - RSA_DIGEST_BYTES - 1)
#define SALT_AT (BLOCK_BYTES - RSA_SALT_BYTES)
#define TRAILER 0xbc
#define TOP_BIT 0x80U
#define PADDING_BYTES 8

#define EXPONENT_SQUARINGS 16 /* e is 2^16 + 1 */

/* The library's, so that the hash costs the same time and flash as in the other signatures. */
static void sha256(uint8_t out[RSA_DIGEST_BYTES], const uint8_t *in, size_t length)
{
    sha256_state state;
    HASHING(hbs_sha256.init(&state); hbs_sha256.absorb(&state, in, length);
            hbs_sha256.finish(&state, out, RSA_DIGEST_BYTES));
}

static void salted_digest(uint8_t out[RSA_DIGEST_BYTES], const uint8_t *message, size_t length,
                          const uint8_t salt[RSA_SALT_BYTES])
{
    uint8_t input[PADDING_BYTES + RSA_DIGEST_BYTES + RSA_SALT_BYTES];
    hbs_zero(input, PADDING_BYTES);
    sha256(input + PADDING_BYTES, message, length);
    hbs_copy(input + PADDING_BYTES + RSA_DIGEST_BYTES, salt, RSA_SALT_BYTES);
    sha256(out, input, sizeof input);
}

/* Appendix B.2.1: MGF1 of H goes onto the block, or comes off it. */
static void mask_block(uint8_t encoded[LONG_BYTES])
{
    uint8_t input[RSA_DIGEST_BYTES + sizeof(uint32_t)];
    uint8_t mask[RSA_DIGEST_BYTES];
    hbs_copy(input, encoded + BLOCK_BYTES, RSA_DIGEST_BYTES);
    for (uint32_t at = 0; at < BLOCK_BYTES; at += sizeof mask) {
        hbs_store_be32(input + RSA_DIGEST_BYTES, at / RSA_DIGEST_BYTES);
        sha256(mask, input, sizeof input);
        for (size_t i = 0; i < sizeof mask && at + i < BLOCK_BYTES; i++) {
            encoded[at + i] ^= mask[i];
        }
    }
    encoded[0] &= (uint8_t)~TOP_BIT;
}

void hbs_rsa_encode(uint8_t encoded[LONG_BYTES], const uint8_t *message, size_t length,
                    const uint8_t salt[RSA_SALT_BYTES])
{
    hbs_zero(encoded, SALT_AT - 1);
    encoded[SALT_AT - 1] = 1;
    hbs_copy(encoded + SALT_AT, salt, RSA_SALT_BYTES);
    salted_digest(encoded + BLOCK_BYTES, message, length, salt);
    encoded[LONG_BYTES - 1] = TRAILER;
    mask_block(encoded);
}

/* Section 9.1.2. It unmasks the block in place. */
static bool is_encoding_of(uint8_t encoded[LONG_BYTES], const uint8_t *message, size_t length)
{
    uint32_t wrong = (encoded[0] & TOP_BIT) | (encoded[LONG_BYTES - 1] ^ TRAILER);
    mask_block(encoded);
    encoded[SALT_AT - 1] ^= 1;
    for (size_t i = 0; i < SALT_AT; i++) {
        wrong |= encoded[i];
    }
    uint8_t digest[RSA_DIGEST_BYTES];
    salted_digest(digest, message, length, encoded + SALT_AT);
    return wrong == 0 && hbs_equal(digest, encoded + BLOCK_BYTES, sizeof digest);
}

void hbs_rsa_raise(uint32_t *scaled, const uint32_t *s, const long_modulus *n)
{
    for (size_t i = 0; i < EXPONENT_SQUARINGS; i++) {
        hbs_long_montgomery(scaled, scaled, scaled, n);
    }
    hbs_long_montgomery(scaled, scaled, s, n);
    hbs_long_normalise(scaled, n);
}

/* Section 8.1.2. */
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk)
{
    if (siglen != CRYPTO_BYTES || (pk[0] & TOP_BIT) == 0 || pk[LONG_BYTES - 1] % 2 == 0) {
        return -1;
    }
    uint32_t modulus[LONG_WORDS];
    uint32_t s[LONG_WORDS];
    uint32_t raised[LONG_WORDS];
    hbs_long_decode(modulus, pk, LONG_WORDS);
    hbs_long_decode(s, sig, LONG_WORDS);
    if (!hbs_long_is_below(s, modulus, LONG_WORDS)) {
        return -1;
    }
    const long_modulus n = hbs_long_modulus(modulus, LONG_WORDS, true);
    hbs_rsa_times_r(raised, s, &n);
    hbs_rsa_raise(raised, s, &n);
    uint8_t *encoded = (uint8_t *)s;
    hbs_long_encode(encoded, raised, LONG_WORDS);
    return is_encoding_of(encoded, m, mlen) ? 0 : -1;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk)
{
    if (smlen < CRYPTO_BYTES ||
        crypto_sign_verify(sm, CRYPTO_BYTES, sm + CRYPTO_BYTES, smlen - CRYPTO_BYTES, pk) != 0) {
        *mlen = 0;
        return -1;
    }
    *mlen = smlen - CRYPTO_BYTES;
    memmove(m, sm + CRYPTO_BYTES, *mlen);
    return 0;
}
