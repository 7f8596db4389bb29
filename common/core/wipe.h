/* Erasing secrets. */
#ifndef HBS_WIPE_H
#define HBS_WIPE_H

#include <stddef.h>

/* Zeroes a secret in a way that the compiler cannot drop. */
void hbs_wipe(void *secret, size_t length);

/* Zeroes the stack below the caller, where hashes and kernels worked, and on Arm the registers that
 * no callee restores: r0 to r3, r12, and the FPU's s0 to s15. */
void hbs_wipe_scratch(void);

#endif
