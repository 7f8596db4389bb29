/* SPHINCS-256 key generation and signing. The signature leaves in order, as it is made. */
#include "sphincs256/sign.h"
#include "hash/blake.h"
#include "hash/bytes.h"

/* A secret key is a seed for the one-time keys, the masks, and a key for the randomiser. */
enum {
    MASKS_AT = SPHINCS_N,
    RANDOMISER_KEY_AT = MASKS_AT + SPHINCS_MASK_BYTES,
    SECRET_KEY_BYTES = RANDOMISER_KEY_AT + SPHINCS_N,
};

enum {
    TOP_LAYER = SPHINCS_LAYERS - 1,
    HORST_LAYER = SPHINCS_LAYERS,
    RANDOMISER_AT = 16, /* in the keyed hash of the message, which begins with the index */
    SIGNATURE_NODES = 1 + HORST_CROWN_NODES + HORST_REVEALED * (1 + HORST_PATH_HEIGHT) +
        SPHINCS_LAYERS * (WOTS_CHAINS + SPHINCS_TREE_HEIGHT),
};

/* An address is 64 bits: the layer, then the tree, then the leaf. */
enum {
    ADDRESS_TREE_SHIFT = 4,
    ADDRESS_LEAF_SHIFT = 59,
};

/* A tree that has been built, seen from one of its leaves. */
typedef struct {
    sphincs_node path[SPHINCS_TREE_HEIGHT];
    sphincs_node root;
} built_tree;

/* The address of the tree that an index uses in a layer. */
static uint64_t tree_address(uint64_t index, uint32_t layer)
{
    return layer | index >> (layer + 1) * SPHINCS_TREE_HEIGHT << ADDRESS_TREE_SHIFT;
}

static uint64_t leaf_address(uint64_t tree, uint32_t leaf)
{
    return tree | (uint64_t)leaf << ADDRESS_LEAF_SHIFT;
}

/* The seed of the one-time or few-time key at an address. */
HBS_NOINLINE static void derive_seed(const uint8_t *secret_key, uint64_t address,
                                     sphincs_node *seed)
{
    hbs_hash_state state;
    uint8_t bytes[sizeof address];
    hbs_store_le64(bytes, address);
    hbs_blake256.init(&state);
    hbs_blake256.absorb(&state, secret_key, SPHINCS_N);
    hbs_blake256.absorb(&state, bytes, sizeof bytes);
    hbs_blake256.finish(&state, seed->bytes, SPHINCS_N);
}

/* Computes a leaf. If out is not NULL, writes that key's signature of message on the way. */
static void wots_leaf(const uint8_t *secret_key, uint64_t address, const sphincs_node *message,
                      hbs_writer *out, sphincs_node *leaf)
{
    const uint8_t *masks = secret_key + MASKS_AT;
    uint8_t digits[WOTS_CHAINS] = {0};
    sphincs_node stack[WOTS_TREE_HEIGHT];
    sphincs_secrets secrets;
    if (out != NULL) {
        HBS_DECLASSIFY(message, sizeof *message); /* a verifier computes what is signed */
        hbs_sphincs256_digits(digits, message);
    }
    derive_seed(secret_key, address, &secrets.seed);
    for (uint32_t chain = 0; chain < WOTS_CHAINS; chain++) {
        *leaf = *sphincs_next_secret(&secrets, chain);
        hbs_sphincs256_walk(leaf, masks, 0, digits[chain]);
        if (out != NULL) {
            hbs_write(out, leaf->bytes, SPHINCS_N);
        }
        hbs_sphincs256_walk(leaf, masks, digits[chain], WOTS_STEPS);
        hbs_sphincs256_add_chain_end(stack, masks, chain, leaf);
    }
    hbs_wipe(&secrets, sizeof secrets);
    hbs_wipe_scratch();
}

/* Builds the tree that an index uses in a layer. Its leaf signs as in wots_leaf. */
static void build_tree(const uint8_t *secret_key, uint64_t index, uint32_t layer,
                       const sphincs_node *message, hbs_writer *out, built_tree *built)
{
    const uint16_t signer = (uint16_t)sphincs_leaf_at(index, layer);
    sphincs_node stack[SPHINCS_TREE_HEIGHT];
    const sphincs_tree tree = {.masks = sphincs_masks_at(secret_key + MASKS_AT, WOTS_TREE_HEIGHT),
                               .stack = stack,
                               .height = SPHINCS_TREE_HEIGHT,
                               .wanted_count = 1,
                               .wanted = &signer,
                               .paths = built->path};
    for (uint32_t leaf = 0; leaf < SPHINCS_TREE_LEAVES; leaf++) {
        wots_leaf(secret_key, leaf_address(tree_address(index, layer), leaf), message,
                  leaf == signer ? out : NULL, &built->root);
        hbs_sphincs256_grow(&tree, leaf, &built->root);
    }
    hbs_wipe(stack, sizeof stack);
}

static hbs_status keygen(const hbs_signer *signer, uint8_t *public_key, uint8_t *secret_key,
                         const uint8_t *seed)
{
    (void)signer;
    built_tree top;
    hbs_copy(secret_key, seed, SECRET_KEY_BYTES);
    build_tree(secret_key, 0, TOP_LAYER, NULL, NULL, &top);
    hbs_copy(public_key, secret_key + MASKS_AT, SPHINCS_MASK_BYTES);
    hbs_copy(public_key + SPHINCS_MASK_BYTES, top.root.bytes, SPHINCS_N);
    hbs_wipe(&top, sizeof top);
    hbs_wipe_scratch();
    return HBS_OK;
}

