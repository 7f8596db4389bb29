/* BDS traversal (Buchmann, Dahmen and Schneider, PQCrypto 2008, algorithm 2), for trees at least
 * K high.
 *
 * The right nodes of the top K levels are retained. Each lower level has a treehash instance, which
 * computes its next right node; a step gives them half a leaf each. A step also adds one leaf to
 * the level's next tree. That tree's retained nodes overwrite this one's, each of which has been
 * used by the time that its successor is finished. */
#include "hash/bytes.h"
#include "xmss/sign.h"

enum {
    K = XMSS_BDS_K,
    RETAINED_NODES = (1 << K) - K - 1,
    COUNT_BYTES = 4,
};

/* Where the parts of the state begin, in nodes. A head is what a tree starts from: the
 * authentication path, each instance's result, and the root. */
typedef struct {
    hbs_level *level;
    uint32_t n, height;
    uint32_t instances; /* one for each level below the retained ones */
    uint32_t head_nodes;
    uint32_t kept;     /* a right node for each level, until its left parent joins the path */
    uint32_t stacks;   /* h nodes for the instance of height h */
    uint32_t retained; /* from the top down */
    uint32_t next_head, next_stack; /* not for the top level, which has one tree */
    uint32_t counts;                /* the leaves that each instance has done */
} layout;

static layout layout_for(const hbs_set *set, uint32_t level)
{
    layout at = {.n = set->n, .height = hbs_level_height(set, level)};
    at.instances = at.height - K;
    at.head_nodes = at.height + at.instances + 1;
    at.kept = at.head_nodes;
    at.stacks = at.kept + at.height - 1;
    at.retained = at.stacks + at.instances * (at.instances - 1) / 2;
    at.next_head = at.retained + RETAINED_NODES;
    at.next_stack = at.next_head + at.head_nodes;
    at.counts = level == 0 ? at.next_head : at.next_stack + at.height;
    return at;
}

static layout layout_of(hbs_level *level)
{
    layout at = layout_for(level->signer->set, level->level);
    at.level = level;
    return at;
}

static size_t state_bytes(const hbs_set *set, uint32_t level)
{
    const layout at = layout_for(set, level);
    return (size_t)at.counts * at.n + at.instances * COUNT_BYTES;
}

static uint8_t *node_at(const layout *at, uint32_t position)
{
    return at->level->nodes + (size_t)position * at->n;
}

static uint8_t *result_of(const layout *at, uint32_t head, uint32_t height)
{
    return node_at(at, head + at->height + height);
}

/* index is odd and at least 3. */
static uint8_t *retained_node(const layout *at, uint32_t height, uint32_t index)
{
    const uint32_t depth = at->height - height;
    const uint32_t above = (1U << (depth - 1)) - depth;
    return node_at(at, at->retained + above + (index - 3) / 2);
}

/* The right node that an instance works on while the given leaf is at hand. */
static uint32_t target_of(uint32_t height, uint32_t leaf)
{
    return ((leaf >> height) | 1U) + 2;
}

static uint32_t leaves_done(const layout *at, uint32_t height)
{
    return hbs_load_be32(node_at(at, at->counts) + height * COUNT_BYTES);
}

static void set_leaves_done(const layout *at, uint32_t height, uint32_t count)
{
    hbs_store_be32(node_at(at, at->counts) + height * COUNT_BYTES, count);
}

static void finish_instances(const layout *at)
{
    for (uint32_t height = 0; height < at->instances; height++) {
        set_leaves_done(at, height, 1U << height);
    }
}

/* A tree that is hashed from left to right, to make the state for one of its leaves. */
typedef struct {
    uint64_t number;
    uint32_t leaf, head;
    uint8_t *stack;
} pass;

static pass next_tree(const layout *at)
{
    return (pass){at->level->number + 1, 0, at->next_head, node_at(at, at->next_stack)};
}

static void collect(const layout *at, const pass *tree, uint32_t height, uint32_t index,
                    const uint8_t *node)
{
    const uint32_t own = tree->leaf >> height;
    if (index == (own ^ 1U)) {
        hbs_copy(node_at(at, tree->head + height), node, at->n);
    } else if (index == own && own % 4 == 1 && height + 1 < at->height) {
        hbs_copy(node_at(at, at->kept + height), node, at->n);
    } else if (index == target_of(height, tree->leaf) && height < at->instances) {
        hbs_copy(result_of(at, tree->head, height), node, at->n);
    }
    if (height >= at->instances && index % 2 == 1 && index >= 3) {
        hbs_copy(retained_node(at, height, index), node, at->n);
    }
}

/* Adds the subtree of the given height that begins at a leaf. */
static void add_subtree(const layout *at, const pass *tree, uint32_t height, uint32_t first_leaf)
{
    uint8_t node[HBS_MAX_N];
    uint32_t index = first_leaf >> height;
    hbs_secret_tree *open = hbs_level_select(at->level, tree->number);
    if (height == 0) {
        hbs_secret_leaf(open, index, node);
    } else {
        hbs_level_node(at->level, tree->number, height, index, node);
    }
    for (; height < at->height; height++, index /= 2) {
        collect(at, tree, height, index, node);
        if (!hbs_push_node(&open->tree, tree->stack + height * at->n, node, index, height,
                           height + 1)) {
            return;
        }
    }
    hbs_copy(node_at(at, tree->head + at->head_nodes - 1), node, at->n);
}

