/* Sixteen lanes, in AVX-512. */
#include "hash/host/cpu.h"
#include "hash/host/lanes.h"

#if HBS_CPU_X86
HBS_BEGIN_TARGET("avx512f")
#define LANES_NAME hbs_lanes_avx512
#define LANES_HEIGHT 4
#include "hash/host/lanes/trees.h"
HBS_END_TARGET
#endif
