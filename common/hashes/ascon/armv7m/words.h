/* Messages in the layout of ascon.S. That is Keccak-f[1600]'s, whose helpers serve here too. */
#ifndef HBS_ASCON_WORDS_H
#define HBS_ASCON_WORDS_H

#include "../ascon.h"
#include "hash/armv7m/keccak1600_words.h"

enum {
    BLOCK_WORDS = HBS_ASCON_RATE / 4
};

/* Adds each of count >= 1 blocks, and permutes after it. */
void hbs_kernel_ascon_absorb(ascon_state *state, const uint32_t *blocks, size_t count);

/* The same for blocks that end with the padding, and then squeezes. The state stays as it was, and
 * the digest may lie among the blocks. */
void hbs_kernel_ascon_digest(const ascon_state *state, const uint32_t *blocks, size_t count,
                             uint32_t digest[DIGEST_WORDS]);

extern const ascon_state hbs_ascon_after_f_prefix, hbs_ascon_after_h_prefix;

/* Makes a block of two big-endian fields. */
INLINE void put_fields(uint32_t block[BLOCK_WORDS], uint32_t first, uint32_t second)
{
    zero_words(block, BLOCK_WORDS);
    add_word(block, 0, hbs_big_endian(first));
    add_word(block, 1, hbs_big_endian(second));
}

/* The block that follows a message of whole blocks. */
INLINE void put_padding(uint32_t block[BLOCK_WORDS])
{
    block[0] = HBS_ASCON_PADDING;
    block[1] = 0;
}

#endif
