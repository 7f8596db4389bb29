#include "ecdsa/select.h"

#include "ecdsa/number.h"

void hbs_select_entry(void *out, const void *table, size_t entries, size_t words, uint32_t index)
{
    uint32_t *found = out;
    const uint32_t *next = table;
    for (uint32_t entry = 0; entry < entries; entry++) {
        p256_mask wanted = p256_mask_of(p256_top_bit((entry ^ index) - 1));
        for (size_t i = 0; i < words; i++) {
            found[i] = (entry == 0 ? 0 : found[i]) | (*next++ & wanted);
        }
    }
}
