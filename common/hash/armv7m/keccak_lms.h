/* LM-OTS chains (RFC 8554, section 4.3) on Keccak. Nothing is prepared ahead.
 *
 * The includer chooses a layout, and defines FUSED, the name of the hbs_fused, N_WORDS and
 * HASH_CHAIN(words, first, end). */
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

extern const hbs_fused FUSED;
const hbs_fused FUSED = {.chain = hbs_kernel_chain};
