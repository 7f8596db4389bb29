/* The entry points of verification. */
#include "hbs/verify.h"

#include "core/family.h"

/* The encoding makes a verifier that is all zero, and so has never begun, HBS_BAD_ARGUMENT. */
static hbs_status status_of(const hbs_verifier *verifier)
{
    return (hbs_status)(verifier->encoded_status ^ HBS_BAD_ARGUMENT);
}

static void set_status(hbs_verifier *verifier, hbs_status status)
{
    verifier->encoded_status = (uint8_t)(status ^ HBS_BAD_ARGUMENT);
}

#if HBS_HARDENED
/* A skipped instruction could make both pointers the same. */
HBS_NOINLINE void hbs_count_agreeing(hbs_verifier *verifier, const uint8_t *node,
                                     const uint8_t *root)
{
    for (size_t i = verifier->set->n; node != root && i-- > 0;) {
        *(volatile uint16_t *)&verifier->agreeing += node[i] == root[i];
    }
}
#endif

hbs_status hbs_verify_begin(hbs_verifier *verifier, const hbs_set *set, const uint8_t *public_key,
                            size_t public_key_bytes, const hbs_context *context,
                            hbs_source *signature)
{
#if HBS_HASH_UNIT
    hbs_unit_leave(verifier);
#endif
#if HBS_HARDENED
    verifier->agreeing = 0;
#endif
    verifier->set = set;
    verifier->public_key = public_key;
    hbs_status status = hbs_call_is_valid(set, context)
                            ? set->family->begin(verifier, public_key_bytes, context, signature)
                            : HBS_BAD_ARGUMENT;
#if HBS_HASH_UNIT
    if (status != HBS_OK) {
        hbs_unit_leave(verifier);
    }
#endif
    set_status(verifier, status);
    return status;
}

void hbs_verify_update(hbs_verifier *verifier, const uint8_t *piece, size_t length)
{
    if (status_of(verifier) == HBS_OK) {
#if HBS_HASH_UNIT
        if (verifier->on_unit) {
            hbs_kernel_unit_absorb(&verifier->message, piece, length);
            return;
        }
#endif
        verifier->set->hash->absorb(&verifier->message, piece, length);
    }
}

hbs_status hbs_verify_finish(hbs_verifier *verifier, hbs_source *signature)
{
    hbs_status status = status_of(verifier);
    if (status != HBS_OK) {
        return status;
    }
    set_status(verifier, HBS_BAD_ARGUMENT); /* the verifier is spent */
#if HBS_HASH_UNIT
    status = verifier->on_unit ? hbs_unit_finish(verifier, signature)
                               : verifier->set->family->finish(verifier, signature);
#else
    status = verifier->set->family->finish(verifier, signature);
#endif
    if (status == HBS_OK) {
        status = hbs_refill(signature);
    }
    return status == HBS_OK && signature->left != 0 ? HBS_INVALID : status;
}

void hbs_verify_abandon(hbs_verifier *verifier)
{
#if HBS_HASH_UNIT
    hbs_unit_leave(verifier);
#endif
    set_status(verifier, HBS_BAD_ARGUMENT);
}

/* A set whose type codes differ from the key's gives up in begin, before any hashing. */
hbs_status hbs_verify(const hbs_set *const allowed[], size_t allowed_count,
                      const uint8_t *public_key, size_t public_key_bytes, const uint8_t *message,
                      size_t message_bytes, const uint8_t *signature, size_t signature_bytes)
{
    hbs_status result = HBS_BAD_KEY;
    for (size_t i = 0; i < allowed_count && result != HBS_OK; i++) {
        hbs_verifier verifier;
        hbs_source source = {signature, signature_bytes, NULL, NULL};
        HBS_IGNORE(
            hbs_verify_begin(&verifier, allowed[i], public_key, public_key_bytes, NULL, &source));
        hbs_verify_update(&verifier, message, message_bytes);
        hbs_status status = hbs_verify_finish(&verifier, &source);
        if (HBS_HASH_UNIT && status == HBS_IO_FAILED) {
            i--; /* only the unit can have failed, so the same set now runs in software */
        } else if (status != HBS_BAD_KEY) {
            result = status;
        }
    }
    return result;
}
