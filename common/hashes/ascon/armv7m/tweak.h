/* Ascon(seed || address || input). The includer defines FUSED, and what address.h needs. */
#include "address.h"

enum {
    INPUT_AT = BLOCK_WORDS
};

static void open_tree(const hbs_place *place)
{
    *(ascon_state *)place->prepared = hbs_ascon_initial;
    absorb_seed_and_tree(place);
}

/* The message has its inputs, and gets the address's last block and the padding. */
INLINE void hash(uint32_t *digest, const ascon_state *state, uint32_t *message, size_t inputs,
                 uint32_t row, uint32_t position)
{
    put_fields(message, IS_SLHDSA ? row : position, IS_SLHDSA ? position : 0);
    put_padding(message + INPUT_AT + inputs * N_WORDS);
    hbs_kernel_ascon_digest(state, message, inputs * NODE_BLOCKS + 2, digest);
}

static void hbs_kernel_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    ascon_state state;
    uint32_t message[INPUT_AT + DIGEST_WORDS + BLOCK_WORDS];
    absorb_address(&state, place, chain);
    load_words(message + INPUT_AT, value, N_WORDS);
    for (uint32_t step = first; step != first + steps; step++) {
        hash(message + INPUT_AT, &state, message, 1, chain, step);
    }
    store_words(value, message + INPUT_AT, N_WORDS);
}

static void hbs_kernel_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                            const uint8_t *right, uint32_t height, uint32_t index)
{
    ascon_state state;
    uint32_t message[INPUT_AT + 2 * N_WORDS + BLOCK_WORDS];
    absorb_address(&state, place, height);
    load_words(message + INPUT_AT, left, N_WORDS);
    load_words(message + INPUT_AT + N_WORDS, right, N_WORDS);
    hash(message, &state, message, 2, height, index);
    store_words(out, message, N_WORDS);
}

extern const hbs_fused FUSED;
const hbs_fused FUSED = {.open_tree = open_tree,
                         .chain = hbs_kernel_chain,
                         .node = hbs_kernel_node,
                         .prepared_bytes = sizeof(ascon_state)};
