/* From a message to the FORS leaves that sign it: FIPS 205, H_msg and algorithms 19 and 20. */
#include "hash/bytes.h"
#include "slhdsa/slhdsa.h"

#define MGF1_COUNTER_BYTES 4 /* RFC 8017, appendix B.2.1 */

void hbs_slh_absorb_context(const hbs_hash *hash, void *state, const hbs_context *context)
{
    static const hbs_context empty = {NULL, 0, NULL};
    if (context == NULL) {
        context = &empty;
    }
    const uint8_t header[] = {context->prehash_oid != NULL, (uint8_t)context->length};
    hash->absorb(state, header, sizeof header);
    if (context->length > 0) {
        hash->absorb(state, context->bytes, context->length);
    }
    if (context->prehash_oid != NULL) {
        hash->absorb(state, context->prehash_oid, HBS_PREHASH_OID_BYTES);
    }
}

void hbs_slh_digest_start(const hbs_set *set, void *state, const uint8_t *randomiser,
                          const uint8_t *public_key, const hbs_context *context)
{
    set->hash->init(state);
    set->hash->absorb(state, randomiser, set->n);
    set->hash->absorb(state, public_key, 2 * (size_t)set->n);
    hbs_slh_absorb_context(set->hash, state, context);
}

/* Section 11.2: MGF1 of R || PK.seed || the digest in state. */
static void expand(const hbs_set *set, void *state, const uint8_t *randomiser,
                   const uint8_t *public_key, uint8_t *out, size_t length)
{
    const hbs_hash *hash = set->hash;
    size_t digest_bytes = slh_sha2_digest_bytes(set->n);
    uint8_t inner[SLH_SHA2_MAX_DIGEST_BYTES + MGF1_COUNTER_BYTES];
    hash->finish(state, inner, digest_bytes);
    for (size_t at = 0, counter = 0; at < length; at += digest_bytes, counter++) {
        hbs_store_be32(inner + digest_bytes, (uint32_t)counter);
        hash->init(state);
        hash->absorb(state, randomiser, set->n);
        hash->absorb(state, public_key, set->n);
        hash->absorb(state, inner, digest_bytes + MGF1_COUNTER_BYTES);
        hash->finish(state, out + at, length - at < digest_bytes ? length - at : digest_bytes);
    }
}

/* count bits, most significant first, from the first-th on. They lie within eight bytes: a tree's
 * number ends where a byte does, and the other fields are short. */
static uint64_t bits_at(const uint8_t *bytes, uint32_t first, uint32_t count)
{
    uint32_t end = first + count, at = first / 8;
    uint64_t value = bytes[at] & UINT8_MAX >> first % 8;
    while (++at * 8 < end) {
        value = value << 8 | bytes[at];
    }
    return value >> (at * 8 - end);
}

void hbs_slh_digest_finish(const hbs_set *set, void *state, const uint8_t *randomiser,
                           const uint8_t *public_key, slh_digest *out)
{
    uint32_t leaf_bits = set->height[0], tree_bits = (set->levels - 1U) * leaf_bits;
    uint32_t leaf_end = 8 * slh_digest_bytes(set);
    uint32_t tree_end = leaf_end - 8 * slh_whole_bytes(leaf_bits);
    if (slh_uses_sha2(set)) {
        expand(set, state, randomiser, public_key, out->bytes, leaf_end / 8);
    } else {
        set->hash->finish(state, out->bytes, leaf_end / 8);
    }
    out->tree = bits_at(out->bytes, tree_end - tree_bits, tree_bits);
    out->leaf = (uint32_t)bits_at(out->bytes, leaf_end - leaf_bits, leaf_bits);
}

uint32_t hbs_slh_fors_leaf(const hbs_set *set, const slh_digest *digest, uint32_t i)
{
    uint32_t a = set->fors_height;
    return i << a | (uint32_t)bits_at(digest->bytes, i * a, a);
}

void hbs_slh_fors_start(hbs_tree *tree, uint32_t leaf)
{
    hbs_tree_open_leaf(tree, leaf);
    tree->place.type = SLH_FORS_ROOTS;
    tree->suite->start(tree, tree->work, 0, 0);
    tree->place.type = SLH_FORS_TREE;
}
