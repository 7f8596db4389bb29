/* The secret key of a stateful family, and the rule that guards its index.
 * docs/reference/library.md gives the format: the essential part, which cannot be computed again,
 * and then traversal state, which can. */
#ifndef HBS_KEY_H
#define HBS_KEY_H

#include "hbs/sign.h"

#define HBS_KEY_HEADER_BYTES 20 /* format tag, first unused index, end of the range */
#define HBS_CHECKSUM_BYTES 16

/* A view of a secret key's bytes. */
typedef struct {
    const hbs_signer *signer;
    uint8_t *essential;
    const uint8_t *seed;
    uint8_t *public_key;
    uint8_t *state;
    size_t state_bytes; /* without its checksum */
} hbs_key;

static inline size_t hbs_essential_bytes(const hbs_sizes *sizes)
{
    return HBS_KEY_HEADER_BYTES + sizes->seed + sizes->public_key + HBS_CHECKSUM_BYTES;
}

/* The total height of the trees at and below a level. */
uint32_t hbs_height_from(const hbs_set *set, uint32_t level);

hbs_key hbs_key_view(const hbs_signer *signer, const uint8_t *secret_key);

/* Starts a key with every index unused and no traversal state. The caller writes the public key,
 * and seals the essential part and the state. */
void hbs_key_create(const hbs_key *key, const uint8_t *seed);

void hbs_key_seal_essential(const hbs_key *key);
void hbs_key_seal_state(const hbs_key *key);
bool hbs_key_state_is_intact(const hbs_key *key);

/* Takes the next index out of the key, once the store has durably passed it. */
HBS_MUST_USE hbs_status hbs_key_reserve(const hbs_key *key, uint64_t *index);

#endif
