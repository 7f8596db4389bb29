/* Which sets filled in by hand are LMS or HSS. */
#include "core/check.h"

#include "lms/lms.h"

#if !HBS_NAMED_SETS_ONLY

#define HEIGHTS 5 /* each hash has so many type codes of trees, */
#define WIDTHS 4  /* and so many of one-time keys */
#define LONGEST_N 32

/* RFC 8554 and RFC 9858, in the order of their type codes. */
#define FIRST_TYPE 5
#define FIRST_OTS_TYPE 1
static const struct {
    uint32_t hash;
    uint8_t n;
} standard[] = {
    {HBS_EMPTY_SHA256, 32},
    {HBS_EMPTY_SHA256, 24},
    {HBS_EMPTY_SHAKE256, 32},
    {HBS_EMPTY_SHAKE256, 24},
};

static bool is_private_run(uint32_t first, uint32_t count)
{
    return first >= HBS_FIRST_PRIVATE_CODE && first <= UINT32_MAX - (count - 1);
}

static bool codes_name_its_hash(const hbs_set *set)
{
    for (uint32_t i = 0; i < sizeof standard / sizeof *standard; i++) {
        if (set->type == FIRST_TYPE + i * HEIGHTS) {
            return set->ots_type == FIRST_OTS_TYPE + i * WIDTHS && set->n == standard[i].n &&
                   hbs_hash_is(set->hash, standard[i].hash);
        }
    }
    return is_private_run(set->type, HEIGHTS) && is_private_run(set->ots_type, WIDTHS);
}

static bool has_type_codes(uint32_t height, uint32_t w)
{
    return height > 0 && height <= HBS_TALLEST_TREE && (w == 1 || w == 2 || w == 4 || w == 8);
}

bool hbs_hss_admits(const hbs_set *set)
{
    if (set->levels == 0 || set->levels > HBS_MAX_HSS_LEVELS) {
        return false;
    }
    for (uint32_t level = 0; level < set->levels; level++) {
        if (!has_type_codes(set->height[level], set->w[level])) {
            return false;
        }
    }
    return hbs_lists_only(set, set->levels) && set->n <= LONGEST_N && set->suite == NULL &&
           set->fors_height == 0 && set->fors_trees == 0 && codes_name_its_hash(set) &&
           hbs_kernel_agrees(set, &hbs_lms_suite);
}

bool hbs_lms_admits(const hbs_set *set)
{
    return set->levels == 1 && hbs_hss_admits(set);
}

#endif
