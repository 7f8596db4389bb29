#include "../gimli.h"

void hbs_kernel_gimli_absorb(void *state, const uint8_t *in, size_t length)
{
    hbs_sponge_absorb(state, in, length, &hbs_gimli_sponge);
}
