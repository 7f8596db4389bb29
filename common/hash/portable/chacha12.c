/* ChaCha12 (Bernstein, 2008) and SPHINCS-256's functions of it, in portable C. */
#include "hash/chacha12.h"

#include "hash/bytes.h"

enum {
    ROUNDS = 12,
    ROW_WORDS = 4,
    HALF_WORDS = 2 * ROW_WORDS,
    STATE_WORDS = 4 * ROW_WORDS,
};

static const uint8_t stream_constant[] = "expand 32-byte k";
static const uint8_t digest_constant[] = "expand 32-byte to 64-byte state!";

static inline void hbs_kernel_chacha12_quarter(uint32_t x[STATE_WORDS], size_t a, size_t b,
                                               size_t c, size_t d)
{
    x[a] += x[b];
    x[d] = hbs_rotate_left(x[d] ^ x[a], 16);
    x[c] += x[d];
    x[b] = hbs_rotate_left(x[b] ^ x[c], 12);
    x[a] += x[b];
    x[d] = hbs_rotate_left(x[d] ^ x[a], 8);
    x[c] += x[d];
    x[b] = hbs_rotate_left(x[b] ^ x[c], 7);
}

HBS_NOINLINE static void hbs_kernel_chacha12_permute(uint32_t x[STATE_WORDS])
{
    for (unsigned round = 0; round < ROUNDS; round += 2) {
        hbs_kernel_chacha12_quarter(x, 0, 4, 8, 12);
        hbs_kernel_chacha12_quarter(x, 1, 5, 9, 13);
        hbs_kernel_chacha12_quarter(x, 2, 6, 10, 14);
        hbs_kernel_chacha12_quarter(x, 3, 7, 11, 15);
        hbs_kernel_chacha12_quarter(x, 0, 5, 10, 15);
        hbs_kernel_chacha12_quarter(x, 1, 6, 11, 12);
        hbs_kernel_chacha12_quarter(x, 2, 7, 8, 13);
        hbs_kernel_chacha12_quarter(x, 3, 4, 9, 14);
    }
}

static void load(uint32_t *words, const uint8_t *in, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        words[i] = hbs_load_le32(in + 4 * i);
    }
}

static void start(uint32_t x[STATE_WORDS], const uint8_t block[HBS_CHACHA12_HALF_BYTES])
{
    load(x, block, HALF_WORDS);
    load(x + HALF_WORDS, digest_constant, HALF_WORDS);
}

static void add(uint32_t x[STATE_WORDS], const uint8_t block[HBS_CHACHA12_HALF_BYTES])
{
    for (size_t i = 0; i < HALF_WORDS; i++) {
        x[i] ^= hbs_load_le32(block + 4 * i);
    }
}

static void chop(uint8_t out[HBS_CHACHA12_HALF_BYTES], const uint32_t x[STATE_WORDS])
{
    for (size_t i = 0; i < HALF_WORDS; i++) {
        hbs_store_le32(out + 4 * i, x[i]);
    }
}

void hbs_kernel_chacha12_stream(uint8_t out[HBS_CHACHA12_BLOCK_BYTES],
                                const uint8_t key[HBS_CHACHA12_HALF_BYTES],
                                const uint32_t position[HBS_CHACHA12_POSITION_WORDS])
{
    uint32_t input[STATE_WORDS];
    uint32_t x[STATE_WORDS];
    load(input, stream_constant, ROW_WORDS);
    load(input + ROW_WORDS, key, HALF_WORDS);
    hbs_copy(input + ROW_WORDS + HALF_WORDS, position, ROW_WORDS * sizeof *position);
    hbs_copy(x, input, sizeof x);
    hbs_kernel_chacha12_permute(x);
    for (size_t i = 0; i < STATE_WORDS; i++) {
        hbs_store_le32(out + 4 * i, x[i] + input[i]);
    }
}

void hbs_kernel_chacha12_digest(uint8_t out[HBS_CHACHA12_HALF_BYTES], const uint8_t *blocks,
                                size_t count)
{
    uint32_t x[STATE_WORDS];
    start(x, blocks);
    hbs_kernel_chacha12_permute(x);
    for (size_t i = 1; i < count; i++) {
        add(x, blocks + i * HBS_CHACHA12_HALF_BYTES);
        hbs_kernel_chacha12_permute(x);
    }
    chop(out, x);
}

void hbs_kernel_sphincs256_chain(uint8_t value[HBS_CHACHA12_HALF_BYTES], const uint8_t *masks,
                                 size_t steps)
{
    for (size_t step = 0; step < steps; step++) {
        uint32_t x[STATE_WORDS];
        start(x, value);
        add(x, masks + step * HBS_CHACHA12_HALF_BYTES);
        hbs_kernel_chacha12_permute(x);
        chop(value, x);
    }
}

void hbs_kernel_sphincs256_node(uint8_t out[HBS_CHACHA12_HALF_BYTES],
                                const uint8_t left[HBS_CHACHA12_HALF_BYTES],
                                const uint8_t right[HBS_CHACHA12_HALF_BYTES],
                                const uint8_t masks[HBS_CHACHA12_BLOCK_BYTES])
{
    uint32_t x[STATE_WORDS];
    start(x, left);
    add(x, masks);
    hbs_kernel_chacha12_permute(x);
    add(x, right);
    add(x, masks + HBS_CHACHA12_HALF_BYTES);
    hbs_kernel_chacha12_permute(x);
    chop(out, x);
}
