/* Verifies a message and a signature from standard input, as if they lay in external flash. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hbs.h"

#define CHECK(condition)                               \
    if (!(condition)) {                                \
        printf("line %d: %s\n", __LINE__, #condition); \
        exit(1);                                       \
    }
#define START 1001

static uint8_t flash[1 << 16], buffer[1 << 16];
static hbs_external where;
static unsigned reads, failing_read;

static int read_flash(uint32_t offset, void *out, size_t length)
{
    CHECK(length > 0 && offset >= START);
    CHECK(offset + length <= where.signature_at + where.signature_bytes);
    CHECK(offset / where.buffer_bytes == (offset + length - 1) / where.buffer_bytes);
    memset(out, 0xFF, where.buffer_bytes); /* as a driver that reads whole pages may */
    memcpy(out, flash + offset, length);
    return ++reads == failing_read;
}

static void expect(hbs_status status)
{
    reads = 0;
    CHECK(hbs_verify_keys_external(&where, 0, NULL) == status);
    reads = 0;
    CHECK((hbs_verify_hardened_external(&where) == HBS_ACCEPT) == (status == HBS_OK));
}

static uint32_t in_one_piece(uint32_t key, size_t told)
{
    hbs_source source = {flash + where.signature_at, where.signature_bytes, NULL, NULL};
    hbs_hardened_verifier verifier;
    hbs_verify_hardened_begin(&verifier, key, told, &source);
    hbs_verify_hardened_update(&verifier, flash + START, where.message_bytes);
    return hbs_verify_hardened_finish(&verifier, &source);
}

int main(int count, char **words)
{
    CHECK(count == 3 && fread(flash + START, 1, sizeof flash - START, stdin) > 0);
    const uint32_t bytes = (uint32_t)atol(words[1]), signature_bytes = (uint32_t)atol(words[2]);
    where = (hbs_external){read_flash, buffer, 0, START, bytes, START + bytes, signature_bytes};
    expect(HBS_IO_FAILED);
    for (where.buffer_bytes = 1; where.buffer_bytes < sizeof buffer; where.buffer_bytes *= 7) {
        expect(HBS_OK);
        flash[START] ^= 1;
        expect(HBS_INVALID);
        flash[START] ^= 1;
        where.signature_bytes++;
        expect(HBS_INVALID);
        where.signature_bytes--;
    }
    where.buffer_bytes = 1024;
    expect(HBS_OK);
    for (failing_read = reads; failing_read > 0; failing_read--) {
        expect(HBS_IO_FAILED);
    }
    CHECK(hbs_verify_keys_external(&where, 1, NULL) == HBS_INVALID);

    CHECK(hbs_verify_hardened(flash + START, bytes, flash + START + bytes, signature_bytes) ==
          HBS_ACCEPT);
    CHECK(in_one_piece(0, bytes) == HBS_ACCEPT);
    CHECK(in_one_piece(0, bytes + 1) != HBS_ACCEPT &&
          in_one_piece(HBS_KEY_COUNT, bytes) != HBS_ACCEPT);
    return 0;
}
