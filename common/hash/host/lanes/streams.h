/* SHA-256's compression of four lanes as four streams of the processor's SHA-256 instructions.
 * Each of those waits for the one before, so streams that take turns finish sooner. */

#define STREAMS 2 /* at a time: x86 has registers for no more */

static inline void transpose(sha256_quad out[LANES], vector a, vector b, vector c, vector d)
{
    vector low_ab = HBS_PICK(a, b, 0, 4, 1, 5), high_ab = HBS_PICK(a, b, 2, 6, 3, 7);
    vector low_cd = HBS_PICK(c, d, 0, 4, 1, 5), high_cd = HBS_PICK(c, d, 2, 6, 3, 7);
    out[0] = (sha256_quad)HBS_PICK(low_ab, low_cd, 0, 1, 4, 5);
    out[1] = (sha256_quad)HBS_PICK(low_ab, low_cd, 2, 3, 6, 7);
    out[2] = (sha256_quad)HBS_PICK(high_ab, high_cd, 0, 1, 4, 5);
    out[3] = (sha256_quad)HBS_PICK(high_ab, high_cd, 2, 3, 6, 7);
}

HBS_ALWAYS_INLINE static inline void sha256_compress(vector out[HBS_SHA2_STATE_WORDS],
                                                     const vector in[HBS_SHA2_STATE_WORDS],
                                                     const vector block[HBS_SHA2_BLOCK_WORDS],
                                                     size_t unrolled)
{
    (void)unrolled; /* all of it is */
    static const uint8_t order[2][SHA256_QUAD_WORDS] = SHA256_CPU_ORDER;
    sha256_quad w[SHA256_BLOCK_QUADS][LANES], working[2][LANES];
    HBS_UNROLL(2)
    for (size_t half = 0; half < 2; half++) {
        const uint8_t *at = order[half];
        transpose(working[half], in[at[0]], in[at[1]], in[at[2]], in[at[3]]);
    }
    HBS_UNROLL(4)
    for (size_t t = 0; t < SHA256_BLOCK_QUADS; t++) {
        const vector *words = block + t * SHA256_QUAD_WORDS;
        transpose(w[t], words[0], words[1], words[2], words[3]);
    }
    HBS_UNROLL(2)
    for (size_t first = 0; first < LANES; first += STREAMS) {
        HBS_UNROLL(16)
        for (size_t t = 0; t < HBS_SHA256_ROUNDS / SHA256_QUAD_WORDS; t++) {
            sha256_quad constants = sha256_cpu_load(hbs_sha256_constants + t * SHA256_QUAD_WORDS);
            HBS_UNROLL(2)
            for (size_t i = first; i < first + STREAMS; i++) {
                if (t >= SHA256_BLOCK_QUADS) {
                    w[t % 4][i] = sha256_cpu_schedule_beside(w[t % 4][i], w[(t + 1) % 4][i],
                                                             w[(t + 2) % 4][i], w[(t + 3) % 4][i]);
                }
                sha256_quad stream[2] = {working[0][i], working[1][i]};
                sha256_cpu_four_rounds(stream, sha256_cpu_add(w[t % 4][i], constants));
                working[0][i] = stream[0];
                working[1][i] = stream[1];
            }
        }
    }
    HBS_UNROLL(2)
    for (size_t half = 0; half < 2; half++) {
        sha256_quad words[SHA256_QUAD_WORDS], *of = working[half];
        transpose(words, (vector)of[0], (vector)of[1], (vector)of[2], (vector)of[3]);
        HBS_UNROLL(4)
        for (size_t i = 0; i < SHA256_QUAD_WORDS; i++) {
            out[order[half][i]] = in[order[half][i]] + (vector)words[i];
        }
    }
}
