#include "pqm4/fips202.h"

#include "hash/bytes.h"
#include "hash/keccak.h"
#include "pqm4/profile.h"

enum {
    SUFFIX_CSHAKE = 0x04 /* SP 800-185, section 3.3, with the padding's first bit */
};

/* These three work on a bare state, which has no room for a position. */
static void absorb_whole(void *state, const uint8_t *in, size_t length, size_t rate, uint8_t suffix)
{
    static const uint8_t last_bit = HBS_SPONGE_LAST_BIT;
    for (; length >= rate; length -= rate, in += rate) {
        hbs_keccak1600_xor(state, in, 0, rate);
        hbs_kernel_keccak1600_permute(state);
    }
    hbs_keccak1600_xor(state, in, 0, length);
    hbs_keccak1600_xor(state, &suffix, length, 1);
    hbs_keccak1600_xor(state, &last_bit, rate - 1, 1);
}

static void squeeze_whole(void *state, uint8_t *out, size_t length, size_t rate)
{
    while (length > 0) {
        const size_t piece = length < rate ? length : rate;
        hbs_kernel_keccak1600_permute(state);
        hbs_keccak1600_extract(state, out, 0, piece);
        out += piece;
        length -= piece;
    }
}

/* SP 800-185, section 3.3: bytepad(encode_string("") || encode_string(custom), rate). It begins
 * with three numbers of one byte, each after its length: the rate, and the bits of each string. */
static void customise(void *state, uint16_t custom, uint8_t rate)
{
    const uint8_t block[] = {
        1, rate, 1, 0, 1, 8 * sizeof custom, (uint8_t)custom, (uint8_t)(custom >> 8)};
    hbs_zero(state, HBS_KECCAK1600_BYTES);
    hbs_keccak1600_xor(state, block, 0, sizeof block);
    hbs_kernel_keccak1600_permute(state);
}

static void hash(uint8_t *out, size_t out_length, const uint8_t *in, size_t length,
                 const hbs_sponge *sponge)
{
    uint64_t state[PQM4_KECCAK_LANES];
    hbs_zero(state, sizeof state);
    absorb_whole(state, in, length, sponge->rate, sponge->suffix);
    squeeze_whole(state, out, out_length, sponge->rate);
}

/* Once padded, pqm4's last word counts the block's bytes that are left, and some schemes read it.
 * The sponge's position, in that word's lower half, counts those that are used. */
static void pad(uint64_t *context, const hbs_sponge *sponge)
{
    hbs_sponge_pad(context, sponge);
    context[PQM4_KECCAK_LANES] = 0;
}

static void squeeze(uint64_t *context, uint8_t *out, size_t length, const hbs_sponge *sponge)
{
    uint64_t *count = &context[PQM4_KECCAK_LANES];
    *count = sponge->rate - *count;
    hbs_sponge_squeeze(context, out, length, sponge);
    *count = sponge->rate - *count;
}

#define DEFINE_INCREMENTAL(name, rate, suffix)                                    \
    static const hbs_sponge name##_sponge = HBS_KECCAK1600_SPONGE(rate, suffix);  \
    void name##_inc_init(name##incctx *state)                                     \
    {                                                                             \
        HASHING(hbs_zero(state, sizeof *state));                                  \
    }                                                                             \
    void name##_inc_absorb(name##incctx *state, const uint8_t *in, size_t length) \
    {                                                                             \
        HASHING(hbs_sponge_absorb(state, in, length, &name##_sponge));            \
    }                                                                             \
    void name##_inc_ctx_clone(name##incctx *copy, const name##incctx *state)      \
    {                                                                             \
        *copy = *state;                                                           \
    }                                                                             \
    void name##_inc_ctx_release(name##incctx *state)                              \
    {                                                                             \
        (void)state;                                                              \
    }

#define DEFINE_SHAKE(name, rate)                                                 \
    DEFINE_INCREMENTAL(name, rate, HBS_SUFFIX_SHAKE)                             \
    void name##_inc_finalize(name##incctx *state)                                \
    {                                                                            \
        HASHING(pad(state->ctx, &name##_sponge));                                \
    }                                                                            \
    void name##_inc_squeeze(uint8_t *out, size_t length, name##incctx *state)    \
    {                                                                            \
        HASHING(squeeze(state->ctx, out, length, &name##_sponge));               \
    }                                                                            \
    void name##_absorb(name##ctx *state, const uint8_t *in, size_t length)       \
    {                                                                            \
        HASHING(hbs_zero(state, sizeof *state);                                  \
                absorb_whole(state, in, length, rate, HBS_SUFFIX_SHAKE));        \
    }                                                                            \
    void name##_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state)     \
    {                                                                            \
        HASHING(squeeze_whole(state, out, (rate) * blocks, rate));               \
    }                                                                            \
    void name##_ctx_clone(name##ctx *copy, const name##ctx *state)               \
    {                                                                            \
        *copy = *state;                                                          \
    }                                                                            \
    void name##_ctx_release(name##ctx *state)                                    \
    {                                                                            \
        (void)state;                                                             \
    }                                                                            \
    void name(uint8_t *out, size_t out_length, const uint8_t *in, size_t length) \
    {                                                                            \
        HASHING(hash(out, out_length, in, length, &name##_sponge));              \
    }

#define DEFINE_CSHAKE(name, rate)                                                              \
    void c##name##_simple_absorb(name##ctx *state, uint16_t custom, const uint8_t *in,         \
                                 size_t length)                                                \
    {                                                                                          \
        HASHING(customise(state, custom, rate);                                                \
                absorb_whole(state, in, length, rate, SUFFIX_CSHAKE));                         \
    }                                                                                          \
    void c##name##_simple_squeezeblocks(uint8_t *out, size_t blocks, name##ctx *state)         \
    {                                                                                          \
        name##_squeezeblocks(out, blocks, state);                                              \
    }                                                                                          \
    void c##name##_simple(uint8_t *out, size_t out_length, uint16_t custom, const uint8_t *in, \
                          size_t length)                                                       \
    {                                                                                          \
        name##ctx state;                                                                       \
        c##name##_simple_absorb(&state, custom, in, length);                                   \
        HASHING(squeeze_whole(&state, out, out_length, rate));                                 \
    }

/* FIPS 202, section 6.1: the digest is half the capacity. */
#define DIGEST_BYTES(rate) ((HBS_KECCAK1600_BYTES - (rate)) / 2)

#define DEFINE_SHA3(name, rate)                                                      \
    DEFINE_INCREMENTAL(name, rate, HBS_SUFFIX_SHA3)                                  \
    void name##_inc_finalize(uint8_t *out, name##incctx *state)                      \
    {                                                                                \
        HASHING(hbs_sponge_pad(state, &name##_sponge);                               \
                hbs_sponge_squeeze(state, out, DIGEST_BYTES(rate), &name##_sponge)); \
    }                                                                                \
    void name(uint8_t *out, const uint8_t *in, size_t length)                        \
    {                                                                                \
        HASHING(hash(out, DIGEST_BYTES(rate), in, length, &name##_sponge));          \
    }

DEFINE_SHAKE(shake128, SHAKE128_RATE)
DEFINE_SHAKE(shake256, SHAKE256_RATE)
DEFINE_CSHAKE(shake128, SHAKE128_RATE)
DEFINE_CSHAKE(shake256, SHAKE256_RATE)
DEFINE_SHA3(sha3_256, SHA3_256_RATE)
DEFINE_SHA3(sha3_384, SHA3_384_RATE)
DEFINE_SHA3(sha3_512, SHA3_512_RATE)
