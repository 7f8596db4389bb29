/* The secret key has two values for each bit of a message's digest, and the public key has their
 * hashes. A signature reveals one value of each pair. */
#include <string.h>

#include "api.h"
#include "fips202.h"
#include "randombytes.h"

enum {
    N = 16, /* the bytes of a digest, and of each value */
    BITS = 8 * N
};

/* Where a key has the value that this bit of the digest selects. */
static size_t selected(const uint8_t digest[N], size_t bit)
{
    return (2 * bit + (digest[bit / 8] >> bit % 8 & 1)) * N;
}

int crypto_sign_keypair(uint8_t *pk, uint8_t *sk)
{
    if (randombytes(sk, CRYPTO_SECRETKEYBYTES) != 0) {
        return -1;
    }
    for (size_t offset = 0; offset < CRYPTO_SECRETKEYBYTES; offset += N) {
        shake256(pk + offset, N, sk + offset, N);
    }
    return 0;
}

int crypto_sign(uint8_t *sm, size_t *smlen, const uint8_t *m, size_t mlen, const uint8_t *sk)
{
    uint8_t digest[N];
    shake256(digest, N, m, mlen);
    memmove(sm + CRYPTO_BYTES, m, mlen); /* first, since m may lie inside sm */
    for (size_t bit = 0; bit < BITS; bit++) {
        memcpy(sm + bit * N, sk + selected(digest, bit), N);
    }
    *smlen = CRYPTO_BYTES + mlen;
    return 0;
}

int crypto_sign_open(uint8_t *m, size_t *mlen, const uint8_t *sm, size_t smlen, const uint8_t *pk)
{
    uint8_t digest[N];
    uint8_t hashed[N];
    *mlen = 0;
    if (smlen < CRYPTO_BYTES) {
        return -1;
    }
    shake256(digest, N, sm + CRYPTO_BYTES, smlen - CRYPTO_BYTES);
    for (size_t bit = 0; bit < BITS; bit++) {
        shake256(hashed, N, sm + bit * N, N);
        if (memcmp(hashed, pk + selected(digest, bit), N) != 0) {
            return -1;
        }
    }
    *mlen = smlen - CRYPTO_BYTES;
    memmove(m, sm + CRYPTO_BYTES, *mlen);
    return 0;
}
