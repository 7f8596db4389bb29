/* A baseline, whose code is in common/baselines/: Diffie-Hellman in RFC 7919's 2048-bit group. */
#ifndef API_H
#define API_H

#include <stdint.h>

#define CRYPTO_ALGNAME "ffdhe2048"
#define CRYPTO_PUBLICKEYBYTES 256
#define CRYPTO_SECRETKEYBYTES 32
#define CRYPTO_CIPHERTEXTBYTES 256
#define CRYPTO_BYTES 256

#define HBS_BASELINE ffdhe
#define HBS_MODULUS_BITS 2048

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

#endif
