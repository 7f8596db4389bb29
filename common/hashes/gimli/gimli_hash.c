/* Gimli-Hash of 2017, which pads as SHAKE does. The later NIST submission pads otherwise. */
#include "gimli.h"

const hbs_sponge hbs_gimli_sponge = {hbs_kernel_gimli_permute, hbs_words_xor,  hbs_words_extract,
                                     HBS_GIMLI_BYTES,          HBS_GIMLI_RATE, HBS_SUFFIX_SHAKE};

static void init(void *state)
{
    hbs_sponge_init(state, &hbs_gimli_sponge);
}

static void finish(void *state, uint8_t *out, size_t length)
{
    hbs_sponge_pad(state, &hbs_gimli_sponge);
    hbs_sponge_squeeze(state, out, length, &hbs_gimli_sponge);
}

const hbs_hash hbs_gimli = {init, hbs_kernel_gimli_absorb, finish,
                            HBS_SPONGE_STATE_BYTES(HBS_GIMLI_BYTES)};
