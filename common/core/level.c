/* The trees of one level of a stateful key. */
#include "core/stateful.h"

hbs_secret_tree *hbs_level_select(hbs_level *level, uint64_t number)
{
    if (level->open.leaf == NULL || level->open_number != number) {
        const hbs_signer *signer = level->signer;
        signer->signing->stateful->open(&level->open, signer->set, level->seed, level->level,
                                        number);
        level->open.leaf = hbs_secret_leaf;
        level->open_number = number;
        hbs_wipe_scratch();
    }
    return &level->open;
}

bool hbs_level_has_next(const hbs_level *level)
{
    const hbs_set *set = level->signer->set;
    uint32_t above = hbs_height_from(set, 0) - hbs_height_from(set, level->level);
    return above >= 64 || (level->number + 1) >> above == 0;
}

void hbs_level_node(hbs_level *level, uint64_t number, uint32_t height, uint32_t index,
                    uint8_t *out)
{
    hbs_node_cache *cache = level->signer->cache;
    hbs_node_name name = {number, level->level, height, index, 0};
    if (cache == NULL || !cache->find(cache, &name, out)) {
        hbs_subtree(hbs_level_select(level, number), height, index, out);
    }
}

void hbs_level_write_path(hbs_level *level, hbs_writer *out)
{
    const hbs_signer *signer = level->signer;
    uint8_t sibling[HBS_MAX_N];
    for (uint32_t height = 0; height < hbs_level_height(signer->set, level->level); height++) {
        signer->signing->stateful->traversal->sibling(level, height, sibling);
        hbs_write(out, sibling, signer->set->n);
    }
}
