/* One stateful key and its index in NOR flash, safe against a power cut at any moment.
 * docs/reference/flash-store.md has the format and what it asks of the flash, and
 * docs/design/power-cuts.md the argument. */
#ifndef HBS_FLASH_STORE_H
#define HBS_FLASH_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hbs/sign.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HBS_FLASH_UNIT_BYTES 8
#define HBS_FLASH_MIN_SECTORS 3
#define HBS_FLASH_MIN_SECTOR_BYTES 2048

/* A driver for sectors of equal size, which nothing else uses. Offsets count from the first one,
 * and are multiples of the unit. A sector may be several of the part's pages. To give the callbacks
 * a context, make this the first member of a larger struct. */
typedef struct hbs_flash {
    /* False if the unit cannot be read, as after an ECC error. It must bypass any cache. */
    bool (*read)(struct hbs_flash *flash, uint32_t offset, uint8_t unit[HBS_FLASH_UNIT_BYTES]);
    /* A unit is written once between erases. Only after a power cut may it be written again, and
     * then with every bit programmed, which parts with ECC allow. */
    bool (*write)(struct hbs_flash *flash, uint32_t offset,
                  const uint8_t unit[HBS_FLASH_UNIT_BYTES]);
    bool (*erase)(struct hbs_flash *flash, uint32_t sector);
    uint32_t sector_bytes; /* a multiple of two units */
    uint32_t sectors;      /* one for the key; the others take the index in turn */
    uint8_t erased;        /* 0xFF, or 0x00 as on the STM32L1 */
} hbs_flash;

typedef struct {
    hbs_store store; /* for hbs_signer */
    bool has_key;    /* false only where the flash is known to hold none */
    /* The rest is the library's. */
    hbs_flash *flash;
    uint64_t first_unused;
    uint32_t highest_serial;  /* in any copy of any record */
    uint32_t finished_serial; /* the highest in a finished record */
    uint32_t current;         /* the sector with the newest record */
    uint32_t next_slot;
    uint64_t rescue_index; /* a record that needs its rescue copy, unless the serial is 0 */
    uint32_t rescue_serial;
    bool must_mark_left; /* the sector before the current one does not say that it was left */
    bool scanned;        /* false: these must be read from flash again */
} hbs_flash_store;

/* Call it after every reset. If a cut came just as a key was being stored, it finishes the job.
 * batch is hbs_store's.
 * HBS_BAD_KEY: the flash holds a store of another version or geometry, or with no intact header.
 * HBS_STORE_FAILED: a write failed, or what is unreadable or damaged may be the newest record.
 * Every later call reads the flash again, so a failure that passes costs nothing. */
HBS_MUST_USE hbs_status hbs_flash_open(hbs_flash_store *store, hbs_flash *flash, uint32_t batch);

/* Erases the sectors, and stores the first hbs_key_core_bytes of a new secret key. Let its public
 * key out only after HBS_OK. HBS_BAD_ARGUMENT, and no change: there is a key already, or this one
 * does not fit half a sector. */
HBS_MUST_USE hbs_status hbs_flash_provision(hbs_flash_store *store, const uint8_t *core,
                                            size_t length);

/* Reads the key into the start of a secret key's buffer. The rest of that may hold anything: the
 * next signature rebuilds it. HBS_BAD_KEY: there is no intact key of this length.
 * HBS_STORE_FAILED: as above, or a read of the key failed. */
HBS_MUST_USE hbs_status hbs_flash_read_key(hbs_flash_store *store, uint8_t *core, size_t length);

#ifdef __cplusplus
}
#endif

#endif
