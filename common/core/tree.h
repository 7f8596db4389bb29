/* A Merkle tree of Winternitz one-time keys: what LMS, XMSS and SLH-DSA have in common.
 * This is the public half, which is all that a verifier links. */
#ifndef HBS_TREE_H
#define HBS_TREE_H

#include <stdbool.h>

#include "core/kind.h"
#include "core/stream.h"
#include "hash/fused.h"
#include "hbs/set.h"

/* A digest to sign, with room for its checksum (RFC 8554, section 4.4). Digits of an odd width
 * reach up to three bytes past the digest. */
#define HBS_DIGITS_BYTES (HBS_MAX_N + (HBS_MAX_ODD_W > 0 ? 3 : 2))

struct hbs_tree {
    hbs_place place;
    const hbs_set *set;
    const hbs_suite *suite;
    hbs_hash_state *work; /* a state that the suite may use from the start of a leaf to its end */
    uint16_t chains;      /* p in RFC 8554, len in RFC 8391 */
    uint8_t height;
    uint8_t w;
#if HBS_MAX_PREFIX_BYTES > 0
    uint64_t prefix[HBS_MAX_PREFIX_BYTES / 8];
#endif
#if HBS_MAX_PREPARED_BYTES > 0
    uint64_t prepared[HBS_MAX_PREPARED_BYTES / 8];
#endif
};

/* Except while leaf runs, the ADRS in tree->place is that of the tree's own nodes. */
struct hbs_suite {
    /* Called once the ADRS in tree->place names a new tree. May be NULL. */
    void (*open)(hbs_tree *tree);
    /* The portable twin of hbs_fused's chain. */
    void (*chain)(const hbs_tree *tree, uint8_t *value, uint32_t chain, uint32_t first,
                  uint32_t steps);
    /* The node of the one-time key that hbs_tree_open_leaf named. Asks hbs_chain_end for each chain
     * in order, and writes out only after the last. */
    void (*leaf)(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out);
    /* The index-th node above those of the given height. out may be left or right. */
    void (*node)(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index);
    /* SLH-DSA alone: starts a hash of any number of nodes, with the address's last two words. */
    void (*start)(const hbs_tree *tree, void *state, uint32_t word6, uint32_t word7);
    /* Fills tree->prefix with what the seed alone decides, before any open. May be NULL. */
    void (*open_key)(hbs_tree *tree);
    /* How much of tree->prefix it uses. NULL: none. */
    size_t (*prefix_bytes)(const hbs_set *set);
    hbs_kind kind; /* of the sets that may name this suite */
};

/* Only HSS lists its levels; the other families' are all like the first. */
static inline uint32_t hbs_level_entry(const hbs_set *set, uint32_t level)
{
    return level < HBS_MAX_HSS_LEVELS && set->height[level] != 0 ? level : 0;
}

static inline uint32_t hbs_level_height(const hbs_set *set, uint32_t level)
{
    return set->height[hbs_level_entry(set, level)];
}

static inline bool hbs_is_odd_width(uint32_t w)
{
    return (w & (w - 1)) != 0;
}

/* The digits of a digest of n bytes. Zeros fill up the last. */
static inline uint32_t hbs_digest_digits(uint32_t n, uint32_t w)
{
    return (8 * n + (HBS_MAX_ODD_W > 0 ? w - 1 : 0)) / w;
}

/* Those, and the digits of its checksum: RFC 8554, appendix B; FIPS 205, section 5. */
static inline uint32_t hbs_chain_count(uint32_t n, uint32_t w)
{
    uint32_t count = hbs_digest_digits(n, w), largest_sum = (count << w) - count;
    return count + (HBS_BIT_LENGTH(largest_sum) + w - 1) / w;
}

/* Appends the checksum to the digest in digits. */
void hbs_append_checksum(const hbs_tree *tree, uint8_t digits[HBS_DIGITS_BYTES]);

/* coef of RFC 8554, section 3.1.3. */
static inline uint32_t hbs_digit(const uint8_t *digits, uint32_t i, uint32_t w)
{
    const uint8_t *at = digits + i * w / 8;
    if (HBS_MAX_ODD_W > 0 && i * w % 8 + w > 8) {
        return (uint32_t)(uint16_t)((at[0] << 8 | at[1]) << (i * w % 8)) >> (16 - w);
    }
    return (uint32_t)(uint8_t)(at[0] << (i * w % 8)) >> (8 - w);
}

/* The i-th digit, with left more to come, for a caller that takes them in order and so needs no
 * hbs_append_checksum. checksum starts at 0. */
static inline uint32_t hbs_next_digit(const uint8_t *digest, uint32_t n, uint32_t w, uint32_t i,
                                      uint32_t left, uint32_t *checksum)
{
    uint32_t largest = (1U << w) - 1;
    if (i * w >= 8 * n) {
        return *checksum >> (left * w) & largest;
    }
    uint32_t digit = HBS_MAX_ODD_W > 0 && (i + 1) * w > 8 * n
                         ? (uint32_t)digest[n - 1] << ((i + 1) * w - 8 * n) & largest
                         : hbs_digit(digest, i, w);
    *checksum += largest - digit;
    return digit;
}

