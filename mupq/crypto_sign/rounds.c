#include "rounds.h"

#include "crypto_sign.h"
#include "inputs.h"
#include "randombytes.h"
#include "sendfn.h"

static uint8_t public_key[CRYPTO_PUBLICKEYBYTES] BUFFER_ALIGNMENT;
static uint8_t secret_key[CRYPTO_SECRETKEYBYTES] BUFFER_ALIGNMENT;
static uint8_t signed_message[CRYPTO_BYTES + MESSAGE_BYTES] BUFFER_ALIGNMENT;
static size_t signed_length;

uint64_t round_keypair(meter *gauge)
{
    meter_start(gauge);
    const int result = crypto_sign_keypair(public_key, secret_key);
    const uint64_t reading = meter_stop(gauge, "keypair");
    if (result != 0) {
        hal_abort("Key generation failed!");
    }
    return reading;
}

uint64_t round_sign(meter *gauge)
{
    if (randombytes(signed_message, MESSAGE_BYTES) != 0) {
        hal_abort("The random generator failed!");
    }
    meter_start(gauge);
    const int result =
        crypto_sign(signed_message, &signed_length, signed_message, MESSAGE_BYTES, secret_key);
    const uint64_t reading = meter_stop(gauge, "sign");
    if (result != 0) {
        hal_abort("Signing failed!");
    }
    return reading;
}

uint64_t round_verify(meter *gauge)
{
    size_t length = 0;
    meter_start(gauge);
    const int result =
        crypto_sign_open(signed_message, &length, signed_message, signed_length, public_key);
    const uint64_t reading = meter_stop(gauge, "verify");
    if (result != 0 || length != MESSAGE_BYTES) {
        hal_abort("Signature did not verify correctly!");
    }
    return reading;
}

uint64_t round_signatures_left(void)
{
    return crypto_sign_signatures_left(secret_key);
}

/* A stateful key signs from its first index until it is spent, so that the mean is one over a key's
 * life. A stateless one is replaced for each message, as in pqm4, for as long as that is cheap. */
void run_rounds(meter_kind fallback)
{
    meter gauge = meter_open(fallback);
    const uint32_t messages = input_word(MUPQ_ITERATIONS);
    const uint64_t keypair_budget = meter_read_budget();
    const uint64_t sign_budget = meter_read_budget();
    uint64_t keypair_spent = 0, sign_spent = 0, left = 0;

    for (uint32_t done = 0; done < messages; done++) {
        const bool stateless = left == CRYPTO_SIGN_UNLIMITED;
        if (stateless && sign_spent >= sign_budget) {
            break;
        }
        if (left == 0 || (stateless && keypair_spent < keypair_budget)) {
            keypair_spent += round_keypair(&gauge);
        }
        sign_spent += round_sign(&gauge);
        round_verify(&gauge);
        left = round_signatures_left();
        hal_send_str(gauge.kind == METER_STACK ? "Signature valid!\n" : ROUND_MARKER);
    }
    hal_send_str(END_MARKER);
}
