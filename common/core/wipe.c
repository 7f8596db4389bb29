#include "core/wipe.h"

#include <stdint.h>

#include "hash/bytes.h"
#include "hbs/limits.h"

/* The deepest that work on a secret goes below a caller of hbs_wipe_scratch: a kernel with two hash
 * states and the frames above it, and in the suites that cache a prefix, an L-tree's nodes and a
 * masked hash's input. The numbers are measured, with a margin: tests/leaks holds each build to
 * them. */
#ifdef __OPTIMIZE__
#define FRAME_BYTES 624
#else
#define FRAME_BYTES 1200
#endif
#define L_TREE_NODES (HBS_MAX_PREFIX_BYTES > 0 ? 10 : 0)
#define SCRATCH_BYTES (FRAME_BYTES + 2 * HBS_MAX_HASH_BYTES + L_TREE_NODES * HBS_MAX_N)

void hbs_wipe(void *secret, size_t length)
{
    hbs_zero(secret, length);
    /* Tells the compiler that the zeros are read. */
    __asm__ volatile("" : : "r"(secret) : "memory");
}

__attribute__((noinline)) void hbs_wipe_scratch(void)
{
    volatile uint64_t scratch[SCRATCH_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof scratch / sizeof scratch[0]; i++) {
        scratch[i] = 0;
    }
#if defined(__arm__) && defined(__ARM_FP)
    __asm__ volatile("vldmia %0, {d0-d7}"
                     :
                     : "r"(scratch)
                     : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "memory");
#endif
#ifdef __arm__
    __asm__ volatile("movs r0, #0\n movs r1, #0\n movs r2, #0\n movs r3, #0\n mov r12, r0"
                     :
                     :
                     : "r0", "r1", "r2", "r3", "r12", "cc");
#endif
}
