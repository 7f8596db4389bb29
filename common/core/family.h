/* What a family of signatures provides to the library's entry points. */
#ifndef HBS_FAMILY_H
#define HBS_FAMILY_H

#include "core/kind.h"
#include "core/stream.h"
#include "core/tree.h"
#include "core/unit.h"
#include "core/wipe.h"
#include "hbs/sign.h"
#include "hbs/verify.h"

struct hbs_family {
    /* Checks the key's length and type codes, reads the signature up to its randomiser, and starts
     * verifier->message, a state of the set's hash. The set and the public key are already in the
     * verifier. A key of another set is HBS_BAD_KEY. */
    HBS_MUST_USE hbs_status (*begin)(hbs_verifier *verifier, size_t public_key_bytes,
                                     const hbs_context *context, hbs_source *signature);
    /* Reads the rest. The caller checks that nothing follows. If begin uses HBS_MESSAGE_SET, the
     * first state that this finishes is verifier->message, and through verifier->set->hash. */
    HBS_MUST_USE hbs_status (*finish)(hbs_verifier *verifier, hbs_source *signature);
    bool takes_context;
    uint8_t kind; /* an hbs_kind */
#if !HBS_NAMED_SETS_ONLY
    /* Whether a set that was filled in by hand is one of the family's. See its check.c.
     * NULL: the family takes only named sets. */
    bool (*admits)(const hbs_set *set);
#endif
};

/* The last member of an hbs_family's initialiser. */
#if HBS_NAMED_SETS_ONLY
#define HBS_CHECKED_BY(function)
#else
#define HBS_CHECKED_BY(function) .admits = (function)
#endif

static inline hbs_kind hbs_kind_of(const hbs_set *set)
{
    return set->suite != NULL ? set->suite->kind : (hbs_kind)set->family->kind;
}

/* With HBS_ONLY_W, the code is for one shape of set, and would take any other for that one. */
static inline bool hbs_shape_fits(const hbs_set *set)
{
    if (HBS_ONLY_W == 0) {
        uint32_t w = set->w[0]; /* only HSS has others, and they need no room */
        bool has_chains = set->n > 0 && w > 0 && w <= 8;
        return set->n <= HBS_MAX_N && (!hbs_is_odd_width(w) || w <= HBS_MAX_ODD_W) &&
               (!has_chains || hbs_chain_count(set->n, w) <= HBS_MAX_CHAINS);
    }
    return set->n == HBS_MAX_N && set->levels == 1 && set->height[0] == HBS_MAX_HEIGHT &&
           set->w[0] == HBS_ONLY_W;
}

static inline bool hbs_state_fits(const hbs_hash *hash)
{
    return hash->state_bytes <= sizeof(hbs_hash_state);
}

/* Whether the members of a set that fits belong together: core/check.c. */
bool hbs_set_is_sound(const hbs_set *set);

#ifdef HBS_ONLY_SET
extern const hbs_set HBS_ONLY_SET;
#endif

/* Whether the set is sound, and fits the buffers that every call has. Whatever makes an hbs_tree
 * asks hbs_tree_has_room too. The size of a hash's state is checked even in a generated set,
 * because whoever adds a hash tells it to the catalog. */
static inline bool hbs_set_is_valid(const hbs_set *set)
{
#if defined(HBS_ONLY_SET)
    return set == &HBS_ONLY_SET && hbs_state_fits(set->hash);
#elif HBS_NAMED_SETS_ONLY
    return set != NULL && set->named == set && hbs_state_fits(set->hash);
#else
    return set != NULL && set->family != NULL && set->hash != NULL && hbs_shape_fits(set) &&
           hbs_state_fits(set->hash) && (set->named == set || hbs_set_is_sound(set));
#endif
}

/* The same, and whether its family takes the context. */
static inline bool hbs_call_is_valid(const hbs_set *set, const hbs_context *context)
{
    if (!hbs_set_is_valid(set)) {
        return false;
    }
    if (context == NULL) {
        return true;
    }
    return set->family->takes_context ? context->length <= HBS_MAX_CONTEXT_BYTES
                                      : context->length == 0 && context->prehash_oid == NULL;
}

void hbs_count_agreeing(hbs_verifier *verifier, const uint8_t *node, const uint8_t *root);

/* The comparison on which a verdict rests. A hardened build makes it twice, in two ways. */
static inline bool hbs_is_root(hbs_verifier *verifier, const uint8_t *node, const uint8_t *root,
                               size_t n)
{
#if HBS_HARDENED
    hbs_count_agreeing(verifier, node, root);
#endif
    (void)verifier;
    return hbs_equal(node, root, n);
}

/* Goes before a hash is finished into bytes that a signature may have filled. If that call is
 * skipped, its result is then not of the sender's choosing. */
static inline void hbs_clear_for_result(void *out, size_t length)
{
    if (HBS_HARDENED) {
        hbs_zero(out, length);
    }
}

static inline void hbs_consume_for_verifier(void *verifier, const uint8_t *piece, size_t length)
{
    hbs_verify_update(verifier, piece, length);
}

/* Gives a verifier a whole message, from its first byte. */
static inline HBS_MUST_USE hbs_status hbs_verify_message(hbs_verifier *verifier,
                                                         hbs_source *message)
{
    hbs_status status = hbs_pass_message(message, hbs_consume_for_verifier, verifier);
    if (HBS_HASH_UNIT && status != HBS_OK) {
        hbs_verify_abandon(verifier);
    }
    return status;
}

typedef struct hbs_stateful hbs_stateful;
struct hbs_secret_tree;

struct hbs_signing {
    hbs_sizes (*sizes)(const hbs_signer *signer);
    HBS_MUST_USE hbs_status (*keygen)(const hbs_signer *signer, uint8_t *public_key,
                                      uint8_t *secret_key, const uint8_t *seed);
    HBS_MUST_USE hbs_status (*sign)(const hbs_signer *signer, uint8_t *secret_key,
                                    const hbs_context *context, hbs_source *message,
                                    hbs_sink *signature);
    /* The public key that a secret key holds, for checking a new signature. NULL if the secret
     * key is only a seed, which keygen then takes in place. */
    const uint8_t *(*public_key)(const hbs_signer *signer, const uint8_t *secret_key);
    const hbs_stateful *stateful; /* NULL for a stateless family */
    hbs_kind kind;
    /* Opens the tree that a node is in, for a stateless family that takes a node cache. */
    void (*open)(struct hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                 const hbs_node_name *name);
};

/* hbs_call_is_valid, and whether the signer's members suit the set, and its trees the buffers. */
bool hbs_signer_is_valid(const hbs_signer *signer, const hbs_context *context);

#endif
