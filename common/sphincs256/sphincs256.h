/* SPHINCS-256 (Bernstein and others, Eurocrypt 2015), with the bytes of its SUPERCOP code.
 * docs/design/armed.md has the layouts. This is what verification and signing share. */
#ifndef HBS_SPHINCS256_H
#define HBS_SPHINCS256_H

#include "core/family.h"
#include "hash/chacha12.h"

/* Table 1 of the paper. */
enum {
    SPHINCS_N = HBS_CHACHA12_HALF_BYTES,
    SPHINCS_LAYERS = 12,
    SPHINCS_TREE_HEIGHT = 5,
    SPHINCS_TREE_LEAVES = 1 << SPHINCS_TREE_HEIGHT,
    SPHINCS_INDEX_BITS = SPHINCS_LAYERS * SPHINCS_TREE_HEIGHT,
    SPHINCS_INDEX_BYTES = 8,

    WOTS_DIGIT_BITS = 4,
    WOTS_STEPS = (1 << WOTS_DIGIT_BITS) - 1,
    WOTS_MESSAGE_CHAINS = 8 * SPHINCS_N / WOTS_DIGIT_BITS,
    WOTS_CHECKSUM_CHAINS = 3,
    WOTS_CHAINS = WOTS_MESSAGE_CHAINS + WOTS_CHECKSUM_CHAINS,
    WOTS_TREE_HEIGHT = 7, /* of the L-tree, whose masks come before those of the tree above it */

    HORST_HEIGHT = 16,
    HORST_REVEALED = 32,
    HORST_CROWN_HEIGHT = 6, /* a signature holds one whole level, this far below the root */
    HORST_CROWN_NODES = 1 << HORST_CROWN_HEIGHT,
    HORST_PATH_HEIGHT = HORST_HEIGHT - HORST_CROWN_HEIGHT,

    SPHINCS_LEVEL_MASK_BYTES = 2 * SPHINCS_N,
    SPHINCS_MASK_BYTES = HORST_HEIGHT * SPHINCS_LEVEL_MASK_BYTES,
    SPHINCS_PUBLIC_KEY_BYTES = SPHINCS_MASK_BYTES + SPHINCS_N,
};

/* Aligned, so that it is copied by words. */
typedef union {
    uint8_t bytes[SPHINCS_N];
    uint32_t words[SPHINCS_N / 4];
} sphincs_node;

/* A tree, or a row of trees, that grows from left to right and keeps one node per level. */
typedef struct {
    const uint8_t *masks; /* of its lowest level */
    sphincs_node *stack;  /* treehash's: height nodes */
    uint32_t height;
    /* Leaves whose authentication paths are collected, height nodes for each. */
    uint32_t wanted_count;
    const uint16_t *wanted;
    sphincs_node *paths;
} sphincs_tree;

static inline const uint8_t *sphincs_masks_at(const uint8_t *masks, uint32_t level)
{
    return masks + level * SPHINCS_LEVEL_MASK_BYTES;
}

/* The leaf that a signature's index uses in a layer. Layer 0 is the bottom. */
static inline uint32_t sphincs_leaf_at(uint64_t index, uint32_t layer)
{
    return (uint32_t)(index >> layer * SPHINCS_TREE_HEIGHT) % SPHINCS_TREE_LEAVES;
}

/* Adds the next leaf, and overwrites it. True if that completes a tree: node is then its root. */
bool hbs_sphincs256_grow(const sphincs_tree *tree, uint32_t index, sphincs_node *node);

/* Adds the end of the next chain to an L-tree. After the last, node is the L-tree's root. */
void hbs_sphincs256_add_chain_end(sphincs_node stack[WOTS_TREE_HEIGHT], const uint8_t *masks,
                                  uint32_t chain, sphincs_node *node);

/* Takes a value from step `from` of its chain to step `to`. */
void hbs_sphincs256_walk(sphincs_node *value, const uint8_t *masks, uint32_t from, uint32_t to);

/* How far along each chain the WOTS+ signature of a node lies. */
void hbs_sphincs256_digits(uint8_t digits[WOTS_CHAINS], const sphincs_node *message);

/* Starts the message's digest: BLAKE-512 of the randomiser, the public key and the message. */
void hbs_sphincs256_start_digest(void *state, const uint8_t randomiser[SPHINCS_N],
                                 const uint8_t masks[SPHINCS_MASK_BYTES],
                                 const uint8_t root[SPHINCS_N]);

/* Ends it, and reads it as the HORST leaves that the signature reveals. */
void hbs_sphincs256_finish_digest(void *state, uint16_t revealed[HORST_REVEALED]);

bool hbs_sphincs256_admits(const hbs_set *set);

#endif
