/* The names of any api.h that follows pqm4's contract, behind its namespace. */
#ifndef NAMES_H_OF_HBSM4
#define NAMES_H_OF_HBSM4

#include <stddef.h>
#include <stdint.h>

#include "api.h"

#ifndef MUPQ_NAMESPACE
#define MUPQ_NAMESPACE
#endif
#define SCHEME_PASTE(prefix, name) prefix##name
#define SCHEME_EXPAND(prefix, name) SCHEME_PASTE(prefix, name)
#define SCHEME(name) SCHEME_EXPAND(MUPQ_NAMESPACE, name)

/* Of a signature, or of a KEM's ciphertext. */
#ifdef SCHEME_IS_KEM
#define SCHEME_OUTPUT_BYTES SCHEME(CRYPTO_CIPHERTEXTBYTES)
#else
#define SCHEME_OUTPUT_BYTES SCHEME(CRYPTO_BYTES)
#endif

/* The signatures that a stateless key has left. */
#define CRYPTO_SIGN_UNLIMITED UINT64_MAX

/* A length that the scheme writes: a size_t in pqm4's API, and an unsigned long long in NIST's. On
 * a little-endian core both begin with the same bytes, so a void pointer to this serves either. */
typedef union {
    size_t value;
    unsigned long long room;
} scheme_length;

#endif
