/* SHA-256's buffering and padding (FIPS 180-4) in little space. */
#include "hash/sha2.h"
#include "hash/sha2_buffer.h"

void hbs_kernel_sha256_compact_init(void *opaque)
{
    sha256_state *state = opaque;
    state->absorbed = 0;
    for (size_t i = HBS_SHA2_STATE_WORDS; i-- > 0;) {
        state->words[i] = ((const volatile uint32_t *)hbs_sha256_initial)[i]; /* stays a loop */
    }
}

void hbs_kernel_sha256_compact_absorb(void *opaque, const uint8_t *in, size_t length)
{
    sha256_state *state = opaque;
    size_t used = (size_t)state->absorbed % sizeof state->block;
    state->absorbed += length;
    for (const uint8_t *end = in + length; in != end; in++) {
        state->block[used++] = *in;
        if (used == sizeof state->block) {
            hbs_kernel_sha256_blocks(state->words, state->block, 1);
            used = 0;
        }
    }
}

uint32_t hbs_kernel_sha256_compact_bits(const void *opaque)
{
    return (uint32_t)((const sha256_state *)opaque)->absorbed * 8;
}

/* Section 5.1.1. */
void hbs_kernel_sha256_compact_finish(void *opaque, uint8_t *out, size_t length)
{
    sha256_state *state = opaque;
    size_t used = (size_t)state->absorbed % sizeof state->block;
    uint8_t padding = SHA2_FIRST_PADDING_BYTE;
    do {
        state->block[used++] = padding;
        padding = 0;
        if (used == sizeof state->block) {
            hbs_kernel_sha256_blocks(state->words, state->block, 1);
            used = 0;
        }
    } while (used != sizeof state->block - sizeof state->absorbed);
    hbs_store_be64(state->block + sizeof state->block - sizeof state->absorbed,
                   state->absorbed * 8);
    hbs_kernel_sha256_blocks(state->words, state->block, 1);
    while (length-- > 0) {
        out[length] = (uint8_t)(state->words[length / 4] >> (~length % 4 * 8));
    }
}
