/* SLH-DSA key generation and signing: FIPS 205, algorithms 12, 16, 18, 19, 22 and 23.
 * A secret key is SK.seed || SK.prf || PK.seed || PK.root. */
#include "core/family.h"
#include "core/hmac.h"
#include "core/secret_tree.h"
#include "hash/bytes.h"
#include "slhdsa/slhdsa.h"

static const uint8_t *public_key_of(const hbs_signer *signer, const uint8_t *secret_key)
{
    return secret_key + 2 * (size_t)signer->set->n;
}

/* PRF(PK.seed, SK.seed, ADRS), which is one step of a chain under another address type. */
static void derive_secret(hbs_secret_tree *tree, uint32_t type, uint32_t word6, uint32_t word7,
                          uint8_t *out)
{
    uint32_t usual_type = tree->tree.place.type;
    hbs_copy(out, tree->seed, tree->tree.set->n);
    tree->tree.place.type = type;
    hbs_chain(&tree->tree, out, word6, word7, 1);
    tree->tree.place.type = usual_type;
}

static int fetch_secret(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value)
{
    (void)tree;
    derive_secret((hbs_secret_tree *)starts, SLH_WOTS_PRF, chain, 0, value);
    return 0;
}

/* fors_node at height 0, algorithm 15. */
static void fors_leaf(hbs_secret_tree *tree, uint32_t index, uint8_t *out)
{
    derive_secret(tree, SLH_FORS_PRF, 0, index, out);
    hbs_chain(&tree->tree, out, 0, index, 1);
}

/* A seed is the start of a secret key. */
static void open_tree(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed,
                      const hbs_node_name *name)
{
    bool is_fors = name->level == set->levels;
    hbs_forget_leaves(tree);
    tree->secrets.fetch = fetch_secret;
    tree->leaf = is_fors ? fors_leaf : hbs_secret_leaf;
    tree->seed = seed;
    hbs_tree_init(&tree->tree, set, set->suite, &tree->work, seed + 2 * (size_t)set->n);
    hbs_tree_open(&tree->tree, name->level - is_fors, name->tree);
    if (is_fors) {
        hbs_slh_fors_start(&tree->tree, name->leaf);
    }
}

/* A node of the tree that is open: from the signer's cache, or else computed. */
static void find_node(const hbs_signer *signer, hbs_secret_tree *tree, const hbs_node_name *name,
                      uint8_t *out)
{
    if (signer->cache == NULL || !signer->cache->find(signer->cache, name, out)) {
        hbs_subtree(tree, name->height, name->index, out);
    }
}

static hbs_status keygen(const hbs_signer *signer, uint8_t *public_key, uint8_t *secret_key,
                         const uint8_t *seed)
{
    size_t n = signer->set->n;
    const hbs_node_name root = {.height = signer->set->height[0]};
    hbs_secret_tree top;
    hbs_copy(secret_key, seed, 3 * n);
    open_tree(&top, signer->set, secret_key, &root);
    find_node(signer, &top, &root, secret_key + 3 * n);
    hbs_copy(public_key, public_key_of(signer, secret_key), 2 * n);
    hbs_wipe(&top, sizeof top);
    hbs_wipe_scratch();
    return HBS_OK;
}

static void absorb_hmac_key(const hbs_set *set, void *state, const uint8_t *key, uint8_t pad)
{
    uint8_t block[HBS_SHA512_BLOCK_BYTES];
    size_t length = slh_sha2_block_bytes(set->n);
    hbs_hmac_pad_key(block, length, key, set->n, pad);
    set->hash->absorb(state, block, length);
    hbs_wipe(block, sizeof block);
}

/* PRF_msg(SK.prf, opt_rand, M'), as far as the message: SHAKE256, or HMAC with SHA-2. */
static void randomiser_start(const hbs_set *set, void *state, const uint8_t *key,
                             const uint8_t *salt, const hbs_context *context)
{
    set->hash->init(state);
    if (slh_uses_sha2(set)) {
        absorb_hmac_key(set, state, key, HMAC_INNER_PAD);
    } else {
        set->hash->absorb(state, key, set->n);
    }
    set->hash->absorb(state, salt, set->n);
    hbs_slh_absorb_context(set->hash, state, context);
}

