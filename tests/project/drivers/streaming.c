/* Runs the device of docs/reference/streaming.md, against a host that is played back from memory.
 */
#include "on-the-device.h"

#include "hbs/sets.h"
#include "link/frames.h"
#include "platform.h"

/* The host writes all its frames first, so one queue serves both directions. */
static uint8_t line[8192];
static size_t written, taken;

static void send(uint8_t byte)
{
    assert(written < sizeof line);
    line[written++] = byte;
}

static uint8_t receive(void)
{
    assert(taken < written);
    return line[taken++];
}

static hbs_link host = {.send = send, .receive = receive};

static void host_sends(uint8_t kind, const uint8_t *payload, size_t length)
{
    hbs_frame_begin(&host, kind);
    hbs_frame_add(&host, payload, length);
    hbs_frame_end(&host);
}

int main(void)
{
    static const uint8_t nonce[4] = {0}, message[] = "a message";
    uint8_t key[HBS_LMS_SHA256_H5_W4_PUBLIC_KEY_BYTES];
    uint8_t secret_key[HBS_LMS_SHA256_H5_W4_SECRET_KEY_BYTES];
    hbs_random random = {fill_with_ones};
    const hbs_signer signer = {HBS_SIGNER(hbs_set_lms_sha256_h5_w4), .random = &random,
                               .store = &hbs_store_in_key};
    hbs_link link = {.send = send, .receive = receive, .scheme = "lms-sha256-h5-w4"};
    assert(hbs_keygen(&signer, key, secret_key) == HBS_OK);

    host_sends(FRAME_HELLO, nonce, sizeof nonce);
    host_sends(HBS_LINK_SIGN, message, 0);
    host_sends(FRAME_DATA, message, sizeof message);
    serve_request(&link, &signer, secret_key);

    uint8_t signature[sizeof line], kind;
    size_t length = 0;
    const hbs_source *payload = &host.message.source;
    while ((kind = hbs_frame_receive(&host, &host.message)) != FRAME_END) {
        if (kind == FRAME_DATA) {
            memcpy(signature + length, payload->next, payload->left);
            length += payload->left;
        }
    }
    assert(payload->next[0] == HBS_OK);
    assert(hbs_verify(&signer.set, 1, key, sizeof key, message, sizeof message, signature,
                      length) == HBS_OK);
    return 0;
}
