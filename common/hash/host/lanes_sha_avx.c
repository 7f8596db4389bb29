/* lanes_sha.c in AVX's encoding, whose third operand saves the schedule its copies. */
#include "hash/host/lanes.h"
#include "hash/host/sha256_cpu.h"

#if HBS_CPU_X86
HBS_BEGIN_TARGET("sha,avx")
#define LANES_NAME hbs_lanes_sha_avx
#define LANES_HEIGHT 2
#define LANES_ARE_STREAMS
#include "hash/host/lanes/trees.h"
HBS_END_TARGET
#endif
