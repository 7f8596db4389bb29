/* LMS and HSS (RFC 8554, RFC 9858): what verification and signing share. */
#ifndef HBS_LMS_H
#define HBS_LMS_H

#include "core/tree.h"
#include "hbs/verify.h"

#define LMS_I_BYTES 16
#define LMS_NUMBER_BYTES 4 /* u32str of section 3.1.2: a type code, q, or a count of levels */

/* An LMS public key: its type, its LM-OTS type, I and the root (section 5.3). HSS puts the number
 * of levels before it. */
#define LMS_KEY_OTS_TYPE_AT LMS_NUMBER_BYTES
#define LMS_KEY_I_AT (LMS_KEY_OTS_TYPE_AT + LMS_NUMBER_BYTES)
#define LMS_KEY_ROOT_AT (LMS_KEY_I_AT + LMS_I_BYTES)
#define HSS_KEY_HEADER_BYTES (HBS_BARE_LMS ? 0 : LMS_NUMBER_BYTES)

/* An LMS signature: q, the LM-OTS type, C, the chains, its type and the path (section 5.4). HSS
 * puts the number of signed keys before the first. */
#define LMS_SIGNATURE_OTS_TYPE_AT LMS_NUMBER_BYTES
#define LMS_SIGNATURE_C_AT (LMS_SIGNATURE_OTS_TYPE_AT + LMS_NUMBER_BYTES)
#define HSS_SIGNATURE_HEADER_BYTES LMS_NUMBER_BYTES

/* Domain separators (section 7.1). */
#define LMS_D_PBLC 0x8080
#define LMS_D_MESG 0x8181
#define LMS_D_LEAF 0x8282
#define LMS_D_INTR 0x8383

/* A set's numbers, which are constants where hbs/limits.h names the image's only LMS set. */
static inline uint32_t lms_n(const hbs_set *set)
{
    return HBS_ONLY_W != 0 ? HBS_MAX_N : set->n;
}

static inline uint32_t lms_levels(const hbs_set *set)
{
    return HBS_ONLY_W != 0 ? 1 : set->levels;
}

static inline uint32_t lms_height(const hbs_set *set, uint32_t level)
{
    return HBS_ONLY_W != 0 ? HBS_MAX_HEIGHT : set->height[level];
}

static inline uint32_t lms_w(const hbs_set *set, uint32_t level)
{
    return HBS_ONLY_W != 0 ? HBS_ONLY_W : set->w[level];
}

/* Each hash has a run of type codes: for the heights 5, 10 ... 25, and for W = 1, 2, 4, 8. Any
 * other height goes into the second byte of the run's first code, in the range for private use. */
#define LMS_HEIGHT_STEP 5
#define LMS_PRIVATE_USE 0xE0000000U

static inline uint32_t lms_tree_type(const hbs_set *set, uint32_t level)
{
    uint32_t height = lms_height(set, level), steps = height / LMS_HEIGHT_STEP;
    return steps * LMS_HEIGHT_STEP == height ? set->type + steps - 1
                                             : (set->type | LMS_PRIVATE_USE) + (height << 8);
}

static inline uint32_t lms_ots_type(const hbs_set *set, uint32_t level)
{
    uint32_t w = lms_w(set, level);
    return set->ots_type + (w >> 1) - (w >> 3); /* log2 of 1, 2, 4 or 8 */
}

static inline size_t lms_signature_bytes(const hbs_set *set, uint32_t level)
{
    size_t nodes = 1 + hbs_chain_count(set->n, set->w[level]) + set->height[level];
    return LMS_SIGNATURE_C_AT + nodes * set->n + LMS_NUMBER_BYTES;
}

/* Starts H(I || u32str(number) || u16str(domain) || ...), the form of every hash in LMS. */
void hbs_lms_hash_start(const hbs_hash *hash, void *state, const uint8_t id[LMS_I_BYTES],
                        uint32_t number, uint32_t domain);

extern const hbs_suite hbs_lms_suite;

bool hbs_lms_admits(const hbs_set *set);
bool hbs_hss_admits(const hbs_set *set);

/* Reads a number, which must be this one. */
HBS_MUST_USE hbs_status hbs_lms_expect(hbs_source *signature, uint32_t number);

/* Reads one level's signature from its chains on, and checks that it leads from the message hashed
 * so far to the root. verifier->kept holds I and the root, and verifier->index q. The flavours
 * differ: small/ needs neither core/tree.c nor the suite. */
HBS_MUST_USE hbs_status hbs_lms_check_root(hbs_verifier *verifier, hbs_source *signature,
                                           uint32_t level);

#endif
