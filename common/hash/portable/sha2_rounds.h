/* The compression of FIPS 180-4, sections 6.2.2 and 6.4.2, for either size of word. The file that
 * includes this defines word, the four sigmas' amounts, ROUNDS, CONSTANTS, LOAD_WORD, and COMPRESS
 * and BLOCKS: the names of the functions for one block and for several. */

static inline word rotate(word x, unsigned bits)
{
    return x >> bits | x << (8 * sizeof x - bits);
}

static inline word big_sigma(word x, const uint8_t by[3])
{
    return rotate(x, by[0]) ^ rotate(x, by[1]) ^ rotate(x, by[2]);
}

static inline word small_sigma(word x, const uint8_t by[3])
{
    return rotate(x, by[0]) ^ rotate(x, by[1]) ^ x >> by[2];
}

/* Not inlined, so that a profile counts the calls. */
HBS_NOINLINE static void COMPRESS(word state[HBS_SHA2_STATE_WORDS],
                                  const uint8_t block[HBS_SHA2_BLOCK_WORDS * sizeof(word)])
{
    word w[HBS_SHA2_BLOCK_WORDS]; /* the schedule's last 16 words */
    word a = state[0];
    word b = state[1];
    word c = state[2];
    word d = state[3];
    word e = state[4];
    word f = state[5];
    word g = state[6];
    word h = state[7];

    HBS_SHA2_UNROLL
    for (size_t t = 0; t < ROUNDS; t++) {
        if (t < HBS_SHA2_BLOCK_WORDS) {
            w[t] = LOAD_WORD(block + t * sizeof w[t]);
        } else {
            w[t % 16] += small_sigma(w[(t - 2) % 16], small_sigma1) + w[(t - 7) % 16] +
                         small_sigma(w[(t - 15) % 16], small_sigma0);
        }
        word t1 = h + big_sigma(e, big_sigma1) + (g ^ (e & (f ^ g))) + CONSTANTS[t] + w[t % 16];
        word t2 = big_sigma(a, big_sigma0) + (b ^ ((a ^ b) & (b ^ c)));
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }

    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
}

void BLOCKS(word state[HBS_SHA2_STATE_WORDS], const uint8_t *blocks, size_t count)
{
    for (; count > 0; count--, blocks += HBS_SHA2_BLOCK_WORDS * sizeof(word)) {
        COMPRESS(state, blocks);
    }
}
