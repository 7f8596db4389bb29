/* RFC 8391, algorithm 13 for each layer, in as little flash and stack as it fits. */
#include "hash/bytes.h"
#include "xmss/xmss.h"

/* The words of an address (section 2.5). */
enum {
    LAYER,
    TREE_HIGH,
    TREE_LOW,
    TYPE,
    LEAF,
    CHAIN_OR_HEIGHT,
    STEP_OR_INDEX,
    KEY_AND_MASK,
    ADDRESS_WORDS
};

typedef struct {
    uint32_t address[ADDRESS_WORDS];
    hbs_verifier *verifier;
    hbs_hash_state keyed; /* the PRF, after SEED */
} walk;

/* Replaces one value by F of it, or two adjacent ones by H of them: algorithms 2 and 7. */
static void masked_hash(walk *at, uint8_t *values, uint32_t count)
{
    const hbs_set *set = at->verifier->set;
    const hbs_hash *hash = set->hash;
    hbs_hash_state *state = &at->verifier->message;
    size_t n = set->n;
    /* Before it is the key, it is each address and each mask. */
    uint8_t key[HBS_MAX_N < sizeof at->address ? sizeof at->address : HBS_MAX_N];
    for (uint32_t part = count + 1; part-- > 0;) {
        hbs_copy_state(state, &at->keyed, sizeof *state);
        at->address[KEY_AND_MASK] = part;
        for (size_t i = 0; i < ADDRESS_WORDS; i++) {
            hbs_store_be32(key + i * sizeof at->address[i], at->address[i]);
        }
        hash->absorb(state, key, sizeof at->address);
        hash->finish(state, key, n);
        for (size_t i = 0; part > 0 && i < n; i++) {
            values[(part - 1) * n + i] ^= key[i];
        }
    }
    hbs_xmss_hash_start(set, state, count == 1 ? XMSS_F : XMSS_H);
    hash->absorb(state, key, n);
    hash->absorb(state, values, count * n);
    hash->finish(state, values, n);
}

static void join(walk *at, uint8_t *pair, uint32_t height, uint32_t child_index)
{
    at->address[CHAIN_OR_HEIGHT] = height;
    at->address[STEP_OR_INDEX] = child_index >> 1;
    masked_hash(at, pair, 2);
}

/* Algorithms 6 and 8, in the order that hbs_xmss_l_tree explains. The leaf ends first in stack. */
static hbs_status read_leaf(walk *at, uint8_t *stack, hbs_source *signature)
{
    size_t n = at->verifier->set->n;
    uint32_t w = at->verifier->set->w[0], checksum = 0;
    for (uint32_t i = 0, left = hbs_chain_count(n, w); left-- > 0; i++, stack += n) {
        hbs_status status = hbs_read(signature, stack, n);
        if (status != HBS_OK) {
            return status;
        }
        at->address[TYPE] = XMSS_OTS;
        at->address[CHAIN_OR_HEIGHT] = i;
        at->address[STEP_OR_INDEX] = hbs_next_digit(at->verifier->kept, n, w, i, left, &checksum);
        for (; at->address[STEP_OR_INDEX] < (1U << w) - 1; at->address[STEP_OR_INDEX]++) {
            masked_hash(at, stack, 1);
        }
        at->address[TYPE] = XMSS_L_TREE;
        for (uint32_t height = 0, index = i; index != 0; height++, index >>= 1) {
            if ((index & 1) != 0) {
                stack -= n;
                join(at, stack, height, index);
            } else if (left > 0) {
                break;
            }
        }
    }
    return HBS_OK;
}

hbs_status hbs_xmss_compute_root(hbs_verifier *verifier, hbs_source *signature)
{
    const hbs_set *set = verifier->set;
    size_t n = set->n;
    uint8_t stack[XMSS_L_TREE_HEIGHT * HBS_MAX_N];
    walk at;
    at.verifier = verifier;
    hbs_xmss_hash_start(set, &at.keyed, XMSS_PRF);
    set->hash->absorb(&at.keyed, verifier->public_key + XMSS_OID_BYTES + n, n);
    for (uint32_t layer = 0; layer < set->levels; layer++) {
        uint32_t leaf = (uint32_t)verifier->index & ((1U << set->height[0]) - 1);
        verifier->index >>= set->height[0];
        at.address[LAYER] = layer;
        at.address[TREE_HIGH] = (uint32_t)(verifier->index >> 32);
        at.address[TREE_LOW] = (uint32_t)verifier->index;
        at.address[LEAF] = leaf;
        hbs_status status = read_leaf(&at, stack, signature);
        at.address[TYPE] = XMSS_HASH_TREE;
        at.address[LEAF] = 0;
        for (uint32_t height = 0; status == HBS_OK && height < set->height[0];
             height++, leaf >>= 1) {
            hbs_copy(stack + n, stack, n); /* the sibling replaces one of the two copies */
            status = hbs_read(signature, stack + (~leaf & 1) * n, n);
            if (HBS_HARDENED) {
                hbs_copy(verifier->kept, stack, n);
            }
            join(&at, stack, height, leaf);
            if (HBS_HARDENED && hbs_equal(verifier->kept, stack, n)) {
                return HBS_INVALID; /* the call was skipped, and may have left the sibling */
            }
        }
        if (status != HBS_OK) {
            return status;
        }
        hbs_copy(verifier->kept, stack, n);
    }
    return HBS_OK;
}
