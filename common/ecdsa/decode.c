/* Reads a public key, and checks it: SP 800-186, appendix D.1.1.1. */
#include "ecdsa/point.h"

static bool decode_coordinate(p256_number *out, const uint8_t in[P256_BYTES])
{
    hbs_p256_decode(out, in);
    if (!hbs_p256_is_below(out, &hbs_p256_prime.value)) {
        return false;
    }
    hbs_field_multiply(out, out, &hbs_p256_prime.r_squared);
    return true;
}

/* The cofactor is 1, so any point on the curve will do. */
bool hbs_p256_decode_point(p256_affine *point, const uint8_t in[P256_POINT_BYTES])
{
    if (in[0] != P256_UNCOMPRESSED || !decode_coordinate(&point->x, in + 1) ||
        !decode_coordinate(&point->y, in + 1 + P256_BYTES)) {
        return false;
    }
    p256_number left;
    p256_number right;
    hbs_field_square(&left, &point->y);
    hbs_field_square(&right, &point->x);
    hbs_field_multiply(&right, &right, &point->x);
    for (int times = 0; times < 3; times++) {
        hbs_field_subtract(&right, &right, &point->x);
    }
    hbs_field_add(&right, &right, &hbs_p256_b);
    hbs_field_subtract(&right, &right, &left);
    return hbs_p256_is_zero(&right) != 0;
}
