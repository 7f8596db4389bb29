/* The research variant "simple": Hash(SEED || ADRS || input), with no bitmasks and no L-tree.
 * docs/reference/variants.md defines it. */
#include "hash/bytes.h"
#include "xmss/xmss.h"

static size_t prefix_bytes(const hbs_set *set)
{
    return set->hash->state_bytes;
}

static void open(hbs_tree *tree)
{
    tree->set->hash->init(xmss_prefix(tree));
    hbs_xmss_absorb_tree(tree, xmss_prefix(tree));
    xmss_enter_hash_tree(tree);
}

static void start(const hbs_tree *tree, void *state, uint32_t word5, uint32_t word6)
{
    hbs_copy(state, xmss_prefix(tree), tree->set->hash->state_bytes);
    hbs_xmss_absorb_position(tree, state, word5, word6, 0);
}

static void chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first, uint32_t steps)
{
    const hbs_hash *hash = tree->set->hash;
    hbs_hash_state state;
    for (uint32_t step = first; step < first + steps; step++) {
        start(tree, &state, i, step);
        hash->absorb(&state, value, tree->set->n);
        hash->finish(&state, value, tree->set->n);
    }
}

static void leaf(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out)
{
    const hbs_hash *hash = tree->set->hash;
    tree->place.type = XMSS_L_TREE;
    start(tree, tree->work, 0, 0);
    tree->place.type = XMSS_OTS;
    hbs_absorb_chain_ends(tree, starts);
    hash->finish(tree->work, out, tree->set->n);
    xmss_enter_hash_tree(tree);
}

static void node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index)
{
    const hbs_set *set = tree->set;
    if (set->fused != NULL && set->fused->node != NULL) {
        set->fused->node(&tree->place, out, left, right, height, index);
        return;
    }
    start(tree, tree->work, height, index);
    set->hash->absorb(tree->work, left, set->n);
    set->hash->absorb(tree->work, right, set->n);
    set->hash->finish(tree->work, out, set->n);
}

const hbs_suite hbs_xmss_simple_suite = {.open = open,
                                         .chain = chain,
                                         .leaf = leaf,
                                         .node = node,
                                         .prefix_bytes = prefix_bytes,
                                         .kind = HBS_KIND_XMSS_SIMPLE};
