/* Parameter sets, and the results of every call. */
#ifndef HBS_SET_H
#define HBS_SET_H

#include <stdint.h>

#include "hbs/compiler.h"
#include "hbs/hash.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HBS_OK = 0,
    HBS_INVALID = 1,        /* the signature is not one of this message under this key and set */
    HBS_BAD_ARGUMENT = 2,   /* the call itself is wrong, or its set or signer is */
    HBS_BAD_KEY = 3,        /* the key is damaged, or belongs to another set */
    HBS_KEY_EXHAUSTED = 4,  /* every one-time key is used */
    HBS_IO_FAILED = 5,      /* a source or a sink failed */
    HBS_RANDOM_FAILED = 6,  /* the random generator failed */
    HBS_STORE_FAILED = 7,   /* the index could not be read or made durable */
    HBS_CHECK_FAILED = 8,   /* the new signature did not verify, and was withheld */
    HBS_MESSAGE_CHANGED = 9 /* two passes over the message read different bytes */
} hbs_status;

#define HBS_MAX_HSS_LEVELS 8 /* RFC 8554, section 6 */

typedef struct hbs_family hbs_family; /* how a signature is laid out and verified */
typedef struct hbs_suite hbs_suite;   /* how chains, leaves and nodes are made from a hash */
typedef struct hbs_fused hbs_fused;   /* a tuned stand-in for one suite on one hash */

/* A parameter set. Name one from hbs/sets.h or from an export. One that is filled in by hand, or
 * copied, is checked at every call, and is HBS_BAD_ARGUMENT unless its members belong together. */
typedef struct hbs_set {
    const hbs_family *family;
    const hbs_suite *suite; /* NULL in a family that has only one */
    const hbs_hash *hash;
    const hbs_fused *fused; /* NULL: the suite's own C does the work */
    uint32_t type;          /* XMSS: the OID. SLH-DSA: its last arc. LMS: the code of height 5 */
    uint32_t ots_type;      /* LMS: the type code of W = 1 */
    uint8_t n;              /* bytes of a node */
    uint8_t levels;         /* trees from the root to the message */
    uint8_t fors_height;    /* SLH-DSA: a */
    uint8_t fors_trees;     /* SLH-DSA: k */
    /* Height and bits per Winternitz digit of each tree, top first. Only HSS has more than one. */
    uint8_t height[HBS_MAX_HSS_LEVELS];
    uint8_t w[HBS_MAX_HSS_LEVELS];
    const struct hbs_set *named; /* a generated set's own address. Otherwise leave it NULL */
    uint8_t tier_height;         /* of a stateful signer's traversal. 0 means 5 */
} hbs_set;

extern const hbs_family hbs_lms, hbs_hss, hbs_xmss, hbs_xmss_variant, hbs_slhdsa, hbs_sphincs256;
extern const hbs_suite hbs_xmss_simple_suite, hbs_xmss_chacha12_suite;
extern const hbs_suite hbs_slhdsa_sha2_suite, hbs_slhdsa_shake_suite;

#ifdef __cplusplus
}
#endif

#endif
