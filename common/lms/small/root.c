/* RFC 8554, algorithms 4b and 6a, in as little flash and stack as they fit. */
#include "core/family.h"
#include "hash/bytes.h"
#include "lms/lms.h"

/* What a step of a chain hashes: I, q, the chain's number, the step's, and the value. */
enum {
    LEAF_AT = LMS_I_BYTES,
    CHAIN_AT = LEAF_AT + LMS_NUMBER_BYTES,
    STEP_AT = CHAIN_AT + 2,
    VALUE_AT = STEP_AT + 1
};

hbs_status hbs_lms_check_root(hbs_verifier *verifier, hbs_source *signature, uint32_t level)
{
    const hbs_set *set = verifier->set;
    const hbs_hash *hash = set->hash;
    uint32_t n = lms_n(set), w = lms_w(set, level), last_step = (1U << w) - 1, checksum = 0;
    uint32_t leaf = (uint32_t)verifier->index;
    hbs_hash_state state;
    uint8_t step[VALUE_AT + 2 * HBS_MAX_N];
    uint8_t *pair = step + VALUE_AT; /* a chain's value and the digest; later, two children */
    hbs_status status = HBS_OK;

    hbs_clear_for_result(pair + n, n);
    hash->finish(&verifier->message, pair + n, n);
    hbs_lms_hash_start(hash, &verifier->message, verifier->kept, leaf, LMS_D_PBLC);
    hbs_copy(step, verifier->kept, LMS_I_BYTES);
    hbs_store_be32(step + LEAF_AT, leaf);
    for (uint32_t i = 0, left = hbs_chain_count(n, w); left-- > 0; i++) {
        status = hbs_read(signature, pair, n);
        if (status != HBS_OK) {
            return status;
        }
        step[CHAIN_AT] = (uint8_t)(i >> 8);
        step[CHAIN_AT + 1] = (uint8_t)i;
        step[STEP_AT] = (uint8_t)hbs_next_digit(pair + n, n, w, i, left, &checksum);
        for (; step[STEP_AT] < last_step; step[STEP_AT]++) {
            hash->init(&state);
            hash->absorb(&state, step, VALUE_AT + n);
            hash->finish(&state, pair, n);
        }
        hash->absorb(&verifier->message, pair, n);
    }
    hash->finish(&verifier->message, pair, n);

    /* The root is node 1, and so counts as a right child. */
    status = hbs_lms_expect(signature, lms_tree_type(set, level));
    uint32_t node = (1U << lms_height(set, level)) + leaf;
    for (uint32_t length = n, domain = LMS_D_LEAF; status == HBS_OK;
         length = 2 * n, domain = LMS_D_INTR, node >>= 1) {
        uint32_t own_at = (node & 1) * n;
        hbs_lms_hash_start(hash, &state, verifier->kept, node, domain);
        hash->absorb(&state, pair, length);
        hbs_clear_for_result(pair, 2 * (size_t)n);
        hash->finish(&state, pair + own_at, n);
        if (node == 1) {
            return hbs_is_root(verifier, pair + n, verifier->kept + LMS_I_BYTES, n) ? HBS_OK
                                                                                    : HBS_INVALID;
        }
        status = hbs_read(signature, pair + n - own_at, n);
    }
    return status;
}
