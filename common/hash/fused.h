/* The interface of the fused kernels: whole Winternitz chains, for one suite on one hash.
 *
 * A kernel's twin in portable C is the suite's own code, which a set without a kernel uses. */
#ifndef HBS_FUSED_H
#define HBS_FUSED_H

#include <stddef.h>
#include <stdint.h>

#include "hbs/set.h"

/* The public seed and the ADRS of a hash call (RFC 8391, section 2.5; FIPS 205, section 4.2), but
 * for the last words, which are passed as arguments. LMS has I and q instead. */
typedef struct {
    const uint8_t *seed; /* LMS: I. XMSS: SEED. SLH-DSA: PK.seed. Any alignment */
    void *prepared;      /* HBS_MAX_PREPARED_BYTES for the kernel's own use, aligned to 8 */
    uint32_t layer;      /* XMSS and SLH-DSA: the address's words 0 to 3 */
    uint32_t tree_high;
    uint32_t tree_low;
    uint32_t type;
    uint32_t leaf; /* LMS: q. Otherwise the address's word 4 */
} hbs_place;

/* What tells XMSS's keyed functions apart (RFC 8391, section 5.1; SP 800-208, section 5). */
typedef enum {
    XMSS_F = 0,
    XMSS_H = 1,
    XMSS_H_MSG = 2,
    XMSS_PRF = 3,
    XMSS_PRF_KEYGEN = 4
} xmss_function;

/* Where a one-time key's chains start: at the secrets, or at a signature's values. */
typedef struct hbs_tree hbs_tree; /* begins with its hbs_place */
typedef struct hbs_chain_starts {
    /* Writes a chain's value, and returns the number of the step that applies to it next. */
    int (*fetch)(struct hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value);
} hbs_chain_starts;

/* Every member but chain may be NULL. Values and nodes have any alignment. The caller wipes the
 * stack and s0 to s15 after work on secrets, so a kernel need not. */
struct hbs_fused {
    /* Called when seed, layer or tree have changed. */
    void (*open_tree)(const hbs_place *place);

    /* Called when leaf has changed, before that leaf's chains. */
    void (*open_leaf)(const hbs_place *place);

    /* Replaces value by the result of the steps numbered first, first + 1 and so on; steps >= 1.
     *   LMS      Step numbers count modulo 256, and there are up to 256 steps: step 255 on SEED
     *            derives a chain's secret (RFC 8554, appendix A). chain has 16 bits.
     *   XMSS     type is 0, and first + steps <= 255.
     *   SLH-DSA  type changes between calls, with no call of open_leaf. chain has 16 bits. Either
     *            first + steps <= 255, or steps is 1 and first has 32 bits: PRF and FORS's F. */
    void (*chain)(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                  uint32_t steps);

    /* The parent of two nodes. In LMS index is its number r, and height is 0. Otherwise it is
     * hashed with height and index as the address's next two words after leaf. type and leaf change
     * between calls, with no call of open_leaf. out may be left or right. Calls of node and chain
     * interleave. */
    void (*node)(const hbs_place *place, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index);

    /* Fetches chains 0 to count - 1, runs each until its next step would be end, and absorbs it
     * into state. That is the set's hash, and holds what precedes the first chain. fetch may call
     * chain. In robust XMSS the ends go into an L-tree instead, and its root into the first bytes
     * of state, which holds nothing else; count is then at most 2n + 3. */
    void (*chains)(hbs_tree *tree, hbs_chain_starts *starts, void *state, uint32_t count,
                   uint32_t end);

    /* Called when seed has changed, before open_tree. It may read only seed and prepared. */
    void (*open_key)(const hbs_place *place);

    /* How much of place->prepared it uses. An image with less room refuses the set. */
    size_t prepared_bytes;
};

#endif
