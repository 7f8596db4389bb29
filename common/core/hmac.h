/* The padded key of HMAC (FIPS 198-1, section 4), which SLH-DSA and ECDSA both sign with. */
#ifndef HBS_HMAC_H
#define HBS_HMAC_H

#include <stddef.h>
#include <stdint.h>

#define HMAC_INNER_PAD 0x36
#define HMAC_OUTER_PAD 0x5c

/* K0 xor the pad, for a key that is no longer than the hash's block. */
static inline void hbs_hmac_pad_key(uint8_t *block, size_t block_bytes, const uint8_t *key,
                                    size_t key_bytes, uint8_t pad)
{
    for (size_t i = 0; i < block_bytes; i++) {
        block[i] = i < key_bytes ? key[i] ^ pad : pad;
    }
}

#endif
