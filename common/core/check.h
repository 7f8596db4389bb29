/* What the families share to check a set that was filled in by hand. */
#ifndef HBS_CHECK_H
#define HBS_CHECK_H

#include "core/family.h"
#include "core/tree.h"

/* RFC 8554, section 8, and RFC 8391, section 8, leave the type codes from here up to private use.
 */
#define HBS_FIRST_PRIVATE_CODE 0xDDDDDDDDU

/* The standards' hashes, each by the first word of its digest of the empty string. */
#define HBS_EMPTY_SHA256 0xe3b0c442U
#define HBS_EMPTY_SHA512 0xcf83e135U
#define HBS_EMPTY_SHAKE128 0x7f9c2ba4U
#define HBS_EMPTY_SHAKE256 0x46b9dd2bU

/* Tells a hash by what it computes. So a caller's own SHA-256 passes, and no hash is linked only to
 * compare addresses with it. */
bool hbs_hash_is(const hbs_hash *hash, uint32_t empty_digest);

/* Whether the set gives no height and no width past its first count. */
bool hbs_lists_only(const hbs_set *set, uint32_t count);

#define HBS_TALLEST_TREE 25
#define HBS_WIDEST_DIGIT 8

/* Whether it is a hypertree of like levels, with a height and a width that the library can take. */
bool hbs_has_levels(const hbs_set *set);

/* For a family with one set: whether this has its numbers, and neither suite nor kernel. */
bool hbs_is_fixed_set(const hbs_set *set, const hbs_set *numbers);

/* Whether the set's fused kernel, if it has one, takes a step of a chain as the suite does. The
 * rest of the set must have been checked. */
bool hbs_kernel_agrees(const hbs_set *set, const hbs_suite *suite);

#endif
