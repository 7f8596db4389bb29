/* A baseline, whose code is in common/baselines/: ECDH on P-256. */
#ifndef API_H
#define API_H

#include <stdint.h>

#define CRYPTO_ALGNAME "ecdh-p256"
#define CRYPTO_PUBLICKEYBYTES 65
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_CIPHERTEXTBYTES 65
#define CRYPTO_BYTES 32

#define HBS_BASELINE ecdh

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
