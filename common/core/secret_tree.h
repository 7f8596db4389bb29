/* A tree together with its secrets: the signer's half of core/tree.h. */
#ifndef HBS_SECRET_TREE_H
#define HBS_SECRET_TREE_H

#include "core/tree.h"

#define HBS_MAX_TREE_SEED_BYTES (HBS_MAX_N + 16) /* SEED and I: RFC 8554, appendix A */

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

/* Computes and writes a leaf's authentication path, and replaces the leaf in node by the root. */
void hbs_write_path_to_root(hbs_secret_tree *tree, uint32_t leaf, uint32_t height, uint8_t *node,
                            hbs_writer *out);

#endif
