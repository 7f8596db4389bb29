/* Exercises one scheme, with the buffer maxima of its api.h, for the sanitizers to watch. Every
 * buffer is on the heap and of exactly its size. Exits with 0 if all the checks hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hbs/sign.h"

#define CHECK(condition)                               \
    if (!(condition)) {                                \
        printf("line %d: %s\n", __LINE__, #condition); \
        exit(1);                                       \
    }

#define SIGNATURES 34 /* one tree of height 5, and into the next */
#define PIECE_BYTES 200

HBS_DECLARATIONS;
static const hbs_set set = HBS_SET(NULL);
static const hbs_set *const allowed[] = {&set};
static const hbs_signer signer = {.set = &set, .signing = &HBS_SIGNING, .store = &hbs_store_in_key};
static const uint8_t message[] = "a message";

static uint8_t *copy_of(const uint8_t *bytes, size_t length)
{
    uint8_t *copy = malloc(length);
    CHECK(copy != NULL);
    return memcpy(copy, bytes, length);
}

/* Gives each piece in a buffer of its own, and fails at the given refill. */
typedef struct {
    hbs_source source;
    const uint8_t *bytes;
    size_t length, at;
    long refills_before_failure;
    uint8_t *piece;
} pieces;

static hbs_status refill(hbs_source *source)
{
    pieces *from = (pieces *)source;
    if (from->refills_before_failure-- == 0) {
        return HBS_IO_FAILED;
    }
    free(from->piece);
    source->left = from->length - from->at < PIECE_BYTES ? from->length - from->at : PIECE_BYTES;
    source->next = from->piece = copy_of(from->bytes + from->at, source->left);
    from->at += source->left;
    return HBS_OK;
}

static hbs_status rewind_pieces(hbs_source *source)
{
    ((pieces *)source)->at = 0;
    return HBS_OK;
}

static hbs_status verify_pieces(const uint8_t *key, size_t key_bytes, pieces *from)
{
    hbs_verifier verifier;
    from->source = (hbs_source){NULL, 0, refill, rewind_pieces};
    HBS_IGNORE(hbs_verify_begin(&verifier, &set, key, key_bytes, NULL, &from->source));
    hbs_verify_update(&verifier, message, sizeof message);
    hbs_status status = hbs_verify_finish(&verifier, &from->source);
    hbs_verify_update(&verifier, message, sizeof message);
    CHECK(hbs_verify_finish(&verifier, &from->source) != HBS_OK);
    free(from->piece);
    return status;
}

/* The verdict of both the one-shot and the streaming verifier. */
static hbs_status verify(const uint8_t *key, size_t key_bytes, const uint8_t *signature,
                         size_t signature_bytes)
{
    uint8_t *exact_key = copy_of(key, key_bytes), *exact = copy_of(signature, signature_bytes);
    pieces from = {.bytes = signature, .length = signature_bytes, .refills_before_failure = -1};
    hbs_status status = hbs_verify(allowed, 1, exact_key, key_bytes, message, sizeof message, exact,
                                   signature_bytes);
    hbs_status streamed = verify_pieces(exact_key, key_bytes, &from);
    CHECK(streamed == status);
    free(exact_key);
    free(exact);
    return status;
}

static void check_prefixes(const uint8_t *key, const uint8_t *signature, size_t stride)
{
    for (size_t length = 0; length < CRYPTO_PUBLICKEYBYTES; length++) {
        CHECK(verify(key, length, signature, CRYPTO_BYTES) == HBS_BAD_KEY);
    }
    for (size_t length = 0; length < CRYPTO_BYTES; length++) {
        if (length % stride == 0 || length < 100 || CRYPTO_BYTES - length < 40) {
            CHECK(verify(key, CRYPTO_PUBLICKEYBYTES, signature, length) == HBS_INVALID);
        }
    }
}

/* Each failure comes straight after a good run, whose root may still lie on the stack. */
static void check_failed_reads(const uint8_t *key, const uint8_t *signature)
{
    for (long good_refills = 0;; good_refills++) {
        pieces good = {.bytes = signature, .length = CRYPTO_BYTES, .refills_before_failure = -1};
        pieces bad = good;
        bad.refills_before_failure = good_refills;
        CHECK(verify_pieces(key, CRYPTO_PUBLICKEYBYTES, &good) == HBS_OK);
        hbs_status status = verify_pieces(key, CRYPTO_PUBLICKEYBYTES, &bad);
        if (bad.refills_before_failure >= 0) {
            CHECK(status == HBS_OK && good_refills > CRYPTO_BYTES / PIECE_BYTES);
            return;
        }
        CHECK(status == HBS_IO_FAILED);
    }
}

static hbs_status sign(uint8_t *secret_key, uint8_t *signature)
{
    hbs_source source = {message, sizeof message, NULL, NULL};
    return hbs_sign(&signer, secret_key, NULL, &source, signature);
}

/* A key that moves to new memory before each signature, and now and then leaves its traversal state
 * behind, signs the same bytes as one that stays. */
static void check_reloading(uint8_t *secret_key, uint8_t *signature)
{
    uint8_t *moving = copy_of(secret_key, CRYPTO_SECRETKEYBYTES);
    uint8_t *other = copy_of(signature, CRYPTO_BYTES);
    size_t essential = hbs_key_core_bytes(&signer);
    for (int i = 0; i < SIGNATURES; i++) {
        uint8_t *moved = copy_of(moving, CRYPTO_SECRETKEYBYTES);
        free(moving);
        moving = moved;
        if (i % 16 == 1) {
            memset(moving + essential, i, CRYPTO_SECRETKEYBYTES - essential);
        }
        hbs_status status = sign(secret_key, signature);
        CHECK(status == HBS_OK || (status == HBS_KEY_EXHAUSTED && i > 0));
        CHECK(sign(moving, other) == status && memcmp(signature, other, CRYPTO_BYTES) == 0);
    }
    free(moving);
    free(other);
}

/* The argument is the distance between the prefixes to try in the middle of the signature. */
int main(int argc, char **argv)
{
    static const uint8_t zeros[CRYPTO_SECRETKEYBYTES + CRYPTO_BYTES + HBS_SEED_BYTES];
    uint8_t *seed = copy_of(zeros, HBS_SEED_BYTES), *key = copy_of(zeros, CRYPTO_PUBLICKEYBYTES);
    uint8_t *secret_key = copy_of(zeros, CRYPTO_SECRETKEYBYTES);
    uint8_t *signature = copy_of(zeros, CRYPTO_BYTES);
    CHECK(argc == 2);
    memset(seed, 0x5a, HBS_SEED_BYTES);
    CHECK(hbs_keygen_from_seed(&signer, key, secret_key, seed) == HBS_OK);
    CHECK(sign(secret_key, signature) == HBS_OK);
    CHECK(verify(key, CRYPTO_PUBLICKEYBYTES, signature, CRYPTO_BYTES) == HBS_OK);
    check_prefixes(key, signature, strtoul(argv[1], NULL, 10));
    check_failed_reads(key, signature);
    if (HBS_STATEFUL) {
        check_reloading(secret_key, signature);
    }
    free(seed);
    free(key);
    free(secret_key);
    free(signature);
    return 0;
}
