/* Work on whole lanes, which is the same in either width's layout. Counts are constants in the
 * fused kernels, so these unroll. */
#ifndef HBS_KECCAK_WORDS_H
#define HBS_KECCAK_WORDS_H

#include "hash/armv7m/keccak_kernels.h"
#include "hash/bytes.h"
#include "hash/fused.h"
#include "hash/keccak.h"

#define INLINE HBS_ALWAYS_INLINE static inline
#define UNROLLED HBS_UNROLL(66)

INLINE void copy_words(uint32_t *out, const uint32_t *in, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] = in[i];
    }
}

INLINE void zero_words(uint32_t *out, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] = 0;
    }
}

INLINE void xor_words(uint32_t *out, const uint32_t *in, size_t count)
{
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        out[i] ^= in[i];
    }
}

#endif
