/* Reads a table by a secret index, in a flavour's select.S or its twin portable/select.c. */
#ifndef HBS_ECDSA_SELECT_H
#define HBS_ECDSA_SELECT_H

#include <stddef.h>
#include <stdint.h>

#define SELECT_ENTRIES_AT_ONCE 4
#define SELECT_WORDS_AT_ONCE 8

/* Reads every entry, and keeps one. The numbers of entries, at most 32, and of words in each are
 * multiples of those above. out is no part of the table. */
void hbs_select_entry(void *out, const void *table, size_t entries, size_t words, uint32_t index);

#endif
