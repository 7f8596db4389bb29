/* Messages in the layout of Keccak-p[800]: word i is bytes 4i to 4i + 3, little-endian. */
#ifndef HBS_KECCAK800_WORDS_H
#define HBS_KECCAK800_WORDS_H

#include "hash/armv7m/keccak_kernels.h"

enum {
    STATE_WORDS = HBS_KECCAK800_BYTES / 4
};

/* Adds word to the message's four bytes at index. */
INLINE void add_word(uint32_t *message, size_t index, uint32_t word)
{
    message[index] ^= word;
}

INLINE void load_words(uint32_t *words, const uint8_t *in, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        words[i] = hbs_load_le32(in + 4 * i);
    }
}

INLINE void store_words(uint8_t *out, const uint32_t *words, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        hbs_store_le32(out + 4 * i, words[i]);
    }
}

/* Replaces count words of the message, from index. */
INLINE void put_words(uint32_t *message, size_t index, const uint32_t *words, size_t count)
{
    copy_words(message + index, words, count);
}

#endif
