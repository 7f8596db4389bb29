/* Runs a process of cli/_token.py, which describes the requests, so that no secret key enters the
 * calling program. The caller holds the module's lock. */
#ifndef HBSM4_PROCESS_H
#define HBSM4_PROCESS_H

#include <stdio.h>

#include "cryptoki.h"

enum {
    MAX_PIN_BYTES = 1024
};

typedef struct {
    word *words; /* the status, and then the result */
    size_t count;
} answer;

/* The program that loads the module may have functions of these names. */
#pragma GCC visibility push(hidden)

/* HBSM4_TOKEN, or NULL if that is no folder. */
char *folder(void);

/* Each later process gets this PIN, of at most MAX_PIN_BYTES. The last one is erased. */
void keep_pin(const byte *pin, word length);

/* A failure to write stays with the stream, and ask() finds it. */
void put(FILE *request, word tag, const void *value, word length);

/* Closes the request. The caller frees the answer's words, whatever the status. */
word ask(char *job, FILE *request, answer *got);

word ask_for_bytes(char *job, FILE *request, void *result, size_t length);

#pragma GCC visibility pop

#endif
