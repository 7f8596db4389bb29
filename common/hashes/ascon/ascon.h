/* Ascon-Hash256: NIST SP 800-232, section 5.1. */
#ifndef HBS_ASCON_H
#define HBS_ASCON_H

#include "hbs/hash.h"

enum {
    HBS_ASCON_RATE = 8,
    HBS_ASCON_LANES = 5,
    HBS_ASCON_PADDING = 0x01 /* appendix A.2 */
};

/* The layout is the flavour's own: reach it through the three below. */
typedef union {
    uint64_t lanes[HBS_ASCON_LANES];
    uint32_t words[2 * HBS_ASCON_LANES];
} ascon_state;

/* After the permutation of the initial value. */
extern const ascon_state hbs_ascon_initial;

/* Adds each of count >= 1 blocks, at any alignment, and permutes after it. */
void hbs_kernel_ascon_blocks(ascon_state *state, const uint8_t *blocks, size_t count);

void hbs_kernel_ascon_output(const ascon_state *state, uint8_t block[HBS_ASCON_RATE]);

HBS_DECLARE_HASH(hbs_ascon);

#endif
