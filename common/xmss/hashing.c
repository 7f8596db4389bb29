/* The inputs of XMSS's hashes: RFC 8391, sections 2.5 and 5.1. */
#include "hash/bytes.h"
#include "xmss/xmss.h"

/* SP 800-208, sections 5.2 and 5.4: the 192-bit sets number their functions in 4 bytes, not n. */
#define SHORT_N 24
#define SHORT_PREFIX_BYTES 4

/* The two parts of an address. */
#define TREE_WORDS 3
#define POSITION_WORDS 5

void hbs_xmss_absorb_number(const hbs_hash *hash, void *state, uint64_t value, size_t length)
{
    uint8_t bytes[HBS_MAX_N < XMSS_PRF_INDEX_BYTES ? XMSS_PRF_INDEX_BYTES : HBS_MAX_N];
    hbs_zero(bytes, sizeof bytes);
    hbs_store_be64(bytes + sizeof bytes - sizeof value, value);
    hash->absorb(state, bytes + sizeof bytes - length, length);
}

void hbs_xmss_hash_start(const hbs_set *set, void *state, xmss_function function)
{
    set->hash->init(state);
    hbs_xmss_absorb_number(set->hash, state, function,
                           set->n == SHORT_N ? SHORT_PREFIX_BYTES : set->n);
}

void hbs_xmss_message_start(const hbs_set *set, void *state, const uint8_t *randomiser,
                            const uint8_t *root, uint64_t index)
{
    hbs_xmss_hash_start(set, state, XMSS_H_MSG);
    set->hash->absorb(state, randomiser, set->n);
    set->hash->absorb(state, root, set->n);
    hbs_xmss_absorb_number(set->hash, state, index, set->n);
}

static void absorb_words(const hbs_tree *tree, void *state, const uint32_t *words, size_t count)
{
    uint8_t bytes[POSITION_WORDS * sizeof *words];
    for (size_t i = 0; i < count; i++) {
        hbs_store_be32(bytes + i * sizeof *words, words[i]);
    }
    tree->set->hash->absorb(state, bytes, count * sizeof *words);
}

void hbs_xmss_absorb_tree(const hbs_tree *tree, void *state)
{
    const uint32_t words[] = {tree->place.layer, tree->place.tree_high, tree->place.tree_low};
    tree->set->hash->absorb(state, tree->place.seed, tree->set->n);
    absorb_words(tree, state, words, TREE_WORDS);
}

void hbs_xmss_absorb_position(const hbs_tree *tree, void *state, uint32_t word5, uint32_t word6,
                              uint32_t key_and_mask)
{
    const uint32_t words[] = {tree->place.type, tree->place.leaf, word5, word6, key_and_mask};
    absorb_words(tree, state, words, POSITION_WORDS);
}
