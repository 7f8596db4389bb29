/* Key generation and signing. The only branches on secrets refuse a damaged key or discard a nonce,
 * and say nothing about a value that is used. */
#include "ecdsa/secret.h"

#include "ecdsa/ecdsa.h"
#include "ecdsa/nonce.h"
#include "ecdsa/point.h"
#include "hash/bytes.h"

/* The scalar, then the public key. */
#define SECRET_KEY_BYTES (P256_BYTES + ECDSA_PUBLIC_KEY_BYTES)

/* More stack than the work on secrets takes, with its hash kernel. tests/leaks holds it to this. */
#define WORK_STACK_BYTES (1200 + HBS_MAX_HASH_BYTES)

/* The work has returned, and left secrets in the frames that this one now covers. */
HBS_NOINLINE static void wipe_work(void)
{
    uint32_t frames[WORK_STACK_BYTES / sizeof(uint32_t)];
    hbs_wipe(frames, sizeof frames);
}

static hbs_sizes ecdsa_sizes(const hbs_signer *signer)
{
    (void)signer;
    hbs_sizes sizes = {.public_key = ECDSA_PUBLIC_KEY_BYTES,
                       .secret_key = SECRET_KEY_BYTES,
                       .signature = ECDSA_SIGNATURE_BYTES,
                       .seed = P256_SEED_BYTES};
    return sizes;
}

HBS_NOINLINE static void derive_keys(uint8_t *public_key, uint8_t *secret_key, const uint8_t *seed)
{
    p256_number secret;
    hbs_p256_scalar_from_seed(&secret, seed);
    hbs_p256_public_key(public_key, &secret);
    hbs_p256_encode(secret_key, &secret);
    hbs_copy(secret_key + P256_BYTES, public_key, ECDSA_PUBLIC_KEY_BYTES);
}

static hbs_status ecdsa_keygen(const hbs_signer *signer, uint8_t *public_key, uint8_t *secret_key,
                               const uint8_t *seed)
{
    (void)signer;
    derive_keys(public_key, secret_key, seed);
    wipe_work();
    hbs_wipe_scratch();
    return HBS_OK;
}

HBS_NOINLINE static hbs_status digest_message(p256_number *digest, const hbs_hash *hash,
                                              hbs_source *message)
{
    hbs_hash_state state;
    hash->init(&state);
    hbs_status status = hbs_absorb_message(hash, &state, message);
    if (status != HBS_OK) {
        return status;
    }
    uint8_t bytes[P256_BYTES];
    hash->finish(&state, bytes, sizeof bytes);
    hbs_p256_decode(digest, bytes);
    hbs_p256_reduce(digest, 0, &hbs_p256_order.value);
    return HBS_OK;
}

/* FIPS 186-5, section 6.4.1, steps 4 to 11. False, once in 2^32 times, asks for another nonce. */
static bool sign_with(uint8_t signature[ECDSA_SIGNATURE_BYTES], const p256_number *nonce,
                      const p256_number *secret, const p256_number *digest)
{
    const p256_modulus *n = &hbs_p256_order;
    if (!HBS_DECLASSIFIED(hbs_p256_is_scalar(nonce))) {
        return false;
    }
    p256_number r;
    p256_number s;
    p256_number inverse;
    hbs_p256_base_multiple(&r, &s, nonce);
    hbs_p256_reduce(&r, 0, &n->value);

    hbs_p256_montgomery(&s, &r, &n->r_squared, n);
    hbs_p256_montgomery(&s, &s, secret, n);
    hbs_p256_reduce(&s, hbs_p256_add(&s, &s, digest), &n->value);
    hbs_p256_invert(&inverse, nonce, n);
    hbs_p256_montgomery(&s, &s, &inverse, n);

    hbs_p256_encode(signature, &r);
    hbs_p256_encode(signature + P256_BYTES, &s);
    return HBS_DECLASSIFIED((hbs_p256_is_zero(&r) | hbs_p256_is_zero(&s)) == 0);
}

HBS_NOINLINE static hbs_status sign_digest(uint8_t signature[ECDSA_SIGNATURE_BYTES],
                                           const hbs_hash *hash, const uint8_t *secret_key,
                                           const p256_number *digest)
{
    p256_number secret;
    hbs_p256_decode(&secret, secret_key);
    if (!HBS_DECLASSIFIED(hbs_p256_is_scalar(&secret))) {
        return HBS_BAD_KEY;
    }
    ecdsa_nonces nonces;
    p256_number nonce;
    hbs_ecdsa_nonces_start(&nonces, hash, &secret, digest);
    hbs_ecdsa_nonces_draw(&nonces, &nonce);
    while (!sign_with(signature, &nonce, &secret, digest)) {
        hbs_ecdsa_nonces_reject(&nonces);
        hbs_ecdsa_nonces_draw(&nonces, &nonce);
    }
    return HBS_OK;
}

static hbs_status ecdsa_sign(const hbs_signer *signer, uint8_t *secret_key,
                             const hbs_context *context, hbs_source *message, hbs_sink *signature)
{
    (void)context;
    p256_number digest;
    hbs_status status = digest_message(&digest, signer->set->hash, message);
    if (status != HBS_OK) {
        return status;
    }
    uint8_t bytes[ECDSA_SIGNATURE_BYTES];
    status = sign_digest(bytes, signer->set->hash, secret_key, &digest);
    wipe_work();
    hbs_wipe_scratch();
    hbs_writer out = {signature, status};
    hbs_write(&out, bytes, sizeof bytes);
    return out.status;
}

static const uint8_t *ecdsa_public_key(const hbs_signer *signer, const uint8_t *secret_key)
{
    (void)signer;
    return secret_key + P256_BYTES;
}

const hbs_signing hbs_ecdsa_signing = {.sizes = ecdsa_sizes,
                                       .keygen = ecdsa_keygen,
                                       .sign = ecdsa_sign,
                                       .public_key = ecdsa_public_key,
                                       .kind = HBS_KIND_ECDSA,
                                       NULL};
