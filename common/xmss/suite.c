/* The hashing of RFC 8391, with its keys, bitmasks and L-trees. */
#include "hash/bytes.h"
#include "xmss/xmss.h"

/* A kernel that makes nodes as well as chains leaves no use for the prefix. */
static size_t prefix_bytes(const hbs_set *set)
{
    return set->fused != NULL && set->fused->node != NULL ? 0 : set->hash->state_bytes;
}

static void open(hbs_tree *tree)
{
    if (prefix_bytes(tree->set) > 0) {
        hbs_xmss_hash_start(tree->set, xmss_prefix(tree), XMSS_PRF);
        hbs_xmss_absorb_tree(tree, xmss_prefix(tree));
    }
    xmss_enter_hash_tree(tree);
}

/* F of one value, or H of two, under the key and bitmasks of an address: algorithms 2 and 7. */
static void masked_hash(const hbs_tree *tree, uint8_t *out, const uint8_t *left,
                        const uint8_t *right, uint32_t word5, uint32_t word6)
{
    const hbs_hash *hash = tree->set->hash;
    size_t n = tree->set->n;
    uint32_t parts = right == NULL ? 2 : 3;
    uint8_t input[3 * HBS_MAX_N]; /* the key, then the masked values */
    for (uint32_t part = 0; part < parts; part++) {
        hbs_copy(tree->work, xmss_prefix(tree), hash->state_bytes);
        hbs_xmss_absorb_position(tree, tree->work, word5, word6, part);
        hash->finish(tree->work, input + part * n, n);
        for (size_t i = 0; part > 0 && i < n; i++) {
            input[part * n + i] ^= (part == 1 ? left : right)[i];
        }
    }
    hbs_xmss_hash_start(tree->set, tree->work, right == NULL ? XMSS_F : XMSS_H);
    hash->absorb(tree->work, input, parts * n);
    hash->finish(tree->work, out, n);
}

static void chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first, uint32_t steps)
{
    for (uint32_t step = first; step < first + steps; step++) {
        masked_hash(tree, value, value, NULL, i, step);
    }
}

static void node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index)
{
    const hbs_fused *fused = tree->set->fused;
    if (fused != NULL && fused->node != NULL) {
        fused->node(&tree->place, out, left, right, height, index);
    } else {
        masked_hash(tree, out, left, right, height, index);
    }
}

/* Algorithm 8, taking each chain's end as it appears. The nodes that wait for a right sibling are
 * one for each 1 in the count of ends so far. The last end has no siblings to wait for: it rises
 * past every 0 of its index as it is, which is how the algorithm lifts an odd node.
 * Not inlined, so that those nodes do not sit on the stack above a kernel that has its own. */
HBS_NOINLINE void hbs_xmss_l_tree(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out)
{
    size_t n = tree->set->n;
    uint8_t stack[XMSS_L_TREE_HEIGHT * HBS_MAX_N];
    uint8_t *top = stack;
    for (uint32_t i = 0; i < tree->chains; i++) {
        tree->place.type = XMSS_OTS;
        hbs_chain_end(tree, starts, i, top);
        tree->place.type = XMSS_L_TREE;
        for (uint32_t height = 0, index = i; index != 0; height++, index >>= 1) {
            if ((index & 1) != 0) {
                top -= n;
                tree->suite->node(tree, top, top, top + n, height, index >> 1);
            } else if (i + 1 < tree->chains) {
                break;
            }
        }
        top += n;
    }
    hbs_copy(out, stack, n);
    xmss_enter_hash_tree(tree);
}

static void leaf(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out)
{
    const hbs_fused *fused = tree->set->fused;
    /* A kernel's L-tree has no room for the many chains of a narrower digit. */
    if (HBS_FAST_PATHS && fused != NULL && fused->chains != NULL && tree->w >= XMSS_STANDARD_W) {
        fused->chains(tree, starts, tree->work, tree->chains, (1U << tree->w) - 1);
        hbs_copy(out, tree->work, tree->set->n);
        xmss_enter_hash_tree(tree);
    } else {
        hbs_xmss_l_tree(tree, starts, out);
    }
}

const hbs_suite hbs_xmss_suite = {
    .open = open, .chain = chain, .leaf = leaf, .node = node, .prefix_bytes = prefix_bytes};
