/* Bytes into and out of a Keccak-f[1600] state of 25 lanes in the standard's order. */
#include "hash/bytes.h"
#include "hash/keccak.h"

typedef uint64_t lane;

void hbs_keccak1600_xor(void *state, const uint8_t *in, size_t offset, size_t length)
{
    lane *lanes = state;
    const size_t end = offset + length;
    while (offset < end) {
        if (offset % 8 == 0 && end - offset >= 8) {
            lanes[offset / 8] ^= hbs_load_le64(in);
            in += 8;
            offset += 8;
        } else {
            lanes[offset / 8] ^= (lane)*in++ << (8 * (offset % 8));
            offset++;
        }
    }
}

void hbs_keccak1600_extract(const void *state, uint8_t *out, size_t offset, size_t length)
{
    const lane *lanes = state;
    const size_t end = offset + length;
    for (; offset % 8 == 0 && end - offset >= 8; offset += 8, out += 8) {
        hbs_store_le64(out, lanes[offset / 8]);
    }
    for (; offset < end; offset++) {
        *out++ = (uint8_t)(lanes[offset / 8] >> (8 * (offset % 8)));
    }
}
