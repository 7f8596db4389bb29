/* A subtree from the vector lanes: they compute a row of it, and the suite the rest. */
#include "hash/host/lanes.h"
#include "core/family.h"
#include "core/secret_tree.h"

#if HBS_LANES

#if HBS_KEPT_LEAVES < HBS_MOST_LANES
#error "a tree must have room for a leaf from each lane"
#endif

static bool describe(const hbs_secret_tree *secret, hbs_lanes_tree *out)
{
    const hbs_tree *tree = &secret->tree;
    *out = (hbs_lanes_tree){HBS_LANES_LMS, tree->set->hash, &tree->place, secret->seed,
                            tree->set->n,  tree->w,         tree->chains, tree->height};
    switch (hbs_kind_of(tree->set)) {
    case HBS_KIND_LMS:
        return true;
    case HBS_KIND_XMSS:
        out->suite = HBS_LANES_XMSS;
        return true;
    case HBS_KIND_XMSS_SIMPLE:
        out->suite = HBS_LANES_XMSS_SIMPLE;
        return true;
    case HBS_KIND_SLHDSA:
        out->suite = secret->leaf == hbs_secret_leaf ? HBS_LANES_SLHDSA : HBS_LANES_FORS;
        return true;
    default:
        return false;
    }
}

static const uint8_t *kept_leaves(hbs_kept_leaves *kept, const hbs_lanes *lanes,
                                  const hbs_lanes_tree *tree, uint32_t leaf)
{
    const hbs_place *place = tree->place;
    const uint32_t where[] = {1 + tree->suite, place->layer, place->tree_high, place->tree_low};
    uint32_t first = leaf >> lanes->height << lanes->height;
    if (kept->first != first ||
        !hbs_equal((const uint8_t *)kept->where, (const uint8_t *)where, sizeof where)) {
        lanes->subtrees(tree, 0, first, kept->nodes);
        hbs_copy(kept->where, where, sizeof where);
        kept->first = first;
    }
    return kept->nodes + (size_t)(leaf - first) * tree->n;
}

bool hbs_subtree_in_lanes(hbs_secret_tree *tree, uint32_t height, uint32_t index, uint8_t *out)
{
    hbs_lanes_tree described;
    const hbs_lanes *lanes = describe(tree, &described) ? hbs_lanes_for(&described) : NULL;
    if (lanes == NULL) {
        return false;
    }
    uint8_t roots[HBS_MOST_LANES * HBS_MAX_N], stack[HBS_MAX_HEIGHT * HBS_MAX_N];
    const uint8_t *row = roots;
    uint32_t low = height < lanes->height ? 0 : height - lanes->height;
    index <<= height - low;
    if (height < lanes->height) {
        row = kept_leaves(&tree->kept, lanes, &described, index);
    } else {
        lanes->subtrees(&described, low, index, roots);
    }
    do {
        hbs_copy(out, row, described.n);
        row += described.n;
    } while (!hbs_push_node(&tree->tree, stack, out, index++, low, height));
    return true;
}

#endif
