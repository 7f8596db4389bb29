/* The two kinds of chain whose steps gain most from keeping the value in the hash's own form. */
#include "hash/host/lanes/messages.h"

enum {
    LMS_POSITION_WORD = 5, /* i, j and the value's first byte */
    LMS_VALUE_AT = 23,
    LMS_SEED_STEP = 0xff
};

static inline vector lms_position(uint32_t chain, uint32_t steps_done)
{
    return all(chain << 16 | (uint8_t)(LMS_SEED_STEP + steps_done) << 8);
}

/* An LMS chain on SHA-256 with n = 32, from SEED on. The message has I and q. */
static void lms_sha256_steps(const message *m, vector *value, uint32_t chain, uint32_t steps)
{
    enum {
        WORDS = HBS_SHA2_STATE_WORDS,
        LAST = LMS_POSITION_WORD + WORDS
    };
    vector initial[WORDS], block[HBS_SHA2_BLOCK_WORDS], now[WORDS];
    HBS_UNROLL(8)
    for (size_t i = 0; i < WORDS; i++) {
        initial[i] = all(hbs_sha256_initial[i]);
        block[i] = m->words[i];
        now[i] = value[i];
    }
    block[LAST + 1] = all(0);
    block[LAST + 2] = all(8 * (LMS_VALUE_AT + 4 * WORDS));
    for (uint32_t done = 0; done < steps; done++) {
        vector carry = lms_position(chain, done);
        HBS_UNROLL(8)
        for (size_t i = 0; i < WORDS; i++) {
            block[LMS_POSITION_WORD + i] = carry | now[i] >> 24;
            carry = now[i] << 8;
        }
        block[LAST] = carry | SHA2_FIRST_PADDING_BYTE;
        sha256_compress(now, initial, block, 2 * HBS_SHA2_BLOCK_WORDS);
    }
    HBS_MEMCPY(value, now, sizeof now);
}

/* An SLH-DSA chain on SHAKE256, from step 0. The message is that of the step, and ends with the
 * value. The compiler drops most of the last round, of which only four lanes are read. */
static void slh_shake_steps(const message *m, vector *value, size_t words, uint32_t steps)
{
    enum {
        RATE_LANES = HBS_SHAKE256_RATE / sizeof(word),
        VALUE_LANES = 4
    };
    size_t value_at = (m->length / 4 - words) / 2;
    hash_state ends;
    HBS_UNROLL(1)
    for (size_t half = 0; half < 2; half++) {
        wide block[RATE_LANES], a[KECCAK_LANES], b[KECCAK_LANES], *end = ends.halves[half];
        for (size_t i = 0; i < RATE_LANES; i++) {
            block[i] = joined(swapped(m->words[2 * i + 1]), swapped(m->words[2 * i]), half);
        }
        for (uint32_t step = 0; step < steps; step++) {
            HBS_UNROLL(25)
            for (size_t i = 0; i < KECCAK_LANES; i++) {
                a[i] = i < RATE_LANES ? block[i] : (wide){0};
            }
            hbs_kernel_keccak_round(b, a, 0);
            hbs_kernel_keccak_rounds(b, 1, KECCAK_ROUNDS - 1);
            hbs_kernel_keccak_round(a, b, KECCAK_ROUNDS - 1);
            HBS_UNROLL(4)
            for (size_t i = 0; i < VALUE_LANES; i++) {
                if (2 * i < words) {
                    end[i] = block[value_at + i] = a[i];
                }
            }
            block[value_at - 1] += UINT64_C(1) << 56; /* the address's last byte */
        }
    }
    shake_output(&ends, value, words);
}
