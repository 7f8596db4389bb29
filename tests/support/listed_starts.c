/* Chain starts from a list, for the tests of hbs_fused's chains. */
#include "hash/bytes.h"
#include "hash/fused.h"

typedef struct {
    hbs_chain_starts starts;
    uint32_t n;
    struct {
        int32_t first;
        uint8_t value[32];
    } chains[];
} listed_starts;

/* Does all that the calling convention allows: it overwrites the stack below it, and traps unless
 * that is aligned. */
int fetch_listed(hbs_chain_starts *starts, hbs_tree *tree, uint32_t chain, uint8_t *value)
{
    const listed_starts *list = (listed_starts *)starts;
    uint64_t below[64];
    uintptr_t stack_pointer = 0;
    __asm__ volatile("mov %0, sp" : "=r"(stack_pointer) : "r"(below));
    if (tree == NULL || stack_pointer % 8 != 0) {
        __builtin_trap();
    }
    hbs_zero(below, sizeof below);
    hbs_copy(value, list->chains[chain].value, list->n);
    return list->chains[chain].first;
}
