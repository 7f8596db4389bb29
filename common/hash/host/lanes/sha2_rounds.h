/* The compression of FIPS 180-4, sections 6.2.2 and 6.4.2, in every lane of a vector. The includer
 * defines COMPRESS, the function's name; VECTOR; ROUNDS; CONSTANTS; and SIGMAS, the amounts of
 * section 4.1 in its order. There is no guard, since it serves both sizes of word.
 *
 * The first 16 or 32 rounds are unrolled. A caller that inlines it in a loop takes 32, so that the
 * compiler can move out of the loop whatever only the block's fixed words decide. */

HBS_ALWAYS_INLINE static inline void COMPRESS(VECTOR out[HBS_SHA2_STATE_WORDS],
                                              const VECTOR in[HBS_SHA2_STATE_WORDS],
                                              const VECTOR block[HBS_SHA2_BLOCK_WORDS],
                                              size_t unrolled)
{
    static const uint8_t by[][3] = SIGMAS;
    VECTOR w[ROUNDS], s[HBS_SHA2_STATE_WORDS];
    HBS_UNROLL(8)
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        s[i] = in[i];
    }
    VECTOR b_xor_c = s[1] ^ s[2];
    HBS_UNROLL(32)
    for (size_t i = 0; i < unrolled; i++) {
        w[i] = i < HBS_SHA2_BLOCK_WORDS ? block[i] : SHA2_SCHEDULE(w + i, by);
        SHA2_ROUND(s, i, w[i] + CONSTANTS[i], b_xor_c, by);
    }
    /* Unrolled any further, it would outgrow a processor's cache of decoded instructions. */
    HBS_UNROLL(1)
    for (size_t first = unrolled; first < ROUNDS; first += HBS_SHA2_STATE_WORDS) {
        HBS_UNROLL(8)
        for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
            VECTOR *at = w + first + i;
            *at = SHA2_SCHEDULE(at, by);
            SHA2_ROUND(s, i, *at + CONSTANTS[first + i], b_xor_c, by);
        }
    }
    HBS_UNROLL(8)
    for (size_t i = 0; i < HBS_SHA2_STATE_WORDS; i++) {
        out[i] = in[i] + s[i];
    }
}

#undef COMPRESS
#undef VECTOR
#undef ROUNDS
#undef CONSTANTS
#undef SIGMAS
