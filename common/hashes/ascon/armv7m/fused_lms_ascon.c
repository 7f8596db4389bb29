/* LM-OTS chains (RFC 8554, section 4.3) on Ascon. `prepared` holds the state after I, which spares
 * two of a step's ten permutations. A byte of a block is four bits of each of its words. */
#include "words.h"

enum {
    I_BLOCKS = 2,
    MESSAGE_WORDS = BLOCK_WORDS + DIGEST_WORDS,
    STEP_SHIFT = 24, /* of the seventh byte, which is j */
    LAST_SHIFT = 28
};

static void open_key(const hbs_place *place)
{
    ascon_state *state = place->prepared;
    *state = hbs_ascon_initial;
    hbs_kernel_ascon_blocks(state, place->seed, I_BLOCKS);
}

/* The even bits of a byte. */
INLINE uint32_t even_bits(uint32_t byte)
{
    byte &= 0x55;
    byte = (byte | byte >> 1) & 0x33;
    return (byte | byte >> 2) & 0x0f;
}

static void hbs_kernel_lms_ascon_chain(const hbs_place *place, uint8_t *value, uint32_t chain,
                                       uint32_t first, uint32_t steps)
{
    uint32_t position[BLOCK_WORDS], digest[DIGEST_WORDS], message[MESSAGE_WORDS];
    put_fields(position, place->leaf, chain << 16);
    load_words(digest, value, DIGEST_WORDS);
    for (uint32_t step = first; step != first + steps; step++) {
        UNROLLED
        for (size_t half = 0; half < BLOCK_WORDS; half++) {
            uint32_t carry = position[half] | even_bits(step >> half) << STEP_SHIFT;
            UNROLLED
            for (size_t i = half; i < DIGEST_WORDS; i += BLOCK_WORDS) {
                message[i] = carry | digest[i] << LAST_SHIFT;
                carry = digest[i] >> (32 - LAST_SHIFT);
            }
            message[DIGEST_WORDS + half] = carry | even_bits(HBS_ASCON_PADDING >> half)
                                                       << LAST_SHIFT;
        }
        hbs_kernel_ascon_digest(place->prepared, message, MESSAGE_WORDS / BLOCK_WORDS, digest);
    }
    store_words(value, digest, DIGEST_WORDS);
}

extern const hbs_fused hbs_fused_lms_ascon;
const hbs_fused hbs_fused_lms_ascon = {.open_key = open_key,
                                       .chain = hbs_kernel_lms_ascon_chain,
                                       .prepared_bytes = sizeof(ascon_state)};
