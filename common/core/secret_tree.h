/* A tree together with its secrets: the signer's half of core/tree.h. */
#ifndef HBS_SECRET_TREE_H
#define HBS_SECRET_TREE_H

#include "core/tree.h"

#define HBS_MAX_TREE_SEED_BYTES (HBS_MAX_N + 16) /* SEED and I: RFC 8554, appendix A */

/* 1 in the build for the host, which has core/host/lanes.c. */
#ifndef HBS_LANES
#define HBS_LANES 0
#endif

#if HBS_LANES
#define HBS_KEPT_LEAVES 16

/* The leaves that were last computed together, since a signer asks for a few at a time. */
typedef struct {
    uint32_t where[4]; /* the kind of leaf, counted from 1; the layer; and the tree's number */
    uint32_t first;
    uint8_t nodes[HBS_KEPT_LEAVES * HBS_MAX_N];
} hbs_kept_leaves;
#endif

typedef struct hbs_secret_tree {
    hbs_chain_starts secrets; /* first, so that its fetch finds the rest */
    /* Computes the index-th leaf: hbs_secret_leaf, except in SLH-DSA's FORS trees. */
    void (*leaf)(struct hbs_secret_tree *tree, uint32_t index, uint8_t *out);
    const uint8_t *seed; /* what the family derives this tree's secrets from */
    hbs_tree tree;
    hbs_hash_state work;
    union {
        hbs_hash_state keyed;                  /* XMSS and SLH-DSA: a PRF, after its key */
        uint8_t seed[HBS_MAX_TREE_SEED_BYTES]; /* HSS: a lower tree's */
    } derived;
#if HBS_LANES
    hbs_kept_leaves kept;
#endif
} hbs_secret_tree;

void hbs_secret_leaf(hbs_secret_tree *tree, uint32_t index, uint8_t *out);

/* The root of the index-th subtree of 2^height leaves. */
void hbs_subtree(hbs_secret_tree *tree, uint32_t height, uint32_t index, uint8_t *out);

/* Writes the chain values that sign the digest in digits with the given leaf's one-time key. */
void hbs_ots_sign(hbs_secret_tree *tree, uint32_t leaf, uint8_t digits[HBS_DIGITS_BYTES],
                  hbs_writer *out);

/* The same, but goes on to the chains' ends, and replaces the digest by the leaf. */
void hbs_ots_sign_to_leaf(hbs_secret_tree *tree, uint32_t leaf, uint8_t node[HBS_DIGITS_BYTES],
                          hbs_writer *out);

#if HBS_LANES
/* hbs_subtree in the processor's vectors. Returns false if they have not the tree's hash. */
bool hbs_subtree_in_lanes(hbs_secret_tree *tree, uint32_t height, uint32_t index, uint8_t *out);
#endif

/* To be called before a tree's first use, unless it starts as zeros. It then serves one key, and
 * the FORS trees of one leaf. */
static inline void hbs_forget_leaves(hbs_secret_tree *tree)
{
#if HBS_LANES
    tree->kept.where[0] = tree->kept.first = 0;
#endif
    (void)tree;
}

#endif
