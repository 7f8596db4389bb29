/* Eight lanes, in AVX2. */
#include "hash/host/cpu.h"
#include "hash/host/lanes.h"

#if HBS_CPU_X86
HBS_BEGIN_TARGET("avx2")
#define LANES_NAME hbs_lanes_avx2
#define LANES_HEIGHT 3
#include "hash/host/lanes/trees.h"
HBS_END_TARGET
#endif
