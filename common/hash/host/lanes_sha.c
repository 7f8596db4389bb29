/* Four lanes, whose SHA-256 is interleaved streams of the processor's own instructions. */
#include "hash/host/lanes.h"
#include "hash/host/sha256_cpu.h"

#if HBS_SHA256_CPU
HBS_BEGIN_TARGET(SHA256_FEATURES)
#define LANES_NAME hbs_lanes_sha
#define LANES_HEIGHT 2
#define LANES_ARE_STREAMS
#include "hash/host/lanes/trees.h"
HBS_END_TARGET
#endif
