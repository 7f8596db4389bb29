/* XMSS and XMSS^MT verification: RFC 8391, algorithms 14 and 17. */
#include "core/family.h"
#include "hash/bytes.h"
#include "xmss/xmss.h"

static hbs_status begin(hbs_verifier *verifier, size_t public_key_bytes, const hbs_context *context,
                        hbs_source *signature)
{
    (void)context;
    const hbs_set *set = verifier->set;
    uint8_t index[sizeof verifier->index] = {0};
    if (public_key_bytes != XMSS_OID_BYTES + 2 * (size_t)set->n ||
        hbs_load_be32(verifier->public_key) != set->type) {
        return HBS_BAD_KEY;
    }
    size_t index_bytes = xmss_index_bytes(set);
    hbs_status status = hbs_read(signature, index + sizeof index - index_bytes, index_bytes);
    if (status == HBS_OK) {
        status = hbs_read(signature, verifier->kept, set->n);
    }
    if (status != HBS_OK) {
        return status;
    }
    verifier->index = hbs_load_be64(index);
    hbs_xmss_message_start(HBS_MESSAGE_SET(verifier, set, set->n), &verifier->message,
                           verifier->kept, verifier->public_key + XMSS_OID_BYTES, verifier->index);
    return verifier->index >> xmss_total_height(set) == 0 ? HBS_OK : HBS_INVALID;
}

hbs_status hbs_xmss_root_on_suite(hbs_verifier *verifier, hbs_source *signature,
                                  const hbs_suite *suite)
{
    const hbs_set *set = verifier->set;
    const uint8_t *seed = verifier->public_key + XMSS_OID_BYTES + set->n;
    uint32_t leaf = (uint32_t)verifier->index & ((1U << set->height[0]) - 1);
    hbs_tree tree;
    hbs_tree_init(&tree, set, suite, &verifier->message, seed);
    hbs_tree_open(&tree, set->levels - 1U, verifier->index >> set->height[0]);
    return hbs_root_from_hypertree(&tree, leaf, verifier->kept, signature);
}

static hbs_status compare_root(hbs_verifier *verifier, hbs_status status)
{
    const uint8_t *root = verifier->public_key + XMSS_OID_BYTES;
    return status == HBS_OK && !hbs_is_root(verifier, verifier->kept, root, verifier->set->n)
               ? HBS_INVALID
               : status;
}

static hbs_status finish(hbs_verifier *verifier, hbs_source *signature)
{
    hbs_clear_for_result(verifier->kept, verifier->set->n);
    verifier->set->hash->finish(&verifier->message, verifier->kept, verifier->set->n);
    return compare_root(verifier, hbs_xmss_compute_root(verifier, signature));
}

static hbs_status finish_variant(hbs_verifier *verifier, hbs_source *signature)
{
    const hbs_set *set = verifier->set;
    if (!hbs_tree_has_room(set, set->suite)) {
        return HBS_BAD_ARGUMENT;
    }
    hbs_clear_for_result(verifier->kept, set->n);
    set->hash->finish(&verifier->message, verifier->kept, set->n);
    return compare_root(verifier, hbs_xmss_root_on_suite(verifier, signature, set->suite));
}

const hbs_family hbs_xmss = {
    .begin = begin, .finish = finish, .kind = HBS_KIND_XMSS, HBS_CHECKED_BY(hbs_xmss_admits)};
const hbs_family hbs_xmss_variant = {
    .begin = begin, .finish = finish_variant, HBS_CHECKED_BY(hbs_xmss_variant_admits)};
