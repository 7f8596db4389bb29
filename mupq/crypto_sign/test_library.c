/* The checks of one of the library's schemes, with one key.
 *
 * Inputs, which add the known answers: a seed; the public key that it gives; a message; and that
 * key's first, deterministic signature of it. */
#include "convention.h"
#include "crypto_sign.h"
#include "hal/randombytes.h"
#include "inputs.h"
#include "memory.h"
#include "test.h"

#define MESSAGE_BYTES_TESTED 32 /* pqm4's */
#define SIGNED_BYTES (CRYPTO_BYTES + MESSAGE_BYTES_TESTED)
#define TAMPERED_BYTES 8        /* spread evenly from a signature's first byte to its last */
#define SMALL_KEY_SIGNATURES 32 /* a key with no more than this is used up */
#define CANARY UINT64_C(0x0123456789ABCDEF)
#define FILLER 0xA5

/* Packed, so that a canary touches each end of each buffer. */
static struct HBS_PACKED HBS_ALIGNED(8) {
    uint64_t canary_0;
    uint8_t pk[CRYPTO_PUBLICKEYBYTES];
    uint64_t canary_1;
    uint8_t sk[CRYPTO_SECRETKEYBYTES];
    uint64_t canary_2;
    uint8_t sm[SIGNED_BYTES];
    uint64_t canary_3;
    uint8_t m[MESSAGE_BYTES_TESTED];
    uint64_t canary_4;
} ram;

static void place_canaries(void)
{
    ram.canary_0 = ram.canary_1 = ram.canary_2 = ram.canary_3 = ram.canary_4 = CANARY;
}

static bool canaries_live(void)
{
    return ram.canary_0 == CANARY && ram.canary_1 == CANARY && ram.canary_2 == CANARY &&
           ram.canary_3 == CANARY && ram.canary_4 == CANARY;
}

static bool equals(const uint8_t *bytes, size_t length, input_string expected)
{
    return length == expected.length && memcmp(bytes, expected.bytes, length) == 0;
}

static bool is_filled(const uint8_t *bytes, size_t length)
{
    return bytes[0] == FILLER && memcmp(bytes, bytes + 1, length - 1) == 0;
}

HBS_NOINLINE static int checked_keypair(void)
{
    RETURN_CHECKED("crypto_sign_keypair", crypto_sign_keypair(ram.pk, ram.sk));
}

HBS_NOINLINE static int checked_sign_in_place(size_t *length)
{
    RETURN_CHECKED("crypto_sign", crypto_sign(ram.sm, length, ram.sm, sizeof ram.m, ram.sk));
}

HBS_NOINLINE static int checked_open_in_place(size_t *length)
{
    RETURN_CHECKED("crypto_sign_open",
                   crypto_sign_open(ram.sm, length, ram.sm, SIGNED_BYTES, ram.pk));
}

HBS_NOINLINE static int checked_signature(size_t *length)
{
    RETURN_CHECKED("crypto_sign_signature",
                   crypto_sign_signature(ram.sm, length, ram.m, sizeof ram.m, ram.sk));
}

HBS_NOINLINE static int checked_verify(size_t length)
{
    RETURN_CHECKED("crypto_sign_verify",
                   crypto_sign_verify(ram.sm, length, ram.m, sizeof ram.m, ram.pk));
}

static bool accepts(size_t signature_bytes)
{
    return checked_verify(signature_bytes) == 0;
}

static bool accepts_flipped(uint8_t *byte, unsigned bit)
{
    *byte ^= 1U << bit;
    const bool accepted = accepts(CRYPTO_BYTES);
    *byte ^= 1U << bit;
    return accepted;
}

static void test_key_generation(void)
{
    const input_string seed = input_bytes();
    randombytes_preset(seed.bytes, seed.length);
    report_check(checked_keypair() == 0, "a key pair is made");
    if (inputs_present()) {
        report_check(equals(ram.pk, sizeof ram.pk, input_bytes()), "the public key is the host's");
    }
}

static bool sign_deterministically(input_string message)
{
    hbs_source source = {.next = message.bytes, .left = message.length};
    hbs_signer deterministic = crypto_sign_signer;
    deterministic.random = NULL;
    return hbs_sign(&deterministic, ram.sk, NULL, &source, ram.sm) == HBS_OK;
}

static void test_known_signature(void)
{
    const bool made = sign_deterministically(input_bytes());
    report_check(made && equals(ram.sm, CRYPTO_BYTES, input_bytes()),
                 "the signature is the host's");
}

