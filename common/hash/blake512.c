/* BLAKE-512 as an hbs_hash: section 2.2 of its specification. */
#include "hash/bytes.h"
#include "hash/sha2.h"

typedef uint64_t word;

enum {
    ROUNDS = 16,
};

static const uint8_t rotations[] = {32, 25, 16, 11};

/* The first digits of pi after the point. */
static const word constants[] = {
    0x243f6a8885a308d3, 0x13198a2e03707344, 0xa4093822299f31d0, 0x082efa98ec4e6c89,
    0x452821e638d01377, 0xbe5466cf34e90c6c, 0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917,
    0x9216d5d98979fb1b, 0xd1310ba698dfb5ac, 0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96,
    0xba7c9045f12c7f99, 0x24a19947b3916cf7, 0x0801f2e2858efc16, 0x636920d871574e69,
};

#define HASH hbs_blake512
#define LOAD_WORD hbs_load_be64
#define INITIAL hbs_sha512_initial
#define COMPRESS hbs_kernel_blake512_compress
#include "hash/blake_body.h"
