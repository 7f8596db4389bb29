/* A device that signs what it receives on its UART, and survives resets and power cuts.
 *
 * At its first start it makes a key, which never leaves it. Build it for any stateful scheme.
 * run.py tries it in the simulator, and docs/reference/flash-store.md says how to build it for a
 * board. */
#include "board.h"
#include "crypto_sign.h"
#include "flash.h"
#include "hbs/flash_store.h"
#include "hbs/link.h"

#if !HBS_STATEFUL
#error "this signer is for LMS, HSS, XMSS and XMSS^MT"
#endif

/* A larger number would spare the flash, and waste indices at each reset. */
#define INDICES_PER_RECORD 1

static hbs_flash flash;
static hbs_flash_store store;
static hbs_link link = {.send = board_send, .receive = board_receive, .scheme = CRYPTO_ALGNAME};

static const hbs_signer signer = {.set = &crypto_sign_set,
                                  .signing = &HBS_SIGNING,
                                  .random = (hbs_random *)&crypto_sign_random,
                                  .store = &store.store};

static uint8_t public_key[CRYPTO_PUBLICKEYBYTES];
static uint8_t secret_key[CRYPTO_SECRETKEYBYTES];
static uint8_t signature[CRYPTO_BYTES];

static hbs_status find_or_make_key(void)
{
    const size_t essential_bytes = hbs_key_core_bytes(&signer);
    hbs_status status = hbs_flash_open(&store, &flash, INDICES_PER_RECORD);
    if (status == HBS_OK && !store.has_key) {
        status = hbs_keygen(&signer, public_key, secret_key);
        if (status == HBS_OK) {
            status = hbs_flash_provision(&store, secret_key, essential_bytes);
        }
    }
    if (status == HBS_OK) {
        status = hbs_flash_read_key(&store, secret_key, essential_bytes);
    }
    return status == HBS_OK ? hbs_key_public(&signer, secret_key, public_key) : status;
}

/* hbs_sign saves the index first, and checks the signature before it returns it. */
static hbs_status sign(void)
{
    const hbs_status status = hbs_sign(&signer, secret_key, NULL, &link.message.source, signature);
    return status == HBS_OK ? link.output.write(&link.output, signature, sizeof signature) : status;
}

static hbs_status serve(hbs_link_request request)
{
    switch (request) {
    case HBS_LINK_PUBLIC_KEY:
        return link.output.write(&link.output, public_key, sizeof public_key);
    case HBS_LINK_SIGN:
        return sign();
    default:
        return HBS_BAD_ARGUMENT;
    }
}

int main(void)
{
    hal_setup(CLOCK_FAST);
    board_set_baud(BOARD_STREAM_BAUD);
    flash = hal_flash();
    hbs_status key_status = find_or_make_key();
    for (;;) {
        const hbs_link_request request = hbs_link_listen(&link);
        if (key_status != HBS_OK) { /* the supply may have been too low, or a read have failed */
            key_status = find_or_make_key();
        }
        hbs_link_finish(&link, key_status == HBS_OK ? serve(request) : key_status);
    }
}
