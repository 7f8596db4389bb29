/* The rounds of Keccak-p (FIPS 202, section 3), for two types that the includer defines: `word`,
 * and `lane`, which is the same or a vector of them. It may define ROTATE_BYTES, if that is
 * quicker than two shifts. */
#include <stdint.h>

#include "hbs/compiler.h"

enum {
    KECCAK_LANES = 25,
    LANE_BITS = 8 * sizeof(word)
};

/* Section 3.2.5. Narrower lanes take the low bits. */
static const uint64_t round_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

/* Table 2, at index x + 5y and modulo 64. */
static const uint8_t rho_offsets[KECCAK_LANES] = {
    0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};

static inline lane rotate_left(lane value, unsigned count)
{
#ifdef ROTATE_BYTES
    if (count != 0 && count % 8 == 0) {
        return ROTATE_BYTES(value, count / 8);
    }
#endif
    return value << (count % LANE_BITS) | value >> ((0U - count) % LANE_BITS);
}

/* Unrolling makes every index and rotation a constant. */
HBS_ALWAYS_INLINE static inline void hbs_kernel_keccak_round(lane out[restrict KECCAK_LANES],
                                                             const lane in[restrict KECCAK_LANES],
                                                             unsigned round)
{
    lane parity[5];
    lane theta[5];
    HBS_UNROLL(5)
    for (unsigned x = 0; x < 5; x++) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
    HBS_UNROLL(5)
    for (unsigned x = 0; x < 5; x++) {
        theta[x] = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    }
    HBS_UNROLL(5)
    for (unsigned y = 0; y < 5; y++) {
        lane row[5];
        HBS_UNROLL(5)
        for (unsigned x = 0; x < 5; x++) {
            unsigned column = (x + 3 * y) % 5; /* pi */
            unsigned source = column + 5 * x;
            row[x] = rotate_left(in[source] ^ theta[column], rho_offsets[source]);
        }
        HBS_UNROLL(5)
        for (unsigned x = 0; x < 5; x++) {
            out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]); /* chi */
        }
    }
    out[0] ^= (word)round_constants[round]; /* iota */
}

/* The rounds from first to end - 1, which must be an even number of them. */
static inline void hbs_kernel_keccak_rounds(lane state[KECCAK_LANES], unsigned first, unsigned end)
{
    lane other[KECCAK_LANES];
    for (unsigned round = first; round < end; round += 2) {
        hbs_kernel_keccak_round(other, state, round);
        hbs_kernel_keccak_round(state, other, round + 1);
    }
}
