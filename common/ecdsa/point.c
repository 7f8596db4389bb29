#include "ecdsa/point.h"

#include <stddef.h>

/* 4 products and 4 squares. The usual formula's z is 2yz; half of it saves the small multiples. */
void hbs_p256_double(p256_point *point)
{
    p256_number *x = &point->scaled.x;
    p256_number *y = &point->scaled.y;
    p256_number slope;
    p256_number t;

    hbs_field_square(&t, &point->z);
    hbs_field_add(&slope, x, &t);
    hbs_field_subtract(&t, x, &t);
    hbs_field_multiply(&slope, &slope, &t);
    hbs_field_three_halves(&slope, &slope); /* 3 (x^2 - z^4) / 2 */

    hbs_field_multiply(&point->z, &point->z, y);
    hbs_field_square(y, y);
    hbs_field_multiply(&t, x, y); /* the old x and y, scaled to the new z, are t and y */
    hbs_field_square(y, y);

    hbs_field_square(x, &slope);
    hbs_field_subtract_twice(x, x, &t);
    hbs_field_subtract(&t, &t, x);
    hbs_field_multiply(&t, &t, &slope);
    hbs_field_subtract(y, &t, y);
}

void hbs_p256_rescale(p256_affine *out, const p256_affine *in, const p256_number *factor)
{
    p256_number power;
    hbs_field_square(&power, factor);
    hbs_field_multiply(&out->x, &in->x, &power);
    hbs_field_multiply(&power, &power, factor);
    hbs_field_multiply(&out->y, &in->y, &power);
}

/* 8 products and 3 squares, or 12 and 4 with a z. If run is 0, so is z, and x is rise^2. */
void hbs_p256_add_distinct(p256_point *sum, const p256_affine *term, const p256_number *z)
{
    p256_number *x = &sum->scaled.x;
    p256_number *y = &sum->scaled.y;
    p256_affine step;
    p256_number *run = &step.x;
    p256_number *rise = &step.y;
    p256_number t;

    hbs_p256_rescale(&step, term, &sum->z);
    if (z != NULL) {
        hbs_p256_rescale(&sum->scaled, &sum->scaled, z);
        hbs_field_multiply(&sum->z, &sum->z, z);
    }
    hbs_field_subtract(run, run, x);
    hbs_field_subtract(rise, rise, y);

    hbs_field_multiply(&sum->z, &sum->z, run);
    hbs_field_square(&t, run);
    hbs_field_multiply(run, run, &t); /* cubed */
    hbs_field_multiply(&t, &t, x);    /* the old x and y, scaled to the new z, are t and y */
    hbs_field_multiply(y, y, run);

    hbs_field_square(x, rise);
    hbs_field_subtract(x, x, run);
    hbs_field_subtract_twice(x, x, &t);
    hbs_field_subtract(&t, &t, x);
    hbs_field_multiply(&t, &t, rise);
    hbs_field_subtract(y, &t, y);
}

void hbs_p256_make_odd(p256_odd_scalar *out, const p256_number *scalar)
{
    out->inverted = p256_bit(scalar, 0) ^ 1;
    hbs_p256_subtract(&out->odd, &hbs_p256_order.value, scalar);
    hbs_p256_copy_if(&out->odd, scalar, ~p256_mask_of(out->inverted));
}

/* The term 2^i of an odd scalar is positive if its bit i + 1 is set, and the highest always is. */
p256_digit hbs_p256_comb_digit(const p256_odd_scalar *scalar, unsigned column)
{
    uint32_t signs = 0;
    for (unsigned tooth = 0; tooth < P256_COMB_TEETH; tooth++) {
        unsigned above = tooth * P256_COMB_COLUMNS + column + 1;
        uint32_t highest = above == P256_COMB_TEETH * P256_COMB_COLUMNS;
        signs |= (p256_bit(&scalar->odd, above) | highest) << tooth;
    }
    uint32_t flipped = (signs >> (P256_COMB_TEETH - 1)) ^ 1;
    p256_digit digit = {(signs ^ p256_mask_of(flipped)) % P256_COMB_ENTRIES,
                        flipped ^ scalar->inverted};
    return digit;
}
