/* The device's side of the serial protocol, which signs and verifies with no buffer for a message
 * or a signature. docs/reference/streaming.md has the frames; mupq/hbsm4/link is the host's side.
 */
#ifndef HBS_LINK_H
#define HBS_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hbs/set.h"
#include "hbs/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBS_LINK_PIECE_BYTES 512 /* the most that one frame carries */
#define HBS_LINK_CRC_BYTES 4

/* What a host may ask for. The other letters are the link's own. */
typedef enum {
    HBS_LINK_KEYGEN = 'G',     /* reads a seed as the key, and writes the public key */
    HBS_LINK_LOAD = 'L',       /* reads a secret key */
    HBS_LINK_PUBLIC_KEY = 'P', /* writes it */
    HBS_LINK_SIGN = 'S',       /* reads the message, and writes the signature */
    HBS_LINK_VERIFY = 'V'      /* reads the public key, the signature and the message */
} hbs_link_request;

typedef struct hbs_link hbs_link;

/* Bytes that the host holds. The members after the source are the library's. */
typedef struct {
    hbs_source source;
    hbs_link *link;
    uint32_t offset;
    uint8_t name;
    bool ended;
    uint8_t piece[HBS_LINK_PIECE_BYTES + HBS_LINK_CRC_BYTES];
} hbs_link_input;

/* Set the first four members, and the rest to zero. */
struct hbs_link {
    void (*send)(uint8_t byte);
    uint8_t (*receive)(void); /* waits for a byte */
    const char *scheme;       /* its name, which the host is told */
    hbs_sink output;          /* hbs_link_listen fills this in, and the two inputs */
    hbs_link_input message, signature;
    /* The rest is the library's. */
    uint32_t crc;       /* of the frame that is being sent */
    size_t frame_bytes; /* of output in that frame */
    uint8_t sent, received;
    uint8_t fault;
};

/* Waits for a request, which may be one that the caller does not know. The caller reads the inputs
 * and writes the output that it needs, and then calls hbs_link_finish. */
hbs_link_request hbs_link_listen(hbs_link *link);

/* Ends a request. If a frame went wrong, the host is told that too. */
void hbs_link_finish(hbs_link *link, hbs_status status);

/* Reads the request's key or seed, before any other input. HBS_BAD_KEY if it has another length. */
HBS_MUST_USE hbs_status hbs_link_read_key(hbs_link *link, uint8_t *key, size_t length);

/* Verifies the request's signature and message as they arrive. */
HBS_MUST_USE hbs_status hbs_link_verify(hbs_link *link, const hbs_set *set,
                                        const uint8_t *public_key, size_t public_key_bytes);

#ifdef __cplusplus
}
#endif

#endif
