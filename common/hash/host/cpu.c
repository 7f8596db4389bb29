#include "hash/host/cpu.h"

unsigned hbs_cpu_features, hbs_cpu_has_avx;

#if HBS_CPU_X86
#include <cpuid.h>

/* Intel's Software Developer's Manual, volume 1, sections 13.3, 14.3 and 15.2. */
enum {
    FEATURES = 1, /* CPUID's leaves */
    EXTENDED_FEATURES = 7,
    YMM_STATE = 0x06, /* the bits of XCR0 by which the system says that it saves those registers */
    ZMM_STATE = 0xe6
};

/* Asking takes microseconds in a virtual machine: far longer than a block. */
HBS_CONSTRUCTOR static void detect(void)
{
    unsigned a, b, c, d, basic, saved = 0;
    hbs_cpu_features = HBS_CPU_VECTORS;
    if (!__get_cpuid(FEATURES, &a, &b, &basic, &d) ||
        !__get_cpuid_count(EXTENDED_FEATURES, 0, &a, &b, &c, &d)) {
        return;
    }
    if (basic & bit_OSXSAVE) {
        __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    }
    hbs_cpu_has_avx = (basic & bit_AVX) && (saved & YMM_STATE) == YMM_STATE;
    if ((b & bit_SHA) && (basic & bit_SSSE3)) {
        hbs_cpu_features |= HBS_CPU_SHA;
    }
    if ((b & bit_AVX2) && (saved & YMM_STATE) == YMM_STATE) {
        hbs_cpu_features |= HBS_CPU_AVX2;
    }
    if ((b & bit_AVX512F) && (saved & ZMM_STATE) == ZMM_STATE) {
        hbs_cpu_features |= HBS_CPU_AVX512;
    }
}

#elif HBS_CPU_ARMV8
#ifdef __linux__
#include <sys/auxv.h>
#endif

HBS_CONSTRUCTOR static void detect(void)
{
    hbs_cpu_features = HBS_CPU_VECTORS | HBS_CPU_SHA; /* as on every processor of Apple's */
#ifdef __linux__
    if ((getauxval(AT_HWCAP) & HWCAP_SHA2) == 0) {
        hbs_cpu_features = HBS_CPU_VECTORS;
    }
#endif
}
#endif
