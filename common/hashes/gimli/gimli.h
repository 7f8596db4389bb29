/* The Gimli permutation (Bernstein and others, CHES 2017), and the hash of that paper. */
#ifndef HBS_GIMLI_H
#define HBS_GIMLI_H

#include "hash/sponge.h"

enum {
    HBS_GIMLI_COLUMNS = 4,
    HBS_GIMLI_WORDS = 3 * HBS_GIMLI_COLUMNS, /* the rows x, y and z */
    HBS_GIMLI_BYTES = 4 * HBS_GIMLI_WORDS,
    HBS_GIMLI_RATE = 4 * HBS_GIMLI_COLUMNS /* bytes: the row x */
};

HBS_DECLARE_HASH(hbs_gimli);
extern const hbs_sponge hbs_gimli_sponge;

/* 24 rounds on an array of 12 words. Each flavour defines it. */
void hbs_kernel_gimli_permute(void *state);

/* Does what hbs_sponge_absorb does on that sponge. */
void hbs_kernel_gimli_absorb(void *state, const uint8_t *in, size_t length);

#endif
