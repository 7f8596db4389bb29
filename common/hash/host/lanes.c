#include "hash/host/lanes.h"

#include <stdbool.h>

#include "hash/host/cpu.h"

const hbs_lanes *hbs_lanes_for(const hbs_lanes_tree *tree)
{
#if HBS_CPU_X86 || HBS_CPU_ARMV8
    const hbs_hash *hash = tree->hash;
    if (hash != &hbs_sha256 && hash != &hbs_sha512 && hash != &hbs_shake128 &&
        hash != &hbs_shake256) {
        return NULL;
    }
    /* SLH-DSA's chains are on SHA-256 even where its nodes are on SHA-512. */
    bool is_sha256 =
        hash == &hbs_sha256 || (hash == &hbs_sha512 && tree->suite == HBS_LANES_SLHDSA);
    bool uses_sha = is_sha256 && (hbs_cpu_features & HBS_CPU_SHA);
#if HBS_CPU_X86
    if (hbs_cpu_features & HBS_CPU_AVX512) {
        return &hbs_lanes_avx512;
    }
    if ((hbs_cpu_features & HBS_CPU_AVX2) && !uses_sha) {
        return &hbs_lanes_avx2;
    }
    if (uses_sha && hbs_cpu_has_avx) {
        return &hbs_lanes_sha_avx;
    }
#endif
    if (uses_sha) {
        return &hbs_lanes_sha;
    }
    if (hbs_cpu_features & HBS_CPU_VECTORS) {
        return hbs_cpu_features & HBS_CPU_SHA ? &hbs_lanes_sha : &hbs_lanes_128;
    }
#endif
    (void)tree;
    return NULL;
}
