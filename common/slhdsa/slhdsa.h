/* SLH-DSA (FIPS 205): what verification and signing share. A public key is PK.seed || PK.root. */
#ifndef HBS_SLHDSA_H
#define HBS_SLHDSA_H

#include "core/tree.h"
#include "hash/sha2.h"
#include "hbs/verify.h"

/* Address types (section 4.2). */
enum {
    SLH_WOTS_HASH = 0,
    SLH_WOTS_PK = 1,
    SLH_TREE = 2,
    SLH_FORS_TREE = 3,
    SLH_FORS_ROOTS = 4,
    SLH_WOTS_PRF = 5,
    SLH_FORS_PRF = 6
};

/* Of the two suites, only SHA-2's has a prefix. */
static inline bool slh_uses_sha2(const hbs_set *set)
{
    return set->suite->prefix_bytes != NULL;
}

/* Section 11.2: SHA-256 in security category 1, and SHA-512 above. A digest is half a block. */
#define SLH_CATEGORY_1_N 16
#define SLH_SHA2_MAX_DIGEST_BYTES (HBS_SHA512_BLOCK_BYTES / 2)

static inline size_t slh_sha2_block_bytes(size_t n)
{
    return n == SLH_CATEGORY_1_N ? HBS_SHA256_BLOCK_BYTES : HBS_SHA512_BLOCK_BYTES;
}

static inline size_t slh_sha2_digest_bytes(size_t n)
{
    return slh_sha2_block_bytes(n) / 2;
}

/* The most that H_msg takes from the hash that has absorbed the message. */
static inline size_t slh_message_hash_bytes(const hbs_set *set)
{
    return slh_uses_sha2(set) ? slh_sha2_digest_bytes(set->n) : HBS_MAX_DIGEST_BYTES;
}

/* Where a message's digest sends it: algorithm 19, lines 6 to 10. */
typedef struct {
    uint64_t tree;
    uint32_t leaf;
    uint8_t bytes[HBS_MAX_DIGEST_BYTES];
} slh_digest;

/* The three fields of a digest are whole bytes each. */
static inline uint32_t slh_whole_bytes(uint32_t bits)
{
    return (bits + 7) / 8;
}

/* With digits of one bit and n = 16 or 32, there is one chain fewer than section 5 gives, as in
 * slhdsa-c. Only the digest of all zeros would set the top digit of the checksum. */
static inline uint32_t slh_chains_spared(const hbs_set *set)
{
    return set->w[0] == 1 && (set->n & (set->n - 1)) == 0;
}

/* m, of section 9. */
static inline uint32_t slh_digest_bytes(const hbs_set *set)
{
    return slh_whole_bytes((uint32_t)set->fors_trees * set->fors_height) +
           slh_whole_bytes((set->levels - 1U) * set->height[0]) + slh_whole_bytes(set->height[0]);
}

/* Where sets and limits are generated together, the digest is known to fit. */
static inline bool slh_digest_fits(const hbs_set *set)
{
    return HBS_NAMED_SETS_ONLY || slh_digest_bytes(set) <= HBS_MAX_DIGEST_BYTES;
}

bool hbs_slhdsa_admits(const hbs_set *set);

/* Absorbs what algorithms 22 and 23 put before the message. */
void hbs_slh_absorb_context(const hbs_hash *hash, void *state, const hbs_context *context);

/* Starts H_msg(R, PK.seed, PK.root, M'), as far as the message. */
void hbs_slh_digest_start(const hbs_set *set, void *state, const uint8_t *randomiser,
                          const uint8_t *public_key, const hbs_context *context);

void hbs_slh_digest_finish(const hbs_set *set, void *state, const uint8_t *randomiser,
                           const uint8_t *public_key, slh_digest *out);

/* The leaf that the digest picks in the i-th FORS tree, numbered through all of them. */
uint32_t hbs_slh_fors_leaf(const hbs_set *set, const slh_digest *digest, uint32_t i);

/* Starts T_k in tree->work, and sets ADRS to the FORS trees of the given leaf. */
void hbs_slh_fors_start(hbs_tree *tree, uint32_t leaf);

static inline void slh_enter_tree(hbs_tree *tree)
{
    tree->place.type = SLH_TREE;
    tree->place.leaf = 0;
}

#endif
