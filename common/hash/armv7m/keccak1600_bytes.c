/* Bytes into and out of a bit-interleaved Keccak-f[1600] state. */
#include "hash/armv7m/keccak1600_words.h"

enum {
    LANE_BYTES = 8
};

INLINE void interleave(uint32_t lane[2], uint32_t low, uint32_t high)
{
    low = unshuffle(low);
    high = unshuffle(high);
    lane[0] = (low & HALF_MASK) | high << HALF_BITS;
    lane[1] = low >> HALF_BITS | (high & ~(uint32_t)HALF_MASK);
}

void hbs_kernel_keccak1600_load(uint32_t *words, const uint8_t *in, size_t count)
{
    for (const uint32_t *end = words + count; words != end; words += 2, in += LANE_BYTES) {
        interleave(words, hbs_load_le32(in), hbs_load_le32(in + 4));
    }
}

void hbs_kernel_keccak1600_store(uint8_t *out, const uint32_t *words, size_t count)
{
    for (const uint32_t *end = words + count; words != end; words += 2, out += LANE_BYTES) {
        uint32_t low = shuffle(halves_at(words, 0));
        uint32_t high = shuffle(halves_at(words, 1));
        hbs_store_le32(out, low);
        hbs_store_le32(out + 4, high);
    }
}

void hbs_keccak1600_xor(void *state, const uint8_t *in, size_t offset, size_t length)
{
    const size_t end = offset + length;
    while (offset < end) {
        size_t index = offset / 4;
        uint32_t word = 0;
        if (offset % 4 == 0 && end - offset >= 4) {
            word = hbs_load_le32(in);
            in += 4;
            offset += 4;
        } else {
            do {
                word |= (uint32_t)*in++ << (8 * (offset++ % 4));
            } while (offset < end && offset % 4 != 0);
        }
        add_word(state, index, word);
    }
}

void hbs_keccak1600_extract(const void *state, uint8_t *out, size_t offset, size_t length)
{
    const size_t end = offset + length;
    while (offset < end) {
        uint32_t word = shuffle(halves_at(state, offset / 4));
        if (offset % 4 == 0 && end - offset >= 4) {
            hbs_store_le32(out, word);
            out += 4;
            offset += 4;
        } else {
            do {
                *out++ = (uint8_t)(word >> (8 * (offset++ % 4)));
            } while (offset < end && offset % 4 != 0);
        }
    }
}
