/* SPHINCS-256 verification, which takes each node of the signature as it arrives. */
#include "hash/bytes.h"
#include "sphincs256/sphincs256.h"

/* Remembers the first failure, after which nothing more is read. */
typedef struct {
    hbs_source *source;
    hbs_status status;
} reader;

static bool read_node(reader *signature, sphincs_node *node)
{
    if (signature->status == HBS_OK) {
        signature->status = hbs_read(signature->source, node->bytes, sizeof node->bytes);
    }
    return signature->status == HBS_OK;
}

/* Takes a node up an authentication path. */
static void climb(reader *signature, const uint8_t *masks, uint32_t height, uint32_t index,
                  sphincs_node *node)
{
    sphincs_node sibling;
    for (uint32_t level = 0; level < height && read_node(signature, &sibling);
         level++, index /= 2) {
        const sphincs_node *left = index % 2 == 0 ? node : &sibling;
        const sphincs_node *right = index % 2 == 0 ? &sibling : node;
        hbs_kernel_sphincs256_node(node->bytes, left->bytes, right->bytes,
                                   sphincs_masks_at(masks, level));
    }
}

/* The crown comes first. Of its nodes, only those that a path will end in are kept. */
static void horst_root(reader *signature, const uint8_t *masks,
                       const uint16_t revealed[HORST_REVEALED], sphincs_node *root)
{
    sphincs_node path_ends[HORST_REVEALED];
    sphincs_node stack[HORST_CROWN_HEIGHT];
    const sphincs_tree crown = {.masks = sphincs_masks_at(masks, HORST_PATH_HEIGHT),
                                .stack = stack,
                                .height = HORST_CROWN_HEIGHT};
    for (uint32_t index = 0; index < HORST_CROWN_NODES && read_node(signature, root); index++) {
        for (size_t i = 0; i < HORST_REVEALED; i++) {
            if ((uint32_t)revealed[i] >> HORST_PATH_HEIGHT == index) {
                path_ends[i] = *root;
            }
        }
        hbs_sphincs256_grow(&crown, index, root);
    }
    sphincs_node node;
    for (size_t i = 0; i < HORST_REVEALED && read_node(signature, &node); i++) {
        hbs_kernel_chacha12_digest(node.bytes, node.bytes, 1);
        climb(signature, masks, HORST_PATH_HEIGHT, revealed[i], &node);
        if (signature->status == HBS_OK && !hbs_equal(node.bytes, path_ends[i].bytes, SPHINCS_N)) {
            signature->status = HBS_INVALID;
        }
    }
}

/* Replaces a node by the leaf of the one-time key that signed it. */
static void wots_leaf(reader *signature, const uint8_t *masks, sphincs_node *node)
{
    uint8_t digits[WOTS_CHAINS];
    sphincs_node stack[WOTS_TREE_HEIGHT];
    hbs_sphincs256_digits(digits, node);
    for (uint32_t chain = 0; chain < WOTS_CHAINS && read_node(signature, node); chain++) {
        hbs_sphincs256_walk(node, masks, digits[chain], WOTS_STEPS);
        hbs_sphincs256_add_chain_end(stack, masks, chain, node);
    }
}

static hbs_status begin(hbs_verifier *verifier, size_t public_key_bytes, const hbs_context *context,
                        hbs_source *signature)
{
    (void)context;
    uint8_t head[SPHINCS_N + SPHINCS_INDEX_BYTES];
    if (public_key_bytes != SPHINCS_PUBLIC_KEY_BYTES) {
        return HBS_BAD_KEY;
    }
    hbs_status status = hbs_read(signature, head, sizeof head);
    if (status != HBS_OK) {
        return status;
    }
    verifier->index = hbs_load_le64(head + SPHINCS_N);
    /* SUPERCOP's verifier ignores the spare bits, so that one signature gives fifteen more. */
    if (verifier->index >> SPHINCS_INDEX_BITS != 0) {
        return HBS_INVALID;
    }
    hbs_sphincs256_start_digest(&verifier->message, head, verifier->public_key,
                                verifier->public_key + SPHINCS_MASK_BYTES);
    return HBS_OK;
}

static hbs_status finish(hbs_verifier *verifier, hbs_source *source)
{
    reader signature = {source, HBS_OK};
    const uint8_t *masks = verifier->public_key;
    uint16_t revealed[HORST_REVEALED];
    sphincs_node node;
    hbs_sphincs256_finish_digest(&verifier->message, revealed);
    horst_root(&signature, masks, revealed, &node);
    for (uint32_t layer = 0; layer < SPHINCS_LAYERS && signature.status == HBS_OK; layer++) {
        wots_leaf(&signature, masks, &node);
        climb(&signature, sphincs_masks_at(masks, WOTS_TREE_HEIGHT), SPHINCS_TREE_HEIGHT,
              sphincs_leaf_at(verifier->index, layer), &node);
    }
    if (signature.status != HBS_OK) {
        return signature.status;
    }
    return hbs_equal(node.bytes, masks + SPHINCS_MASK_BYTES, SPHINCS_N) ? HBS_OK : HBS_INVALID;
}

const hbs_family hbs_sphincs256 = {.begin = begin,
                                   .finish = finish,
                                   .kind = HBS_KIND_SPHINCS256,
                                   HBS_CHECKED_BY(hbs_sphincs256_admits)};
