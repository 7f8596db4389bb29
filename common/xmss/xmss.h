/* XMSS and XMSS^MT (RFC 8391, SP 800-208): what verification and signing share. */
#ifndef HBS_XMSS_H
#define HBS_XMSS_H

#include "core/tree.h"
#include "hbs/verify.h"

#define XMSS_OID_BYTES 4               /* a public key is the OID, the root and SEED */
#define XMSS_SINGLE_TREE_INDEX_BYTES 4 /* section 4.1.8 */
#define XMSS_PRF_INDEX_BYTES 32        /* algorithm 12, whatever n is */

/* The most nodes that an L-tree holds at once. */
#define XMSS_L_TREE_HEIGHT \
    (7 + (HBS_MAX_CHAINS >= 128) + (HBS_MAX_CHAINS >= 256) + (HBS_MAX_CHAINS >= 512))

#define XMSS_STANDARD_W 4 /* in every set of section 5 */

/* The levels at the top of a tree that BDS retains: ARMed SPHINCS's choice. */
#define XMSS_BDS_K 6

/* Address types (RFC 8391, section 2.5). */
enum {
    XMSS_OTS = 0,
    XMSS_L_TREE = 1,
    XMSS_HASH_TREE = 2
};

static inline uint32_t xmss_total_height(const hbs_set *set)
{
    return (uint32_t)set->levels * set->height[0];
}

/* Of the index in a signature: section 4.2.3. */
static inline size_t xmss_index_bytes(const hbs_set *set)
{
    return set->levels == 1 ? XMSS_SINGLE_TREE_INDEX_BYTES : (xmss_total_height(set) + 7) / 8;
}

/* Absorbs toByte(value, length), for a length of at most n or XMSS_PRF_INDEX_BYTES. */
void hbs_xmss_absorb_number(const hbs_hash *hash, void *state, uint64_t value, size_t length);

/* Starts a keyed function: absorbs its number. The key comes next. */
void hbs_xmss_hash_start(const hbs_set *set, void *state, xmss_function function);

/* Starts H_msg(r || root || toByte(index, n), ...). */
void hbs_xmss_message_start(const hbs_set *set, void *state, const uint8_t *randomiser,
                            const uint8_t *root, uint64_t index);

/* An address comes in two parts, since the first is the same throughout a tree and can be cached
 * with what precedes it. This absorbs SEED, the layer and the tree's number... */
void hbs_xmss_absorb_tree(const hbs_tree *tree, void *state);

/* ...and this the type, the leaf and the three words given. */
void hbs_xmss_absorb_position(const hbs_tree *tree, void *state, uint32_t word5, uint32_t word6,
                              uint32_t key_and_mask);

/* The leaf function of the suites that have an L-tree. */
void hbs_xmss_l_tree(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out);

/* The pseudorandom function of the ChaCha12 suite, on an address. Only the first half of the block
 * that it writes is its result. */
void hbs_xmss_chacha12_prf(const hbs_tree *tree, uint8_t *block, const uint8_t *key, uint32_t word5,
                           uint32_t word6, uint32_t key_and_mask);

extern const hbs_suite hbs_xmss_suite;

bool hbs_xmss_admits(const hbs_set *set);
bool hbs_xmss_variant_admits(const hbs_set *set);

/* Reads the layers' signatures, and replaces the digest in verifier->kept by the top root. The
 * caller has asked hbs_tree_has_room. */
HBS_MUST_USE hbs_status hbs_xmss_root_on_suite(hbs_verifier *verifier, hbs_source *signature,
                                               const hbs_suite *suite);

/* The same for RFC 8391's hashing. The flavours differ: small/ needs neither core/tree.c nor a
 * suite. */
HBS_MUST_USE hbs_status hbs_xmss_compute_root(hbs_verifier *verifier, hbs_source *signature);

/* The state that a suite's open leaves for every hash in the tree to start from. */
static inline void *xmss_prefix(const hbs_tree *tree)
{
    return (void *)tree->prefix; /* only open writes to it */
}

static inline void xmss_enter_hash_tree(hbs_tree *tree)
{
    tree->place.type = XMSS_HASH_TREE;
    tree->place.leaf = 0;
}

#endif
