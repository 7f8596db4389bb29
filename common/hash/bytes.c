#include "hash/bytes.h"

void hbs_copy(void *out, const void *in, size_t length)
{
    uint8_t *to = out;
    const uint8_t *from = in;
    if (!HBS_FAST_PATHS) {
        while (length-- > 0) {
            *to++ = *from++;
        }
        return;
    }
    size_t whole = length - length % 8;
    if (whole > 0) {
        hbs_copy_eights(to, from, whole);
    }
    if (length == whole) {
        return;
    }
    if ((length & 4) != 0) {
        hbs_store_le32(to + whole, hbs_load_le32(from + whole));
    }
    if ((length & 2) != 0) {
        to[length - 2 - length % 2] = from[length - 2 - length % 2];
        to[length - 1 - length % 2] = from[length - 1 - length % 2];
    }
    to[length - 1] = from[length - 1];
}

void hbs_zero(void *out, size_t length)
{
    uint8_t *to = out;
    for (; HBS_FAST_PATHS && length >= 4; length -= 4, to += 4) {
        hbs_store_le32(to, 0);
    }
    while (length-- > 0) {
        *to++ = 0;
    }
}

bool hbs_equal(const uint8_t *a, const uint8_t *b, size_t length)
{
    uint32_t difference = 0;
    for (; HBS_FAST_PATHS && length >= 4; length -= 4, a += 4, b += 4) {
        difference |= hbs_load_le32(a) ^ hbs_load_le32(b);
        HBS_OPAQUE(difference); /* vectorised, this function is twice as large */
    }
    while (length-- > 0) {
        difference |= (uint32_t)(*a++ ^ *b++);
    }
    return difference == 0;
}
