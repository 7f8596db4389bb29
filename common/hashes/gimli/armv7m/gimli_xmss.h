/* What the robust and the simple XMSS kernels on Gimli share. Their input comes in whole blocks, so
 * they work on the bare state. */
#ifndef HBS_GIMLI_XMSS_H
#define HBS_GIMLI_XMSS_H

#include "../gimli.h"
#include "hash/bytes.h"
#include "hash/fused.h"

enum {
    NODE_BYTES = 2 * HBS_GIMLI_RATE,
};

typedef struct {
    uint32_t words[HBS_GIMLI_WORDS];
} gimli_state;

/* What open_tree leaves in place->prepared. The chain kernels read the first member. */
typedef struct {
    gimli_state chains; /* after SEED and the first half of a chain's address */
    gimli_state seeded; /* after SEED */
} gimli_prepared;

/* From gimli_xmss_chains.S: the chains, and the states after RFC 8391's toByte(1, 32) and
 * toByte(3, 32). */
void hbs_kernel_xmss_gimli_chain(const hbs_place *place, uint8_t *value, uint32_t chain,
                                 uint32_t first, uint32_t steps);
void hbs_kernel_xmss_simple_gimli_chain(const hbs_place *place, uint8_t *value, uint32_t chain,
                                        uint32_t first, uint32_t steps);
extern const gimli_state hbs_gimli_after_h_prefix, hbs_gimli_after_prf_prefix;

extern const hbs_fused hbs_fused_xmss_gimli, hbs_fused_xmss_simple_gimli;

/* Absorbs half of an address. */
static inline void absorb_words(gimli_state *state, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    state->words[0] ^= hbs_big_endian(a);
    state->words[1] ^= hbs_big_endian(b);
    state->words[2] ^= hbs_big_endian(c);
    state->words[3] ^= hbs_big_endian(d);
    hbs_kernel_gimli_permute(state);
}

static inline void absorb_node(gimli_state *state, const uint8_t node[NODE_BYTES])
{
    for (size_t at = 0; at < NODE_BYTES; at += HBS_GIMLI_RATE) {
        for (size_t i = 0; i < HBS_GIMLI_COLUMNS; i++) {
            state->words[i] ^= hbs_load_le32(node + at + 4 * i);
        }
        hbs_kernel_gimli_permute(state);
    }
}

static inline void finish(gimli_state *state, uint8_t digest[NODE_BYTES])
{
    state->words[0] ^= HBS_SUFFIX_SHAKE;
    state->words[HBS_GIMLI_COLUMNS - 1] ^= (uint32_t)HBS_SPONGE_LAST_BIT << 24;
    for (size_t at = 0; at < NODE_BYTES; at += HBS_GIMLI_RATE) {
        hbs_kernel_gimli_permute(state);
        for (size_t i = 0; i < HBS_GIMLI_COLUMNS; i++) {
            hbs_store_le32(digest + at + 4 * i, state->words[i]);
        }
    }
}

/* Goes on from the state in prepared->seeded, which holds whatever precedes SEED. */
static inline void prepare_tree(const hbs_place *place)
{
    gimli_prepared *prepared = place->prepared;
    absorb_node(&prepared->seeded, place->seed);
    prepared->chains = prepared->seeded;
    absorb_words(&prepared->chains, place->layer, place->tree_high, place->tree_low, 0);
}

/* The state after SEED and the first half of ADRS. */
static inline void start_node(const hbs_place *place, gimli_state *state)
{
    const gimli_prepared *prepared = place->prepared;
    *state = prepared->seeded;
    absorb_words(state, place->layer, place->tree_high, place->tree_low, place->type);
}

#endif
