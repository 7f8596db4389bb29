/* RFC 8391's chains and nodes on Gimli-Hash. */
#include "gimli_xmss.h"

static void hbs_kernel_xmss_gimli_open_tree(const hbs_place *place)
{
    gimli_prepared *prepared = place->prepared;
    prepared->seeded = hbs_gimli_after_prf_prefix;
    prepare_tree(place);
}

/* Algorithm 7. The key and each masked child are absorbed as soon as they are known. */
static void hbs_kernel_xmss_gimli_node(const hbs_place *place, uint8_t *out, const uint8_t *left,
                                       const uint8_t *right, uint32_t height, uint32_t index)
{
    const uint8_t *const masked[] = {NULL, left, right};
    gimli_state addressed;
    gimli_state parent = hbs_gimli_after_h_prefix;
    start_node(place, &addressed);
    for (uint32_t key_and_mask = 0; key_and_mask < 3; key_and_mask++) {
        uint8_t piece[NODE_BYTES];
        gimli_state prf = addressed;
        absorb_words(&prf, place->leaf, height, index, key_and_mask);
        finish(&prf, piece);
        for (size_t at = 0; key_and_mask > 0 && at < NODE_BYTES; at += 4) {
            hbs_store_le32(piece + at,
                           hbs_load_le32(piece + at) ^ hbs_load_le32(masked[key_and_mask] + at));
        }
        absorb_node(&parent, piece);
    }
    finish(&parent, out);
}

const hbs_fused hbs_fused_xmss_gimli = {
    .open_tree = hbs_kernel_xmss_gimli_open_tree,
    .chain = hbs_kernel_xmss_gimli_chain,
    .node = hbs_kernel_xmss_gimli_node,
    .prepared_bytes = sizeof(gimli_prepared),
};
