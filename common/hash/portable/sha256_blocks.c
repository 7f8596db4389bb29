/* The compression function of SHA-256. */
#include "hash/bytes.h"
#include "hash/sha2.h"

typedef uint32_t word;

/* FIPS 180-4, section 4.1.2. */
static const uint8_t big_sigma0[] = {2, 13, 22}, big_sigma1[] = {6, 11, 25};
static const uint8_t small_sigma0[] = {7, 18, 3}, small_sigma1[] = {17, 19, 10};

#define ROUNDS HBS_SHA256_ROUNDS
#define CONSTANTS hbs_sha256_constants
#define LOAD_WORD hbs_load_be32
#define COMPRESS hbs_kernel_sha256_compress
#define BLOCKS hbs_kernel_sha256_blocks
#include "hash/portable/sha2_rounds.h"
