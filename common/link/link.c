/* Requests, and their inputs and output. The host speaks only when it is spoken to, so a polled
 * UART with a buffer of one byte loses nothing while the device computes. */
#include "hbs/link.h"

#include "core/family.h"
#include "hash/bytes.h"
#include "link/frames.h"

#define PROTOCOL_VERSION 1
#define NONCE_BYTES 4

enum {
    INPUT_KEY = 'k',
    INPUT_MESSAGE = 'm',
    INPUT_SIGNATURE = 's'
};

static void flush_output(hbs_link *link)
{
    if (link->frame_bytes > 0) {
        hbs_frame_end(link);
        link->frame_bytes = 0;
    }
}

static void send_frame(hbs_link *link, uint8_t kind, const uint8_t *payload, size_t length)
{
    flush_output(link);
    hbs_frame_begin(link, kind);
    hbs_frame_add(link, payload, length);
    hbs_frame_end(link);
}

/* Benchmarks count the time in this function and in link_refill as communication. */
static hbs_status link_write(hbs_sink *sink, const uint8_t *piece, size_t length)
{
    hbs_link *link = (hbs_link *)((uint8_t *)sink - offsetof(hbs_link, output));
    while (length > 0) {
        const size_t room = HBS_LINK_PIECE_BYTES - link->frame_bytes;
        const size_t part = length < room ? length : room;
        if (link->frame_bytes == 0) {
            hbs_frame_begin(link, FRAME_DATA);
        }
        hbs_frame_add(link, piece, part);
        link->frame_bytes += part;
        if (part == room) {
            flush_output(link);
        }
        piece += part;
        length -= part;
    }
    return HBS_OK;
}

/* A piece that is not full is the last. */
static hbs_status link_refill(hbs_source *source)
{
    hbs_link_input *input = (hbs_link_input *)source;
    hbs_link *link = input->link;
    if (link->fault != FAULT_NONE) {
        return HBS_IO_FAILED;
    }
    if (input->ended) {
        return HBS_OK;
    }
    uint8_t need[1 + sizeof input->offset] = {input->name};
    hbs_store_le32(need + 1, input->offset);
    send_frame(link, FRAME_NEED, need, sizeof need);
    if (hbs_frame_receive(link, input) != FRAME_DATA) {
        link->fault = link->fault != FAULT_NONE ? link->fault : FAULT_OUT_OF_TURN;
        source->left = 0;
        return HBS_IO_FAILED;
    }
    input->offset += (uint32_t)source->left;
    input->ended = source->left < HBS_LINK_PIECE_BYTES;
    return HBS_OK;
}

static hbs_status rewind_input(hbs_source *source)
{
    hbs_link_input *input = (hbs_link_input *)source;
    input->offset = 0;
    input->ended = false;
    source->left = 0;
    return HBS_OK;
}

static void open_input(hbs_link *link, hbs_link_input *input, uint8_t name)
{
    input->source = (hbs_source){.refill = link_refill, .rewind = rewind_input};
    input->link = link;
    input->name = name;
    rewind_input(&input->source);
}

static void greet(hbs_link *link, const uint8_t nonce[NONCE_BYTES])
{
    static const uint8_t version = PROTOCOL_VERSION;
    hbs_frame_begin(link, FRAME_HELLO);
    hbs_frame_add(link, nonce, NONCE_BYTES);
    hbs_frame_add(link, &version, 1);
    for (const char *letter = link->scheme; *letter != '\0'; letter++) {
        hbs_frame_add(link, (const uint8_t *)letter, 1);
    }
    hbs_frame_end(link);
}

hbs_link_request hbs_link_listen(hbs_link *link)
{
    const hbs_source *payload = &link->message.source;
    for (;;) {
        const uint8_t kind = hbs_frame_receive(link, &link->message);
        if (link->fault != FAULT_NONE) {
            hbs_link_finish(link, HBS_IO_FAILED);
        } else if (kind == FRAME_HELLO && payload->left == NONCE_BYTES) {
            greet(link, payload->next);
        } else if (kind == FRAME_HELLO || kind == FRAME_DATA || payload->left != 0) {
            link->fault = FAULT_OUT_OF_TURN;
            hbs_link_finish(link, HBS_IO_FAILED);
        } else {
            link->output.write = link_write;
            open_input(link, &link->message, INPUT_MESSAGE);
            open_input(link, &link->signature, INPUT_SIGNATURE);
            return (hbs_link_request)kind;
        }
    }
}

void hbs_link_finish(hbs_link *link, hbs_status status)
{
    const uint8_t outcome[] = {(uint8_t)status, link->fault};
    link->fault = FAULT_NONE;
    send_frame(link, FRAME_END, outcome, sizeof outcome);
}

/* The key borrows the message's buffer. */
hbs_status hbs_link_read_key(hbs_link *link, uint8_t *key, size_t length)
{
    hbs_source *source = &link->message.source;
    open_input(link, &link->message, INPUT_KEY);
    hbs_status status = hbs_read(source, key, length);
    if (status == HBS_OK) {
        status = hbs_refill(source);
    }
    if (status == HBS_INVALID || (status == HBS_OK && source->left != 0)) {
        status = HBS_BAD_KEY;
    }
    if (status != HBS_OK) {
        hbs_wipe(key, length);
    }
    hbs_wipe(link->message.piece, sizeof link->message.piece);
    hbs_wipe_scratch();
    open_input(link, &link->message, INPUT_MESSAGE);
    return status;
}

hbs_status hbs_link_verify(hbs_link *link, const hbs_set *set, const uint8_t *public_key,
                           size_t public_key_bytes)
{
    hbs_verifier verifier;
    hbs_source *signature = &link->signature.source;
    hbs_status status =
        hbs_verify_begin(&verifier, set, public_key, public_key_bytes, NULL, signature);
    if (status == HBS_OK) {
        status = hbs_verify_message(&verifier, &link->message.source);
    }
    return status == HBS_OK ? hbs_verify_finish(&verifier, signature) : status;
}
