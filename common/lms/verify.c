/* HSS verification: RFC 8554, algorithms 4b and 6a, and section 6.3. */
#include "core/family.h"
#include "hash/bytes.h"
#include "lms/lms.h"

hbs_status hbs_lms_expect(hbs_source *signature, uint32_t number)
{
    uint8_t bytes[LMS_NUMBER_BYTES];
    hbs_status status = hbs_read(signature, bytes, sizeof bytes);
    return status == HBS_OK && hbs_load_be32(bytes) != number ? HBS_INVALID : status;
}

/* Takes a level's LMS public key. Reads q, the LM-OTS type and C, and starts the hash of what they
 * sign. */
static hbs_status begin_level(hbs_verifier *verifier, hbs_source *signature, uint32_t level,
                              const uint8_t *key)
{
    const hbs_set *set = verifier->set;
    uint32_t ots_type = lms_ots_type(set, level);
    uint8_t head[LMS_SIGNATURE_C_AT + HBS_MAX_N];
    if (hbs_load_be32(key) != lms_tree_type(set, level) ||
        hbs_load_be32(key + LMS_KEY_OTS_TYPE_AT) != ots_type) {
        return level == 0 ? HBS_BAD_KEY : HBS_INVALID;
    }
    hbs_copy(verifier->kept, key + LMS_KEY_I_AT, LMS_I_BYTES + lms_n(set));
    hbs_status status =
        level == 0 && !HBS_BARE_LMS ? hbs_lms_expect(signature, lms_levels(set) - 1) : HBS_OK;
    if (status == HBS_OK) {
        status = hbs_read(signature, head, LMS_SIGNATURE_C_AT + lms_n(set));
    }
    if (status != HBS_OK) {
        return status;
    }
    uint32_t leaf = hbs_load_be32(head);
    if (leaf >> lms_height(set, level) != 0 ||
        hbs_load_be32(head + LMS_SIGNATURE_OTS_TYPE_AT) != ots_type) {
        return HBS_INVALID;
    }
    verifier->index = leaf;
    const hbs_set *hashing =
        level + 1 < lms_levels(set) ? set : HBS_MESSAGE_SET(verifier, set, lms_n(set));
    hbs_lms_hash_start(hashing->hash, &verifier->message, verifier->kept, leaf, LMS_D_MESG);
    hashing->hash->absorb(&verifier->message, head + LMS_SIGNATURE_C_AT, lms_n(set));
    return HBS_OK;
}

static hbs_status lms_begin(hbs_verifier *verifier, size_t public_key_bytes,
                            const hbs_context *context, hbs_source *signature)
{
    (void)context;
    const hbs_set *set = verifier->set;
    if (public_key_bytes != HSS_KEY_HEADER_BYTES + LMS_KEY_ROOT_AT + lms_n(set) ||
        (HBS_BARE_LMS ? 1 : hbs_load_be32(verifier->public_key)) != lms_levels(set)) {
        return HBS_BAD_KEY;
    }
    return begin_level(verifier, signature, 0, verifier->public_key + HSS_KEY_HEADER_BYTES);
}

static hbs_status finish(hbs_verifier *verifier, hbs_source *signature)
{
    return hbs_lms_check_root(verifier, signature, lms_levels(verifier->set) - 1);
}

/* Copies the child key that lies distance bytes past offset, where the source stands and stays. */
static hbs_status look_ahead(hbs_source *signature, size_t offset, size_t distance, uint8_t *key,
                             size_t key_bytes)
{
    if (hbs_refill(signature) != HBS_OK) {
        return HBS_IO_FAILED;
    }
    if (signature->left >= distance + key_bytes) {
        hbs_copy(key, signature->next + distance, key_bytes);
        return HBS_OK;
    }
    hbs_status status = hbs_read(signature, NULL, distance);
    if (status == HBS_OK) {
        status = hbs_read(signature, key, key_bytes);
    }
    if (status == HBS_OK) {
        status = hbs_rewind(signature);
    }
    return status == HBS_OK ? hbs_read(signature, NULL, offset) : status;
}

static hbs_status hss_begin(hbs_verifier *verifier, size_t public_key_bytes,
                            const hbs_context *context, hbs_source *signature)
{
    const hbs_set *set = verifier->set;
    uint8_t child[LMS_KEY_ROOT_AT + HBS_MAX_N];
    size_t key_bytes = LMS_KEY_ROOT_AT + lms_n(set), head_bytes = LMS_SIGNATURE_C_AT + lms_n(set);
    size_t level_at = HSS_SIGNATURE_HEADER_BYTES;
    hbs_status status = lms_begin(verifier, public_key_bytes, context, signature);
    for (uint32_t level = 0; status == HBS_OK && level + 1 < lms_levels(set); level++) {
        size_t level_bytes = lms_signature_bytes(set, level);
        status = look_ahead(signature, level_at + head_bytes, level_bytes - head_bytes, child,
                            key_bytes);
        if (status == HBS_OK) {
            set->hash->absorb(&verifier->message, child, key_bytes);
            status = hbs_lms_check_root(verifier, signature, level);
        }
        if (status == HBS_OK) {
            status = hbs_read(signature, NULL, key_bytes);
        }
        if (status == HBS_OK) {
            status = begin_level(verifier, signature, level + 1, child);
        }
        level_at += level_bytes + key_bytes;
    }
    return status;
}

const hbs_family hbs_lms = {
    .begin = lms_begin, .finish = finish, .kind = HBS_KIND_LMS, HBS_CHECKED_BY(hbs_lms_admits)};
const hbs_family hbs_hss = {
    .begin = hss_begin, .finish = finish, .kind = HBS_KIND_LMS, HBS_CHECKED_BY(hbs_hss_admits)};
