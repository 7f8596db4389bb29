/* Keccak-p (FIPS 202, section 3) in little space, for the type `lane` that the includer defines.
 * The rotations and round constants are computed as the standard defines them, with no table. */
#include <stdint.h>

enum {
    LANES = 25,
    LANE_BITS = 8 * sizeof(lane),
    LFSR_POLYNOMIAL = 0x171, /* algorithm 5 */
    LFSR_AT_ROUND_0 = 0x01,
    LFSR_AT_ROUND_10 = 0x41
};

/* Section 3.2.3: where pi takes lane 1, then the lane that stood there, and so on. */
static const uint8_t pi_cycle[LANES - 1] = {10, 7,  11, 17, 18, 3, 5,  16, 8,  21, 24, 4,
                                            15, 23, 19, 13, 12, 2, 20, 14, 22, 9,  6,  1};

static inline lane rotate_left(lane value, unsigned count)
{
    return value << (count % LANE_BITS) | value >> ((0U - count) % LANE_BITS);
}

static inline void hbs_kernel_keccak_theta(lane state[LANES])
{
    lane parity[7]; /* of the columns 4, 0, 1, 2, 3, 4 and 0 */
    for (unsigned x = 0; x < 5; x++) {
        parity[x + 1] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
    }
    parity[0] = parity[5];
    parity[6] = parity[1];
    for (unsigned x = 0; x < 5; x++) {
        lane effect = parity[x] ^ rotate_left(parity[x + 2], 1);
        for (unsigned i = x; i < LANES; i += 5) {
            state[i] ^= effect;
        }
    }
}

static inline void hbs_kernel_keccak_rho_pi(lane state[LANES])
{
    lane moving = state[1];
    for (unsigned t = 0, offset = 0; t < LANES - 1; t++) {
        lane displaced = state[pi_cycle[t]];
        offset += t + 1;
        state[pi_cycle[t]] = rotate_left(moving, offset);
        moving = displaced;
    }
}

static inline void hbs_kernel_keccak_chi(lane state[LANES])
{
    for (lane *row = state; row < state + LANES; row += 5) {
        const lane first = row[0];
        const lane second = row[1];
        row[0] ^= ~second & row[2];
        row[1] ^= ~row[2] & row[3];
        row[2] ^= ~row[3] & row[4];
        row[3] ^= ~row[4] & first;
        row[4] ^= ~first & second;
    }
}

/* Algorithm 6. Returns the register as the next round needs it. */
static inline unsigned hbs_kernel_keccak_iota(lane state[LANES], unsigned lfsr)
{
    for (unsigned bit = 0; bit < 64; bit = 2 * bit + 1) {
        if ((lfsr & 1) != 0 && bit < LANE_BITS) {
            state[0] ^= (lane)1 << bit;
        }
        lfsr = lfsr << 1 ^ (lfsr >> 7) * LFSR_POLYNOMIAL;
    }
    return lfsr;
}

static void hbs_kernel_keccak_rounds(lane state[LANES], unsigned lfsr, unsigned rounds)
{
    for (; rounds > 0; rounds--) {
        hbs_kernel_keccak_theta(state);
        hbs_kernel_keccak_rho_pi(state);
        hbs_kernel_keccak_chi(state);
        lfsr = hbs_kernel_keccak_iota(state, lfsr);
    }
}
