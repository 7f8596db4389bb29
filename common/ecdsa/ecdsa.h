/* ECDSA on P-256 with SHA-256 (FIPS 186-5): the classical baseline. */
#ifndef HBS_ECDSA_H
#define HBS_ECDSA_H

#include "core/family.h"
#include "ecdsa/point.h"

/* A public key is a point, and a signature is r and s. */
#define ECDSA_PUBLIC_KEY_BYTES P256_POINT_BYTES
#define ECDSA_SIGNATURE_BYTES (2 * P256_BYTES)

extern const hbs_family hbs_ecdsa;

bool hbs_ecdsa_admits(const hbs_set *set);

#endif
