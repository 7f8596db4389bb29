/* HSS key generation and signing: RFC 8554, sections 6.1 and 6.2, with appendix A's secrets.
 * A key's seed is SEED || I of its top tree. A lower tree's derives from it and the position. */
#include "core/stateful.h"
#include "hash/bytes.h"
#include "lms/lms.h"

#if HBS_BARE_LMS
#error "HBS_BARE_LMS is for a verifier alone"
#endif

/* Appendix A hashes a seed as step 0xff of a chain. These chain numbers lie past every real one. */
#define SEED_STEP 0xff
#define D_RANDOMISER 0xfffd
#define D_CHILD_SEED 0xfffe
#define D_CHILD_I 0xffff

/* Starts H(I || u32str(number) || u16str(domain) || 0xff || SEED ...). */
static void start_derivation(const hbs_set *set, void *state, const uint8_t *seed, uint32_t number,
                             uint32_t domain)
{
    static const uint8_t step = SEED_STEP;
    hbs_lms_hash_start(set->hash, state, seed + set->n, number, domain);
    set->hash->absorb(state, &step, sizeof step);
    set->hash->absorb(state, seed, set->n);
}

/* The SEED or the I of a level's number-th tree: docs/reference/library.md, "Derived secrets". */
static void derive_child(const hbs_set *set, const uint8_t *seed, uint32_t level, uint64_t number,
                         uint32_t domain, uint8_t *out, size_t length)
{
    hbs_hash_state state;
    uint8_t position[sizeof number];
    hbs_store_be64(position, number);
    start_derivation(set, &state, seed, level, domain);
    set->hash->absorb(&state, position, sizeof position);
    set->hash->finish(&state, out, length);
    hbs_wipe(&state, sizeof state);
}

/* Step -1 is step 0xff, so a chain runs from SEED through its secret to its end in one call. */
static int fetch_seed(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value)
{
    (void)chain;
    hbs_copy_eights(value, ((hbs_secret_tree *)starts)->seed, tree->set->n);
    return -1;
}

static void open_tree(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                      uint32_t level, uint64_t number)
{
    tree->secrets.fetch = fetch_seed;
    tree->seed = seed;
    if (level > 0) {
        uint8_t *child = tree->derived.seed;
        derive_child(set, seed, level, number, D_CHILD_SEED, child, set->n);
        derive_child(set, seed, level, number, D_CHILD_I, child + set->n, LMS_I_BYTES);
        tree->seed = child;
    }
    hbs_tree_init(&tree->tree, set, &hbs_lms_suite, &tree->work, tree->seed + set->n);
    hbs_tree_open(&tree->tree, level, number);
}

static void encode_key(const hbs_set *set, uint32_t level, const uint8_t *id, const uint8_t *root,
                       uint8_t *out)
{
    hbs_store_be32(out, lms_tree_type(set, level));
    hbs_store_be32(out + LMS_KEY_OTS_TYPE_AT, lms_ots_type(set, level));
    hbs_copy(out + LMS_KEY_I_AT, id, LMS_I_BYTES);
    hbs_copy(out + LMS_KEY_ROOT_AT, root, set->n);
}

static void write_public_key(const hbs_set *set, const uint8_t *seed, const uint8_t *root,
                             uint8_t *out)
{
    hbs_store_be32(out, set->levels);
    encode_key(set, 0, seed + set->n, root, out + HSS_KEY_HEADER_BYTES);
}

typedef struct {
    uint8_t randomiser[HBS_MAX_N]; /* C */
    uint8_t digits[HBS_DIGITS_BYTES];
} hashed_message;

