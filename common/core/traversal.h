/* Authentication paths for one leaf after another, through all the trees of one level. */
#ifndef HBS_TRAVERSAL_H
#define HBS_TRAVERSAL_H

#include "core/secret_tree.h"
#include "hbs/sign.h"

/* One level of a key, at one leaf of one of its trees. */
typedef struct {
    hbs_secret_tree open; /* whichever of the level's trees was last selected */
    uint64_t open_number;
    uint64_t number; /* the tree at hand */
    const hbs_signer *signer;
    const uint8_t *seed; /* the key's */
    uint8_t *nodes;      /* the traversal's state, in the secret key */
    uint32_t level;
    uint32_t leaf;
} hbs_level;

/* Points level->open at one of the level's trees, and returns it. */
hbs_secret_tree *hbs_level_select(hbs_level *level, uint64_t number);

/* Whether another tree follows the one at hand. */
bool hbs_level_has_next(const hbs_level *level);

/* A subtree's root in any of the level's trees: from the signer's cache, or else computed. */
void hbs_level_node(hbs_level *level, uint64_t number, uint32_t height, uint32_t index,
                    uint8_t *out);

typedef struct {
    /* The size of the state, for trees of this height at this level. */
    size_t (*state_bytes)(const hbs_set *set, uint32_t level);
    /* Computes the state for the leaf at hand from nothing. */
    void (*build)(hbs_level *level);
    /* Turns it into the state for the next leaf, which may be the next tree's first. The caller
     * then moves level->number and level->leaf. */
    void (*advance)(hbs_level *level);
    /* The node of the given height on the authentication path of the leaf at hand. */
    void (*sibling)(hbs_level *level, uint32_t height, uint8_t *out);
    /* The root of the tree at hand. */
    void (*root)(hbs_level *level, uint8_t *out);
} hbs_traversal;

extern const hbs_traversal hbs_fractal_traversal;

#define HBS_USUAL_TIER_HEIGHT 5

static inline uint32_t hbs_tier_height(const hbs_set *set)
{
    return set->tier_height != 0 ? set->tier_height : HBS_USUAL_TIER_HEIGHT;
}

#endif
