/* What the signers of all forms of XMSS share. They differ in how they open a tree and walk it. */
#ifndef HBS_XMSS_SIGN_H
#define HBS_XMSS_SIGN_H

#include "core/stateful.h"
#include "xmss/xmss.h"

/* Opens a tree, but for the way in which its secrets are fetched. */
void hbs_xmss_open_on(const hbs_suite *suite, hbs_secret_tree *tree, const hbs_set *set,
                      const uint8_t *seed, uint32_t level, uint64_t number);

hbs_sizes hbs_xmss_sizes(const hbs_signer *signer);
void hbs_xmss_write_public_key(const hbs_set *set, const uint8_t *seed, const uint8_t *root,
                               uint8_t *out);
size_t hbs_xmss_signed_root_bytes(const hbs_set *set, uint32_t level);
void hbs_xmss_write_signed_root(hbs_level *parent, uint64_t child_number, const uint8_t *child_root,
                                hbs_writer *out);
HBS_MUST_USE hbs_status hbs_xmss_write_signature(const hbs_key *key, hbs_level *bottom,
                                                 uint64_t index, hbs_source *message,
                                                 hbs_writer *out);

extern const hbs_traversal hbs_bds_traversal;

/* An hbs_signing, given its kind and the remaining members of its hbs_stateful. */
#define XMSS_SIGNING(of_kind, ...)                                                 \
    {                                                                              \
        .kind = (of_kind), .sizes = hbs_xmss_sizes, .keygen = hbs_stateful_keygen, \
        .sign = hbs_stateful_sign, .public_key = hbs_stateful_public_key,          \
        .stateful = &(const hbs_stateful)                                          \
        {                                                                          \
            .write_public_key = hbs_xmss_write_public_key,                         \
            .signed_root_bytes = hbs_xmss_signed_root_bytes,                       \
            .write_signed_root = hbs_xmss_write_signed_root,                       \
            .write_signature = hbs_xmss_write_signature, __VA_ARGS__               \
        }                                                                          \
    }

#endif
