/* Messages in the layout of Keccak-f[1600]: a lane is two words, its even bits and its odd bits.
 *
 * The lane's first four bytes thus fill the lower halves of both, and its last four the upper. */
#ifndef HBS_KECCAK1600_WORDS_H
#define HBS_KECCAK1600_WORDS_H

#include "hash/armv7m/keccak_kernels.h"

enum {
    STATE_WORDS = HBS_KECCAK1600_BYTES / 4,
    HALF_BITS = 16,
    HALF_MASK = 0xffff
};

/* Exchanges the bits under mask with those that lie distance higher. */
INLINE uint32_t swap_bits(uint32_t word, uint32_t mask, unsigned distance)
{
    uint32_t differing = (word ^ word >> distance) & mask;
    return word ^ differing ^ differing << distance;
}

/* The even bits to the lower half and the odd bits to the upper (Hacker's Delight, 7-2). */
INLINE uint32_t unshuffle(uint32_t word)
{
    word = swap_bits(word, 0x22222222, 1);
    word = swap_bits(word, 0x0c0c0c0c, 2);
    word = swap_bits(word, 0x00f000f0, 4);
    return swap_bits(word, 0x0000ff00, 8);
}

INLINE uint32_t shuffle(uint32_t word)
{
    word = swap_bits(word, 0x0000ff00, 8);
    word = swap_bits(word, 0x00f000f0, 4);
    word = swap_bits(word, 0x0c0c0c0c, 2);
    return swap_bits(word, 0x22222222, 1);
}

/* The message's four bytes at index, still unshuffled. */
INLINE uint32_t halves_at(const uint32_t *message, size_t index)
{
    const uint32_t *lane = message + (index & ~1U);
    unsigned shift = index % 2 * HALF_BITS;
    return (lane[0] >> shift & HALF_MASK) | lane[1] >> shift << HALF_BITS;
}

INLINE void add_halves(uint32_t *message, size_t index, uint32_t halves)
{
    uint32_t *lane = message + (index & ~1U);
    unsigned shift = index % 2 * HALF_BITS;
    lane[0] ^= (halves & HALF_MASK) << shift;
    lane[1] ^= halves >> HALF_BITS << shift;
}

/* Adds word to the message's four bytes at index. */
INLINE void add_word(uint32_t *message, size_t index, uint32_t word)
{
    add_halves(message, index, unshuffle(word));
}

/* count is even. */
void hbs_kernel_keccak1600_load(uint32_t *words, const uint8_t *in, size_t count);
void hbs_kernel_keccak1600_store(uint8_t *out, const uint32_t *words, size_t count);

INLINE void load_words(uint32_t *words, const uint8_t *in, size_t count)
{
    hbs_kernel_keccak1600_load(words, in, count);
}

INLINE void store_words(uint8_t *out, const uint32_t *words, size_t count)
{
    hbs_kernel_keccak1600_store(out, words, count);
}

/* Replaces an even count of words of the message, from index, which may be the middle of a lane. */
INLINE void put_words(uint32_t *message, size_t index, const uint32_t *words, size_t count)
{
    if (index % 2 == 0) {
        copy_words(message + index, words, count);
        return;
    }
    uint32_t *lanes = message + index - 1;
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        lanes[i] = (lanes[i] & HALF_MASK) | words[i] << HALF_BITS;
        lanes[i + 2] = (lanes[i + 2] & ~(uint32_t)HALF_MASK) | words[i] >> HALF_BITS;
    }
}

#endif
