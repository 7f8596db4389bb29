/* Bytes that arrive or leave in pieces. */
#ifndef HBS_STREAM_H
#define HBS_STREAM_H

#include <stddef.h>
#include <stdint.h>

#include "hbs/set.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes to read. For bytes in memory, set next and left, and leave the callbacks NULL. To give the
 * callbacks a context, make this the first member of a larger struct. */
typedef struct hbs_source {
    const uint8_t *next;
    size_t left;
    /* Called when left is 0: points next and left at a piece of any size. left stays 0 at the end.
     * The piece must stay readable until the next call. */
    HBS_MUST_USE hbs_status (*refill)(struct hbs_source *source);
    /* Goes back to the first byte. A signer calls it before each pass over a message. A verifier
     * calls it only for an HSS signature whose upper levels do not come in one piece, because there
     * each child key follows the signature on it. */
    HBS_MUST_USE hbs_status (*rewind)(struct hbs_source *source);
} hbs_source;

/* A message and a signature in memory that the processor cannot address. */
typedef struct {
    /* Returns 0 once it has filled the buffer. It is asked for no byte outside the two, and never
     * for bytes on both sides of a multiple of buffer_bytes. */
    int (*read)(uint32_t offset, void *buffer, size_t length);
    uint8_t *buffer;
    size_t buffer_bytes; /* any size but 0 */
    uint32_t message_at, message_bytes;
    uint32_t signature_at, signature_bytes;
} hbs_external;

/* Takes a signature as it is made. */
typedef struct hbs_sink {
    HBS_MUST_USE hbs_status (*write)(struct hbs_sink *sink, const uint8_t *piece, size_t length);
} hbs_sink;

#ifdef __cplusplus
}
#endif

#endif
