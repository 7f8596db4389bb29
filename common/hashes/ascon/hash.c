/* Ascon-Hash256. Past its 32 bytes it goes on squeezing, for the digests of SLH-DSA. */
#include "ascon.h"

#include "hash/bytes.h"

typedef struct {
    ascon_state state;
    uint8_t block[HBS_ASCON_RATE];
    uint64_t used;
} sponge;

static void init(void *opaque)
{
    sponge *s = opaque;
    s->state = hbs_ascon_initial;
    s->used = 0;
}

static void absorb(void *opaque, const uint8_t *in, size_t length)
{
    sponge *s = opaque;
    size_t used = (size_t)s->used;
    while (length > 0) {
        if (used == 0 && length >= HBS_ASCON_RATE) {
            hbs_kernel_ascon_blocks(&s->state, in, length / HBS_ASCON_RATE);
            in += length - length % HBS_ASCON_RATE;
            length %= HBS_ASCON_RATE;
            continue;
        }
        s->block[used++] = *in++;
        length--;
        if (used == HBS_ASCON_RATE) {
            hbs_kernel_ascon_blocks(&s->state, s->block, 1);
            used = 0;
        }
    }
    s->used = used;
}

static void finish(void *opaque, uint8_t *out, size_t length)
{
    sponge *s = opaque;
    size_t used = (size_t)s->used;
    s->block[used++] = HBS_ASCON_PADDING;
    while (length > 0) {
        size_t piece = length < HBS_ASCON_RATE ? length : HBS_ASCON_RATE;
        hbs_zero(s->block + used, HBS_ASCON_RATE - used);
        hbs_kernel_ascon_blocks(&s->state, s->block, 1);
        hbs_kernel_ascon_output(&s->state, s->block);
        hbs_copy(out, s->block, piece);
        out += piece;
        length -= piece;
        used = 0;
    }
}

const hbs_hash hbs_ascon = {init, absorb, finish, sizeof(sponge)};