/* Leaves a signed message in sm, and the message in m. */
static bool sign_in_place(void)
{
    size_t length = 0;
    if (randombytes(ram.m, sizeof ram.m) != 0) {
        return false;
    }
    memcpy(ram.sm, ram.m, sizeof ram.m);
    return checked_sign_in_place(&length) == 0 && length == SIGNED_BYTES && accepts(CRYPTO_BYTES);
}

static bool sign_detached(void)
{
    size_t length = 0;
    return checked_signature(&length) == 0 && accepts(length);
}

static void test_forgeries(void)
{
    bool accepted = false;
    for (unsigned i = 0; i < TAMPERED_BYTES; i++) {
        accepted |= accepts_flipped(&ram.sm[i * (CRYPTO_BYTES - 1) / (TAMPERED_BYTES - 1)], i % 8);
    }
    report_check(!accepted, "a changed signature is refused");
    report_check(!accepts(CRYPTO_BYTES - 1) && !accepts(CRYPTO_BYTES + 1) && !accepts(0),
                 "a signature of another length is refused");
    report_check(!accepts_flipped(&ram.m[0], 0) && !accepts_flipped(&ram.m[sizeof ram.m - 1], 7),
                 "a changed message is refused");
    report_check(!accepts_flipped(&ram.pk[0], 0) &&
                     !accepts_flipped(&ram.pk[sizeof ram.pk / 2], 0) &&
                     !accepts_flipped(&ram.pk[sizeof ram.pk - 1], 0),
                 "another public key is refused");
}

static void test_opening(void)
{
    uint8_t opened[sizeof ram.m];
    size_t length = 1;
    memset(opened, FILLER, sizeof opened);
    report_check(crypto_sign_open(opened, &length, ram.sm, SIGNED_BYTES - 1, ram.pk) != 0 &&
                     crypto_sign_open(opened, &length, ram.sm, CRYPTO_BYTES - 1, ram.pk) != 0 &&
                     length == 0 && is_filled(opened, sizeof opened),
                 "a cut message is not opened");
    report_check(checked_open_in_place(&length) == 0 && length == sizeof ram.m &&
                     memcmp(ram.sm, ram.m, length) == 0,
                 "a message opens in place");
}

/* Stands in for a second signature buffer, for which a small part has no room. */
static uint32_t fingerprint_of_signature(void)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < CRYPTO_BYTES; i++) {
        sum = (sum << 5 | sum >> 27) + ram.sm[i];
    }
    return sum;
}

/* With no randomness, only the index can make two signatures of one message differ. */
static void test_index(void)
{
    const input_string message = {ram.m, sizeof ram.m};
    uint64_t before = 0, after = 0, end = 0;
    bool passed = hbs_key_range(&crypto_sign_signer, ram.sk, &before, &end) == HBS_OK &&
                  sign_deterministically(message);
    const uint32_t first = fingerprint_of_signature();
    passed &= sign_deterministically(message) && accepts(CRYPTO_BYTES) &&
              hbs_key_range(&crypto_sign_signer, ram.sk, &after, &end) == HBS_OK;
    report_check(passed && after == before + 2 && fingerprint_of_signature() != first,
                 "the index advances");
}

/* A large key gives up all but its next two indices. */
static void test_exhaustion(void)
{
    uint64_t first = 0, end = 0;
    bool passed = hbs_key_range(&crypto_sign_signer, ram.sk, &first, &end) == HBS_OK;
    if (end > SMALL_KEY_SIGNATURES) {
        end = first + 2;
        passed &= hbs_key_narrow(&crypto_sign_signer, ram.sk, first, end) == HBS_OK;
    }
    for (; first < end; first++) {
        passed &= crypto_sign_signatures_left(ram.sk) == end - first && sign_detached();
    }
    report_check(passed, "the last signature is valid");

    size_t length = 1, detached_length = 1;
    memset(ram.sm, FILLER, sizeof ram.sm);
    report_check(crypto_sign(ram.sm, &length, ram.m, sizeof ram.m, ram.sk) != 0 &&
                     crypto_sign_signature(ram.sm, &detached_length, ram.m, sizeof ram.m, ram.sk) !=
                         0 &&
                     length == 0 && detached_length == 0 && is_filled(ram.sm, sizeof ram.sm),
                 "a spent key writes nothing");
}

void run_checks(void)
{
    place_canaries();
    test_key_generation();
    if (inputs_present()) {
        test_known_signature();
    }
    report_check(sign_in_place(), "a signature made in place is valid");
    test_forgeries();
    test_opening();
    if (HBS_STATEFUL) {
        if (crypto_sign_signatures_left(ram.sk) < 2) {
            report_check(checked_keypair() == 0, "a second key pair is made");
        }
        test_index();
        test_exhaustion();
    }
    report_check(canaries_live(), "no buffer is overrun");
}
