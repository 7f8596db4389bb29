/* BLAKE-256 as an hbs_hash: section 2.1 of its specification. */
#include "hash/bytes.h"
#include "hash/sha2.h"

typedef uint32_t word;

enum {
    ROUNDS = 14,
};

static const uint8_t rotations[] = {16, 12, 8, 7};

/* The first digits of pi after the point. */
static const word constants[] = {
    0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89,
    0x452821e6, 0x38d01377, 0xbe5466cf, 0x34e90c6c, 0xc0ac29b7, 0xc97c50dd, 0x3f84d5b5, 0xb5470917,
};

#define HASH hbs_blake256
#define LOAD_WORD hbs_load_be32
#define INITIAL hbs_sha256_initial
#define COMPRESS hbs_kernel_blake256_compress
#include "hash/blake_body.h"
