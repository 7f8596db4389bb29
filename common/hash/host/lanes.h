/* Several subtrees at once, one in each lane of the processor's vectors. See docs/design/host.md.
 */
#ifndef HBS_LANES_H
#define HBS_LANES_H

#include "hash/fused.h"

#define HBS_MOST_LANES 16

typedef enum {
    HBS_LANES_LMS,
    HBS_LANES_XMSS,
    HBS_LANES_XMSS_SIMPLE,
    HBS_LANES_SLHDSA,
    HBS_LANES_FORS
} hbs_lanes_suite;

typedef struct {
    hbs_lanes_suite suite;
    const hbs_hash *hash;
    const hbs_place *place;
    const uint8_t *secret; /* the n bytes from which the chains' starts derive */
    uint32_t n, w, chains, height;
} hbs_lanes_tree;

typedef struct {
    uint32_t height; /* there are 2^height lanes */
    /* Writes the roots of the subtrees of one height, from the first-th on, one for each lane. It
     * leaves no secret on the stack. */
    void (*subtrees)(const hbs_lanes_tree *tree, uint32_t height, uint32_t first, uint8_t *out);
} hbs_lanes;

extern const hbs_lanes hbs_lanes_128, hbs_lanes_sha, hbs_lanes_sha_avx, hbs_lanes_avx2,
    hbs_lanes_avx512;

/* The fastest that hbs_cpu_features allows for this tree's hash, or NULL. */
const hbs_lanes *hbs_lanes_for(const hbs_lanes_tree *tree);

#endif
