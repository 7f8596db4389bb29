/* The parts of SPHINCS-256 that both verification and signing use. */
#include "hash/blake.h"
#include "sphincs256/sphincs256.h"

static void collect(const sphincs_tree *tree, uint32_t level, uint32_t index,
                    const sphincs_node *node)
{
    for (uint32_t i = 0; i < tree->wanted_count; i++) {
        if ((uint32_t)tree->wanted[i] >> level == (index ^ 1U)) {
            tree->paths[i * tree->height + level] = *node;
        }
    }
}

bool hbs_sphincs256_grow(const sphincs_tree *tree, uint32_t index, sphincs_node *node)
{
    for (uint32_t level = 0; level < tree->height; level++, index /= 2) {
        collect(tree, level, index, node);
        if (index % 2 == 0) {
            tree->stack[level] = *node;
            return false;
        }
        hbs_kernel_sphincs256_node(node->bytes, tree->stack[level].bytes, node->bytes,
                                   sphincs_masks_at(tree->masks, level));
    }
    return true;
}

/* A node with no sibling is lifted until it has one, so the last end joins all of the stack. */
void hbs_sphincs256_add_chain_end(sphincs_node stack[WOTS_TREE_HEIGHT], const uint8_t *masks,
                                  uint32_t chain, sphincs_node *node)
{
    const bool last = chain == WOTS_CHAINS - 1;
    for (uint32_t level = 0; level < WOTS_TREE_HEIGHT; level++, chain /= 2) {
        if (chain % 2 == 1) {
            hbs_kernel_sphincs256_node(node->bytes, stack[level].bytes, node->bytes,
                                       sphincs_masks_at(masks, level));
        } else if (!last) {
            stack[level] = *node;
            return;
        }
    }
}

void hbs_sphincs256_walk(sphincs_node *value, const uint8_t *masks, uint32_t from, uint32_t to)
{
    if (from < to) {
        hbs_kernel_sphincs256_chain(value->bytes, masks + from * SPHINCS_N, to - from);
    }
}

/* Unlike the later standards, this reads the message and the checksum lowest digit first. */
void hbs_sphincs256_digits(uint8_t digits[WOTS_CHAINS], const sphincs_node *message)
{
    uint32_t checksum = 0;
    for (uint32_t i = 0; i < WOTS_MESSAGE_CHAINS; i++) {
        digits[i] = (message->bytes[i / 2] >> WOTS_DIGIT_BITS * (i % 2)) & WOTS_STEPS;
        checksum += WOTS_STEPS - digits[i];
    }
    for (uint32_t i = WOTS_MESSAGE_CHAINS; i < WOTS_CHAINS; i++, checksum >>= WOTS_DIGIT_BITS) {
        digits[i] = checksum & WOTS_STEPS;
    }
}

void hbs_sphincs256_start_digest(void *state, const uint8_t randomiser[SPHINCS_N],
                                 const uint8_t masks[SPHINCS_MASK_BYTES],
                                 const uint8_t root[SPHINCS_N])
{
    hbs_blake512.init(state);
    hbs_blake512.absorb(state, randomiser, SPHINCS_N);
    hbs_blake512.absorb(state, masks, SPHINCS_MASK_BYTES);
    hbs_blake512.absorb(state, root, SPHINCS_N);
}

void hbs_sphincs256_finish_digest(void *state, uint16_t revealed[HORST_REVEALED])
{
    uint8_t digest[HBS_BLAKE512_DIGEST_BYTES];
    hbs_blake512.finish(state, digest, sizeof digest);
    for (size_t i = 0; i < HORST_REVEALED; i++) {
        revealed[i] = (uint16_t)(digest[2 * i] | digest[2 * i + 1] << 8);
    }
}
