/* Intel's SHA extensions, for hash/host/sha256_cpu.h. */
#ifndef HBS_SHA256_X86_H
#define HBS_SHA256_X86_H

#include <immintrin.h>

#define SHA256_FEATURES "sha,ssse3"
#define SHA256_TARGET HBS_TARGET(SHA256_FEATURES)

typedef __m128i sha256_quad;

/* The sixteen bytes of first and second that start at an offset, which is a constant. */
#define SHA256_CPU_SPLICE(first, second, offset) _mm_alignr_epi8(second, first, offset)

/* Which of the words a to h each place of the working state holds. */
#define SHA256_CPU_ORDER {{5, 4, 1, 0}, {7, 6, 3, 2}}

SHA256_TARGET static inline sha256_quad sha256_cpu_load(const void *in)
{
    return _mm_loadu_si128(in);
}

SHA256_TARGET static inline void sha256_cpu_store(void *out, sha256_quad quad)
{
    _mm_storeu_si128(out, quad);
}

SHA256_TARGET static inline sha256_quad sha256_cpu_add(sha256_quad a, sha256_quad b)
{
    return _mm_add_epi32(a, b);
}

/* Reverses the bytes of each word. */
SHA256_TARGET static inline sha256_quad sha256_cpu_swap(sha256_quad quad)
{
    return _mm_shuffle_epi8(quad,
                            _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

/* The next four words of the schedule, from the last sixteen, oldest first. */
SHA256_TARGET static inline sha256_quad sha256_cpu_schedule(sha256_quad w0, sha256_quad w4,
                                                            sha256_quad w8, sha256_quad w12)
{
    sha256_quad w9 = SHA256_CPU_SPLICE(w8, w12, 4);
    return _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(w0, w4), w9), w12);
}

/* The same for one of several streams. On Intel's processors SHA256MSG1 takes the port that the
 * rounds need, and shifts take others. */
SHA256_TARGET static inline sha256_quad sha256_cpu_schedule_beside(sha256_quad w0, sha256_quad w4,
                                                                   sha256_quad w8, sha256_quad w12)
{
    sha256_quad w1 = SHA256_CPU_SPLICE(w0, w4, 4), w9 = SHA256_CPU_SPLICE(w8, w12, 4);
    sha256_quad right = _mm_srli_epi32(_mm_srli_epi32(_mm_srli_epi32(w1, 11) ^ w1, 4) ^ w1, 3);
    sha256_quad left = _mm_slli_epi32(_mm_slli_epi32(w1, 11) ^ w1, 14);
    return _mm_sha256msg2_epu32(_mm_add_epi32(_mm_add_epi32(w0, right ^ left), w9), w12);
}

/* SHA256RNDS2 takes the state as f, e, b, a and h, g, d, c. */
SHA256_TARGET static inline void sha256_cpu_enter(sha256_quad working[2],
                                                  const sha256_quad state[2])
{
    working[0] = _mm_shuffle_epi32(_mm_unpacklo_epi64(state[1], state[0]), _MM_SHUFFLE(2, 3, 0, 1));
    working[1] = _mm_shuffle_epi32(_mm_unpackhi_epi64(state[1], state[0]), _MM_SHUFFLE(2, 3, 0, 1));
}

SHA256_TARGET static inline void sha256_cpu_four_rounds(sha256_quad working[2],
                                                        sha256_quad k_plus_w)
{
    working[1] = _mm_sha256rnds2_epu32(working[1], working[0], k_plus_w);
    working[0] =
        _mm_sha256rnds2_epu32(working[0], working[1], _mm_unpackhi_epi64(k_plus_w, k_plus_w));
}

SHA256_TARGET static inline void sha256_cpu_leave(sha256_quad state[2],
                                                  const sha256_quad working[2])
{
    sha256_quad efab = _mm_shuffle_epi32(working[0], _MM_SHUFFLE(2, 3, 0, 1));
    sha256_quad ghcd = _mm_shuffle_epi32(working[1], _MM_SHUFFLE(2, 3, 0, 1));
    state[0] = _mm_add_epi32(state[0], _mm_unpackhi_epi64(efab, ghcd));
    state[1] = _mm_add_epi32(state[1], _mm_unpacklo_epi64(efab, ghcd));
}

#endif
