/* A hash that takes a seed and then an address of eight words: XMSS's PRF, and the tweakable hashes
 * of XMSS simple and SLH-DSA. `prepared` holds the state after the seed and the address's first
 * block. The includer defines N_WORDS, those of the seed, and IS_SLHDSA. */
#include "words.h"

enum {
    NODE_BLOCKS = N_WORDS / BLOCK_WORDS
};

/* Goes on from the state that `prepared` has. */
INLINE void absorb_seed_and_tree(const hbs_place *place)
{
    uint32_t block[BLOCK_WORDS];
    put_fields(block, place->layer, IS_SLHDSA ? 0 : place->tree_high);
    hbs_kernel_ascon_blocks(place->prepared, place->seed, NODE_BLOCKS);
    hbs_kernel_ascon_absorb(place->prepared, block, 1);
}

/* The state before the address's last block. row is a chain's number or a height. */
INLINE void absorb_address(ascon_state *state, const hbs_place *place, uint32_t row)
{
    uint32_t blocks[2][BLOCK_WORDS];
    if (IS_SLHDSA) {
        put_fields(blocks[0], place->tree_high, place->tree_low);
        put_fields(blocks[1], place->type, place->leaf);
    } else {
        put_fields(blocks[0], place->tree_low, place->type);
        put_fields(blocks[1], place->leaf, row);
    }
    *state = *(const ascon_state *)place->prepared;
    hbs_kernel_ascon_absorb(state, (const uint32_t *)blocks, 2);
}
