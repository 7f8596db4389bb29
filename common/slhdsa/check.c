/* A set filled in by hand is SLH-DSA if it is the one of FIPS 205 that its type names, or has a
 * private type and a shape that the library can take. */
#include "core/check.h"

#include "slhdsa/slhdsa.h"

#if !HBS_NAMED_SETS_ONLY

#define W 4

/* Table 2, in the order of the OIDs: first with SHA-2, and then with SHAKE. */
static const struct {
    uint8_t n, levels, height, fors_height, fors_trees;
} shapes[] = {
    {16, 7, 9, 12, 14}, {16, 22, 3, 6, 33}, {24, 7, 9, 14, 17},
    {24, 22, 3, 8, 33}, {32, 8, 8, 14, 22}, {32, 17, 4, 9, 35},
};
#define SHAPES (sizeof shapes / sizeof *shapes)
#define FIRST_TYPE 20 /* a type is the last arc of the OID: RFC 9909 */

#define LONGEST_N 32
#define TREE_BITS 64 /* section 4.2 leaves more, but the compressed address has eight bytes */
#define INDEX_BITS 32

/* The SHA-2 suite's prefix is one state if the set's hash is the very SHA-256 that it uses for F,
 * as it must be in category 1. */
static bool has_the_hashes_of_sha2(const hbs_set *set)
{
    return set->n == SLH_CATEGORY_1_N ? set->suite->prefix_bytes(set) == set->hash->state_bytes
                                      : hbs_hash_is(set->hash, HBS_EMPTY_SHA512);
}

static bool is_the_set_of_its_type(const hbs_set *set)
{
    size_t number = set->type - FIRST_TYPE, row = number % SHAPES;
    return number < 2 * SHAPES && slh_uses_sha2(set) == (number < SHAPES) &&
           (slh_uses_sha2(set) || hbs_hash_is(set->hash, HBS_EMPTY_SHAKE256)) &&
           set->n == shapes[row].n && set->levels == shapes[row].levels &&
           set->height[0] == shapes[row].height && set->fors_height == shapes[row].fors_height &&
           set->fors_trees == shapes[row].fors_trees && set->w[0] == W;
}

static bool has_a_shape(const hbs_set *set)
{
    return set->n <= LONGEST_N && hbs_has_levels(set) && set->fors_trees > 0 &&
           set->fors_height > 0 && set->fors_height <= HBS_TALLEST_TREE &&
           (uint64_t)set->fors_trees << set->fors_height <= UINT64_C(1) << INDEX_BITS &&
           (set->levels - 1U) * set->height[0] <= TREE_BITS;
}

bool hbs_slhdsa_admits(const hbs_set *set)
{
    return hbs_kind_of(set) == HBS_KIND_SLHDSA && has_a_shape(set) &&
           (set->type >= HBS_FIRST_PRIVATE_CODE || is_the_set_of_its_type(set)) &&
           (!slh_uses_sha2(set) || has_the_hashes_of_sha2(set)) &&
           hbs_kernel_agrees(set, set->suite);
}

#endif
