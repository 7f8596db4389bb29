/* Four lanes, in SSE2 or NEON. */
#include "hash/host/cpu.h"
#include "hash/host/lanes.h"

#if HBS_CPU_X86 || HBS_CPU_ARMV8
#define LANES_NAME hbs_lanes_128
#define LANES_HEIGHT 2
#include "hash/host/lanes/trees.h"
#endif
