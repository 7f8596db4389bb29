#include "../ascon.h"
#include "hash/bytes.h"

void hbs_kernel_ascon_output(const ascon_state *state, uint8_t block[HBS_ASCON_RATE])
{
    hbs_store_le64(block, state->lanes[0]);
}