/* Adds a tree's first leaves. Away from the leaf at hand, no node below the retained levels is
 * collected, so whole subtrees will do there, and the signer's cache may have them. */
static void add_leaves(const layout *at, const pass *tree, uint32_t count)
{
    const uint32_t span = 1U << at->instances;
    for (uint32_t leaf = 0; leaf < count;) {
        const bool near = leaf / span - tree->leaf / span < 2;
        const uint32_t height = near || leaf / span == count / span ? 0 : at->instances;
        add_subtree(at, tree, height, leaf);
        leaf += 1U << height;
    }
}

static void build(hbs_level *level)
{
    const layout at = layout_of(level);
    uint8_t stack[HBS_MAX_HEIGHT * HBS_MAX_N];
    const pass current = {level->number, level->leaf, 0, stack};
    add_leaves(&at, &current, 1U << at.height);
    finish_instances(&at);
    if (hbs_level_has_next(level)) {
        const pass next = next_tree(&at);
        add_leaves(&at, &next, level->leaf);
    }
}

/* The height of an instance's lowest node, or its own if it has none. UINT32_MAX if it is idle. */
static uint32_t tail_height(const layout *at, uint32_t height, uint32_t leaf)
{
    const uint32_t done = leaves_done(at, height);
    if (done >> height != 0 || (target_of(height, leaf) << height) >> at->height != 0) {
        return UINT32_MAX;
    }
    uint32_t tail = 0;
    while (tail < height && (done >> tail) % 2 == 0) {
        tail++;
    }
    return tail;
}

/* Step 5: one leaf goes to the instance with the lowest tail. The paper proves that each node is
 * then ready in time; starting with instances that are already finished only leaves more room. */
static void update_an_instance(const layout *at, hbs_secret_tree *tree, uint32_t leaf)
{
    uint32_t chosen = 0, lowest = UINT32_MAX;
    for (uint32_t height = 0; height < at->instances; height++) {
        const uint32_t tail = tail_height(at, height, leaf);
        if (tail < lowest) {
            chosen = height;
            lowest = tail;
        }
    }
    if (lowest != UINT32_MAX) {
        const uint32_t done = leaves_done(at, chosen);
        const uint32_t index = (target_of(chosen, leaf) << chosen) + done;
        uint8_t *stack = node_at(at, at->stacks + chosen * (chosen - 1) / 2);
        hbs_secret_leaf(tree, index, result_of(at, 0, chosen));
        hbs_push_node(&tree->tree, stack, result_of(at, 0, chosen), index, 0, chosen);
        set_leaves_done(at, chosen, done + 1);
    }
}

/* Steps 1 to 4: turns the path of a leaf into that of the next. */
static void next_path(const layout *at, hbs_secret_tree *tree, uint32_t leaf)
{
    uint32_t tau = 0; /* the height of the leaf's lowest left ancestor */
    while ((leaf >> tau) % 2 == 1) {
        tau++;
    }
    if ((leaf >> (tau + 1)) % 2 == 0 && tau + 1 < at->height) {
        hbs_copy(node_at(at, at->kept + tau), node_at(at, tau), at->n);
    }
    if (tau == 0) {
        hbs_secret_leaf(tree, leaf, node_at(at, 0));
        return;
    }
    tree->tree.suite->node(&tree->tree, node_at(at, tau), node_at(at, tau - 1),
                           node_at(at, at->kept + tau - 1), tau - 1, leaf >> tau);
    for (uint32_t height = 0; height < tau; height++) {
        if (height < at->instances) {
            hbs_copy(node_at(at, height), result_of(at, 0, height), at->n);
            set_leaves_done(at, height, 0);
        } else {
            hbs_copy(node_at(at, height), retained_node(at, height, target_of(height, leaf)),
                     at->n);
        }
    }
}

static void advance(hbs_level *level)
{
    const layout at = layout_of(level);
    const bool is_last = (level->leaf + 1) >> at.height != 0;
    if (!is_last) {
        hbs_secret_tree *tree = hbs_level_select(level, level->number);
        next_path(&at, tree, level->leaf);
        for (uint32_t i = 0; i < at.instances; i += 2) {
            update_an_instance(&at, tree, level->leaf + 1);
        }
    }
    if (hbs_level_has_next(level)) {
        const pass next = next_tree(&at);
        add_subtree(&at, &next, 0, level->leaf);
        if (is_last) {
            hbs_copy(node_at(&at, 0), node_at(&at, at.next_head), at.head_nodes * at.n);
            finish_instances(&at);
        }
    }
}

static void sibling(hbs_level *level, uint32_t height, uint8_t *out)
{
    const layout at = layout_of(level);
    hbs_copy(out, node_at(&at, height), at.n);
}

static void root(hbs_level *level, uint8_t *out)
{
    const layout at = layout_of(level);
    hbs_copy(out, node_at(&at, at.head_nodes - 1), at.n);
}

const hbs_traversal hbs_bds_traversal = {state_bytes, build, advance, sibling, root};
