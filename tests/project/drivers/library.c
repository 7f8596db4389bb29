/* Runs the examples of docs/reference/library.md. */
#include "signing.h"
#include "splitting-a-key.h"
#include "verifying-external-flash.h"
#include "verifying-in-pieces.h"
#include "verifying.h"

#include "platform.h"

static uint8_t key[HBS_LMS_SHA256_H10_W4_PUBLIC_KEY_BYTES];
static uint8_t secret_key[HBS_LMS_SHA256_H10_W4_SECRET_KEY_BYTES], new_key[sizeof secret_key];
static uint8_t signature[HBS_LMS_SHA256_H10_W4_SIGNATURE_BYTES];
static uint8_t image[1000];
static uint64_t stored;

static hbs_status load(hbs_store *store, uint64_t *first_unused)
{
    (void)store;
    *first_unused = stored;
    return HBS_OK;
}

static hbs_status commit(hbs_store *store, uint64_t first_unused)
{
    (void)store;
    stored = first_unused;
    return HBS_OK;
}

static FILE *file_of(const uint8_t *bytes, size_t length)
{
    FILE *file = tmpfile();
    assert(file != NULL && fwrite(bytes, 1, length, file) == length);
    rewind(file);
    return file;
}

static int read_slot(uint32_t offset, void *buffer, size_t length)
{
    for (size_t i = 0, at = offset; i < length; i++, at++) {
        ((uint8_t *)buffer)[i] = at < sizeof image ? image[at] : signature[at - sizeof image];
    }
    return 0;
}

static void all_verifiers_say(hbs_status verdict)
{
    assert(verify_slot(read_slot, key, sizeof key, sizeof image) == verdict);
    assert(is_authentic(key, sizeof key, image, sizeof image, signature, sizeof signature) ==
           (verdict == HBS_OK));
    assert(verify_files(key, sizeof key, file_of(image, sizeof image),
                        file_of(signature, sizeof signature)) == verdict);
}

static void signs_with_index(const hbs_signer *signer, uint8_t *secret, unsigned index)
{
    assert(sign_message(signer, secret, image, sizeof image, signature) == HBS_OK);
    assert(lms_index(signature) == index);
    all_verifiers_say(HBS_OK);
}

int main(void)
{
    hbs_random random = {fill_with_ones};
    hbs_store store = {.load = load, .commit = commit};
    const hbs_signer signer = make_signer(&random, &store);
    const hbs_signer in_key = make_signer(&random, &hbs_store_in_key);
    assert(hbs_keygen(&signer, key, secret_key) == HBS_OK);
    signs_with_index(&signer, secret_key, 0);
    assert(stored == 1);

    image[sizeof image - 1] ^= 1;
    all_verifiers_say(HBS_INVALID);
    image[sizeof image - 1] ^= 1;
    signature[sizeof signature - 1] ^= 1;
    all_verifiers_say(HBS_INVALID);

    assert(split_key(&signer, secret_key, new_key, 1024) == HBS_BAD_ARGUMENT);
    assert(sign_message(&in_key, new_key, image, sizeof image, signature) == HBS_BAD_KEY);
    assert(split_key(&signer, secret_key, new_key, 1) == HBS_OK && stored == 2);
    signs_with_index(&signer, secret_key, 2);
    signs_with_index(&in_key, new_key, 1);
    assert(sign_message(&in_key, new_key, image, sizeof image, signature) == HBS_KEY_EXHAUSTED);
    return 0;
}
