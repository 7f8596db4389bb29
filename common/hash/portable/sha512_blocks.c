/* The compression function of SHA-512. */
#include "hash/bytes.h"
#include "hash/sha2.h"

typedef uint64_t word;

/* FIPS 180-4, section 4.1.3. */
static const uint8_t big_sigma0[] = {28, 34, 39}, big_sigma1[] = {14, 18, 41};
static const uint8_t small_sigma0[] = {1, 8, 7}, small_sigma1[] = {19, 61, 6};

#define ROUNDS HBS_SHA512_ROUNDS
#define CONSTANTS hbs_sha512_constants
#define LOAD_WORD hbs_load_be64
#define COMPRESS hbs_kernel_sha512_compress
#define BLOCKS hbs_kernel_sha512_blocks
#include "hash/portable/sha2_rounds.h"
