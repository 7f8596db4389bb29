/* A baseline, whose code is in common/baselines/: RSA-2048 with PSS and SHA-256.
 * FOR MEASURING ONLY: crypto_sign_keypair gives throwaway keys that everybody knows. */
#ifndef API_H
#define API_H

#include <stddef.h>
#include <stdint.h>

#define CRYPTO_ALGNAME "rsa2048-pss"
#define CRYPTO_PUBLICKEYBYTES 256
#define CRYPTO_SECRETKEYBYTES 896
#define CRYPTO_BYTES 256

#define HBS_BASELINE rsa
#define HBS_FIXED_KEYS
#define HBS_MODULUS_BITS 2048

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);
int crypto_sign_signature(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                          const uint8_t *sk);
int crypto_sign_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                       const uint8_t *pk);

#endif
