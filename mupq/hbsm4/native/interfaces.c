/* Two ways in that only the host's commands offer, for native/calls.py. */
#include "hash/bytes.h"
#include "hash/sha2.h"
#include "hbs/verify.h"

#define DIGEST_BYTES 32

/* FIPS 205's internal interface, algorithm 20: starts the message's hash again, with no context. */
void hbsm4_drop_context(hbs_verifier *verifier)
{
    const hbs_set *set = verifier->set;
    set->hash->init(&verifier->message);
    set->hash->absorb(&verifier->message, verifier->kept, set->n);
    set->hash->absorb(&verifier->message, verifier->public_key, 2 * (size_t)set->n);
}

static void init(void *state)
{
    hbs_sha256.init(state);
}

static void absorb(void *state, const uint8_t *in, size_t length)
{
    hbs_sha256.absorb(state, in, length);
}

static void finish(void *opaque, uint8_t *out, size_t length)
{
    const sha256_state *state = opaque;
    if (state->absorbed == DIGEST_BYTES) {
        hbs_copy(out, state->block, length);
    } else {
        hbs_sha256.finish(opaque, out, length);
    }
}

/* For ECDSA on a given digest: 32 bytes are their own hash. All that RFC 6979 hashes is longer. */
const hbs_hash hbs_given_digest = {init, absorb, finish, sizeof(sha256_state)};
