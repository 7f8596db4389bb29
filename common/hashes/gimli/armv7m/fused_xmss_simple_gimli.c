/* The chains and nodes of the simple XMSS variants on Gimli-Hash. */
#include "gimli_xmss.h"

static void hbs_kernel_xmss_simple_gimli_open_tree(const hbs_place *place)
{
    gimli_prepared *prepared = place->prepared;
    hbs_zero(&prepared->seeded, sizeof prepared->seeded);
    prepare_tree(place);
}

static void hbs_kernel_xmss_simple_gimli_node(const hbs_place *place, uint8_t *out,
                                              const uint8_t *left, const uint8_t *right,
                                              uint32_t height, uint32_t index)
{
    gimli_state state;
    start_node(place, &state);
    absorb_words(&state, place->leaf, height, index, 0);
    absorb_node(&state, left);
    absorb_node(&state, right);
    finish(&state, out);
}

const hbs_fused hbs_fused_xmss_simple_gimli = {
    .open_tree = hbs_kernel_xmss_simple_gimli_open_tree,
    .chain = hbs_kernel_xmss_simple_gimli_chain,
    .node = hbs_kernel_xmss_simple_gimli_node,
    .prepared_bytes = sizeof(gimli_prepared),
};