static void randomiser_finish(const hbs_set *set, void *state, const uint8_t *key, uint8_t *out)
{
    if (slh_uses_sha2(set)) {
        uint8_t inner[SLH_SHA2_MAX_DIGEST_BYTES];
        size_t length = slh_sha2_digest_bytes(set->n);
        set->hash->finish(state, inner, length);
        set->hash->init(state);
        absorb_hmac_key(set, state, key, HMAC_OUTER_PAD);
        set->hash->absorb(state, inner, length);
        hbs_wipe(inner, sizeof inner);
    }
    set->hash->finish(state, out, set->n);
}

/* Algorithm 19, lines 2 to 10. The message passes twice. If it could change in between, its sender
 * would learn R first and could then choose the FORS leaves, so the second pass derives R again.
 * tree lends its two hash states. */
static hbs_status hash_message(const hbs_signer *signer, const uint8_t *secret_key,
                               const hbs_context *context, hbs_source *message,
                               hbs_secret_tree *tree, uint8_t *randomiser, slh_digest *digest)
{
    const hbs_set *set = signer->set;
    const uint8_t *key = secret_key + set->n, *public_key = public_key_of(signer, secret_key);
    uint8_t salt[HBS_MAX_N];
    hbs_copy(salt, public_key, set->n);
    if (signer->random != NULL && signer->random->fill(signer->random, salt, set->n) != HBS_OK) {
        return HBS_RANDOM_FAILED;
    }
    randomiser_start(set, &tree->derived.keyed, key, salt, context);
    hbs_status status = hbs_absorb_message(set->hash, &tree->derived.keyed, message);
    randomiser_finish(set, &tree->derived.keyed, key, randomiser);
    hbs_slh_digest_start(set, &tree->work, randomiser, public_key, context);

    if (status == HBS_OK && message->refill == NULL) {
        status = hbs_absorb_message(set->hash, &tree->work, message);
    } else if (status == HBS_OK) {
        randomiser_start(set, &tree->derived.keyed, key, salt, context);
        status = hbs_absorb_message_twice(set->hash, &tree->work, &tree->derived.keyed, message);
        randomiser_finish(set, &tree->derived.keyed, key, salt);
        if (status == HBS_OK && !HBS_DECLASSIFIED(hbs_equal(salt, randomiser, set->n))) {
            status = HBS_MESSAGE_CHANGED;
        }
    }
    hbs_slh_digest_finish(set, &tree->work, randomiser, public_key, digest);
    HBS_DECLASSIFY(digest, sizeof *digest); /* a verifier computes it from R */
    hbs_wipe(salt, sizeof salt);
    return status;
}

typedef struct {
    const hbs_signer *signer;
    hbs_writer out;
    hbs_node_name name; /* of a node in the tree that is open */
    hbs_secret_tree tree;
} signing;

/* Writes a leaf's authentication path, and replaces the leaf in node by the root. */
static void write_path_to_root(signing *at, uint32_t leaf, uint32_t height, uint8_t *node)
{
    uint8_t sibling[HBS_MAX_N];
    for (uint32_t below = 0; below < height && at->out.status == HBS_OK; below++) {
        at->name.height = below;
        at->name.index = (leaf >> below) ^ 1;
        find_node(at->signer, &at->tree, &at->name, sibling);
        hbs_write(&at->out, sibling, at->signer->set->n);
        hbs_join(&at->tree.tree, node, sibling, below, leaf >> below);
    }
}

/* fors_sign, algorithm 16, which also gives the public key. */
static void fors_sign(signing *at, const slh_digest *digest, uint8_t *node)
{
    const hbs_set *set = at->signer->set;
    hbs_secret_tree *tree = &at->tree;
    for (uint32_t i = 0; i < set->fors_trees; i++) {
        uint32_t leaf = hbs_slh_fors_leaf(set, digest, i);
        derive_secret(tree, SLH_FORS_PRF, 0, leaf, node);
        hbs_write(&at->out, node, set->n);
        hbs_chain(&tree->tree, node, 0, leaf, 1);
        write_path_to_root(at, leaf, set->fors_height, node);
        set->hash->absorb(&tree->work, node, set->n);
    }
    set->hash->finish(&tree->work, node, set->n);
}

