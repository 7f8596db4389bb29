#include "hash/sponge.h"

#include "hash/bytes.h"

static const uint8_t last_bit = HBS_SPONGE_LAST_BIT;

static uint32_t *position(void *state, const hbs_sponge *sponge)
{
    return (uint32_t *)state + sponge->width / 4;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

void hbs_sponge_init(void *state, const hbs_sponge *sponge)
{
    hbs_zero(state, sponge->width + sizeof(uint32_t));
}

/* A full block is permuted at once, so that a copied prefix has no work left in it. */
void hbs_sponge_absorb(void *state, const uint8_t *in, size_t length, const hbs_sponge *sponge)
{
    while (length > 0) {
        uint32_t *used = position(state, sponge);
        size_t piece = smaller(length, sponge->rate - *used);
        sponge->xor_bytes(state, in, *used, piece);
        in += piece;
        length -= piece;
        *used += (uint32_t)piece;
        if (*used == sponge->rate) {
            *used = 0;
            sponge->permute(state);
        }
    }
}

/* The padded block counts as used up: the first squeeze permutes it. */
void hbs_sponge_pad(void *state, const hbs_sponge *sponge)
{
    uint32_t *used = position(state, sponge);
    sponge->xor_bytes(state, &sponge->suffix, *used, 1);
    sponge->xor_bytes(state, &last_bit, sponge->rate - 1U, 1);
    *used = sponge->rate;
}

void hbs_sponge_squeeze(void *state, uint8_t *out, size_t length, const hbs_sponge *sponge)
{
    while (length > 0) {
        uint32_t *used = position(state, sponge);
        if (*used == sponge->rate) {
            *used = 0;
            sponge->permute(state);
        }
        size_t piece = smaller(length, sponge->rate - *used);
        sponge->extract(state, out, *used, piece);
        out += piece;
        length -= piece;
        *used += (uint32_t)piece;
    }
}

void hbs_words_xor(void *state, const uint8_t *in, size_t offset, size_t length)
{
    uint32_t *words = state;
    const size_t end = offset + length;
    while (offset < end) {
        if (HBS_FAST_PATHS && offset % 4 == 0 && end - offset >= 4) {
            for (; end - offset >= 4; offset += 4, in += 4) {
                words[offset / 4] ^= hbs_load_le32(in);
            }
        } else {
            words[offset / 4] ^= (uint32_t)*in++ << (8 * (offset % 4));
            offset++;
        }
    }
}

void hbs_words_extract(const void *state, uint8_t *out, size_t offset, size_t length)
{
    const uint32_t *words = state;
    const size_t end = offset + length;
    for (; HBS_FAST_PATHS && offset % 4 == 0 && end - offset >= 4; offset += 4, out += 4) {
        hbs_store_le32(out, words[offset / 4]);
    }
    for (; offset < end; offset++) {
        *out++ = (uint8_t)(words[offset / 4] >> (8 * (offset % 4)));
    }
}