/* All that the message decides. */
typedef struct {
    uint8_t keyed_hash[HBS_BLAKE512_DIGEST_BYTES];
    uint64_t index;
    uint16_t revealed[HORST_REVEALED];
    built_tree top;
} signing_plan;

static void start_keyed_hash(void *state, const uint8_t *secret_key)
{
    hbs_blake512.init(state);
    hbs_blake512.absorb(state, secret_key + RANDOMISER_KEY_AT, SPHINCS_N);
}

/* The message passes twice. If it could change in between, its sender could have one HORST key sign
 * many digests, so the second pass computes the keyed hash again.
 *
 * The digest needs the root, which the secret key lacks. The index is known by then, so the top
 * tree is built only here, and its path is kept for the end of the signature. */
HBS_NOINLINE static hbs_status read_message(const uint8_t *secret_key, hbs_source *message,
                                            signing_plan *plan)
{
    struct {
        hbs_hash_state keyed, digest;
        uint8_t again[HBS_BLAKE512_DIGEST_BYTES];
    } work;
    start_keyed_hash(&work.keyed, secret_key);
    hbs_status status = hbs_absorb_message(&hbs_blake512, &work.keyed, message);
    hbs_blake512.finish(&work.keyed, plan->keyed_hash, sizeof plan->keyed_hash);
    plan->index = hbs_load_le64(plan->keyed_hash) % ((uint64_t)1 << SPHINCS_INDEX_BITS);
    HBS_DECLASSIFY(&plan->index, sizeof plan->index); /* the signature holds it */

    if (status == HBS_OK) {
        build_tree(secret_key, plan->index, TOP_LAYER, NULL, NULL, &plan->top);
        hbs_sphincs256_start_digest(&work.digest, plan->keyed_hash + RANDOMISER_AT,
                                    secret_key + MASKS_AT, plan->top.root.bytes);
        if (message->refill == NULL) {
            status = hbs_absorb_message(&hbs_blake512, &work.digest, message);
        } else {
            start_keyed_hash(&work.keyed, secret_key);
            status = hbs_absorb_message_twice(&hbs_blake512, &work.digest, &work.keyed, message);
            hbs_blake512.finish(&work.keyed, work.again, sizeof work.again);
            if (status == HBS_OK &&
                !HBS_DECLASSIFIED(hbs_equal(work.again, plan->keyed_hash, sizeof work.again))) {
                status = HBS_MESSAGE_CHANGED;
            }
        }
        hbs_sphincs256_finish_digest(&work.digest, plan->revealed);
        HBS_DECLASSIFY(plan->revealed, sizeof plan->revealed);
    }
    hbs_wipe(&work, sizeof work);
    hbs_wipe_scratch();
    return status;
}

/* Not inlined, so that these trees do not sit on the stack under HORST's. */
HBS_NOINLINE static void sign_hypertree(const uint8_t *secret_key, const signing_plan *plan,
                                        sphincs_node *node, hbs_writer *out)
{
    built_tree tree;
    for (uint32_t layer = 0; layer < TOP_LAYER && out->status == HBS_OK; layer++) {
        build_tree(secret_key, plan->index, layer, node, out, &tree);
        hbs_write(out, (const uint8_t *)tree.path, sizeof tree.path);
        *node = tree.root;
    }
    wots_leaf(secret_key, leaf_address(TOP_LAYER, sphincs_leaf_at(plan->index, TOP_LAYER)), node,
              out, &tree.root);
    hbs_write(out, (const uint8_t *)plan->top.path, sizeof plan->top.path);
}

static void write_signature(const uint8_t *secret_key, const signing_plan *plan, hbs_writer *out)
{
    uint8_t index[SPHINCS_INDEX_BYTES];
    sphincs_secrets secrets;
    sphincs_node node;
    hbs_store_le64(index, plan->index);
    hbs_write(out, plan->keyed_hash + RANDOMISER_AT, SPHINCS_N);
    hbs_write(out, index, sizeof index);

    /* A HORST key has the tree and the leaf of the one-time key that signs it. */
    const uint64_t tree = tree_address(plan->index, 0) | HORST_LAYER;
    derive_seed(secret_key, leaf_address(tree, sphincs_leaf_at(plan->index, 0)), &secrets.seed);
    hbs_wipe_scratch();
    hbs_horst_sign(&secrets, secret_key + MASKS_AT, plan->revealed, out, &node);
    hbs_wipe(&secrets, sizeof secrets);
    if (out->status == HBS_OK) {
        sign_hypertree(secret_key, plan, &node, out);
    }
    hbs_wipe(&node, sizeof node);
}

static hbs_status sign(const hbs_signer *signer, uint8_t *secret_key, const hbs_context *context,
                       hbs_source *message, hbs_sink *signature)
{
    (void)signer;
    (void)context;
    signing_plan plan;
    hbs_writer out = {signature, read_message(secret_key, message, &plan)};
    if (out.status == HBS_OK) {
        write_signature(secret_key, &plan, &out);
    }
    hbs_wipe(&plan, sizeof plan);
    hbs_wipe_scratch();
    return out.status;
}

static hbs_sizes sizes(const hbs_signer *signer)
{
    (void)signer;
    return (hbs_sizes){.public_key = SPHINCS_PUBLIC_KEY_BYTES,
                       .secret_key = SECRET_KEY_BYTES,
                       .signature = SPHINCS_INDEX_BYTES + SIGNATURE_NODES * SPHINCS_N,
                       .seed = SECRET_KEY_BYTES};
}

const hbs_signing hbs_sphincs256_signing = {
    .sizes = sizes, .keygen = keygen, .sign = sign, .kind = HBS_KIND_SPHINCS256, NULL};