/* Algorithm 3, steps 4 and 5. Without a generator, C derives from the tree's seed and the leaf. */
static hbs_status hash_message(hbs_level *level, hbs_random *random, hbs_source *message,
                               hashed_message *out)
{
    hbs_secret_tree *tree = hbs_level_select(level, level->number);
    const hbs_hash *hash = level->signer->set->hash;
    size_t n = level->signer->set->n;
    if (random == NULL) {
        start_derivation(level->signer->set, &tree->work, tree->seed, level->leaf, D_RANDOMISER);
        hash->finish(&tree->work, out->randomiser, n);
    } else if (random->fill(random, out->randomiser, n) != HBS_OK) {
        return HBS_RANDOM_FAILED;
    }
    hbs_lms_hash_start(hash, &tree->work, tree->tree.place.seed, level->leaf, LMS_D_MESG);
    hash->absorb(&tree->work, out->randomiser, n);
    hbs_status status = hbs_absorb_message(hash, &tree->work, message);
    hash->finish(&tree->work, out->digits, n);
    return status;
}

/* Section 5.4. */
static void write_lms_signature(hbs_level *level, hashed_message *message, hbs_writer *out)
{
    const hbs_set *set = level->signer->set;
    hbs_write_be32(out, level->leaf);
    hbs_write_be32(out, lms_ots_type(set, level->level));
    hbs_write(out, message->randomiser, set->n);
    hbs_ots_sign(hbs_level_select(level, level->number), level->leaf, message->digits, out);
    hbs_write_be32(out, lms_tree_type(set, level->level));
    hbs_level_write_path(level, out);
}

static size_t signed_root_bytes(const hbs_set *set, uint32_t level)
{
    return lms_signature_bytes(set, level) + LMS_KEY_ROOT_AT + set->n;
}

static void write_signed_root(hbs_level *parent, uint64_t child_number, const uint8_t *child_root,
                              hbs_writer *out)
{
    const hbs_set *set = parent->signer->set;
    uint8_t id[LMS_I_BYTES], child[LMS_KEY_ROOT_AT + HBS_MAX_N];
    hbs_source source = {child, LMS_KEY_ROOT_AT + (size_t)set->n, NULL, NULL};
    hashed_message hashed;
    derive_child(set, parent->seed, parent->level + 1, child_number, D_CHILD_I, id, sizeof id);
    encode_key(set, parent->level + 1, id, child_root, child);
    HBS_IGNORE(hash_message(parent, NULL, &source, &hashed)); /* no callback, so it cannot fail */
    write_lms_signature(parent, &hashed, out);
    hbs_write(out, source.next, source.left);
}

static hbs_status write_signature(const hbs_key *key, hbs_level *bottom, uint64_t index,
                                  hbs_source *message, hbs_writer *out)
{
    (void)index;
    hashed_message hashed;
    hbs_status status = hash_message(bottom, key->signer->random, message, &hashed);
    if (status != HBS_OK) {
        hbs_wipe_scratch(); /* of the randomiser's derivation, as signing would have */
        return status;
    }
    hbs_write_be32(out, bottom->level);
    for (uint32_t level = 0; level < bottom->level; level++) {
        hbs_write_kept_signed_root(key, level, out);
    }
    write_lms_signature(bottom, &hashed, out);
    return HBS_OK;
}

static hbs_sizes sizes(const hbs_signer *signer)
{
    const hbs_set *set = signer->set;
    hbs_sizes result = {.public_key = HSS_KEY_HEADER_BYTES + LMS_KEY_ROOT_AT + (size_t)set->n,
                        .signature =
                            HSS_SIGNATURE_HEADER_BYTES + lms_signature_bytes(set, set->levels - 1U),
                        .seed = (size_t)set->n + LMS_I_BYTES};
    for (uint32_t level = 0; level + 1 < set->levels; level++) {
        result.signature += signed_root_bytes(set, level);
    }
    return hbs_stateful_sizes(signer, result);
}

static const hbs_stateful lms = {.traversal = &hbs_fractal_traversal,
                                 .suite = &hbs_lms_suite,
                                 .open = open_tree,
                                 .write_public_key = write_public_key,
                                 .signed_root_bytes = signed_root_bytes,
                                 .write_signed_root = write_signed_root,
                                 .write_signature = write_signature};

const hbs_signing hbs_lms_signing = {
    sizes, hbs_stateful_keygen, hbs_stateful_sign, hbs_stateful_public_key, &lms, HBS_KIND_LMS,
    NULL};
