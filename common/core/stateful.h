/* The signer that LMS, HSS, XMSS and XMSS^MT share: levels of trees, each signing the root below.
 * A family adds its secrets' derivation and its byte formats. */
#ifndef HBS_STATEFUL_H
#define HBS_STATEFUL_H

#include "core/family.h"
#include "core/key.h"
#include "core/traversal.h"

struct hbs_stateful {
    const hbs_traversal *traversal;
    /* Fills in all of tree but its leaf function, from the key's seed and the tree's position. */
    void (*open)(hbs_secret_tree *tree, const hbs_set *set, const uint8_t *seed, uint32_t level,
                 uint64_t number);
    void (*write_public_key)(const hbs_set *set, const uint8_t *seed, const uint8_t *root,
                             uint8_t *out);
    /* A tree's signature on the root of one below it: the signed public key of RFC 8554, or the
     * reduced signature of RFC 8391. It is made once and kept in the secret key. level is the
     * parent's. */
    size_t (*signed_root_bytes)(const hbs_set *set, uint32_t level);
    void (*write_signed_root)(hbs_level *parent, uint64_t child_number, const uint8_t *child_root,
                              hbs_writer *out);
    /* Writes the whole signature, and nothing before the message has been read. */
    HBS_MUST_USE hbs_status (*write_signature)(const hbs_key *key, hbs_level *bottom,
                                               uint64_t index, hbs_source *message,
                                               hbs_writer *out);
    /* Whether key generation builds the lower trees too. Otherwise the first signature does. */
    bool builds_all_levels;
    const hbs_suite *suite; /* what open hashes with. NULL: the set's */
};

/* Writes the authentication path of the leaf at hand. */
void hbs_level_write_path(hbs_level *level, hbs_writer *out);

/* Writes the given level's signature on the root below it. */
void hbs_write_kept_signed_root(const hbs_key *key, uint32_t level, hbs_writer *out);

/* The members of a stateful family's hbs_signing. sizes gives all but the secret key's. */
hbs_sizes hbs_stateful_sizes(const hbs_signer *signer, hbs_sizes sizes);
HBS_MUST_USE hbs_status hbs_stateful_keygen(const hbs_signer *signer, uint8_t *public_key,
                                            uint8_t *secret_key, const uint8_t *seed);
HBS_MUST_USE hbs_status hbs_stateful_sign(const hbs_signer *signer, uint8_t *secret_key,
                                          const hbs_context *context, hbs_source *message,
                                          hbs_sink *signature);
const uint8_t *hbs_stateful_public_key(const hbs_signer *signer, const uint8_t *secret_key);

#endif
