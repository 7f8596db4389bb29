#include "core/tree.h"

#include "hash/bytes.h"

#define CHECKSUM_BITS 16
#define ODD_CHECKSUM_BYTES 3

static void append_odd_checksum(const hbs_tree *tree, uint8_t digits[HBS_DIGITS_BYTES])
{
    uint32_t n = tree->set->n, w = tree->w, sum = 0;
    digits[n] = 0;
    for (uint32_t i = 0; i * w < 8 * n; i++) {
        sum += (1U << w) - 1 - hbs_digit(digits, i, w);
    }
    sum <<= 8 * (n + ODD_CHECKSUM_BYTES) - tree->chains * w;
    for (uint32_t at = n + ODD_CHECKSUM_BYTES; at-- > n; sum >>= 8) {
        digits[at] = (uint8_t)sum;
    }
}

void hbs_append_checksum(const hbs_tree *tree, uint8_t digits[HBS_DIGITS_BYTES])
{
    uint32_t n = tree->set->n, w = tree->w, sum = 0;
    if (HBS_MAX_ODD_W > 0 && hbs_is_odd_width(w)) {
        append_odd_checksum(tree, digits);
        return;
    }
    for (uint32_t at = 0; at < n; at += 4) {
        uint32_t rest = ~hbs_load_le32(digits + at);
        if (HBS_FAST_PATHS && w == 4) {
            /* Each byte gets the sum of its two digits, and the product's top byte that of all. */
            sum += (((rest & 0x0F0F0F0FU) + (rest >> 4 & 0x0F0F0F0FU)) * 0x01010101U) >> 24;
            continue;
        }
        for (; rest != 0; rest >>= w) {
            sum += rest & ((1U << w) - 1);
        }
    }
    sum <<= 8 * n + CHECKSUM_BITS - tree->chains * w;
    digits[n] = (uint8_t)(sum >> 8);
    digits[n + 1] = (uint8_t)sum;
}

void hbs_tree_open(hbs_tree *tree, uint32_t level, uint64_t number)
{
    const hbs_set *set = tree->set;
    uint32_t entry = hbs_level_entry(set, level);
    tree->height = set->height[entry];
    tree->w = set->w[entry];
    tree->chains = (uint16_t)hbs_chain_count(set->n, tree->w);
    tree->place.layer = set->levels - 1 - level;
    tree->place.tree_high = (uint32_t)(number >> 32);
    tree->place.tree_low = (uint32_t)number;
    if (tree->suite->open != NULL) {
        tree->suite->open(tree);
    }
#if HBS_MAX_PREPARED_BYTES > 0
    if (set->fused != NULL && set->fused->open_tree != NULL) {
        set->fused->open_tree(&tree->place);
    }
#endif
}

uint32_t hbs_tree_open_parent(hbs_tree *tree)
{
    const hbs_place *place = &tree->place;
    uint32_t leaf = place->tree_low & ((1U << tree->height) - 1);
    uint64_t number = ((uint64_t)place->tree_high << 32 | place->tree_low) >> tree->height;
    hbs_tree_open(tree, tree->set->levels - 2 - place->layer, number);
    return leaf;
}

void hbs_tree_open_leaf(hbs_tree *tree, uint32_t leaf)
{
    tree->place.type = 0; /* the one-time key's address type in RFC 8391 and in FIPS 205 */
    tree->place.leaf = leaf;
#if HBS_MAX_PREPARED_BYTES > 0
    const hbs_fused *fused = tree->set->fused;
    if (fused != NULL && fused->open_leaf != NULL) {
        fused->open_leaf(&tree->place);
    }
#endif
}

void hbs_absorb_each_chain_end(hbs_tree *tree, hbs_chain_starts *starts)
{
    uint8_t end[HBS_MAX_N];
    for (uint32_t i = 0; i < tree->chains; i++) {
        hbs_chain_end(tree, starts, i, end);
        tree->set->hash->absorb(tree->work, end, tree->set->n);
    }
}

bool hbs_push_node(const hbs_tree *tree, uint8_t *stack, uint8_t *node, uint32_t index,
                   uint32_t low, uint32_t top)
{
    size_t n = tree->set->n;
    for (uint32_t height = low; height < top; height++, index >>= 1, stack += n) {
        if ((index & 1) == 0) {
            hbs_copy(stack, node, n);
            return false;
        }
        tree->suite->node(tree, node, stack, node, height, index >> 1);
    }
    return true;
}

typedef struct {
    hbs_chain_starts starts;
    hbs_source *signature;
    const uint8_t *digits;
    hbs_status status;
} signature_starts;

/* After a failed read the remaining chains are given no steps, and the leaf is thrown away. */
HBS_NOINLINE static int fetch_from_signature(hbs_chain_starts *starts, hbs_tree *tree,
                                             uint32_t chain, uint8_t *value)
{
    signature_starts *from = (signature_starts *)starts;
    if (from->status == HBS_OK) {
        from->status = hbs_read(from->signature, value, tree->set->n);
    }
    return from->status == HBS_OK ? (int)hbs_digit(from->digits, chain, tree->w)
                                  : (1 << tree->w) - 1;
}

/* The usual case, with no call in it. */
static int fetch_quickly(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value)
{
    const signature_starts *from = (signature_starts *)starts;
    if (from->status == HBS_OK && hbs_take_node(from->signature, value, tree->set->n)) {
        return (int)hbs_digit(from->digits, chain, tree->w);
    }
    return fetch_from_signature(starts, tree, chain, value);
}

hbs_status hbs_leaf_from_signature(hbs_tree *tree, uint32_t leaf, uint8_t node[HBS_DIGITS_BYTES],
                                   hbs_source *signature)
{
    signature_starts from = {
        {HBS_FAST_PATHS ? fetch_quickly : fetch_from_signature}, signature, node, HBS_OK};
    hbs_append_checksum(tree, node);
    hbs_tree_open_leaf(tree, leaf);
    tree->suite->leaf(tree, &from.starts, node);
    return from.status;
}

hbs_status hbs_root_from_path(const hbs_tree *tree, uint32_t leaf, uint32_t height, uint8_t *node,
                              hbs_source *signature)
{
    uint8_t spare[HBS_MAX_N];
    for (uint32_t below = 0; below < height; below++) {
        const uint8_t *sibling = NULL;
        hbs_status status = hbs_borrow(signature, &sibling, spare, tree->set->n);
        if (status != HBS_OK) {
            return status;
        }
        hbs_join(tree, node, sibling, below, leaf >> below);
        if (HBS_HARDENED && hbs_equal(node, sibling, tree->set->n)) {
            return HBS_INVALID; /* a kernel's call was skipped, and left its input as the result */
        }
    }
    return HBS_OK;
}

hbs_status hbs_root_from_hypertree(hbs_tree *tree, uint32_t leaf, uint8_t node[HBS_DIGITS_BYTES],
                                   hbs_source *signature)
{
    for (;;) {
        hbs_status status = hbs_leaf_from_signature(tree, leaf, node, signature);
        if (status == HBS_OK) {
            status = hbs_root_from_path(tree, leaf, tree->height, node, signature);
        }
        if (status != HBS_OK || hbs_tree_is_top(tree)) {
            return status;
        }
        leaf = hbs_tree_open_parent(tree);
    }
}
