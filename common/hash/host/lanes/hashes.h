/* SHA-256, SHA-512 and SHAKE on 2^LANES_HEIGHT messages at once.
 *
 * A vector holds one big-endian 32-bit word of each message. The hashes of 64-bit words take the
 * even and the odd lanes in turn, which needs no shuffle. */
#include "hash/keccak.h"
#include "hash/sha2.h"

#define LANES (1 << LANES_HEIGHT)

typedef uint32_t vector HBS_VECTOR(4 * LANES);
typedef uint64_t wide HBS_VECTOR(4 * LANES);

#define ROTATE(x, bits) ((x) >> (bits) | (x) << (8 * sizeof(x)[0] - (bits)))
#define BIG_SIGMA(x, by) (ROTATE(x, (by)[0]) ^ ROTATE(x, (by)[1]) ^ ROTATE(x, (by)[2]))
#define SMALL_SIGMA(x, by) (ROTATE(x, (by)[0]) ^ ROTATE(x, (by)[1]) ^ (x) >> (by)[2])

#define SHA2_SCHEDULE(w, by) \
    (SMALL_SIGMA((w)[-2], (by)[3]) + (w)[-7] + SMALL_SIGMA((w)[-15], (by)[2]) + (w)[-16])

/* In round i, the words a to h are these of the array, so that none is moved. Majority takes b ^ c
 * from the round before, where it was a ^ b. */
#define SHA2_WORD(s, i, letter) (s)[((letter) - 'a' + 32 - (i)) % HBS_SHA2_STATE_WORDS]
#define SHA2_ROUND(s, i, k_plus_w, b_xor_c, by)                                              \
    do {                                                                                     \
        VECTOR a = SHA2_WORD(s, i, 'a'), b = SHA2_WORD(s, i, 'b'), e = SHA2_WORD(s, i, 'e'); \
        VECTOR choice = (e & SHA2_WORD(s, i, 'f')) ^ (~e & SHA2_WORD(s, i, 'g'));            \
        VECTOR t1 = SHA2_WORD(s, i, 'h') + (k_plus_w) + choice + BIG_SIGMA(e, (by)[1]);      \
        SHA2_WORD(s, i, 'd') += t1;                                                          \
        SHA2_WORD(s, i, 'h') = t1 + BIG_SIGMA(a, (by)[0]) + (b ^ ((a ^ b) & (b_xor_c)));     \
        (b_xor_c) = a ^ b;                                                                   \
    } while (0)

#ifdef LANES_ARE_STREAMS
#include "hash/host/lanes/streams.h"
#else
#define COMPRESS sha256_compress
#define VECTOR vector
#define ROUNDS HBS_SHA256_ROUNDS
#define CONSTANTS hbs_sha256_constants
#define SIGMAS {{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}}
#include "hash/host/lanes/sha2_rounds.h"
#endif

#define COMPRESS sha512_compress
#define VECTOR wide
#define ROUNDS HBS_SHA512_ROUNDS
#define CONSTANTS hbs_sha512_constants
#define SIGMAS {{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}}
#include "hash/host/lanes/sha2_rounds.h"

typedef uint64_t word;
typedef wide lane;
#include "hash/portable/keccak_rounds.h"

#define KECCAK_ROUNDS 24
#define LOW_HALF UINT64_C(0xffffffff)

typedef union {
    vector sha256[HBS_SHA2_STATE_WORDS];
    wide halves[2][KECCAK_LANES]; /* of the even lanes, and of the odd */
} hash_state;

typedef struct lanes_hash {
    size_t block_bytes;
    size_t length_bytes; /* of SHA-2's padding. 0 for a sponge */
    void (*init)(hash_state *state);
    void (*compress)(const struct lanes_hash *hash, hash_state *out, const hash_state *in,
                     const vector *block);
    void (*output)(const hash_state *state, vector *out, size_t words);
} lanes_hash;

static inline vector all(uint32_t value)
{
    return (vector){0} + value;
}

static inline wide joined(vector high, vector low, size_t half)
{
    return half == 0 ? (wide)high << 32 | ((wide)low & LOW_HALF)
                     : ((wide)high & ~LOW_HALF) | (wide)low >> 32;
}

