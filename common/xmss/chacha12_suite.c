/* The hashing of XMSS^MT in ARMed SPHINCS, section 5.2: RFC 8391's keys, bitmasks and L-trees, on
 * ChaCha12. docs/design/armed.md defines what the paper leaves open. */
#include "hash/bytes.h"
#include "hash/chacha12.h"
#include "xmss/xmss.h"

enum {
    N = HBS_CHACHA12_HALF_BYTES,
};

/* The address takes the place of ChaCha's counter and nonce, so it is packed into four words. No
 * two addresses of any shape that RFC 8391 has are packed alike. */
enum {
    WORD5_SHIFT = 24,
    KEY_AND_MASK_SHIFT = 24,
    TYPE_SHIFT = 26,
    LAYER_SHIFT = 28,
};

void hbs_xmss_chacha12_prf(const hbs_tree *tree, uint8_t *block, const uint8_t *key, uint32_t word5,
                           uint32_t word6, uint32_t key_and_mask)
{
    const hbs_place *place = &tree->place;
    const uint32_t position[HBS_CHACHA12_POSITION_WORDS] = {
        word6 | word5 << WORD5_SHIFT,
        place->leaf | key_and_mask << KEY_AND_MASK_SHIFT | place->type << TYPE_SHIFT |
            place->layer << LAYER_SHIFT,
        place->tree_low, place->tree_high};
    hbs_kernel_chacha12_stream(block, key, position);
}

/* F(KEY, value ^ mask) or H(KEY, left ^ mask, right ^ mask). */
static void masked_hash(const hbs_tree *tree, uint8_t *out, const uint8_t *const values[],
                        uint32_t count, uint32_t word5, uint32_t word6)
{
    uint8_t input[2 * N + HBS_CHACHA12_BLOCK_BYTES]; /* each block overwrites the last one's rest */
    hbs_xmss_chacha12_prf(tree, input, tree->place.seed, word5, word6, 0);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *masked = input + (1 + i) * N;
        hbs_xmss_chacha12_prf(tree, masked, tree->place.seed, word5, word6, 1 + i);
        for (size_t at = 0; at < N; at += 4) {
            hbs_store_le32(masked + at, hbs_load_le32(masked + at) ^ hbs_load_le32(values[i] + at));
        }
    }
    hbs_kernel_chacha12_digest(out, input, 1 + count);
}

static void chain(const hbs_tree *tree, uint8_t *value, uint32_t i, uint32_t first, uint32_t steps)
{
    const uint8_t *const values[] = {value};
    for (uint32_t step = first; step < first + steps; step++) {
        masked_hash(tree, value, values, 1, i, step);
    }
}

static void node(const hbs_tree *tree, uint8_t *out, const uint8_t *left, const uint8_t *right,
                 uint32_t height, uint32_t index)
{
    const uint8_t *const values[] = {left, right};
    masked_hash(tree, out, values, 2, height, index);
}

const hbs_suite hbs_xmss_chacha12_suite = {.open = xmss_enter_hash_tree,
                                           .chain = chain,
                                           .leaf = hbs_xmss_l_tree,
                                           .node = node,
                                           .kind = HBS_KIND_XMSS_CHACHA12};
