/* The hashing of SLH-DSA: FIPS 205, section 11. */
#include "hash/bytes.h"
#include "slhdsa/slhdsa.h"

#define ADDRESS_BYTES 32       /* ADRS, section 4.2 */
#define SHORT_ADDRESS_BYTES 22 /* ADRSc, section 11.2 */

/* The portable twin of hbs_fused's node. Not inlined, so that its state does not sit on the stack
 * above a fused kernel. */
HBS_NOINLINE static void plain_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                                    const uint8_t *right, uint32_t height, uint32_t index)
{
    const hbs_tree *tree = (const hbs_tree *)place;
    const hbs_set *set = tree->set;
    hbs_hash_state state;
    tree->suite->start(tree, &state, height, index);
    set->hash->absorb(&state, left, set->n);
    set->hash->absorb(&state, right, set->n);
    set->hash->finish(&state, out, set->n);
}

/* An address holds the parent's height, where XMSS's holds the children's. */
static void node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index)
{
    const hbs_fused *fused = tree->set->fused;
    bool is_fused = fused != NULL && fused->node != NULL;
    (is_fused ? fused->node : plain_node)(&tree->place, out, left, right, height + 1, index);
}

/* Algorithms 6 and 8, absorbing each chain's end as it appears. */
static void leaf(hbs_tree *tree, hbs_chain_starts *starts, uint8_t *out)
{
    const hbs_set *set = tree->set;
    tree->place.type = SLH_WOTS_PK;
    tree->suite->start(tree, tree->work, 0, 0);
    tree->place.type = SLH_WOTS_HASH;
    hbs_absorb_chain_ends(tree, starts);
    set->hash->finish(tree->work, out, set->n);
    slh_enter_tree(tree);
}

static void open(hbs_tree *tree)
{
    tree->chains -= slh_chains_spared(tree->set);
    slh_enter_tree(tree);
}

typedef void hash_starter(const hbs_tree *tree, void *state, uint32_t word6, uint32_t word7);

/* Algorithm 5. F and PRF are the same function of their address and input. */
static void run_chain(const hbs_tree *tree, const hbs_hash *hash, hash_starter *start,
                      uint8_t *value, uint32_t i, uint32_t first, uint32_t steps)
{
    hbs_hash_state state;
    for (uint32_t step = 0; step < steps; step++) {
        start(tree, &state, i, first + step);
        hash->absorb(&state, value, tree->set->n);
        hash->finish(&state, value, tree->set->n);
    }
}

/* Section 11.1: SHAKE256(PK.seed || ADRS || input). */

static void shake_start(const hbs_tree *tree, void *state, uint32_t word6, uint32_t word7)
{
    const hbs_place *place = &tree->place;
    const uint32_t words[] = {
        place->layer, 0, place->tree_high, place->tree_low, place->type, place->leaf, word6, word7};
    const hbs_hash *hash = tree->set->hash;
    uint8_t address[ADDRESS_BYTES];
    for (size_t i = 0; i < ADDRESS_BYTES / 4; i++) {
        hbs_store_be32(address + 4 * i, words[i]);
    }
    hash->init(state);
    hash->absorb(state, place->seed, tree->set->n);
    hash->absorb(state, address, sizeof address);
}

static void shake_chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first,
                        uint32_t steps)
{
    run_chain(tree, tree->set->hash, shake_start, value, i, first, steps);
}

const hbs_suite hbs_slhdsa_shake_suite = {.open = open,
                                          .chain = shake_chain,
                                          .leaf = leaf,
                                          .node = node,
                                          .start = shake_start,
                                          .kind = HBS_KIND_SLHDSA};

/* Section 11.2: SHA-2(PK.seed padded to a block || ADRSc || input). F and PRF use SHA-256, the rest
 * the set's hash, which is SHA-512 above security category 1. tree->prefix holds the state after
 * the first block for SHA-256, and after it for SHA-512 if that is used. */

static void *sha2_prefix(const hbs_tree *tree, const hbs_hash *hash)
{
    return (uint8_t *)tree->prefix + (hash == &hbs_sha256 ? 0 : hbs_sha256.state_bytes);
}

static size_t sha2_prefix_bytes(const hbs_set *set)
{
    return hbs_sha256.state_bytes + (set->hash == &hbs_sha256 ? 0 : set->hash->state_bytes);
}

static void absorb_padded_seed(hbs_tree *tree, const hbs_hash *hash, size_t block_bytes)
{
    static const uint8_t zeros[8] = {0};
    void *state = sha2_prefix(tree, hash);
    hash->init(state);
    hash->absorb(state, tree->place.seed, tree->set->n);
    for (size_t at = tree->set->n; at < block_bytes; at += sizeof zeros) {
        hash->absorb(state, zeros, sizeof zeros);
    }
}

static void sha2_open_key(hbs_tree *tree)
{
    absorb_padded_seed(tree, &hbs_sha256, HBS_SHA256_BLOCK_BYTES);
    if (tree->set->hash != &hbs_sha256) {
        absorb_padded_seed(tree, tree->set->hash, HBS_SHA512_BLOCK_BYTES);
    }
}

static void sha2_start_with(const hbs_tree *tree, const hbs_hash *hash, void *state, uint32_t word6,
                            uint32_t word7)
{
    const hbs_place *place = &tree->place;
    uint8_t address[SHORT_ADDRESS_BYTES];
    address[0] = (uint8_t)place->layer;
    hbs_store_be32(address + 1, place->tree_high);
    hbs_store_be32(address + 5, place->tree_low);
    address[9] = (uint8_t)place->type;
    hbs_store_be32(address + 10, place->leaf);
    hbs_store_be32(address + 14, word6);
    hbs_store_be32(address + 18, word7);
    hbs_copy_state(state, sha2_prefix(tree, hash), hash->state_bytes);
    hash->absorb(state, address, sizeof address);
}

static void sha2_start(const hbs_tree *tree, void *state, uint32_t word6, uint32_t word7)
{
    sha2_start_with(tree, tree->set->hash, state, word6, word7);
}

static void sha2_start_f(const hbs_tree *tree, void *state, uint32_t word6, uint32_t word7)
{
    sha2_start_with(tree, &hbs_sha256, state, word6, word7);
}

static void sha2_chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first,
                       uint32_t steps)
{
    run_chain(tree, &hbs_sha256, sha2_start_f, value, i, first, steps);
}

const hbs_suite hbs_slhdsa_sha2_suite = {.open = open,
                                         .chain = sha2_chain,
                                         .leaf = leaf,
                                         .node = node,
                                         .start = sha2_start,
                                         .open_key = sha2_open_key,
                                         .prefix_bytes = sha2_prefix_bytes,
                                         .kind = HBS_KIND_SLHDSA};
