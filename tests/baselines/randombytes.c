/* Gives the bytes that a test has put here, and fails unless it has put just so many. */
#include "hal/randombytes.h"

#include "hash/bytes.h"

uint8_t chosen_bytes[64];
size_t chosen_length;

int randombytes(uint8_t *out, size_t length)
{
    hbs_copy(out, chosen_bytes, length);
    return length == chosen_length ? 0 : -1;
}
