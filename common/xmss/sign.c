/* XMSS and XMSS^MT key generation and signing: RFC 8391, algorithms 10, 12, 15 and 16, with the
 * secrets of SP 800-208, section 7.2.1. A key's seed is SK_SEED || SK_PRF || SEED. */
#include "xmss/sign.h"

#include "hash/bytes.h"

/* PRF_keygen(SK_SEED, SEED || ADRS), as far as the tree's number. */
static void start_secret(const hbs_secret_tree *tree, void *state)
{
    const hbs_set *set = tree->tree.set;
    hbs_xmss_hash_start(set, state, XMSS_PRF_KEYGEN);
    set->hash->absorb(state, tree->seed, set->n);
    hbs_xmss_absorb_tree(&tree->tree, state);
}

static int finish_secret(const hbs_tree *tree, void *state, uint32_t chain, uint8_t *value)
{
    hbs_xmss_absorb_position(tree, state, chain, 0, 0);
    tree->set->hash->finish(state, value, tree->set->n);
    return 0;
}

static int fetch_from_prefix(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain,
                             uint8_t *value)
{
    hbs_hash_state state;
    hbs_copy(&state, &((hbs_secret_tree *)starts)->derived.keyed, tree->set->hash->state_bytes);
    return finish_secret(tree, &state, chain, value);
}

/* The one difference between "simple" and "simplepre": the PRF's key is absorbed at every call. */
static int fetch_from_scratch(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain,
                              uint8_t *value)
{
    hbs_secret_tree *secret = (hbs_secret_tree *)starts;
    start_secret(secret, &secret->derived.keyed);
    return finish_secret(tree, &secret->derived.keyed, chain, value);
}

void hbs_xmss_open_on(const hbs_suite *suite, hbs_secret_tree *tree, const hbs_set *set,
                      const uint8_t *seed, uint32_t level, uint64_t number)
{
    tree->seed = seed;
    hbs_tree_init(&tree->tree, set, suite, &tree->work, seed + 2 * (size_t)set->n);
    hbs_tree_open(&tree->tree, level, number);
}

static void absorb_secret_prefix(hbs_secret_tree *tree)
{
    tree->secrets.fetch = fetch_from_prefix;
    start_secret(tree, &tree->derived.keyed);
}

static void open_robust(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                        uint32_t level, uint64_t number)
{
    hbs_xmss_open_on(&hbs_xmss_suite, tree, set, seed, level, number);
    absorb_secret_prefix(tree);
}

static void open_simple(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                        uint32_t level, uint64_t number)
{
    hbs_xmss_open_on(set->suite, tree, set, seed, level, number);
    tree->secrets.fetch = fetch_from_scratch;
}

static void open_simplepre(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                           uint32_t level, uint64_t number)
{
    hbs_xmss_open_on(set->suite, tree, set, seed, level, number);
    absorb_secret_prefix(tree);
}

void hbs_xmss_write_public_key(const hbs_set *set, const uint8_t *seed, const uint8_t *root,
                               uint8_t *out)
{
    hbs_store_be32(out, set->type);
    hbs_copy(out + XMSS_OID_BYTES, root, set->n);
    hbs_copy(out + XMSS_OID_BYTES + set->n, seed + 2 * (size_t)set->n, set->n);
}

size_t hbs_xmss_signed_root_bytes(const hbs_set *set, uint32_t level)
{
    (void)level;
    return (size_t)set->n * (hbs_chain_count(set->n, set->w[0]) + set->height[0]);
}

/* treeSig, algorithm 11. */
static void write_tree_signature(hbs_level *level, uint8_t digits[HBS_DIGITS_BYTES],
                                 hbs_writer *out)
{
    hbs_ots_sign(hbs_level_select(level, level->number), level->leaf, digits, out);
    hbs_level_write_path(level, out);
}

void hbs_xmss_write_signed_root(hbs_level *parent, uint64_t child_number, const uint8_t *child_root,
                                hbs_writer *out)
{
    (void)child_number;
    uint8_t digits[HBS_DIGITS_BYTES];
    hbs_copy(digits, child_root, parent->signer->set->n);
    write_tree_signature(parent, digits, out);
}

hbs_status hbs_xmss_write_signature(const hbs_key *key, hbs_level *bottom, uint64_t index,
                                    hbs_source *message, hbs_writer *out)
{
    const hbs_set *set = key->signer->set;
    const hbs_hash *hash = set->hash;
    hbs_hash_state *state = &bottom->open.work;
    uint8_t randomiser[HBS_MAX_N], digits[HBS_DIGITS_BYTES], index_bytes[sizeof index];

    hbs_xmss_hash_start(set, state, XMSS_PRF);
    hash->absorb(state, key->seed + set->n, set->n);
    hbs_xmss_absorb_number(hash, state, index, XMSS_PRF_INDEX_BYTES);
    hash->finish(state, randomiser, set->n);

    hbs_xmss_message_start(set, state, randomiser, key->public_key + XMSS_OID_BYTES, index);
    hbs_status status = hbs_absorb_message(hash, state, message);
    if (status != HBS_OK) {
        hbs_wipe_scratch(); /* of the randomiser's derivation, as signing would have */
        return status;
    }
    hash->finish(state, digits, set->n);

    hbs_store_be64(index_bytes, index);
    hbs_write(out, index_bytes + sizeof index_bytes - xmss_index_bytes(set), xmss_index_bytes(set));
    hbs_write(out, randomiser, set->n);
    write_tree_signature(bottom, digits, out);
    for (uint32_t level = bottom->level; level > 0; level--) {
        hbs_write_kept_signed_root(key, level - 1, out);
    }
    return HBS_OK;
}

hbs_sizes hbs_xmss_sizes(const hbs_signer *signer)
{
    const hbs_set *set = signer->set;
    size_t n = set->n;
    hbs_sizes result = {.public_key = XMSS_OID_BYTES + 2 * n,
                        .signature = xmss_index_bytes(set) + n +
                                     set->levels * hbs_xmss_signed_root_bytes(set, 0),
                        .seed = 3 * n};
    return hbs_stateful_sizes(signer, result);
}

const hbs_signing hbs_xmss_signing =
    XMSS_SIGNING(HBS_KIND_XMSS, .open = open_robust, .suite = &hbs_xmss_suite,
                 .traversal = &hbs_fractal_traversal);
const hbs_signing hbs_xmss_simple_signing =
    XMSS_SIGNING(HBS_KIND_XMSS_SIMPLE, .open = open_simple, .traversal = &hbs_fractal_traversal);
const hbs_signing hbs_xmss_simplepre_signing =
    XMSS_SIGNING(HBS_KIND_XMSS_SIMPLE, .open = open_simplepre, .traversal = &hbs_fractal_traversal);
