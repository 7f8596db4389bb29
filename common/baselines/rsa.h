/* RSASSA-PSS (RFC 8017) with e = 65537, SHA-256, MGF1 on SHA-256 and a salt of 32 bytes.
 *
 * A public key is the modulus n. A secret key is n, p, q, dP, dQ and qInv of section 3.2, the last
 * five each half as long as n. All are big-endian. */
#ifndef HBS_RSA_H
#define HBS_RSA_H

#include "baselines/long.h"

#define RSA_DIGEST_BYTES 32
#define RSA_SALT_BYTES 32

/* pqm4's test needs a second key. */
#define RSA_KEYS 2
extern const uint8_t hbs_rsa_throwaway_keys[RSA_KEYS][CRYPTO_SECRETKEYBYTES];

/* Section 9.1.1, for a modulus whose top bit is set. */
void hbs_rsa_encode(uint8_t encoded[LONG_BYTES], const uint8_t *message, size_t length,
                    const uint8_t salt[RSA_SALT_BYTES]);

/* s * R mod n, for a public s below n. With this, a public key needs no R^2 stored beside it. */
void hbs_rsa_times_r(uint32_t *out, const uint32_t *s, const long_modulus *n);

/* Replaces s * R by s^e mod n. No branch or address depends on a value. */
void hbs_rsa_raise(uint32_t *scaled, const uint32_t *s, const long_modulus *n);

#endif
