/* Key generation and signing. docs/reference/library.md has the rules for every call. */
#ifndef HBS_SIGN_H
#define HBS_SIGN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hbs/set.h"
#include "hbs/stream.h"
#include "hbs/verify.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hbs_signing hbs_signing; /* a family's key generation and signing */

extern const hbs_signing hbs_lms_signing, hbs_xmss_signing, hbs_xmss_simple_signing,
    hbs_xmss_simplepre_signing;
extern const hbs_signing hbs_slhdsa_signing;
extern const hbs_signing hbs_sphincs256_signing, hbs_xmss_chacha12_signing, hbs_ecdsa_signing;

typedef struct hbs_random {
    HBS_MUST_USE hbs_status (*fill)(struct hbs_random *random, uint8_t *out, size_t length);
} hbs_random;

/* Durable storage for one number: the first index of one key that was never handed out. */
typedef struct hbs_store {
    HBS_MUST_USE hbs_status (*load)(struct hbs_store *store, uint64_t *first_unused);
    /* Returns HBS_OK only when every later load, after any power cut, will give at least this. */
    HBS_MUST_USE hbs_status (*commit)(struct hbs_store *store, uint64_t first_unused);
    /* Indices reserved by one commit; 0 counts as 1. A reset wastes the rest of them. */
    uint32_t batch;
    /* The library's: reserved indices that are still unused. Start both at 0; never save them. */
    uint64_t next, end;
} hbs_store;

/* .store = &hbs_store_in_key says that the index lives in the secret key alone. The caller then
 * saves the key, durably, after each call that changes it and before using the result. The library
 * only compares this address, so the object behind it is constant. */
extern const hbs_store hbs_store_in_key_marker;
#define hbs_store_in_key (*(hbs_store *)&hbs_store_in_key_marker)

/* The root of the subtree of 2^height leaves, the index-th from the left, in one tree of a key.
 * SLH-DSA's FORS trees are one level below the lowest. There, tree and leaf name the one-time key
 * above them, and index counts through all k trees. */
typedef struct {
    uint64_t tree;  /* the tree's number within its level */
    uint32_t level; /* 0 is the top */
    uint32_t height;
    uint32_t index;
    uint32_t leaf; /* 0 except in FORS */
} hbs_node_name;

/* Offers nodes that were computed elsewhere, when a signer builds its traversal state, or an
 * SLH-DSA key or signature. They are trusted: a wrong node in a lower tree would make an upper
 * one-time key sign a second root. */
typedef struct hbs_node_cache {
    bool (*find)(struct hbs_node_cache *cache, const hbs_node_name *name, uint8_t *node);
} hbs_node_cache;

typedef struct {
    const hbs_set *set;
    const hbs_signing *signing; /* the set's family's, such as &hbs_lms_signing */
    hbs_random *random;         /* NULL: sign deterministically */
    hbs_store *store;      /* every call that reads or moves a stateful key's index needs one */
    hbs_node_cache *cache; /* NULL: compute every node */
    bool unchecked;        /* true: do not verify a signature before releasing it */
} hbs_signer;

/* The first two members of a signer, for a named set: {HBS_SIGNER(hbs_set_...), .store = ...}. */
#define HBS_SIGNER(name) .set = &(name), .signing = name##_signing

typedef struct {
    size_t public_key, secret_key, signature;
    size_t seed; /* what hbs_keygen draws, and hbs_keygen_from_seed takes */
} hbs_sizes;

/* All zero for a signer that every other call would refuse. */
hbs_sizes hbs_sizes_of(const hbs_signer *signer);

HBS_MUST_USE hbs_status hbs_keygen(const hbs_signer *signer, uint8_t *public_key,
                                   uint8_t *secret_key);

/* The seed is, for LMS: SEED, I. XMSS: SK_SEED, SK_PRF, SEED. SLH-DSA: SK.seed, SK.prf, PK.seed. */
HBS_MUST_USE hbs_status hbs_keygen_from_seed(const hbs_signer *signer, uint8_t *public_key,
                                             uint8_t *secret_key, const uint8_t *seed);

/* Reserves an index, makes that durable, signs, and checks the signature. After a failure the
 * signature buffer is untouched or zero. The message must not overlap it. */
HBS_MUST_USE hbs_status hbs_sign(const hbs_signer *signer, uint8_t *secret_key,
                                 const hbs_context *context, hbs_source *message,
                                 uint8_t *signature);

/* The same, but the signature leaves as it is made, so it cannot be checked first. */
HBS_MUST_USE hbs_status hbs_sign_stream(const hbs_signer *signer, uint8_t *secret_key,
                                        const hbs_context *context, hbs_source *message,
                                        hbs_sink *signature);

/* The rest is for stateful keys. */

/* The indices that both the key and its store have left are first ... end - 1. */
HBS_MUST_USE hbs_status hbs_key_range(const hbs_signer *signer, const uint8_t *secret_key,
                                      uint64_t *first, uint64_t *end);

/* Gives up every index outside first ... end - 1, which must lie within what hbs_key_range gives.
 * The store commits first before the key changes. A store cannot record a lower end, which a reset
 * would therefore undo, so that is HBS_BAD_ARGUMENT except with hbs_store_in_key or an empty range.
 */
HBS_MUST_USE hbs_status hbs_key_narrow(const hbs_signer *signer, uint8_t *secret_key,
                                       uint64_t first, uint64_t end);

/* The leading bytes of a secret key that cannot be computed again: its seeds, its range and its
 * public key. The rest is traversal state, which is rebuilt when it is lost or damaged. */
size_t hbs_key_core_bytes(const hbs_signer *signer);

/* Copies a key's public key. */
HBS_MUST_USE hbs_status hbs_key_public(const hbs_signer *signer, const uint8_t *secret_key,
                                       uint8_t *public_key);

/* Copies a key's seed, which is as secret as the key. */
HBS_MUST_USE hbs_status hbs_key_seed(const hbs_signer *signer, const uint8_t *secret_key,
                                     uint8_t *seed);

/* These two are for SLH-DSA as well. */

/* Computes one node of the key that a seed gives, for a hbs_node_cache. Safe in many threads. */
HBS_MUST_USE hbs_status hbs_node_from_seed(const hbs_signer *signer, const uint8_t *seed,
                                           const hbs_node_name *name, uint8_t *node);

/* The same node, from the two below it. */
HBS_MUST_USE hbs_status hbs_node_from_children(const hbs_signer *signer, const uint8_t *seed,
                                               const hbs_node_name *name, const uint8_t *left,
                                               const uint8_t *right, uint8_t *node);

#ifdef __cplusplus
}
#endif

#endif
