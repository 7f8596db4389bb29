/* XMSS's chains and nodes (RFC 8391, algorithms 2 and 7) on Ascon. Each key or bitmask then takes
 * five permutations in place of sixteen, and F twelve. */
#define N_WORDS 8
#define IS_SLHDSA 0
#include "address.h"

static void open_tree(const hbs_place *place)
{
    static const uint8_t prefix[4 * N_WORDS] = {[4 * N_WORDS - 1] = XMSS_PRF};
    *(ascon_state *)place->prepared = hbs_ascon_initial;
    hbs_kernel_ascon_blocks(place->prepared, prefix, NODE_BLOCKS);
    absorb_seed_and_tree(place);
}

/* The message has room for the key, then the values, and then room for the padding. The digest
 * replaces the first value. */
INLINE void masked_hash(const ascon_state *prf, uint32_t *message, size_t values, uint32_t position)
{
    uint32_t last[2 * BLOCK_WORDS], mask[N_WORDS];
    put_fields(last, position, 0);
    put_padding(last + BLOCK_WORDS);
    hbs_kernel_ascon_digest(prf, last, 2, message);
    UNROLLED
    for (uint32_t part = 1; part <= values; part++) {
        add_word(last, 1, hbs_big_endian(part ^ (part - 1)));
        hbs_kernel_ascon_digest(prf, last, 2, mask);
        xor_words(message + part * N_WORDS, mask, N_WORDS);
    }
    put_padding(message + (values + 1) * N_WORDS);
    hbs_kernel_ascon_digest(values == 1 ? &hbs_ascon_after_f_prefix : &hbs_ascon_after_h_prefix,
                            message, (values + 1) * NODE_BLOCKS + 1, message + N_WORDS);
}

static void hbs_kernel_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    ascon_state prf;
    uint32_t message[2 * N_WORDS + BLOCK_WORDS];
    absorb_address(&prf, place, chain);
    load_words(message + N_WORDS, value, N_WORDS);
    for (uint32_t step = first; step != first + steps; step++) {
        masked_hash(&prf, message, 1, step);
    }
    store_words(value, message + N_WORDS, N_WORDS);
}

static void hbs_kernel_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                            const uint8_t *right, uint32_t height, uint32_t index)
{
    ascon_state prf;
    uint32_t message[3 * N_WORDS + BLOCK_WORDS];
    absorb_address(&prf, place, height);
    load_words(message + N_WORDS, left, N_WORDS);
    load_words(message + 2 * N_WORDS, right, N_WORDS);
    masked_hash(&prf, message, 2, index);
    store_words(out, message + N_WORDS, N_WORDS);
}

extern const hbs_fused hbs_fused_xmss_ascon;
const hbs_fused hbs_fused_xmss_ascon = {.open_tree = open_tree,
                                        .chain = hbs_kernel_chain,
                                        .node = hbs_kernel_node,
                                        .prepared_bytes = sizeof(ascon_state)};
