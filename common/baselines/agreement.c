/* A key agreement as a KEM. The ciphertext is the sender's public key, and crypto_kem_dec is the
 * agreement. The shared secret is its raw result, with no key derivation. */
#include "api.h"

int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk)
{
    uint8_t sk[CRYPTO_SECRETKEYBYTES];
    return crypto_kem_keypair(ct, sk) != 0 ? -1 : crypto_kem_dec(ss, pk, sk);
}
