/* Keccak-p[800] in portable C. */
#include "hash/keccak.h"

typedef uint32_t lane;
typedef lane word;
#include "hash/portable/keccak_rounds.h"

/* FIPS 202, section 3.4: fewer rounds are the last ones of these */
enum {
    ALL_ROUNDS = 22
};

void hbs_kernel_keccak800r22_permute(void *state)
{
    hbs_kernel_keccak_rounds(state, 0, ALL_ROUNDS);
}

void hbs_kernel_keccak800r12_permute(void *state)
{
    hbs_kernel_keccak_rounds(state, ALL_ROUNDS - 12, ALL_ROUNDS);
}
