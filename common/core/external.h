/* An hbs_external's signature as a source, and its message in pieces, through their one buffer. */
#ifndef HBS_EXTERNAL_H
#define HBS_EXTERNAL_H

#include "core/stream.h"

typedef struct {
    hbs_source source; /* first, so that the callbacks find the rest */
    const hbs_external *where;
    uint32_t done; /* the bytes of the signature that have been in the buffer */
} hbs_external_signature;

void hbs_external_open(hbs_external_signature *signature, const hbs_external *where);

/* The signature afterwards goes on from where it was. */
HBS_MUST_USE hbs_status hbs_external_pass_message(hbs_external_signature *signature,
                                                  hbs_consumer *consume, void *state);

#endif
