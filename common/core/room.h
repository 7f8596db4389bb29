/* Whether a set fits the buffers that hbs/limits.h gives an hbs_tree. */
#ifndef HBS_ROOM_H
#define HBS_ROOM_H

#include "core/tree.h"

/* A tree's buffers are whole 64-bit words. */
#define HBS_ROOM_OF(bytes) ((size_t)(bytes) / 8 * 8)

/* suite may be NULL, for a set that has none or whose suite caches nothing. */
static inline bool hbs_tree_has_room(const hbs_set *set, const hbs_suite *suite)
{
    if (set->fused != NULL && set->fused->prepared_bytes > HBS_ROOM_OF(HBS_MAX_PREPARED_BYTES)) {
        return false;
    }
    return suite == NULL || suite->prefix_bytes == NULL ||
           suite->prefix_bytes(set) <= HBS_ROOM_OF(HBS_MAX_PREFIX_BYTES);
}

#endif
