#include "core/check.h"

#include "hash/bytes.h"

#if !HBS_NAMED_SETS_ONLY

#define LARGEST_N 64 /* RFC 8391, section 5 */
#define SHORT_DIGEST_BYTES 32

/* Every hash gives 32 bytes, and one that gives 64 has a state of twice its digest. */
static bool gives_nodes_of(const hbs_hash *hash, size_t n)
{
    return hash->init != NULL && hash->absorb != NULL && hash->finish != NULL &&
           hash->state_bytes >= (n > SHORT_DIGEST_BYTES ? 2 * n : 1);
}

bool hbs_set_is_sound(const hbs_set *set)
{
    return (set->n == 16 || set->n == 24 || set->n == 32 || set->n == LARGEST_N) &&
           gives_nodes_of(set->hash, set->n) && set->family->admits != NULL &&
           set->family->admits(set);
}

bool hbs_hash_is(const hbs_hash *hash, uint32_t empty_digest)
{
    hbs_hash_state state;
    uint8_t digest[sizeof empty_digest];
    hash->init(&state);
    hash->finish(&state, digest, sizeof digest);
    return hbs_load_be32(digest) == empty_digest;
}

bool hbs_lists_only(const hbs_set *set, uint32_t count)
{
    for (uint32_t level = count; level < HBS_MAX_HSS_LEVELS; level++) {
        if (set->height[level] != 0 || set->w[level] != 0) {
            return false;
        }
    }
    return true;
}

bool hbs_has_levels(const hbs_set *set)
{
    return set->levels > 0 && set->height[0] > 0 && set->height[0] <= HBS_TALLEST_TREE &&
           set->w[0] > 0 && set->w[0] <= HBS_WIDEST_DIGIT && hbs_lists_only(set, 1) &&
           set->ots_type == 0;
}

bool hbs_is_fixed_set(const hbs_set *set, const hbs_set *numbers)
{
    return set->suite == NULL && set->fused == NULL && set->type == 0 && set->ots_type == 0 &&
           set->fors_height == 0 && set->fors_trees == 0 && set->n == numbers->n &&
           set->levels == numbers->levels && set->height[0] == numbers->height[0] &&
           set->w[0] == numbers->w[0] && hbs_lists_only(set, 1);
}

/* The seed and the value are long enough for a kernel of any set. The numbers are arbitrary, but
 * differ, so that two layouts of an address cannot agree. */
static void take_a_step(const hbs_set *set, const hbs_suite *suite, uint8_t value[LARGEST_N])
{
    uint8_t seed[LARGEST_N];
    hbs_hash_state work;
    hbs_tree tree;
    for (size_t i = 0; i < LARGEST_N; i++) {
        seed[i] = (uint8_t)~i;
        value[i] = (uint8_t)i;
    }
    hbs_tree_init(&tree, set, suite, &work, seed);
    hbs_tree_open(&tree, 0, 0);
    hbs_tree_open_leaf(&tree, 1);
    hbs_chain(&tree, value, 2, 3, 1);
}

bool hbs_kernel_agrees(const hbs_set *set, const hbs_suite *suite)
{
    if (set->fused == NULL) {
        return true;
    }
    hbs_set plain = *set;
    plain.fused = NULL;
    if (set->fused->chain == NULL || !hbs_tree_has_room(set, suite) ||
        !hbs_tree_has_room(&plain, suite)) {
        return false;
    }
    uint8_t expected[LARGEST_N], found[LARGEST_N];
    take_a_step(&plain, suite, expected);
    take_a_step(set, suite, found);
    return hbs_equal(expected, found, LARGEST_N);
}

#endif
