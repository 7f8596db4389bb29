/* The entry points of key generation and signing. */
#include "hbs/sign.h"

#include "core/stateful.h"
#include "hash/bytes.h"

static bool trees_fit(const hbs_set *set, const hbs_stateful *stateful)
{
    const hbs_suite *suite =
        stateful != NULL && stateful->suite != NULL ? stateful->suite : set->suite;
    for (uint32_t level = 0; level < HBS_MAX_HSS_LEVELS; level++) {
        if (set->height[level] > HBS_MAX_HEIGHT) {
            return false;
        }
    }
    return set->fors_height <= HBS_MAX_HEIGHT &&
           (stateful == NULL || hbs_tier_height(set) <= HBS_MAX_TIER_HEIGHT) &&
           hbs_tree_has_room(set, suite);
}

bool hbs_signer_is_valid(const hbs_signer *signer, const hbs_context *context)
{
    return signer != NULL && hbs_call_is_valid(signer->set, context) && signer->signing != NULL &&
           signer->signing->kind == hbs_kind_of(signer->set) &&
           (signer->random == NULL || signer->random->fill != NULL) &&
           (signer->cache == NULL || signer->cache->find != NULL) &&
           trees_fit(signer->set, signer->signing->stateful);
}

hbs_sizes hbs_sizes_of(const hbs_signer *signer)
{
    return hbs_signer_is_valid(signer, NULL) ? signer->signing->sizes(signer) : (hbs_sizes){0};
}

hbs_status hbs_keygen_from_seed(const hbs_signer *signer, uint8_t *public_key, uint8_t *secret_key,
                                const uint8_t *seed)
{
    if (!hbs_signer_is_valid(signer, NULL)) {
        return HBS_BAD_ARGUMENT;
    }
    return signer->signing->keygen(signer, public_key, secret_key, seed);
}

hbs_status hbs_keygen(const hbs_signer *signer, uint8_t *public_key, uint8_t *secret_key)
{
    uint8_t seed[HBS_MAX_SEED_BYTES];
    size_t length = hbs_sizes_of(signer).seed;
    if (length == 0 || signer->random == NULL || length > sizeof seed) {
        return HBS_BAD_ARGUMENT;
    }
    bool drawn = signer->random->fill(signer->random, seed, length) == HBS_OK;
    hbs_wipe_scratch(); /* of the generator's work */
    hbs_status status =
        drawn ? hbs_keygen_from_seed(signer, public_key, secret_key, seed) : HBS_RANDOM_FAILED;
    hbs_wipe(seed, sizeof seed);
    return status;
}

hbs_status hbs_sign_stream(const hbs_signer *signer, uint8_t *secret_key,
                           const hbs_context *context, hbs_source *message, hbs_sink *signature)
{
    if (!hbs_signer_is_valid(signer, context) || signature->write == NULL ||
        (message->refill != NULL && message->rewind == NULL)) {
        return HBS_BAD_ARGUMENT;
    }
    return signer->signing->sign(signer, secret_key, context, message, signature);
}

/* Not inlined, so that the verifier does not sit on the stack under the signer. */
HBS_NOINLINE static hbs_status check(const hbs_signer *signer, uint8_t *secret_key,
                                     const hbs_context *context, hbs_source *message,
                                     const uint8_t *signature, const uint8_t *public_key)
{
    hbs_sizes sizes = hbs_sizes_of(signer);
    hbs_source source = {signature, sizes.signature, NULL, NULL};
    hbs_verifier verifier;
    HBS_IGNORE(
        hbs_verify_begin(&verifier, signer->set, public_key, sizes.public_key, context, &source));
    hbs_status status = hbs_verify_message(&verifier, message);
    if (status != HBS_OK || hbs_verify_finish(&verifier, &source) == HBS_OK) {
        return status;
    }
    if (signer->signing->stateful != NULL) { /* the traversal state may be the cause: drop it */
        size_t essential = hbs_essential_bytes(&sizes);
        hbs_zero(secret_key + essential, sizes.secret_key - essential);
    }
    return HBS_CHECK_FAILED;
}

/* For a secret key that is just its seed, and is longer than its public key. */
HBS_NOINLINE static hbs_status check_from_seed(const hbs_signer *signer, uint8_t *secret_key,
                                               const hbs_context *context, hbs_source *message,
                                               const uint8_t *signature)
{
    uint8_t public_key[HBS_MAX_SEED_BYTES];
    hbs_status status = hbs_sizes_of(signer).public_key <= sizeof public_key
                            ? signer->signing->keygen(signer, public_key, secret_key, secret_key)
                            : HBS_BAD_ARGUMENT;
    return status == HBS_OK ? check(signer, secret_key, context, message, signature, public_key)
                            : status;
}

hbs_status hbs_sign(const hbs_signer *signer, uint8_t *secret_key, const hbs_context *context,
                    hbs_source *message, uint8_t *signature)
{
    hbs_memory_sink out = hbs_sink_to(signature);
    hbs_status status = hbs_sign_stream(signer, secret_key, context, message, &out.sink);
    if (status == HBS_OK && !signer->unchecked) {
        const hbs_signing *signing = signer->signing;
        status = signing->public_key == NULL
                     ? check_from_seed(signer, secret_key, context, message, signature)
                     : check(signer, secret_key, context, message, signature,
                             signing->public_key(signer, secret_key));
    }
    if (status != HBS_OK) {
        hbs_wipe(signature, (size_t)(out.next - signature));
    }
    return status;
}
