/* SLH-DSA verification: FIPS 205, algorithms 17, 20, 24 and 25. verifier->kept holds R. */
#include "core/family.h"
#include "hash/bytes.h"
#include "slhdsa/slhdsa.h"

static hbs_status begin(hbs_verifier *verifier, size_t public_key_bytes, const hbs_context *context,
                        hbs_source *signature)
{
    const hbs_set *set = verifier->set;
    if (!hbs_tree_has_room(set, set->suite) || !slh_digest_fits(set)) {
        return HBS_BAD_ARGUMENT;
    }
    if (public_key_bytes != 2 * (size_t)set->n) {
        return HBS_BAD_KEY;
    }
    hbs_status status = hbs_read(signature, verifier->kept, set->n);
    if (status == HBS_OK) {
        hbs_slh_digest_start(HBS_MESSAGE_SET(verifier, set, slh_message_hash_bytes(set)),
                             &verifier->message, verifier->kept, verifier->public_key, context);
    }
    return status;
}

/* fors_pkFromSig, algorithm 17. */
static hbs_status fors_key_from_signature(hbs_tree *tree, const slh_digest *digest, uint8_t *node,
                                          hbs_source *signature)
{
    const hbs_set *set = tree->set;
    hbs_slh_fors_start(tree, digest->leaf);
    for (uint32_t i = 0; i < set->fors_trees; i++) {
        uint32_t leaf = hbs_slh_fors_leaf(set, digest, i);
        hbs_status status = hbs_read(signature, node, set->n);
        if (status == HBS_OK) {
            hbs_chain(tree, node, 0, leaf, 1);
            status = hbs_root_from_path(tree, leaf, set->fors_height, node, signature);
        }
        if (status != HBS_OK) {
            return status;
        }
        set->hash->absorb(tree->work, node, set->n);
    }
    set->hash->finish(tree->work, node, set->n);
    return HBS_OK;
}

static hbs_status finish(hbs_verifier *verifier, hbs_source *signature)
{
    const hbs_set *set = verifier->set;
    const uint8_t *key = verifier->public_key;
    uint8_t *node = verifier->kept;
    slh_digest digest;
    hbs_tree tree;
    hbs_clear_for_result(&digest, sizeof digest);
    hbs_slh_digest_finish(set, &verifier->message, verifier->kept, key, &digest);
    hbs_tree_init(&tree, set, set->suite, &verifier->message, key);
    hbs_tree_open(&tree, set->levels - 1U, digest.tree);
    hbs_status status = fors_key_from_signature(&tree, &digest, node, signature);
    if (status == HBS_OK) {
        status = hbs_root_from_hypertree(&tree, digest.leaf, node, signature);
    }
    return status == HBS_OK && !hbs_is_root(verifier, node, key + set->n, set->n) ? HBS_INVALID
                                                                                  : status;
}

const hbs_family hbs_slhdsa = {
    .begin = begin, .finish = finish, .takes_context = true, HBS_CHECKED_BY(hbs_slhdsa_admits)};