/* seed must stay in place. */
static inline void hbs_tree_init(hbs_tree *tree, const hbs_set *set, const hbs_suite *suite,
                                 hbs_hash_state *work, const uint8_t *seed)
{
    tree->set = set;
    tree->suite = suite;
    tree->work = work;
    tree->place.seed = seed;
#if HBS_MAX_PREFIX_BYTES > 0
    if (suite->open_key != NULL) {
        suite->open_key(tree);
    }
#endif
#if HBS_MAX_PREPARED_BYTES > 0
    tree->place.prepared = tree->prepared;
    if (set->fused != NULL && set->fused->open_key != NULL) {
        set->fused->open_key(&tree->place);
    }
#endif
}

/* Readies the number-th tree of a level, where level 0 is the top. */
void hbs_tree_open(hbs_tree *tree, uint32_t level, uint64_t number);

static inline bool hbs_tree_is_top(const hbs_tree *tree)
{
    return tree->place.layer + 1 == tree->set->levels;
}

/* Moves up a hypertree whose trees are all alike. Returns the leaf that signs the tree it left. */
uint32_t hbs_tree_open_parent(hbs_tree *tree);

/* Readies the chains of one one-time key. */
void hbs_tree_open_leaf(hbs_tree *tree, uint32_t leaf);

static inline void hbs_chain(const hbs_tree *tree, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    const hbs_set *set = tree->set;
    if (steps == 0) {
        return;
    }
    if (set->fused != NULL) {
        set->fused->chain(&tree->place, value, chain, first, steps);
    } else {
        tree->suite->chain(tree, value, chain, first, steps);
    }
}

/* Fetches a chain's start and runs it to its end. */
static inline void hbs_chain_end(hbs_tree *tree, hbs_chain_starts *starts, uint32_t chain,
                                 uint8_t *value)
{
    int first = starts->fetch(starts, tree, chain, value);
    hbs_chain(tree, value, chain, (uint32_t)first, (uint32_t)((1 << tree->w) - 1 - first));
}

/* The portable twin of hbs_fused's chains. */
void hbs_absorb_each_chain_end(hbs_tree *tree, hbs_chain_starts *starts);

/* Absorbs the end of every chain into tree->work. */
static inline void hbs_absorb_chain_ends(hbs_tree *tree, hbs_chain_starts *starts)
{
    const hbs_fused *fused = tree->set->fused;
    if (HBS_FAST_PATHS && fused != NULL && fused->chains != NULL) {
        fused->chains(tree, starts, tree->work, tree->chains, (1U << tree->w) - 1);
    } else {
        hbs_absorb_each_chain_end(tree, starts);
    }
}

/* Replaces node by its parent. index is the node's own. */
static inline void hbs_join(const hbs_tree *tree, uint8_t *node, const uint8_t *sibling,
                            uint32_t height, uint32_t index)
{
    bool right = (index & 1) != 0;
    tree->suite->node(tree, node, right ? sibling : node, right ? node : sibling, height,
                      index >> 1);
}

/* One step of treehash. stack holds at most one left node of each height from low to top - 1, in
 * that order. Adds the index-th node of height low, and returns true if that completes a node of
 * height top, which is then in node. */
bool hbs_push_node(const hbs_tree *tree, uint8_t *stack, uint8_t *node, uint32_t index,
                   uint32_t low, uint32_t top);

/* Reads a one-time signature on the digest in node, and replaces the digest by the leaf. */
HBS_MUST_USE hbs_status hbs_leaf_from_signature(hbs_tree *tree, uint32_t leaf,
                                                uint8_t node[HBS_DIGITS_BYTES],
                                                hbs_source *signature);

/* Reads an authentication path of the given height, and replaces the leaf in node by the root. */
HBS_MUST_USE hbs_status hbs_root_from_path(const hbs_tree *tree, uint32_t leaf, uint32_t height,
                                           uint8_t *node, hbs_source *signature);

/* Both, for each level of an XMSS^MT or SLH-DSA hypertree from the bottom up. tree is open on the
 * bottom one. */
HBS_MUST_USE hbs_status hbs_root_from_hypertree(hbs_tree *tree, uint32_t leaf,
                                                uint8_t node[HBS_DIGITS_BYTES],
                                                hbs_source *signature);

/* A tree's buffers are whole 64-bit words. */
#define HBS_ROOM_OF(bytes) ((size_t)(bytes) / 8 * 8)

/* Whether a set fits the buffers that hbs/limits.h gives an hbs_tree. suite may be NULL, for a set
 * that has none or whose suite caches nothing. */
static inline bool hbs_tree_has_room(const hbs_set *set, const hbs_suite *suite)
{
    if (set->fused != NULL && set->fused->prepared_bytes > HBS_ROOM_OF(HBS_MAX_PREPARED_BYTES)) {
        return false;
    }
    return suite == NULL || suite->prefix_bytes == NULL ||
           suite->prefix_bytes(set) <= HBS_ROOM_OF(HBS_MAX_PREFIX_BYTES);
}

#endif
