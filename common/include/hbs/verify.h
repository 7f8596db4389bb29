/* Verification. It links without the signer. docs/reference/library.md has the rules for every
 * call. */
#ifndef HBS_VERIFY_H
#define HBS_VERIFY_H

#include <stddef.h>
#include <stdint.h>

#include "hbs/hash.h"
#include "hbs/set.h"
#include "hbs/stream.h"
#include "hbs/unit.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBS_MAX_CONTEXT_BYTES 255 /* FIPS 205, section 10.2 */
#define HBS_PREHASH_OID_BYTES 11  /* tag, length and value, FIPS 205, algorithm 23 */

/* SLH-DSA's context string. NULL stands for the empty one, which is all that other families take.
 * With prehash_oid set, the "message" is that hash of the real one: HashSLH-DSA. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    const uint8_t *prehash_oid;
} hbs_context;

/* A verification in progress. The members are the library's. */
typedef struct {
    hbs_hash_state message;
    uint64_t index;
    const hbs_set *set;
    const uint8_t *public_key;
    uint8_t encoded_status;
    uint8_t kept[16 + HBS_MAX_N]; /* what the family needs later: at most LMS's I and a node */
    bool on_unit;                 /* in bytes that would be padding */
#if HBS_HARDENED
    uint16_t agreeing; /* the bytes in which the computed roots have agreed with the keys' */
#endif
} hbs_verifier;

/* Verifies a detached signature in memory, under whichever of the allowed sets it belongs to. */
HBS_MUST_USE hbs_status hbs_verify(const hbs_set *const allowed[], size_t allowed_count,
                                   const uint8_t *public_key, size_t public_key_bytes,
                                   const uint8_t *message, size_t message_bytes,
                                   const uint8_t *signature, size_t signature_bytes);

/* The same for a message and a signature in external flash. */
HBS_MUST_USE hbs_status hbs_verify_external(const hbs_set *const allowed[], size_t allowed_count,
                                            const uint8_t *public_key, size_t public_key_bytes,
                                            const hbs_external *where);

/* Reads the signature as far as the randomiser that the message is hashed with. The public key must
 * stay in place until hbs_verify_finish. */
HBS_MUST_USE hbs_status hbs_verify_begin(hbs_verifier *verifier, const hbs_set *set,
                                         const uint8_t *public_key, size_t public_key_bytes,
                                         const hbs_context *context, hbs_source *signature);

/* Takes the next piece of the message. */
void hbs_verify_update(hbs_verifier *verifier, const uint8_t *piece, size_t length);

/* Reads the rest of the signature, which must end there. Only HBS_OK from this call means valid; a
 * failure of hbs_verify_begin is reported again. */
HBS_MUST_USE hbs_status hbs_verify_finish(hbs_verifier *verifier, hbs_source *signature);

/* Ends a verification without a verdict. That matters only with a hash unit, which it frees. */
void hbs_verify_abandon(hbs_verifier *verifier);

#ifdef __cplusplus
}
#endif

#endif
