/* The sponge construction (FIPS 202, section 4), on any permutation. */
#ifndef HBS_SPONGE_H
#define HBS_SPONGE_H

#include <stddef.h>
#include <stdint.h>

#include "hbs/hash.h"

/* FIPS 202, appendix B.2: the domain bits and the first bit of the padding. */
enum {
    HBS_SUFFIX_SHA3 = 0x06,
    HBS_SUFFIX_SHAKE = 0x1f
};

/* Section 5.1: the padding ends with this, in the last byte of the rate. */
enum {
    HBS_SPONGE_LAST_BIT = 0x80
};

/* A state is the permutation's width, then one word: the position in the current block. Only the
 * three functions know how the permutation lays out its bytes; all zeros must mean all zeros. */
typedef struct {
    void (*permute)(void *state);
    void (*xor_bytes)(void *state, const uint8_t *in, size_t offset, size_t length);
    void (*extract)(const void *state, uint8_t *out, size_t offset, size_t length);
    uint8_t width; /* bytes, a multiple of 4 */
    uint8_t rate;  /* bytes */
    uint8_t suffix;
} hbs_sponge;

#define HBS_SPONGE_STATE_BYTES(width) (((width) + sizeof(uint32_t) + 7) / 8 * 8)

/* Call init, then absorb any number of times, then pad, then squeeze any number of times. */
void hbs_sponge_init(void *state, const hbs_sponge *sponge);
void hbs_sponge_absorb(void *state, const uint8_t *in, size_t length, const hbs_sponge *sponge);
void hbs_sponge_pad(void *state, const hbs_sponge *sponge);
void hbs_sponge_squeeze(void *state, uint8_t *out, size_t length, const hbs_sponge *sponge);

/* xor_bytes and extract for a state that is an array of 32-bit little-endian words. */
void hbs_words_xor(void *state, const uint8_t *in, size_t offset, size_t length);
void hbs_words_extract(const void *state, uint8_t *out, size_t offset, size_t length);

/* Defines the hbs_hash `name` from a constant hbs_sponge of that width. */
#define HBS_DEFINE_SPONGE_HASH(name, sponge, width)                          \
    static void name##_init(void *state)                                     \
    {                                                                        \
        hbs_sponge_init(state, &(sponge));                                   \
    }                                                                        \
    static void name##_absorb(void *state, const uint8_t *in, size_t length) \
    {                                                                        \
        hbs_sponge_absorb(state, in, length, &(sponge));                     \
    }                                                                        \
    static void name##_finish(void *state, uint8_t *out, size_t length)      \
    {                                                                        \
        hbs_sponge_pad(state, &(sponge));                                    \
        hbs_sponge_squeeze(state, out, length, &(sponge));                   \
    }                                                                        \
    const hbs_hash name = {name##_init, name##_absorb, name##_finish, HBS_SPONGE_STATE_BYTES(width)}

#endif
