/* What a sector of the log holds, and where. docs/reference/flash-store.md has the format. */
#ifndef HBS_STORE_SLOTS_H
#define HBS_STORE_SLOTS_H

#include "store/units.h"

#define HBS_KEY_SECTOR 0
#define HBS_FIRST_LOG_SECTOR 1

/* A slot is written from left to right:  begun | record | the record again | done  */
enum {
    HBS_RECORD_BYTES = 16,
    HBS_BEGUN_AT = 0,
    HBS_FIRST_COPY_AT = HBS_BEGUN_AT + HBS_FLASH_UNIT_BYTES,
    HBS_SECOND_COPY_AT = HBS_FIRST_COPY_AT + HBS_RECORD_BYTES,
    HBS_DONE_AT = HBS_SECOND_COPY_AT + HBS_RECORD_BYTES,
    HBS_SLOT_BYTES = HBS_DONE_AT + HBS_FLASH_UNIT_BYTES
};

/* Serials start at 1, so 0 stands for no record. */
typedef struct {
    uint64_t index;
    uint32_t serial;
} hbs_record;

uint32_t hbs_slots_in(const hbs_flash *flash);

/* The slots that take records. */
uint32_t hbs_usable_slots_in(const hbs_flash *flash);

uint32_t hbs_slot_at(const hbs_flash *flash, uint32_t sector, uint32_t slot);

hbs_record hbs_record_read(hbs_flash *flash, uint32_t offset);
bool hbs_record_write(hbs_flash *flash, uint32_t offset, hbs_record record);

/* The record that each of a slot's two copies is one bit away from, if there is one. */
hbs_record hbs_record_repair(hbs_flash *flash, uint32_t slot_at);

/* Overwrites a copy with marks, so that it never reads as valid. */
bool hbs_record_spoil(hbs_flash *flash, uint32_t offset);

/* The rescue copy is a sector's first record once more, with a whole unit for each bit. As it is
 * made of marks, it can be written again after any cut, even in a half-erased sector. */
hbs_record hbs_rescue_read(hbs_flash *flash, uint32_t sector);
bool hbs_rescue_write(hbs_flash *flash, uint32_t sector, hbs_record record);
bool hbs_rescue_spoil(hbs_flash *flash, uint32_t sector);

/* Two rows of marks, which alternate at the end of a sector. A half-erased sector that had both
 * shows the first alone only by the same chance as garbage passes a CRC. */
typedef enum {
    HBS_LEAVING, /* the next sector is being erased, and holds no released index */
    HBS_LEFT     /* the next sector has taken over */
} hbs_row;

#define HBS_ROW_MARKS 16

typedef struct {
    uint32_t marked, unmarked, unreadable;
} hbs_row_count;

hbs_row_count hbs_row_read(hbs_flash *flash, uint32_t sector, hbs_row row);

/* Writes so many of a row's marks, from its start. */
bool hbs_row_write(hbs_flash *flash, uint32_t sector, hbs_row row, uint32_t marks);

#endif
