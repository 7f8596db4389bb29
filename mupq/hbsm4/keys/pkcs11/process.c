/* PYTHON is the interpreter that has hbsm4. */
#define _POSIX_C_SOURCE 200809L
#include "process.h"

#include <errno.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PIN_VARIABLE "HBSM4_PASSPHRASE="

extern char **environ;
static char pin_setting[sizeof PIN_VARIABLE + MAX_PIN_BYTES] = PIN_VARIABLE;

char *folder(void)
{
    struct stat about;
    char *name = getenv("HBSM4_TOKEN");
    return name && stat(name, &about) == 0 && S_ISDIR(about.st_mode) ? name : NULL;
}

void keep_pin(const byte *pin, word length)
{
    char *value = pin_setting + sizeof PIN_VARIABLE - 1;
    memset(value, 0, MAX_PIN_BYTES);
    memcpy(value, pin, length);
}

void put(FILE *request, word tag, const void *value, word length)
{
    word header[] = {tag, value ? length : 0};
    if (request && fwrite(header, sizeof header, 1, request) == 1 && header[1]) {
        (void)fwrite(value, 1, length, request);
    }
}

/* The PIN goes in the environment, which other users cannot read. The program's own does not. */
static bool run(char *job, FILE *in, FILE *out)
{
    size_t count = 0, kept = 0;
    while (environ[count]) {
        count++;
    }
    char *variables[count + 2];
    for (size_t i = 0; i < count; i++) {
        if (strncmp(environ[i], PIN_VARIABLE, sizeof PIN_VARIABLE - 1) != 0) {
            variables[kept++] = environ[i];
        }
    }
    variables[kept++] = pin_setting;
    variables[kept] = NULL;

    char *words[] = {PYTHON, "-P", "-m", "hbsm4.cli._token", job, folder(), NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return false;
    }
    bool started = posix_spawn_file_actions_adddup2(&actions, fileno(in), 0) == 0 &&
                   posix_spawn_file_actions_adddup2(&actions, fileno(out), 1) == 0 &&
                   posix_spawn(&child, PYTHON, &actions, NULL, words, variables) == 0;
    posix_spawn_file_actions_destroy(&actions);
    while (started && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return started;
}

word ask(char *job, FILE *request, answer *got)
{
    word status = folder() ? CKR_DEVICE_ERROR : CKR_TOKEN_NOT_PRESENT;
    FILE *out = tmpfile();
    struct stat about;
    *got = (answer){NULL, 0};
    if (folder() && out && request && fflush(request) == 0 && !ferror(request) &&
        lseek(fileno(request), 0, SEEK_SET) == 0 && run(job, request, out) &&
        fstat(fileno(out), &about) == 0 && fseek(out, 0, SEEK_SET) == 0) {
        size_t count = (size_t)about.st_size / sizeof(word);
        word *words = got->words = calloc(count + 1, sizeof(word));
        /* The last word counts the others, so an answer that was cut short is known. */
        if (words && count > 1 && fread(words, sizeof(word), count, out) == count &&
            words[count - 1] == count - 1) {
            got->count = count - 1;
            status = words[0];
        }
    }
    (void)(request && fclose(request));
    (void)(out && fclose(out));
    return status;
}

word ask_for_bytes(char *job, FILE *request, void *result, size_t length)
{
    answer got;
    word status = ask(job, request, &got);
    if (status == CKR_OK && (got.count - 1) * sizeof(word) < length) {
        status = CKR_DEVICE_ERROR;
    }
    if (status == CKR_OK && length) {
        memcpy(result, got.words + 1, length);
    }
    free(got.words);
    return status;
}
