/* Which of its processor's extensions the host build uses. */
#ifndef HBS_CPU_H
#define HBS_CPU_H

#include "hbs/compiler.h"

#if HBS_GNU_C && !defined(HBS_UNKNOWN_CPU) && defined(__x86_64__)
#define HBS_CPU_X86 1
#else
#define HBS_CPU_X86 0
#endif

#if HBS_GNU_C && !defined(HBS_UNKNOWN_CPU) && defined(__AARCH64EL__) && \
    (defined(__linux__) || defined(__APPLE__))
#define HBS_CPU_ARMV8 1
#else
#define HBS_CPU_ARMV8 0
#endif

enum {
    HBS_CPU_VECTORS = 1, /* of 128 bits, which both architectures always have: SSE2 or NEON */
    HBS_CPU_SHA = 2,
    HBS_CPU_AVX2 = 4,
    HBS_CPU_AVX512 = 8
};

/* Set as the program is loaded. A program may clear bits, while no other thread is hashing. */
extern unsigned hbs_cpu_features;

/* Whether HBS_CPU_SHA may use AVX's encoding of 128-bit instructions. Some Atoms lack it. */
extern unsigned hbs_cpu_has_avx;

#endif
