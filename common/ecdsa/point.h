/* Points of P-256, y^2 = x^3 - 3x + b. Coordinates are elements as ecdsa/field.h holds them. */
#ifndef HBS_ECDSA_POINT_H
#define HBS_ECDSA_POINT_H

#include "ecdsa/field.h"

typedef struct {
    p256_number x, y;
} p256_affine;

/* Jacobian: the point (x / z^2, y / z^3), or infinity if z is zero. */
typedef struct {
    p256_affine scaled;
    p256_number z;
} p256_point;

extern const p256_number hbs_p256_one;
extern const p256_number hbs_p256_b;

/* No branch or address in these depends on a coordinate. */

void hbs_p256_negate(p256_affine *point);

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
} p256_comb_scalar;

typedef struct {
    uint32_t entry;
    uint32_t negative; /* 0 or 1 */
} p256_comb_digit;

/* The scalar is below n. */
void hbs_p256_comb_prepare(p256_comb_scalar *out, const p256_number *scalar);

p256_comb_digit hbs_p256_comb_digit(const p256_comb_scalar *scalar, unsigned column);

/* The coordinates of scalar * G as plain numbers, for 0 < scalar < n. No branch or address depends
 * on the scalar. */
void hbs_p256_base_multiple(p256_number *x, p256_number *y, const p256_number *scalar);

#endif
