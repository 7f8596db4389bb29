#include "core/external.h"

#include "core/family.h"

/* Reads as many of the bytes that are left as the buffer takes. */
static hbs_status read_piece(const hbs_external *where, uint32_t offset, uint32_t left,
                             size_t *length)
{
    if (where->buffer_bytes == 0 || (left > 0 && left - 1 > UINT32_MAX - offset)) {
        return HBS_IO_FAILED;
    }
    size_t room = where->buffer_bytes - offset % where->buffer_bytes;
    *length = left < room ? left : room;
    return *length == 0 || where->read(offset, where->buffer, *length) == 0 ? HBS_OK
                                                                            : HBS_IO_FAILED;
}

static hbs_status refill(hbs_source *source)
{
    hbs_external_signature *self = (hbs_external_signature *)source;
    const hbs_external *where = self->where;
    size_t length = 0;
    hbs_status status = read_piece(where, where->signature_at + self->done,
                                   where->signature_bytes - self->done, &length);
    source->next = where->buffer;
    source->left = status == HBS_OK ? length : 0;
    self->done += (uint32_t)source->left;
    return status;
}

static hbs_status start_again(hbs_source *source)
{
    ((hbs_external_signature *)source)->done = 0;
    return HBS_OK;
}

void hbs_external_open(hbs_external_signature *signature, const hbs_external *where)
{
    *signature = (hbs_external_signature){{NULL, 0, refill, start_again}, where, 0};
}

hbs_status hbs_external_pass_message(hbs_external_signature *signature, hbs_consumer *consume,
                                     void *state)
{
    const hbs_external *where = signature->where;
    signature->done -= (uint32_t)signature->source.left;
    signature->source.left = 0;
    size_t length = 0;
    for (uint32_t done = 0; done < where->message_bytes; done += (uint32_t)length) {
        hbs_status status =
            read_piece(where, where->message_at + done, where->message_bytes - done, &length);
        if (status != HBS_OK) {
            return status;
        }
        consume(state, where->buffer, length);
    }
    return HBS_OK;
}

hbs_status hbs_verify_external(const hbs_set *const allowed[], size_t allowed_count,
                               const uint8_t *public_key, size_t public_key_bytes,
                               const hbs_external *where)
{
    hbs_status result = HBS_BAD_KEY;
    for (size_t i = 0; i < allowed_count && result != HBS_OK; i++) {
        hbs_verifier verifier;
        hbs_external_signature signature;
        hbs_external_open(&signature, where);
        hbs_status status = hbs_verify_begin(&verifier, allowed[i], public_key, public_key_bytes,
                                             NULL, &signature.source);
        if (status == HBS_OK) {
            status = hbs_external_pass_message(&signature, hbs_consume_for_verifier, &verifier);
        }
        if (status == HBS_OK) {
            status = hbs_verify_finish(&verifier, &signature.source);
        } else {
            hbs_verify_abandon(&verifier);
        }
        if (status != HBS_BAD_KEY && (result == HBS_BAD_KEY || status != HBS_INVALID)) {
            result = status;
        }
    }
    return result;
}
