/* Which sets filled in by hand are XMSS or XMSS^MT. */
#include "core/check.h"

#include "xmss/xmss.h"

#if !HBS_NAMED_SETS_ONLY

#define MOST_TOTAL_HEIGHT 63 /* so that a key's range fits 64 bits */
#define VARIANT_N 32

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* RFC 8391 and SP 800-208 number their sets from 1: each of these hashes with each shape. */
static const struct {
    uint32_t hash;
    uint8_t n;
} standard[] = {
    {HBS_EMPTY_SHA256, 32},   {HBS_EMPTY_SHA512, 64}, {HBS_EMPTY_SHAKE128, 32},
    {HBS_EMPTY_SHAKE256, 64}, {HBS_EMPTY_SHA256, 24}, {HBS_EMPTY_SHAKE256, 32},
    {HBS_EMPTY_SHAKE256, 24},
};

typedef struct {
    uint8_t total_height, levels;
} shape;

static const shape single[] = {{10, 1}, {16, 1}, {20, 1}};
static const shape multiple[] = {{20, 2}, {20, 4}, {40, 2}, {40, 4},
                                 {40, 8}, {60, 3}, {60, 6}, {60, 12}};

static bool is_the_set_of_its_oid(const hbs_set *set)
{
    uint32_t shapes = set->levels == 1 ? COUNT(single) : COUNT(multiple);
    uint32_t row = (set->type - 1) / shapes;
    shape named = (set->levels == 1 ? single : multiple)[(set->type - 1) % shapes];
    return row < COUNT(standard) && set->levels == named.levels &&
           xmss_total_height(set) == named.total_height && set->n == standard[row].n &&
           set->w[0] == XMSS_STANDARD_W && hbs_hash_is(set->hash, standard[row].hash);
}

static bool has_a_shape(const hbs_set *set)
{
    return hbs_has_levels(set) && xmss_total_height(set) <= MOST_TOTAL_HEIGHT &&
           set->fors_height == 0 && set->fors_trees == 0;
}

bool hbs_xmss_admits(const hbs_set *set)
{
    return has_a_shape(set) && set->suite == NULL &&
           (set->type >= HBS_FIRST_PRIVATE_CODE || is_the_set_of_its_oid(set)) &&
           hbs_kernel_agrees(set, &hbs_xmss_suite);
}

/* No standard's OID stands for a variant. */
bool hbs_xmss_variant_admits(const hbs_set *set)
{
    hbs_kind kind = hbs_kind_of(set);
    return (kind == HBS_KIND_XMSS_SIMPLE || kind == HBS_KIND_XMSS_CHACHA12) && has_a_shape(set) &&
           (kind == HBS_KIND_XMSS_SIMPLE ||
            (set->height[0] >= XMSS_BDS_K && set->w[0] == XMSS_STANDARD_W)) &&
           set->n == VARIANT_N && set->type >= HBS_FIRST_PRIVATE_CODE &&
           hbs_kernel_agrees(set, set->suite);
}

#endif
