/* The Gimli permutation in portable C: algorithm 1 of its paper. */
#include "../gimli.h"

#include "hash/bytes.h"

enum {
    ROUNDS = 24,
    ROUNDS_PER_CONSTANT = 4
};

static const uint32_t round_constant = 0x9e377900;

static inline void sp_boxes(uint32_t state[HBS_GIMLI_WORDS])
{
    for (uint32_t *column = state; column < state + HBS_GIMLI_COLUMNS; column++) {
        uint32_t x = hbs_rotate_left(column[0], 24);
        uint32_t y = hbs_rotate_left(column[HBS_GIMLI_COLUMNS], 9);
        uint32_t z = column[2 * HBS_GIMLI_COLUMNS];
        column[2 * HBS_GIMLI_COLUMNS] = x ^ z << 1 ^ (y & z) << 2;
        column[HBS_GIMLI_COLUMNS] = y ^ x ^ (x | z) << 1;
        column[0] = z ^ y ^ (x & y) << 3;
    }
}

static inline void swap(uint32_t *a, uint32_t *b)
{
    uint32_t kept = *a;
    *a = *b;
    *b = kept;
}

void hbs_kernel_gimli_permute(void *state)
{
    uint32_t *words = state;
    for (uint32_t round = ROUNDS; round > 0; round -= ROUNDS_PER_CONSTANT) {
        sp_boxes(words);
        swap(&words[0], &words[1]);
        swap(&words[2], &words[3]);
        words[0] ^= round_constant ^ round;
        sp_boxes(words);
        sp_boxes(words);
        swap(&words[0], &words[2]);
        swap(&words[1], &words[3]);
        sp_boxes(words);
    }
}
