/* The CRC-32 of IEEE 802.3 and zlib. It notices accidents, and stops no attacker. */
#ifndef HBS_CRC32_H
#define HBS_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* Start with a crc of 0, and pass each result on with the next piece. It uses no table, so neither
 * its time nor its addresses depend on the bytes. */
uint32_t hbs_crc32(uint32_t crc, const uint8_t *piece, size_t length);

#endif
