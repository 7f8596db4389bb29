/* Keccak-f[1600] in portable C, on 25 lanes of 64 bits in the standard's order. */
#include "hash/keccak.h"

typedef uint64_t lane;
#ifdef __OPTIMIZE_SIZE__
#include "hash/small/keccak_rounds.h"
#define FIRST_ROUND LFSR_AT_ROUND_0
#else
typedef lane word;
#include "hash/portable/keccak_rounds.h"
#define FIRST_ROUND 0
#endif

/* FIPS 202, section 3.4 */
enum {
    ALL_ROUNDS = 24
};

void hbs_kernel_keccak1600_permute(void *state)
{
    hbs_kernel_keccak_rounds(state, FIRST_ROUND, ALL_ROUNDS);
}
