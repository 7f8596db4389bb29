/* What the manual's examples leave to the reader's platform. */
#ifndef DRIVERS_PLATFORM_H
#define DRIVERS_PLATFORM_H

#include <assert.h>
#include <string.h>

/* The same bytes every time, so that Python can make the same key. */
static inline hbs_status fill_with_ones(hbs_random *random, uint8_t *out, size_t length)
{
    (void)random;
    memset(out, 1, length);
    return HBS_OK;
}

/* Of a key with one small tree: RFC 8554, sections 5.4 and 6.2. */
static inline unsigned lms_index(const uint8_t *signature)
{
    return (unsigned)signature[6] << 8 | signature[7];
}

#endif
