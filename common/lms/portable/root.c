/* RFC 8554, algorithms 4b and 6a, on the tree that the signer shares. */
#include "core/family.h"
#include "hash/bytes.h"
#include "lms/lms.h"

hbs_status hbs_lms_check_root(hbs_verifier *verifier, hbs_source *signature, uint32_t level)
{
    const hbs_set *set = verifier->set;
    uint32_t leaf = (uint32_t)verifier->index;
    uint8_t node[HBS_DIGITS_BYTES];
    hbs_tree tree;
    if (!hbs_tree_has_room(set, NULL)) {
        return HBS_BAD_ARGUMENT;
    }
    hbs_clear_for_result(node, set->n);
    set->hash->finish(&verifier->message, node, set->n);
    hbs_tree_init(&tree, set, &hbs_lms_suite, &verifier->message, verifier->kept);
    hbs_tree_open(&tree, level, 0);
    hbs_status status = hbs_leaf_from_signature(&tree, leaf, node, signature);
    if (status == HBS_OK) {
        status = hbs_lms_expect(signature, lms_tree_type(set, level));
    }
    if (status == HBS_OK) {
        status = hbs_root_from_path(&tree, leaf, tree.height, node, signature);
    }
    if (status == HBS_OK && !hbs_is_root(verifier, node, verifier->kept + LMS_I_BYTES, set->n)) {
        status = HBS_INVALID;
    }
    return status;
}