static inline vector high_words(wide even, wide odd)
{
    return (vector)(even >> 32 | (odd & ~LOW_HALF));
}

static inline vector low_words(wide even, wide odd)
{
    return (vector)((even & LOW_HALF) | odd << 32);
}

static inline vector swapped(vector x)
{
    return (ROTATE(x, 8) & 0xff00ff00U) | (ROTATE(x, 24) & 0x00ff00ffU);
}

static void sha256_init(hash_state *state)
{
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        state->sha256[i] = all(hbs_sha256_initial[i]);
    }
}

static void sha256_block(const lanes_hash *hash, hash_state *out, const hash_state *in,
                         const vector *block)
{
    (void)hash;
    sha256_compress(out->sha256, in->sha256, block, HBS_SHA2_BLOCK_WORDS);
}

static void sha256_output(const hash_state *state, vector *out, size_t words)
{
    for (size_t i = 0; i < words; i += 2) {
        out[i] = state->sha256[i];
        out[i + 1] = state->sha256[i + 1];
    }
}

static void sha512_init(hash_state *state)
{
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        state->halves[0][i] = state->halves[1][i] = (wide){0} + hbs_sha512_initial[i];
    }
}

static void sha512_block(const lanes_hash *hash, hash_state *out, const hash_state *in,
                         const vector *block)
{
    (void)hash;
    HBS_UNROLL(1)
    for (size_t half = 0; half < 2; half++) {
        wide words[HBS_SHA2_BLOCK_WORDS];
        for (size_t i = 0; i < HBS_SHA2_BLOCK_WORDS; i++) {
            words[i] = joined(block[2 * i], block[2 * i + 1], half);
        }
        sha512_compress(out->halves[half], in->halves[half], words, HBS_SHA2_BLOCK_WORDS);
    }
}

static void sha512_output(const hash_state *state, vector *out, size_t words)
{
    for (size_t i = 0; i < words / 2; i++) {
        out[2 * i] = high_words(state->halves[0][i], state->halves[1][i]);
        out[2 * i + 1] = low_words(state->halves[0][i], state->halves[1][i]);
    }
}

static void shake_init(hash_state *state)
{
    for (size_t i = 0; i < KECCAK_LANES; i++) {
        state->halves[0][i] = state->halves[1][i] = (wide){0};
    }
}

static void shake_block(const lanes_hash *hash, hash_state *out, const hash_state *in,
                        const vector *block)
{
    for (size_t i = 0; i < KECCAK_LANES; i++) {
        wide even = in->halves[0][i], odd = in->halves[1][i];
        if (i < hash->block_bytes / sizeof(word)) {
            vector low = swapped(block[2 * i]), high = swapped(block[2 * i + 1]);
            even ^= joined(high, low, 0);
            odd ^= joined(high, low, 1);
        }
        out->halves[0][i] = even;
        out->halves[1][i] = odd;
    }
    HBS_UNROLL(1)
    for (size_t half = 0; half < 2; half++) {
        hbs_kernel_keccak_rounds(out->halves[half], 0, KECCAK_ROUNDS);
    }
}

static void shake_output(const hash_state *state, vector *out, size_t words)
{
    for (size_t i = 0; i < words / 2; i++) {
        out[2 * i] = swapped(low_words(state->halves[0][i], state->halves[1][i]));
        out[2 * i + 1] = swapped(high_words(state->halves[0][i], state->halves[1][i]));
    }
}

static const lanes_hash sha256 = {HBS_SHA256_BLOCK_BYTES, 8, sha256_init, sha256_block,
                                  sha256_output};
static const lanes_hash sha512 = {HBS_SHA512_BLOCK_BYTES, 16, sha512_init, sha512_block,
                                  sha512_output};
static const lanes_hash shake128 = {HBS_SHAKE128_RATE, 0, shake_init, shake_block, shake_output};
static const lanes_hash shake256 = {HBS_SHAKE256_RATE, 0, shake_init, shake_block, shake_output};

static const lanes_hash *in_lanes(const hbs_hash *hash)
{
    if (hash == &hbs_sha256 || hash == &hbs_sha512) {
        return hash == &hbs_sha256 ? &sha256 : &sha512;
    }
    return hash == &hbs_shake128 ? &shake128 : &shake256;
}
