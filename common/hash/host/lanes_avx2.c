/* Eight lanes, in AVX2. */
#include "hash/host/cpu.h"
#include "hash/host/lanes.h"

#if HBS_CPU_X86
#include <immintrin.h>

HBS_BEGIN_TARGET("avx2")
/* Rotates each 64-bit word to the left. The shuffle's pattern is rotated as the word is to be. */
static inline __m256i rotate_bytes(__m256i words, unsigned bytes)
{
    const uint64_t order = UINT64_C(0x0706050403020100), next_word = UINT64_C(0x0808080808080808);
    uint64_t even = order << 8 * bytes | order >> (64 - 8 * bytes), odd = even + next_word;
    __m128i pattern = _mm_set_epi64x((long long)odd, (long long)even);
    return _mm256_shuffle_epi8(words, _mm256_set_m128i(pattern, pattern));
}

#define ROTATE_BYTES(value, bytes) ((lane)rotate_bytes((__m256i)(value), bytes))
#define LANES_NAME hbs_lanes_avx2
#define LANES_HEIGHT 3
#include "hash/host/lanes/trees.h"
HBS_END_TARGET
#endif
