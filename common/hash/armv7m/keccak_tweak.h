/* Hash(seed || address || input) on Keccak: XMSS simple, and SLH-DSA's F, H and PRF (FIPS 205,
 * section 11.1). `prepared` holds the message up to the tree's address.
 *
 * The includer chooses a layout, and defines:
 *   FUSED                   the name of the hbs_fused
 *   N_WORDS                 of the seed and of a node
 *   TYPE_FIELD              which word of the address is its type: 3 in XMSS, 4 in SLH-DSA
 *   F_WORDS, HASH_F(out, message)   the kernel for one input
 *   H_WORDS, HASH_H(out, message)   the kernel for two, if nodes are to be fused */
enum {
    ADDRESS_AT = N_WORDS,
    TYPE_AT = ADDRESS_AT + TYPE_FIELD,
    INPUT_AT = ADDRESS_AT + 8,
    PREPARED_WORDS = ADDRESS_AT + 4
};

static void open_tree(const hbs_place *place)
{
    uint32_t *start = place->prepared;
    load_words(start, place->seed, N_WORDS);
    zero_words(start + ADDRESS_AT, PREPARED_WORDS - ADDRESS_AT);
    add_word(start, ADDRESS_AT, hbs_big_endian(place->layer));
    add_word(start, TYPE_AT - 2, hbs_big_endian(place->tree_high));
    add_word(start, TYPE_AT - 1, hbs_big_endian(place->tree_low));
}

/* All of a message but its inputs. The two fields are the ones that follow the leaf's. */
INLINE void start_message(uint32_t *message, size_t words, const hbs_place *place, size_t inputs,
                          uint32_t field_1, uint32_t field_2)
{
    size_t end = INPUT_AT + inputs * N_WORDS;
    copy_words(message, place->prepared, PREPARED_WORDS);
    zero_words(message + PREPARED_WORDS, INPUT_AT - PREPARED_WORDS);
    add_word(message, TYPE_AT, hbs_big_endian(place->type));
    add_word(message, TYPE_AT + 1, hbs_big_endian(place->leaf));
    add_word(message, TYPE_AT + 2, hbs_big_endian(field_1));
    add_word(message, TYPE_AT + 3, hbs_big_endian(field_2));
    zero_words(message + end, words - end);
    add_word(message, end, HBS_SUFFIX_SHAKE);
}

static void hbs_kernel_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    uint32_t message[F_WORDS];
    uint32_t spare[DIGEST_WORDS];
    /* A digest of full length can replace the input where it stands. */
    uint32_t *digest = N_WORDS == DIGEST_WORDS ? message + INPUT_AT : spare;
    start_message(message, F_WORDS, place, 1, chain, first);
    load_words(message + INPUT_AT, value, N_WORDS);
    for (uint32_t step = first;; step++) {
        HASH_F(digest, message);
        if (step + 1 == first + steps) {
            break;
        }
        copy_words(message + INPUT_AT, digest, N_WORDS);
        add_word(message, TYPE_AT + 3, hbs_big_endian(step ^ (step + 1)));
    }
    store_words(value, digest, N_WORDS);
}

#ifdef HASH_H
static void hbs_kernel_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                            const uint8_t *right, uint32_t height, uint32_t index)
{
    uint32_t message[H_WORDS];
    start_message(message, H_WORDS, place, 2, height, index);
    load_words(message + INPUT_AT, left, N_WORDS);
    load_words(message + INPUT_AT + N_WORDS, right, N_WORDS);
    HASH_H(message, message);
    store_words(out, message, N_WORDS);
}
#endif

extern const hbs_fused FUSED;
const hbs_fused FUSED = {
    .open_tree = open_tree,
    .chain = hbs_kernel_chain,
#ifdef HASH_H
    .node = hbs_kernel_node,
#endif
    .prepared_bytes = 4 * PREPARED_WORDS,
};
