/* Lamport's one-time signature, as an example of a directory in pqm4's layout. It is not for use:
 * its digests have only 128 bits, and nothing stops a key from signing twice. */
#ifndef API_H
#define API_H

#include <stddef.h>
#include <stdint.h>

#define CRYPTO_PUBLICKEYBYTES 4096
#define CRYPTO_SECRETKEYBYTES 4096
#define CRYPTO_BYTES 2048

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk);
int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk);

#endif
