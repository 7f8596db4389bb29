#include "ecdsa/nonce.h"

#include "core/hmac.h"
#include "hash/sha2.h"

/* Hash((K xor pad) || first || rest). out may be K or first. */
static void keyed_hash(const ecdsa_nonces *nonces, uint8_t out[P256_BYTES], uint8_t pad,
                       const uint8_t first[P256_BYTES], const uint8_t *rest, size_t rest_bytes)
{
    uint8_t block[HBS_SHA256_BLOCK_BYTES];
    hbs_hmac_pad_key(block, sizeof block, nonces->key, sizeof nonces->key, pad);
    hbs_hash_state state;
    nonces->sha256->init(&state);
    nonces->sha256->absorb(&state, block, sizeof block);
    nonces->sha256->absorb(&state, first, P256_BYTES);
    if (rest_bytes > 0) {
        nonces->sha256->absorb(&state, rest, rest_bytes);
    }
    nonces->sha256->finish(&state, out, P256_BYTES);
}

/* HMAC_K(V || rest). */
static void hmac(const ecdsa_nonces *nonces, uint8_t out[P256_BYTES], const uint8_t *rest,
                 size_t rest_bytes)
{
    uint8_t inner[P256_BYTES];
    keyed_hash(nonces, inner, HMAC_INNER_PAD, nonces->value, rest, rest_bytes);
    keyed_hash(nonces, out, HMAC_OUTER_PAD, inner, NULL, 0);
}

static void stir(ecdsa_nonces *nonces, const uint8_t *material, size_t material_bytes)
{
    hmac(nonces, nonces->key, material, material_bytes);
    hmac(nonces, nonces->value, NULL, 0);
}

void hbs_ecdsa_nonces_start(ecdsa_nonces *nonces, const hbs_hash *sha256, const p256_number *secret,
                            const p256_number *digest)
{
    nonces->sha256 = sha256;
    for (size_t i = 0; i < P256_BYTES; i++) {
        nonces->key[i] = 0;
        nonces->value[i] = 1;
    }
    uint8_t material[1 + 2 * P256_BYTES];
    hbs_p256_encode(material + 1, secret);
    hbs_p256_encode(material + 1 + P256_BYTES, digest);
    for (uint8_t round = 0; round < 2; round++) {
        material[0] = round;
        stir(nonces, material, sizeof material);
    }
}

void hbs_ecdsa_nonces_draw(ecdsa_nonces *nonces, p256_number *candidate)
{
    hmac(nonces, nonces->value, NULL, 0);
    hbs_p256_decode(candidate, nonces->value);
}

void hbs_ecdsa_nonces_reject(ecdsa_nonces *nonces)
{
    const uint8_t zero = 0;
    stir(nonces, &zero, sizeof zero);
}
