/* Runs the fragments in the README of an export of slh-dsa-sha2-128f with one embedded key. */
#include "hbs.h"

#include "platform.h"

static uint8_t public_key[HBS_SLH_DSA_SHA2_128F_PUBLIC_KEY_BYTES];
static uint8_t secret_key[HBS_SLH_DSA_SHA2_128F_SECRET_KEY_BYTES];
static uint8_t signature[HBS_SLH_DSA_SHA2_128F_SIGNATURE_BYTES];
static const uint8_t message[] = "a message";
static const uint8_t *const key = public_key, *const piece = message;
static const size_t key_bytes = sizeof public_key, signature_bytes = sizeof signature;
static const size_t message_bytes = sizeof message, piece_bytes = sizeof message;

static hbs_status sign(void)
{
    hbs_random my_random = {fill_with_ones};
#include "signing-with-a-stateless-key.h"
    return status;
}

static hbs_status in_memory(void)
{
#include "verifying.h"
    return status;
}

static hbs_status in_pieces(void)
{
#include "verifying-2.h"
    return status;
}

static hbs_status under_any_key(void)
{
#include "the-embedded-keys.h"
    return status;
}

static hbs_status under_keys_but(uint32_t revoked)
{
#include "the-embedded-keys-2.h"
    assert(matched == (status == HBS_OK ? 0 : HBS_KEY_COUNT));
    return status;
}

static void each_verifier_says(hbs_status verdict)
{
    assert(in_memory() == verdict && in_pieces() == verdict);
    assert(under_any_key() == verdict && under_keys_but(0) == verdict);
}

int main(void)
{
    assert(sign() == HBS_OK);
    each_verifier_says(HBS_OK);
    assert(under_keys_but(1) != HBS_OK);
    signature[sizeof signature - 1] ^= 1;
    each_verifier_says(HBS_INVALID);
    return 0;
}
