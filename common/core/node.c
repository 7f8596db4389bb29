/* Single nodes of a key, for whoever fills a hbs_node_cache. */
#include "core/stateful.h"

static bool is_node_of(const hbs_set *set, const hbs_node_name *name)
{
    if (name->level >= set->levels) {
        return name->level == set->levels && name->height <= set->fors_height &&
               name->index >> (set->fors_height - name->height) < set->fors_trees;
    }
    uint32_t height = hbs_level_height(set, name->level);
    return name->height <= height && name->index >> (height - name->height) == 0;
}

static bool open_tree(hbs_secret_tree *tree, const hbs_signer *signer, const uint8_t *seed,
                      const hbs_node_name *name)
{
    if (!hbs_signer_is_valid(signer, NULL) || !is_node_of(signer->set, name)) {
        return false;
    }
    const hbs_signing *signing = signer->signing;
    hbs_forget_leaves(tree);
    tree->leaf = hbs_secret_leaf;
    if (signing->stateful != NULL) {
        signing->stateful->open(tree, signer->set, seed, name->level, name->tree);
    } else if (signing->open != NULL) {
        signing->open(tree, signer->set, seed, name);
    }
    return signing->stateful != NULL || signing->open != NULL;
}

hbs_status hbs_node_from_seed(const hbs_signer *signer, const uint8_t *seed,
                              const hbs_node_name *name, uint8_t *node)
{
    hbs_secret_tree tree;
    if (!open_tree(&tree, signer, seed, name)) {
        return HBS_BAD_ARGUMENT;
    }
    hbs_subtree(&tree, name->height, name->index, node);
    hbs_wipe(&tree, sizeof tree);
    hbs_wipe_scratch();
    return HBS_OK;
}

hbs_status hbs_node_from_children(const hbs_signer *signer, const uint8_t *seed,
                                  const hbs_node_name *name, const uint8_t *left,
                                  const uint8_t *right, uint8_t *node)
{
    hbs_secret_tree tree;
    if (name->height == 0 || !open_tree(&tree, signer, seed, name)) {
        return HBS_BAD_ARGUMENT;
    }
    tree.tree.suite->node(&tree.tree, node, left, right, name->height - 1, name->index);
    hbs_wipe(&tree, sizeof tree);
    hbs_wipe_scratch();
    return HBS_OK;
}
