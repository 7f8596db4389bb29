/* Ascon-p[12] in portable C: SP 800-232, section 3. */
#include "../ascon.h"

#include "hash/bytes.h"

const ascon_state hbs_ascon_initial = {{0x9b1e5494e934d681, 0x4bc3a01e333751d2, 0xae65396c6b34b81a,
                                        0x3c7fd4a4d56a4db3, 0x1a5c464906c5976d}};

static inline uint64_t diffused(uint64_t x, unsigned a, unsigned b)
{
    return x ^ (x >> a | x << (64 - a)) ^ (x >> b | x << (64 - b));
}

HBS_NOINLINE static void hbs_kernel_ascon_permute(uint64_t x[HBS_ASCON_LANES])
{
    uint64_t x0 = x[0], x1 = x[1], x2 = x[2], x3 = x[3], x4 = x[4];
    for (unsigned constant = 0xf0; constant >= 0x4b; constant -= 0x0f) {
        x0 ^= x4;
        x4 ^= x3;
        x2 ^= x1 ^ constant;
        uint64_t y0 = x0 ^ (~x1 & x2), y1 = x1 ^ (~x2 & x3), y2 = x2 ^ (~x3 & x4);
        uint64_t y3 = x3 ^ (~x4 & x0), y4 = x4 ^ (~x0 & x1);
        x0 = diffused(y0 ^ y4, 19, 28);
        x1 = diffused(y1 ^ y0, 61, 39);
        x2 = diffused(~y2, 1, 6);
        x3 = diffused(y3 ^ y2, 10, 17);
        x4 = diffused(y4, 7, 41);
    }
    x[0] = x0;
    x[1] = x1;
    x[2] = x2;
    x[3] = x3;
    x[4] = x4;
}

void hbs_kernel_ascon_blocks(ascon_state *state, const uint8_t *blocks, size_t count)
{
    for (; count > 0; count--, blocks += HBS_ASCON_RATE) {
        state->lanes[0] ^= hbs_load_le64(blocks);
        hbs_kernel_ascon_permute(state->lanes);
    }
}
