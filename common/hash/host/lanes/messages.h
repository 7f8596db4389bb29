/* One message in each lane, all of one length. A message stays after it is hashed, so the next of a
 * chain replaces only the words that differ, and others go back to a prefix that they share. */
#include "hash/bytes.h"
#include "hash/host/lanes/hashes.h"
#include "hash/sha2_buffer.h"

/* The longest that is never cut is XMSS's H on SHA-512: two blocks, and one of padding. */
#define MESSAGE_WORDS (3 * HBS_SHA512_BLOCK_BYTES / 4)

typedef struct {
    hash_state state; /* after the blocks that are no longer in words */
    vector words[MESSAGE_WORDS];
    const lanes_hash *hash;
    size_t compressed, length, prefix_length, padded_length; /* bytes; all but the first in words */
} message;

static void begin(message *m, const lanes_hash *hash)
{
    m->hash = hash;
    m->compressed = m->length = m->prefix_length = 0;
    hash->init(&m->state);
}

/* Overwrites whole words' worth of bytes, from any byte on. */
HBS_ALWAYS_INLINE static inline void replace(message *m, size_t at, const vector *words,
                                             size_t count)
{
    vector *to = m->words + at / 4;
    uint32_t bits = 8 * (at % 4);
    if (bits == 0) {
        for (size_t i = 0; i < count; i++) {
            to[i] = words[i];
        }
        return;
    }
    vector carry = to[0] & ~(UINT32_MAX >> bits);
    for (size_t i = 0; i < count; i++) {
        to[i] = carry | words[i] >> bits;
        carry = words[i] << (32 - bits);
    }
    to[count] = carry | (to[count] & UINT32_MAX >> bits);
}

static void add(message *m, const vector *words, size_t count)
{
    replace(m, m->length, words, count);
    m->length += 4 * count;
}

/* Of one to four bytes. */
static inline void add_number(message *m, vector number, size_t bytes)
{
    number <<= (uint32_t)(32 - 8 * bytes);
    replace(m, m->length, &number, 1);
    m->length += bytes;
}

/* The same in every lane, or zeros if bytes is NULL. length is a multiple of 4. */
static void add_bytes(message *m, const uint8_t *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += 4) {
        add_number(m, all(bytes == NULL ? 0 : hbs_load_be32(bytes + at)), 4);
    }
}

/* Compresses every whole block, and keeps what is left as the prefix that `restart` goes back to.
 */
static void cut(message *m)
{
    size_t block = m->hash->block_bytes;
    for (; m->length >= block; m->length -= block, m->compressed += block) {
        m->hash->compress(m->hash, &m->state, &m->state, m->words);
        for (size_t i = block / 4; 4 * i < m->length; i++) {
            m->words[i - block / 4] = m->words[i];
        }
    }
    m->prefix_length = m->length;
}

static inline void restart(message *m)
{
    m->length = m->prefix_length;
}

/* FIPS 180-4, section 5.1; FIPS 202, appendix B.2. */
static void pad(message *m)
{
    const lanes_hash *hash = m->hash;
    bool is_sponge = hash->length_bytes == 0;
    size_t length = m->length, end = hash->block_bytes;
    while (end <= length + hash->length_bytes) {
        end += hash->block_bytes;
    }
    uint32_t bits = 8 * (length % 4),
             first = is_sponge ? HBS_SUFFIX_SHAKE : SHA2_FIRST_PADDING_BYTE;
    m->words[length / 4] = (m->words[length / 4] & ~(UINT32_MAX >> bits)) | first << (24 - bits);
    for (size_t i = length / 4 + 1; i < end / 4; i++) {
        m->words[i] = all(0);
    }
    m->words[end / 4 - 1] |=
        is_sponge ? HBS_SPONGE_LAST_BIT : 8 * (uint32_t)(m->compressed + length);
    m->padded_length = end;
}

/* Of a padded message. */
static inline void digest(const message *m, vector *out, size_t words)
{
    const lanes_hash *hash = m->hash;
    hash_state state;
    hash->compress(hash, &state, &m->state, m->words);
    for (size_t at = hash->block_bytes; at < m->padded_length; at += hash->block_bytes) {
        hash->compress(hash, &state, &state, m->words + at / 4);
    }
    hash->output(&state, out, words);
}

static void finish(message *m, vector *out, size_t words)
{
    pad(m);
    digest(m, out, words);
}
