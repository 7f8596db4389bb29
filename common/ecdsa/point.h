/* Points of P-256, y^2 = x^3 - 3x + b. Coordinates are elements as ecdsa/field.h holds them. */
#ifndef HBS_ECDSA_POINT_H
#define HBS_ECDSA_POINT_H

#include <stdbool.h>
#include <stddef.h>

#include "ecdsa/field.h"

typedef struct {
    p256_number x, y;
} p256_affine;

/* Jacobian: the point (x / z^2, y / z^3), or infinity if z is zero. */
typedef struct {
    p256_affine scaled;
    p256_number z;
} p256_point;

extern const p256_number hbs_p256_zero;
extern const p256_number hbs_p256_one;
extern const p256_number hbs_p256_b;

/* SEC 1, section 2.3.3: a point is this byte, X and Y. */
#define P256_UNCOMPRESSED 0x04
#define P256_POINT_BYTES (1 + 2 * P256_BYTES)

/* False unless it is a point of the curve. The time depends on the bytes. */
bool hbs_p256_decode_point(p256_affine *point, const uint8_t in[P256_POINT_BYTES]);

/* No branch or address in the next three depends on a coordinate. */

/* The coordinates that a point has when its z is multiplied by factor. */
void hbs_p256_rescale(p256_affine *out, const p256_affine *in, const p256_number *factor);

/* Right for every point, infinity included. */
void hbs_p256_double(p256_point *point);

/* Adds the point with coordinates term and z; a NULL z stands for 1. Neither point may be infinity.
 * If the two are equal the sum is wrong, and then alone both its x and its z are zero. */
void hbs_p256_add_distinct(p256_point *sum, const p256_affine *term, const p256_number *z);

/* The multiples of the base point G come from a signed comb (Hamburg, "Fast and compact
 * elliptic-curve cryptography", 2012). An odd scalar is a sum of +2^i or -2^i for every i below
 * TEETH * COLUMNS. Column c gathers the terms i = c + t * COLUMNS, which add up to 2^c times an
 * entry of the table or its negative. */
#define P256_COMB_TEETH 6
#define P256_COMB_COLUMNS 43
#define P256_COMB_ENTRIES (1U << (P256_COMB_TEETH - 1))

/* In entry j, tooth t is positive if bit t of j is set. The last tooth is always positive. */
extern const p256_affine hbs_p256_comb[P256_COMB_ENTRIES];

typedef struct {
    p256_number odd;   /* the scalar, or n minus an even one */
    uint32_t inverted; /* 1 if it was even */
} p256_odd_scalar;

typedef struct {
    uint32_t entry;
    uint32_t negative; /* 0 or 1 */
} p256_digit;

/* The scalar is below n. */
void hbs_p256_make_odd(p256_odd_scalar *out, const p256_number *scalar);

p256_digit hbs_p256_comb_digit(const p256_odd_scalar *scalar, unsigned column);

/* The rest is for secrets: no branch or address depends on a seed, a scalar, a digit or a point. */

/* FIPS 186-5, appendix A.2.1: 64 more bits than n has make the bias negligible. */
#define P256_SEED_BYTES (P256_BYTES + 8)

/* (seed mod (n - 1)) + 1. */
void hbs_p256_scalar_from_seed(p256_number *scalar, const uint8_t seed[P256_SEED_BYTES]);

/* The entry of the table that the digit names, or its negative. */
void hbs_p256_look_up(p256_affine *out, const p256_affine *table, size_t entries, p256_digit digit);

/* The coordinates of a point, which is not infinity, as plain numbers. */
void hbs_p256_to_plain(p256_number *x, p256_number *y, const p256_point *point);

/* The same of scalar * G, for 0 < scalar < n. */
void hbs_p256_base_multiple(p256_number *x, p256_number *y, const p256_number *scalar);

/* That multiple in bytes. */
void hbs_p256_public_key(uint8_t out[P256_POINT_BYTES], const p256_number *scalar);

#endif
