/* Keccak-f[1600] in portable C, on 25 lanes of 64 bits in the standard's order. */
#include "hash/keccak.h"

typedef uint64_t lane;
#include "hash/portable/keccak_rounds.h"

/* FIPS 202, section 3.4 */
enum {
    ALL_ROUNDS = 24
};

void hbs_kernel_keccak1600_permute(void *state)
{
    hbs_kernel_keccak_rounds(state, 0, ALL_ROUNDS);
}
