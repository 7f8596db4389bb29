/* XMSS's chains and nodes (RFC 8391, algorithms 2 and 7) on Keccak.
 *
 * `prepared` holds the sponge's state for PRF(SEED, address) before its last permutation, with
 * zeros for all that follows the tree's address. Those fields lie in the last block, so adding
 * them gives a key or a bitmask in one permutation.
 *
 * The includer chooses a layout, and defines:
 *   FUSED                               the name of the hbs_fused
 *   HASH, RATE                          the hbs_hash, and its rate in bytes
 *   N_WORDS, DOMAIN_WORDS               of a node, and of the prefix that separates F, H and PRF
 *   PRF_WORDS, HASH_PRF(out, state)     the kernel that finishes that state
 *   F_WORDS, HASH_F(out, message)       the kernel for a key and one input
 *   H_WORDS, HASH_H(out, message)       the kernel for a key and two */
enum {
    ADDRESS_WORDS = 8,
    PREPARED_BYTES = HBS_SPONGE_STATE_BYTES(4 * STATE_WORDS),
    KEY_AT = DOMAIN_WORDS,
    INPUT_AT = KEY_AT + N_WORDS, /* in the PRF's message, the address */
    TYPE_AT = (INPUT_AT + 3) % (RATE / 4),
    KEY_AND_MASK_AT = TYPE_AT + 4,
    OUTPUT_WORDS = N_WORDS > DIGEST_WORDS ? N_WORDS : DIGEST_WORDS
};

static void open_tree(const hbs_place *place)
{
    uint8_t domain[4 * DOMAIN_WORDS] = {[4 * DOMAIN_WORDS - 1] = XMSS_PRF};
    uint8_t rest[4 * ADDRESS_WORDS + 1] = {[4 * ADDRESS_WORDS] = HBS_SUFFIX_SHAKE};
    hbs_store_be32(rest, place->layer);
    hbs_store_be32(rest + 4, place->tree_high);
    hbs_store_be32(rest + 8, place->tree_low);
    HASH.init(place->prepared);
    HASH.absorb(place->prepared, domain, sizeof domain);
    HASH.absorb(place->prepared, place->seed, sizeof(uint32_t[N_WORDS]));
    HASH.absorb(place->prepared, rest, sizeof rest);
}

/* The two fields are the ones that follow the leaf's. */
INLINE void start_prf(uint32_t prf[PRF_WORDS], const hbs_place *place, uint32_t field_1,
                      uint32_t field_2)
{
    copy_words(prf, place->prepared, PRF_WORDS);
    add_word(prf, TYPE_AT, hbs_big_endian(place->type));
    add_word(prf, TYPE_AT + 1, hbs_big_endian(place->leaf));
    add_word(prf, TYPE_AT + 2, hbs_big_endian(field_1));
    add_word(prf, TYPE_AT + 3, hbs_big_endian(field_2));
}

INLINE void start_message(uint32_t *message, size_t words, uint32_t domain, size_t inputs)
{
    zero_words(message, words);
    add_word(message, KEY_AT - 1, hbs_big_endian(domain));
    add_word(message, INPUT_AT + inputs * N_WORDS, HBS_SUFFIX_SHAKE);
}

INLINE void put_key(uint32_t *message, const uint32_t prf[PRF_WORDS])
{
    uint32_t key[OUTPUT_WORDS];
    if (N_WORDS == OUTPUT_WORDS) {
        HASH_PRF(message + KEY_AT, prf);
    } else {
        HASH_PRF(key, prf);
        put_words(message, KEY_AT, key, N_WORDS);
    }
}

/* Puts input 0 or 1 into the message, under its bitmask. */
INLINE void put_masked(uint32_t *message, uint32_t prf[PRF_WORDS], uint32_t which,
                       const uint32_t *input)
{
    uint32_t mask[OUTPUT_WORDS];
    add_word(prf, KEY_AND_MASK_AT, hbs_big_endian(1 + which));
    HASH_PRF(mask, prf);
    add_word(prf, KEY_AND_MASK_AT, hbs_big_endian(1 + which));
    xor_words(mask, input, N_WORDS);
    put_words(message, INPUT_AT + which * N_WORDS, mask, N_WORDS);
}

static void hbs_kernel_chain(const hbs_place *place, uint8_t *value, uint32_t chain, uint32_t first,
                             uint32_t steps)
{
    uint32_t prf[PRF_WORDS];
    uint32_t message[F_WORDS];
    uint32_t words[OUTPUT_WORDS];
    start_prf(prf, place, chain, first);
    start_message(message, F_WORDS, XMSS_F, 1);
    load_words(words, value, N_WORDS);
    for (uint32_t step = first; step < first + steps; step++) {
        put_key(message, prf);
        put_masked(message, prf, 0, words);
        HASH_F(words, message);
        add_word(prf, TYPE_AT + 3, hbs_big_endian(step ^ (step + 1)));
    }
    store_words(value, words, N_WORDS);
}

static void hbs_kernel_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                            const uint8_t *right, uint32_t height, uint32_t index)
{
    uint32_t prf[PRF_WORDS];
    uint32_t message[H_WORDS];
    uint32_t words[OUTPUT_WORDS];
    start_prf(prf, place, height, index);
    start_message(message, H_WORDS, XMSS_H, 2);
    put_key(message, prf);
    load_words(words, left, N_WORDS);
    put_masked(message, prf, 0, words);
    load_words(words, right, N_WORDS);
    put_masked(message, prf, 1, words);
    HASH_H(words, message);
    store_words(out, words, N_WORDS);
}

extern const hbs_fused FUSED;
const hbs_fused FUSED = {.open_tree = open_tree,
                         .chain = hbs_kernel_chain,
                         .node = hbs_kernel_node,
                         .prepared_bytes = PREPARED_BYTES};
