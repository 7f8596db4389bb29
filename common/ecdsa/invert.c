/* Inversion by division steps: Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion" (2019), with delta starting at 1/2.
 *
 * The steps take (f, g) from (m, a) to (1 or -1, 0). The same steps, modulo m, take (d, e) from
 * (0, 1) along, so that f = d * a and g = e * a throughout.
 *
 * Signed numbers are taken to be two's complement, and to shift right arithmetically. */
#include <stddef.h>

#include "ecdsa/product.h"
#include "hash/bytes.h"

#define LIMB_BITS 30 /* also the steps in a batch, whose matrix then fits signed words */
#define LIMB_MASK ((UINT32_C(1) << LIMB_BITS) - 1)
#define LIMBS 9

/* 590 steps suffice for 256 bits: Pieter Wuille's bound, github.com/sipa/safegcd-bounds. */
#define BATCHES 20

/* A batch adds at most m to the size of d and e, so they end below 2^GROWTH_BITS * m. */
#define GROWTH_BITS 5

#if defined(__OPTIMIZE_SIZE__) || defined(P256_BY_HALVES) || HBS_THUMB_1
#define UNROLL_FOR_SPEED(turns)
#else
#define UNROLL_FOR_SPEED HBS_UNROLL
#endif

enum {
    F,
    G,
    D,
    E
};

/* The last limb is signed, and the others hold LIMB_BITS bits. */
typedef struct {
    int32_t limb[LIMBS];
} wide;

/* A combination of f and g. */
typedef struct {
    uint32_t of_f, of_g;
} row;

static void widen(wide *out, const p256_number *a)
{
    uint64_t pending = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        if (i < P256_WORDS) {
            pending |= (uint64_t)a->word[i] << i * (P256_WORD_BITS - LIMB_BITS);
        }
        out->limb[i] = (int32_t)(pending & LIMB_MASK);
        pending >>= LIMB_BITS;
    }
}

static void narrow(p256_number *out, const wide *a)
{
    for (size_t i = 0; i < P256_WORDS; i++) {
        size_t used = i * (P256_WORD_BITS - LIMB_BITS);
        out->word[i] = (uint32_t)a->limb[i] >> used | (uint32_t)a->limb[i + 1]
                                                          << (LIMB_BITS - used);
    }
}

static uint32_t negate_if(uint32_t value, p256_mask condition)
{
    return (value ^ condition) - condition;
}

/* One batch, which depends only on the lowest limbs. Gives the new f and g, times 2^LIMB_BITS, as
 * combinations of the old ones. A product with 0, 1 or -1 is quicker than masks. */
HBS_NOINLINE static void divide(row rows[2], uint32_t *twice_delta, uint32_t f, uint32_t g)
{
    row first = {1, 0};
    row second = {0, 1};
    uint32_t balance = *twice_delta;
    UNROLL_FOR_SPEED(3)
    for (size_t step = 0; step < LIMB_BITS; step++) {
        uint32_t odd = g & 1;
        HBS_OPAQUE(odd);
        uint32_t swap = odd & ~p256_top_bit(balance); /* delta is never zero */
        HBS_OPAQUE(swap);

        /* (f, g) becomes (g, g - f) if swap, or else (f, g + f) if odd. Then g is halved. */
        uint32_t sign = odd - 2 * swap;
        g += sign * f;
        second.of_f += sign * first.of_f;
        second.of_g += sign * first.of_g;
        f += swap * g;
        first.of_f = 2 * (first.of_f + swap * second.of_f);
        first.of_g = 2 * (first.of_g + swap * second.of_g);
        g >>= 1;
        balance += 2 - 2 * swap * balance;
    }
    rows[0] = first;
    rows[1] = second;
    *twice_delta = balance;
}

/* The combination of a pair, divided by 2^LIMB_BITS modulo m. For f and g the division is exact,
 * and no multiple of m is added. */
HBS_NOINLINE static void combine(wide *out, const row *by, const wide pair[2], const wide *m,
                                 uint32_t negative_inverse)
{
    const int32_t *x = pair[0].limb;
    const int32_t *y = pair[1].limb;
    uint32_t lowest = by->of_f * (uint32_t)x[0] + by->of_g * (uint32_t)y[0];
    int32_t of_m = (int32_t)(lowest * negative_inverse & LIMB_MASK);
    int32_t of_x = (int32_t)by->of_f;
    int32_t of_y = (int32_t)by->of_g;
    int64_t sum = 0;
    UNROLL_FOR_SPEED(9)
    for (size_t i = 0; i < LIMBS; i++) {
        sum += p256_signed_product(of_x, x[i]);
        sum += p256_signed_product(of_y, y[i]);
        sum += p256_signed_product(of_m, m->limb[i]);
        if (i > 0) {
            out->limb[i - 1] = (int32_t)(sum & LIMB_MASK);
        }
        sum >>= LIMB_BITS;
    }
    out->limb[LIMBS - 1] = (int32_t)sum;
}

/* x = sign * x + count * m. */
static void offset(wide *x, int32_t sign, int32_t count, const wide *m)
{
    int64_t sum = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        sum += p256_signed_product(sign, x->limb[i]) + p256_signed_product(count, m->limb[i]);
        x->limb[i] = (int32_t)(i < LIMBS - 1 ? sum & LIMB_MASK : sum);
        sum >>= LIMB_BITS;
    }
}

static p256_mask is_below_zero(const wide *x)
{
    return p256_mask_of(p256_top_bit((uint32_t)x->limb[LIMBS - 1]));
}

/* Non-restoring division: each pass halves the bound on the size of x. */
static void remainder_of(wide *x, const wide *m)
{
    for (int bit = GROWTH_BITS - 1; bit >= 0; bit--) {
        offset(x, 1, (int32_t)negate_if(UINT32_C(1) << bit, ~is_below_zero(x)), m);
    }
    offset(x, 1, (int32_t)(is_below_zero(x) & 1), m);
}

void hbs_p256_invert(p256_number *out, const p256_number *a, const p256_modulus *m)
{
    wide modulus;
    wide numbers[2][4]; /* f, g, d and e, before a batch and after it, by turns */
    widen(&modulus, &m->value);
    hbs_zero(numbers[0], sizeof numbers[0]);
    numbers[0][F] = modulus;
    widen(&numbers[0][G], a);
    numbers[0][E].limb[0] = 1;

    uint32_t twice_delta = 1;
    for (size_t batch = 0; batch < BATCHES; batch++) {
        const wide *old = numbers[batch % 2];
        wide *next = numbers[(batch + 1) % 2];
        row rows[2];
        divide(rows, &twice_delta, (uint32_t)old[F].limb[0], (uint32_t)old[G].limb[0]);
        for (size_t i = 0; i < 2; i++) {
            combine(&next[F + i], &rows[i], &old[F], &modulus, m->negative_inverse);
            combine(&next[D + i], &rows[i], &old[D], &modulus, m->negative_inverse);
        }
    }

    wide *last = numbers[BATCHES % 2];
    offset(&last[D], (int32_t)(is_below_zero(&last[F]) | 1), 0, &modulus);
    remainder_of(&last[D], &modulus);
    narrow(out, &last[D]);
    hbs_p256_montgomery(out, out, &m->r_squared, m);
}
