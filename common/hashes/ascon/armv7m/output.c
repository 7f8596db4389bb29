#include "words.h"

void hbs_kernel_ascon_output(const ascon_state *state, uint8_t block[HBS_ASCON_RATE])
{
    store_words(block, state->words, BLOCK_WORDS);
}
