/* Gimli's blocks are so short that the general sponge would add a quarter to their cost. Here the
 * state stays in registers from one block to the next. */
#include "../gimli.h"
#include "hash/bytes.h"

/* From gimli.S: permutes, then absorbs count whole blocks at any alignment. */
void hbs_kernel_gimli_blocks(void *state, const uint8_t *blocks, size_t count);

/* The processor is little-endian, so the state's bytes are in the sponge's order. */
static inline void add_bytes(uint8_t *to, const uint8_t *in, size_t length)
{
    for (; length >= 4; length -= 4, to += 4, in += 4) {
        hbs_store_le32(to, hbs_load_le32(to) ^ hbs_load_le32(in));
    }
    while (length-- > 0) {
        *to++ ^= *in++;
    }
}

void hbs_kernel_gimli_absorb(void *state, const uint8_t *in, size_t length)
{
    uint32_t *position = (uint32_t *)state + HBS_GIMLI_WORDS;
    size_t used = *position;
    if (length >= HBS_GIMLI_RATE - used) {
        const size_t room = HBS_GIMLI_RATE - used;
        const size_t count = (length - room) / HBS_GIMLI_RATE;
        add_bytes((uint8_t *)state + used, in, room);
        hbs_kernel_gimli_blocks(state, in + room, count);
        in += room + count * HBS_GIMLI_RATE;
        length = (length - room) % HBS_GIMLI_RATE;
        used = 0;
    }
    *position = used + length;
    add_bytes((uint8_t *)state + used, in, length);
}
