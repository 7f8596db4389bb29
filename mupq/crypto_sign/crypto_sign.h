/* pqm4's API (hbs/pqm4.h) for the scheme of api.h, and what the firmware mains need beside it. */
#ifndef CRYPTO_SIGN_H
#define CRYPTO_SIGN_H

#include "api.h"
#include "hbs/sign.h"

HBS_DECLARATIONS;

/* 0 for a damaged key, and CRYPTO_SIGN_UNLIMITED of names.h for a stateless one. */
uint64_t crypto_sign_signatures_left(const uint8_t *sk);

/* What the adapters pass to the library. A firmware main may define a signer of its own. */
extern const hbs_set crypto_sign_set;
extern const hbs_signer crypto_sign_signer;
extern const hbs_random crypto_sign_random;

#endif
