/* Fractal traversal (after Jakobsson, Leighton, Micali and Szydlo, CT-RSA 2003), updated in place.
 *
 * The tree is cut into tiers five levels high. Each tier keeps one row: the 32 lowest nodes of its
 * subtree above the leaf at hand. Right siblings are hashed up from those rows. The left siblings
 * on the path are the nodes on the treehash stack. So a row's entry is not needed once the leaf has
 * passed it, and is overwritten by the same entry of the tier's next subtree, which each step
 * builds by one leaf. At the end of a tree, the next subtree is the next tree's first.
 *
 * A step costs one leaf for each tier that has a next subtree: none for a single tree of height 5,
 * one for height 10, and four for height 25, where BDS takes about half as many as the tree is
 * high. The state depends on the leaf alone, so it can be rebuilt anywhere.
 *
 * A set may have another height of tier. Lower tiers take less memory, and more leaves a step.
 *
 * State: the treehash stack, with a node for each height; then for each tier, its row, and the
 * treehash stack of the entry that is being built. */
#include "core/traversal.h"
#include "hash/bytes.h"

typedef struct {
    uint32_t low, top; /* the heights of its row and of its subtree's root */
    size_t row_at;     /* in nodes, from the start of the state */
    uint32_t height;   /* of every tier but the top one, which takes in one leftover level */
} tier;

static tier tier_from(uint32_t tree_height, uint32_t height, uint32_t low, size_t row_at)
{
    return (tier){low, tree_height - low <= height + 1 ? tree_height : low + height, row_at,
                  height};
}

static uint32_t row_length(const tier *t)
{
    return 1U << (t->top - t->low);
}

static tier lowest_tier(const hbs_set *set, uint32_t tree_height)
{
    return tier_from(tree_height, hbs_tier_height(set), 0, tree_height);
}

/* Past the top tier, low is the tree's height and row_at is the state's end. */
static tier next_tier(uint32_t tree_height, const tier *t)
{
    return tier_from(tree_height, t->height, t->top, t->row_at + row_length(t) + t->low);
}

static uint32_t height_of(const hbs_level *level)
{
    return hbs_level_height(level->signer->set, level->level);
}

static uint8_t *node_at(const hbs_level *level, size_t position)
{
    return level->nodes + position * level->signer->set->n;
}

/* Where the index-th node of the row's height is kept, whichever subtree it is in. */
static uint8_t *row_entry(const hbs_level *level, const tier *t, uint32_t index)
{
    return node_at(level, t->row_at + (index & (row_length(t) - 1)));
}

static size_t stack_position(const tier *t)
{
    return t->row_at + row_length(t);
}

/* Finds the leaf that is one of the tier's subtrees past the one at hand, if the key has one. */
static bool look_ahead(const hbs_level *level, const tier *t, uint64_t *number, uint32_t *leaf)
{
    uint32_t height = height_of(level), ahead = level->leaf + (1U << t->top);
    *number = level->number + (ahead >> height);
    *leaf = ahead & ((1U << height) - 1);
    return *number == level->number || hbs_level_has_next(level);
}

static size_t state_bytes(const hbs_set *set, uint32_t level)
{
    uint32_t height = hbs_level_height(set, level);
    tier t = lowest_tier(set, height);
    while (t.low < height) {
        t = next_tier(height, &t);
    }
    return t.row_at * set->n;
}

/* The treehash stack below the height top, as it is just before the given leaf. */
static void build_stack(hbs_level *level, size_t stack_at, uint64_t number, uint32_t leaf,
                        uint32_t top)
{
    for (uint32_t height = 0; height < top; height++) {
        if (((leaf >> height) & 1) != 0) {
            hbs_level_node(level, number, height, (leaf >> height) ^ 1,
                           node_at(level, stack_at + height));
        }
    }
}

static void build_row(hbs_level *level, const tier *t, uint64_t number, uint32_t first,
                      uint32_t end)
{
    for (uint32_t index = first; index < end; index++) {
        hbs_level_node(level, number, t->low, index, row_entry(level, t, index));
    }
}

/* The left nodes and the live entries cover the tree once: at leaf 0, one key generation. */
static void build(hbs_level *level)
{
    uint32_t height = height_of(level);
    build_stack(level, 0, level->number, level->leaf, height);
    for (tier t = lowest_tier(level->signer->set, height); t.low < height;
         t = next_tier(height, &t)) {
        uint32_t mask = row_length(&t) - 1, own = level->leaf >> t.low, leaf = 0;
        uint64_t number = 0;
        build_row(level, &t, level->number, t.low == 0 ? own : own + 1, (own | mask) + 1);
        if (look_ahead(level, &t, &number, &leaf)) {
            build_row(level, &t, number, (leaf >> t.low) & ~mask, leaf >> t.low);
            build_stack(level, stack_position(&t), number, leaf, t.low);
        }
    }
}

static void advance(hbs_level *level)
{
    uint32_t height = height_of(level);
    size_t n = level->signer->set->n;
    uint8_t node[HBS_MAX_N];
    tier t = lowest_tier(level->signer->set, height);

    hbs_copy(node, row_entry(level, &t, level->leaf), n);
    hbs_push_node(&hbs_level_select(level, level->number)->tree, level->nodes, node, level->leaf, 0,
                  height);
    for (; t.low < height; t = next_tier(height, &t)) {
        uint64_t number = 0;
        uint32_t leaf = 0;
        if (look_ahead(level, &t, &number, &leaf)) {
            hbs_secret_tree *tree = hbs_level_select(level, number);
            hbs_secret_leaf(tree, leaf, node);
            if (hbs_push_node(&tree->tree, node_at(level, stack_position(&t)), node, leaf, 0,
                              t.low)) {
                hbs_copy(row_entry(level, &t, leaf >> t.low), node, n);
            }
        }
    }
}

static void sibling(hbs_level *level, uint32_t height, uint8_t *out)
{
    size_t n = level->signer->set->n;
    uint32_t index = (level->leaf >> height) ^ 1;
    if ((index & 1) == 0) {
        hbs_copy(out, node_at(level, height), n);
        return;
    }
    tier t = lowest_tier(level->signer->set, height_of(level));
    while (t.top <= height) {
        t = next_tier(height_of(level), &t);
    }
    const hbs_tree *tree = &hbs_level_select(level, level->number)->tree;
    uint8_t stack[HBS_MAX_TIER_HEIGHT * HBS_MAX_N];
    index <<= height - t.low;
    do {
        hbs_copy(out, row_entry(level, &t, index), n);
    } while (!hbs_push_node(tree, stack, out, index++, t.low, height));
}

static void root(hbs_level *level, uint8_t *out)
{
    uint8_t other[HBS_MAX_N];
    tier t = lowest_tier(level->signer->set, height_of(level));
    hbs_copy(out, row_entry(level, &t, level->leaf), level->signer->set->n);
    for (uint32_t height = 0; height < height_of(level); height++) {
        sibling(level, height, other);
        hbs_join(&hbs_level_select(level, level->number)->tree, out, other, height,
                 level->leaf >> height);
    }
}

const hbs_traversal hbs_fractal_traversal = {state_bytes, build, advance, sibling, root};
