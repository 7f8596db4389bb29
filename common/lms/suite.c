/* The hashing of LMS: RFC 8554, algorithm 1 and section 5.3. */
#include "hash/bytes.h"
#include "lms/lms.h"

#define DOMAIN_BYTES 2 /* u16str, section 3.1.2 */

void hbs_lms_hash_start(const hbs_hash *hash, void *state, const uint8_t id[LMS_I_BYTES],
                        uint32_t number, uint32_t domain)
{
    uint8_t fields[2 * LMS_NUMBER_BYTES]; /* the domain is stored as the upper half of a word */
    hbs_store_be32(fields, number);
    hbs_store_be32(fields + LMS_NUMBER_BYTES, domain << 8 * DOMAIN_BYTES);
    hash->init(state);
    hash->absorb(state, id, LMS_I_BYTES);
    hash->absorb(state, fields, LMS_NUMBER_BYTES + DOMAIN_BYTES);
}

static void chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first, uint32_t steps)
{
    const hbs_hash *hash = tree->set->hash;
    hbs_hash_state state;
    for (uint8_t j = (uint8_t)first; steps > 0; steps--, j++) {
        hbs_lms_hash_start(hash, &state, tree->place.seed, tree->place.leaf, i);
        hash->absorb(&state, &j, 1);
        hash->absorb(&state, value, tree->set->n);
        hash->finish(&state, value, tree->set->n);
    }
}

/* Section 5.3: the r of a node. */
static uint32_t node_number(const hbs_tree *tree, uint32_t height, uint32_t index)
{
    return (1U << (tree->height - height)) + index;
}

/* T[r] for a node with the given height and index: of one value for a leaf, of two above. */
static void hash_node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                      uint32_t height, uint32_t index)
{
    const hbs_hash *hash = tree->set->hash;
    size_t n = tree->set->n;
    hbs_lms_hash_start(hash, tree->work, tree->place.seed, node_number(tree, height, index),
                       right == NULL ? LMS_D_LEAF : LMS_D_INTR);
    hash->absorb(tree->work, left, n);
    if (right != NULL) {
        hash->absorb(tree->work, right, n);
    }
    hash->finish(tree->work, out, n);
}

static void leaf(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out)
{
    const hbs_hash *hash = tree->set->hash;
    hbs_lms_hash_start(hash, tree->work, tree->place.seed, tree->place.leaf, LMS_D_PBLC);
    hbs_absorb_chain_ends(tree, starts);
    hash->finish(tree->work, out, tree->set->n);
    hash_node(tree, out, out, NULL, 0, tree->place.leaf);
}

static void node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index)
{
    const hbs_fused *fused = tree->set->fused;
    if (HBS_FAST_PATHS && fused != NULL && fused->node != NULL) {
        fused->node(&tree->place, out, left, right, 0, node_number(tree, height + 1, index));
    } else {
        hash_node(tree, out, left, right, height + 1, index);
    }
}

const hbs_suite hbs_lms_suite = {.chain = chain, .leaf = leaf, .node = node};
