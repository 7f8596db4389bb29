/* RFC 7919's group ffdhe2048, whose generator is 2. */
#ifndef HBS_FFDHE_H
#define HBS_FFDHE_H

#include "baselines/long.h"

#define FFDHE_GENERATOR 2

extern const uint32_t hbs_ffdhe_prime[LONG_WORDS];

#endif
