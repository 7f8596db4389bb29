/* Armv8's SHA-256 instructions, for hash/host/sha256_cpu.h. */
#ifndef HBS_SHA256_ARMV8_H
#define HBS_SHA256_ARMV8_H

#include <arm_neon.h>

#ifdef __clang__
#define SHA256_FEATURES "sha2"
#else
#define SHA256_FEATURES "+crypto"
#endif
#define SHA256_TARGET HBS_TARGET(SHA256_FEATURES)

typedef uint32x4_t sha256_quad;

/* The sixteen bytes of first and second that start at an offset, which is a constant. */
#define SHA256_CPU_SPLICE(first, second, offset) \
    vreinterpretq_u32_u8(                        \
        vextq_u8(vreinterpretq_u8_u32(first), vreinterpretq_u8_u32(second), offset))

/* Which of the words a to h each place of the working state holds. */
#define SHA256_CPU_ORDER {{0, 1, 2, 3}, {4, 5, 6, 7}}

static inline sha256_quad sha256_cpu_load(const void *in)
{
    return vreinterpretq_u32_u8(vld1q_u8(in));
}

static inline void sha256_cpu_store(void *out, sha256_quad quad)
{
    vst1q_u8(out, vreinterpretq_u8_u32(quad));
}

static inline sha256_quad sha256_cpu_add(sha256_quad a, sha256_quad b)
{
    return vaddq_u32(a, b);
}

/* Reverses the bytes of each word. */
static inline sha256_quad sha256_cpu_swap(sha256_quad quad)
{
    return vreinterpretq_u32_u8(vrev32q_u8(vreinterpretq_u8_u32(quad)));
}

/* The next four words of the schedule, from the last sixteen, oldest first. */
SHA256_TARGET static inline sha256_quad sha256_cpu_schedule(sha256_quad w0, sha256_quad w4,
                                                            sha256_quad w8, sha256_quad w12)
{
    return vsha256su1q_u32(vsha256su0q_u32(w0, w4), w8, w12);
}

#define sha256_cpu_schedule_beside sha256_cpu_schedule

static inline void sha256_cpu_enter(sha256_quad working[2], const sha256_quad state[2])
{
    working[0] = state[0];
    working[1] = state[1];
}

SHA256_TARGET static inline void sha256_cpu_four_rounds(sha256_quad working[2],
                                                        sha256_quad k_plus_w)
{
    sha256_quad abcd = working[0];
    working[0] = vsha256hq_u32(abcd, working[1], k_plus_w);
    working[1] = vsha256h2q_u32(working[1], abcd, k_plus_w);
}

static inline void sha256_cpu_leave(sha256_quad state[2], const sha256_quad working[2])
{
    state[0] = vaddq_u32(state[0], working[0]);
    state[1] = vaddq_u32(state[1], working[1]);
}

#endif
