#include "core/wipe.h"

#include <stdint.h>

#include "hash/bytes.h"
#include "hbs/compiler.h"
#include "hbs/limits.h"

/* Plain C99 cannot keep a function out of its caller's frame, where no wipe of the stack reaches.
 * Buffers that hbs_wipe is given are erased under any compiler. Verifiers do not need this file. */
#if !HBS_GNU_C && !defined(HBS_ALLOW_SECRETS_ON_STACK)
#error "the stack cannot be wiped; use GCC or Clang, or define HBS_ALLOW_SECRETS_ON_STACK"
#endif

/* The deepest that work on a secret goes below a caller of hbs_wipe_scratch: a kernel with two hash
 * states and the frames above it, and in the suites that cache a prefix, an L-tree's nodes and a
 * masked hash's input. The numbers are measured, with a margin: tests/leaks holds each build to
 * them. */
#ifndef __OPTIMIZE__
#define FRAME_BYTES 2560 /* for XMSS on SHAKE */
#elif defined(__clang__)
#define FRAME_BYTES 752 /* for SHA-512 in C */
#else
#define FRAME_BYTES 624
#endif

/* Keccak in Thumb-1 has two copies of its 200 bytes on the stack, and the C around it spills more.
 * An export may run it on any Cortex-M. */
#ifdef HBS_KERNELS
#define HAS_THUMB1_KERNELS (HBS_KERNELS == HBS_KERNELS_ARMV6M)
#else
#define HAS_THUMB1_KERNELS HBS_THUMB_1
#endif
#if !HAS_THUMB1_KERNELS || HBS_MAX_HASH_BYTES < 200
#define THUMB1_BYTES 0
#elif defined(__OPTIMIZE__)
#define THUMB1_BYTES 224
#else
#define THUMB1_BYTES 608
#endif

#define L_TREE_NODES (HBS_MAX_PREFIX_BYTES == 0 ? 0 : HBS_MAX_CHAINS > 2 * HBS_MAX_N + 3 ? 13 : 10)
#define SCRATCH_BYTES \
    (FRAME_BYTES + THUMB1_BYTES + 2 * HBS_MAX_HASH_BYTES + L_TREE_NODES * HBS_MAX_N)

void hbs_wipe(void *secret, size_t length)
{
    hbs_zero(secret, length);
    HBS_KEEP_ZEROS(secret, length);
}

#if HBS_GNU_C && defined(__arm__)

/* An export that never uses the FPU defines HBS_NO_FPU as 1. */
#if defined(__ARM_FP) && !(defined(HBS_NO_FPU) && HBS_NO_FPU)
#define LOAD_FPU_SCRATCH "vldmia sp, {d0-d7}\n"
#define FPU_SCRATCH "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7",
#else
#define LOAD_FPU_SCRATCH
#define FPU_SCRATCH
#endif

/* The zeros are pushed. An array would need a frame, whose padding the compiler never writes. */
HBS_NOINLINE void hbs_wipe_scratch(void)
{
    register uint32_t pairs __asm__("r2") = SCRATCH_BYTES / sizeof(uint64_t);
    /* clang-format off */
    __asm__ volatile(".syntax unified\n"
                     "mov r3, sp\n"
                     "movs r0, #0\n"
                     "movs r1, #0\n"
                     "1: push {r0, r1}\n"
                     "subs %0, #1\n"
                     "bne 1b\n"
                     LOAD_FPU_SCRATCH
                     "mov sp, r3\n"
                     "movs r3, #0\n"
                     "mov r12, r3"
                     : "+r"(pairs)
                     :
                     : "r0", "r1", "r3", "r12", FPU_SCRATCH "cc", "memory");
    /* clang-format on */
}

#else

HBS_NOINLINE void hbs_wipe_scratch(void)
{
    volatile uint64_t scratch[SCRATCH_BYTES / sizeof(uint64_t)];
    for (size_t i = 0; i < sizeof scratch / sizeof scratch[0]; i++) {
        scratch[i] = 0;
    }
}

#endif
