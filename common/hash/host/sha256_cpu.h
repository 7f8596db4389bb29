/* The SHA-256 instructions of x86 and Armv8, behind one interface. Without either,
 * HBS_SHA256_CPU is 0 and nothing else is declared. */
#ifndef HBS_SHA256_CPU_H
#define HBS_SHA256_CPU_H

#include "hash/host/cpu.h"
#include "hash/sha2.h"

#define HBS_SHA256_CPU (HBS_CPU_X86 || HBS_CPU_ARMV8)

#if HBS_SHA256_CPU
#if HBS_CPU_X86
#include "hash/host/sha256_x86.h"
#else
#include "hash/host/sha256_armv8.h"
#endif

enum {
    SHA256_QUAD_WORDS = 4,
    SHA256_QUAD_BYTES = 16,
    SHA256_BLOCK_QUADS = 4
};

/* state is the words a to d, and e to h. */
SHA256_TARGET HBS_ALWAYS_INLINE static inline void
sha256_cpu_block(sha256_quad state[2], const sha256_quad block[SHA256_BLOCK_QUADS])
{
    sha256_quad w[SHA256_BLOCK_QUADS]; /* the schedule's last 16 words */
    sha256_quad working[2];
    sha256_cpu_enter(working, state);
    HBS_SHA2_UNROLL
    for (size_t t = 0; t < HBS_SHA256_ROUNDS / SHA256_QUAD_WORDS; t++) {
        if (t < SHA256_BLOCK_QUADS) {
            w[t] = sha256_cpu_swap(block[t]);
        } else {
            w[t % 4] =
                sha256_cpu_schedule(w[t % 4], w[(t + 1) % 4], w[(t + 2) % 4], w[(t + 3) % 4]);
        }
        sha256_quad constants = sha256_cpu_load(hbs_sha256_constants + t * SHA256_QUAD_WORDS);
        sha256_cpu_four_rounds(working, sha256_cpu_add(w[t % 4], constants));
    }
    sha256_cpu_leave(state, working);
}

#endif
#endif