/* ht_sign, algorithm 12, from the tree above FORS. Each leaf is computed once. */
static void hypertree_sign(signing *at, uint32_t leaf, uint8_t node[HBS_DIGITS_BYTES])
{
    hbs_tree *tree = &at->tree.tree;
    at->tree.leaf = hbs_secret_leaf;
    at->name.leaf = 0;
    while (at->out.status == HBS_OK) {
        at->name.level--;
        hbs_ots_sign_to_leaf(&at->tree, leaf, node, &at->out);
        write_path_to_root(at, leaf, tree->height, node);
        if (hbs_tree_is_top(tree)) {
            break;
        }
        leaf = hbs_tree_open_parent(tree);
        at->name.tree >>= tree->height;
    }
}

/* Section 10.2: a pre-hash needs 8n bits of strength against collisions, and so 2n bytes. Of the
 * hashes under NIST's arc 2.16.840.1.101.3.4.2, the last number tells the length. */
static bool is_too_weak(const uint8_t *prehash_oid, size_t n)
{
    static const uint8_t arc[] = {0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02};
    static const uint8_t digest_bytes[] = {0, 32, 48, 64, 28, 28, 32, 28, 32, 48, 64, 32, 64};
    return prehash_oid != NULL && hbs_equal(prehash_oid, arc, sizeof arc) &&
           prehash_oid[sizeof arc] < sizeof digest_bytes &&
           digest_bytes[prehash_oid[sizeof arc]] < 2 * n;
}

static hbs_status sign(const hbs_signer *signer, uint8_t *secret_key, const hbs_context *context,
                       hbs_source *message, hbs_sink *signature)
{
    const hbs_set *set = signer->set;
    if (!slh_digest_fits(set) || (context != NULL && is_too_weak(context->prehash_oid, set->n))) {
        return HBS_BAD_ARGUMENT;
    }
    uint8_t node[HBS_DIGITS_BYTES];
    slh_digest digest;
    signing at;
    at.signer = signer;
    at.out = (hbs_writer){signature, HBS_OK};
    hbs_status status = hash_message(signer, secret_key, context, message, &at.tree, node, &digest);
    if (status == HBS_OK) {
        hbs_write(&at.out, node, set->n);
        at.name = (hbs_node_name){.tree = digest.tree, .level = set->levels, .leaf = digest.leaf};
        open_tree(&at.tree, set, secret_key, &at.name);
        fors_sign(&at, &digest, node);
        hypertree_sign(&at, digest.leaf, node);
        status = at.out.status;
    }
    /* The climb has ended in the root: a different one means a damaged key. */
    if (status == HBS_OK &&
        !HBS_DECLASSIFIED(hbs_equal(node, public_key_of(signer, secret_key) + set->n, set->n))) {
        status = HBS_BAD_KEY;
    }
    hbs_wipe(&at, sizeof at);
    hbs_wipe(&digest, sizeof digest);
    hbs_wipe(node, sizeof node);
    hbs_wipe_scratch();
    return status;
}

static hbs_sizes sizes(const hbs_signer *signer)
{
    const hbs_set *set = signer->set;
    size_t n = set->n;
    size_t fors = (size_t)set->fors_trees * (1 + set->fors_height);
    size_t chains = hbs_chain_count(set->n, set->w[0]) - slh_chains_spared(set);
    size_t hypertree = set->levels * (chains + set->height[0]);
    return (hbs_sizes){.public_key = 2 * n,
                       .secret_key = 4 * n,
                       .signature = n * (1 + fors + hypertree),
                       .seed = 3 * n};
}

const hbs_signing hbs_slhdsa_signing = {sizes, keygen,          sign,     public_key_of,
                                        NULL,  HBS_KIND_SLHDSA, open_tree};
