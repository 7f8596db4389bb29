/* BLAKE (Aumasson, Henzen, Meier and Phan, version 1.3), for either size of word.
 *
 * The includer defines the type `word`, ROUNDS, `rotations`, `constants`, LOAD_WORD, and HASH,
 * INITIAL and COMPRESS: the names of the hbs_hash, the initial value and the compression function.
 */
#include "hash/blake.h"

enum {
    CHAIN_WORDS = 8,
    BLOCK_WORDS = 16,
    BLOCK_BYTES = BLOCK_WORDS * sizeof(word),
    LENGTH_BYTES = 2 * sizeof(word),
    WORD_BITS = 8 * sizeof(word),
    ORDERS = 10,
};

typedef struct {
    word chain[CHAIN_WORDS];
    uint64_t absorbed;
    uint8_t block[BLOCK_BYTES];
} blake_state;

/* Table 2.1: the order in which each round takes the message's words. */
static const uint8_t orders[ORDERS][BLOCK_WORDS] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

static inline word rotate_right(word value, unsigned bits)
{
    return value >> bits | value << (WORD_BITS - bits);
}

/* The function G: steps 0 to 3 of a round work on columns, and 4 to 7 on diagonals. */
HBS_NOINLINE static void hbs_kernel_blake_mix(word v[BLOCK_WORDS], const word message[BLOCK_WORDS],
                                              const uint8_t pair[2], size_t step)
{
    const size_t column = step % 4;
    const size_t slant = step / 4;
    word *a = &v[column];
    word *b = &v[4 + (column + slant) % 4];
    word *c = &v[8 + (column + 2 * slant) % 4];
    word *d = &v[12 + (column + 3 * slant) % 4];
    word va = *a + *b + (message[pair[0]] ^ constants[pair[1]]);
    word vd = rotate_right(*d ^ va, rotations[0]);
    word vc = *c + vd;
    word vb = rotate_right(*b ^ vc, rotations[1]);
    *a = va += vb + (message[pair[1]] ^ constants[pair[0]]);
    *d = vd = rotate_right(vd ^ va, rotations[2]);
    *c = vc += vd;
    *b = rotate_right(vb ^ vc, rotations[3]);
}

/* counted is the message's length up to the end of this block, or 0 if the block is all padding. */
HBS_NOINLINE static void COMPRESS(blake_state *state, uint64_t counted)
{
    word message[BLOCK_WORDS];
    word v[BLOCK_WORDS];
    const uint64_t bits = counted * 8;
    const word low = (word)bits;
    const word high = sizeof(word) < sizeof bits ? (word)(bits >> 32U) : 0;
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        message[i] = LOAD_WORD(state->block + i * sizeof(word));
    }
    hbs_copy(v, state->chain, sizeof state->chain);
    hbs_copy(v + CHAIN_WORDS, constants, sizeof state->chain);
    v[12] ^= low;
    v[13] ^= low;
    v[14] ^= high;
    v[15] ^= high;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t step = 0; step < BLOCK_WORDS / 2; step++) {
            hbs_kernel_blake_mix(v, message, &orders[round % ORDERS][2 * step], step);
        }
    }
    for (size_t i = 0; i < CHAIN_WORDS; i++) {
        state->chain[i] ^= v[i] ^ v[CHAIN_WORDS + i];
    }
}

static void hbs_kernel_blake_init(void *opaque)
{
    blake_state *state = opaque;
    hbs_copy(state->chain, INITIAL, sizeof state->chain);
    state->absorbed = 0;
}

static void hbs_kernel_blake_absorb(void *opaque, const uint8_t *in, size_t length)
{
    blake_state *state = opaque;
    while (length > 0) {
        size_t used = (size_t)state->absorbed % BLOCK_BYTES;
        size_t piece = length < BLOCK_BYTES - used ? length : BLOCK_BYTES - used;
        hbs_copy(state->block + used, in, piece);
        state->absorbed += piece;
        in += piece;
        length -= piece;
        if (used + piece == BLOCK_BYTES) {
            COMPRESS(state, state->absorbed);
        }
    }
}

/* Section 2.1.3: the padding is a one, zeros, a one, and the length in bits. */
static void hbs_kernel_blake_finish(void *opaque, uint8_t *out, size_t length)
{
    blake_state *state = opaque;
    const size_t used = (size_t)state->absorbed % BLOCK_BYTES;
    uint64_t counted = used > 0 ? state->absorbed : 0;
    hbs_zero(state->block + used, BLOCK_BYTES - used);
    state->block[used] = 0x80;
    if (used >= BLOCK_BYTES - LENGTH_BYTES) {
        COMPRESS(state, counted);
        hbs_zero(state->block, BLOCK_BYTES);
        counted = 0;
    }
    state->block[BLOCK_BYTES - LENGTH_BYTES - 1] |= 1U;
    hbs_store_be64(state->block + BLOCK_BYTES - sizeof(uint64_t), state->absorbed * 8);
    COMPRESS(state, counted);
    for (size_t i = 0; i < length; i++) {
        out[i] =
            (uint8_t)(state->chain[i / sizeof(word)] >> (WORD_BITS - 8 - 8 * (i % sizeof(word))));
    }
}

const hbs_hash HASH = {hbs_kernel_blake_init, hbs_kernel_blake_absorb, hbs_kernel_blake_finish,
                       sizeof(blake_state)};
