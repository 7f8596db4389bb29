#include "core/secret_tree.h"

#include "core/wipe.h"

void hbs_secret_leaf(hbs_secret_tree *tree, uint32_t index, uint8_t *out)
{
    hbs_tree_open_leaf(&tree->tree, index);
    tree->tree.suite->leaf(&tree->tree, &tree->secrets, out);
    hbs_wipe_scratch();
}

void hbs_subtree(hbs_secret_tree *tree, uint32_t height, uint32_t index, uint8_t *out)
{
#if HBS_LANES
    if (hbs_subtree_in_lanes(tree, height, index, out)) {
        return;
    }
#endif
    uint8_t stack[HBS_MAX_HEIGHT * HBS_MAX_N];
    uint32_t leaf = index << height;
    do {
        tree->leaf(tree, leaf, out);
    } while (!hbs_push_node(&tree->tree, stack, out, leaf++, 0, height));
    hbs_wipe(stack, (size_t)height * tree->tree.set->n);
    hbs_wipe_scratch();
}

typedef struct {
    hbs_chain_starts starts;
    hbs_chain_starts *secrets;
    const uint8_t *digits;
    hbs_writer *out;
} signing_starts;

/* Runs a chain from its secret to its digit, and writes that value into the signature. */
static int sign_chain(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value)
{
    signing_starts *signing = (signing_starts *)starts;
    int first = signing->secrets->fetch(signing->secrets, tree, chain, value);
    int digit = (int)hbs_digit(signing->digits, chain, tree->w);
    hbs_chain(tree, value, chain, (uint32_t)first, (uint32_t)(digit - first));
    hbs_write(signing->out, value, tree->set->n);
    return digit;
}

void hbs_ots_sign(hbs_secret_tree *tree, uint32_t leaf, uint8_t digits[HBS_DIGITS_BYTES],
                  hbs_writer *out)
{
    signing_starts signing = {{sign_chain}, &tree->secrets, digits, out};
    uint8_t value[HBS_MAX_N];
    hbs_place between_leaves = tree->tree.place;
    HBS_DECLASSIFY(digits, tree->tree.set->n); /* a verifier computes what is signed */
    hbs_append_checksum(&tree->tree, digits);
    hbs_tree_open_leaf(&tree->tree, leaf);
    for (uint32_t chain = 0; chain < tree->tree.chains; chain++) {
        sign_chain(&signing.starts, &tree->tree, chain, value);
    }
    tree->tree.place = between_leaves;
    hbs_wipe_scratch();
}

void hbs_ots_sign_to_leaf(hbs_secret_tree *tree, uint32_t leaf, uint8_t node[HBS_DIGITS_BYTES],
                          hbs_writer *out)
{
    signing_starts signing = {{sign_chain}, &tree->secrets, node, out};
    HBS_DECLASSIFY(node, tree->tree.set->n);
    hbs_append_checksum(&tree->tree, node);
    hbs_tree_open_leaf(&tree->tree, leaf);
    tree->tree.suite->leaf(&tree->tree, &signing.starts, node);
    hbs_wipe_scratch();
}
