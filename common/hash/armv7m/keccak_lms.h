/* LM-OTS chains (RFC 8554, section 4.3) on Keccak. Nothing is prepared ahead.
 *
 * The includer chooses a layout, and defines N_WORDS and HASH_CHAIN(words, first, end). */
#ifndef HBS_KECCAK_LMS_H
#define HBS_KECCAK_LMS_H

enum {
    I_WORDS = 4,
    Q_WORD = 4,
    CHAIN_WORD = 5
};

static void hbs_kernel_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    uint32_t words[LMS_WORDS];
    uint32_t *prefix = words + DIGEST_WORDS;
    load_words(words, value, N_WORDS);
    load_words(prefix, place->seed, I_WORDS);
    zero_words(prefix + I_WORDS, LMS_PREFIX_WORDS - I_WORDS);
    add_word(prefix, Q_WORD, hbs_big_endian(place->leaf));
    add_word(prefix, CHAIN_WORD, hbs_big_endian(chain << 16));
    HASH_CHAIN(words, first, first + steps);
    store_words(value, words, N_WORDS);
}

#define DEFINE_FUSED(name)       \
    extern const hbs_fused name; \
    const hbs_fused name = {.chain = hbs_kernel_chain}

#endif
