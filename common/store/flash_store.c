/* The key's sector, and the store's entry points. The key is written before the log's first record,
 * so a whole record proves that it is complete. */
#include "hbs/flash_store.h"

#include "core/wipe.h"
#include "hash/bytes.h"
#include "hash/crc32.h"
#include "store/log.h"
#include "store/slots.h"

#define FORMAT_TAG 0x68627366U /* "hbsf" */
#define FORMAT_VERSION 1

/* Each half of the key's sector has a header and the key. Every version keeps the tag, the version
 * and the header's CRC where they are. */
#define KEY_COPIES 2
enum {
    TAG_AT = 0,
    VERSION_AT = 4,
    SECTOR_BYTES_AT = 8,
    SECTORS_AT = 12,
    KEY_BYTES_AT = 16,
    KEY_CRC_AT = 24,
    HEADER_CRC_AT = 28,
    HEADER_BYTES = 32
};

/* With two finished records, no single flipped bit can make a store look empty. */
#define RECORDS_BEFORE_USE 2

static uint32_t copy_at(const hbs_flash *flash, uint32_t copy)
{
    return HBS_KEY_SECTOR * flash->sector_bytes + copy * (flash->sector_bytes / KEY_COPIES);
}

static bool key_fits(const hbs_flash *flash, size_t length)
{
    return length <= flash->sector_bytes / KEY_COPIES - HEADER_BYTES;
}

static void make_header(const hbs_flash *flash, const uint8_t *core, size_t length,
                        uint8_t header[HEADER_BYTES])
{
    hbs_store_be32(header + TAG_AT, FORMAT_TAG);
    hbs_store_be32(header + VERSION_AT, FORMAT_VERSION);
    hbs_store_be32(header + SECTOR_BYTES_AT, flash->sector_bytes);
    hbs_store_be32(header + SECTORS_AT, flash->sectors);
    hbs_store_be64(header + KEY_BYTES_AT, length);
    hbs_store_be32(header + KEY_CRC_AT, hbs_crc32(0, core, length));
    hbs_store_be32(header + HEADER_CRC_AT, hbs_crc32(0, header, HEADER_CRC_AT));
}

/* From the least to the most that a header says about the sectors. */
typedef enum {
    NO_HEADER,
    DAMAGED_HEADER,
    UNREADABLE_HEADER,
    OWN_HEADER,
    FOREIGN_HEADER /* of another version or geometry, under which a scan might miss records */
} header_kind;

static header_kind read_header(hbs_flash *flash, uint32_t copy)
{
    uint8_t found[HEADER_BYTES], own[HEADER_BYTES];
    make_header(flash, NULL, 0, own);
    if (!hbs_units_read(flash, copy_at(flash, copy), found, sizeof found)) {
        return UNREADABLE_HEADER;
    }
    const bool has_tag = hbs_load_be32(found + TAG_AT) == FORMAT_TAG;
    if (has_tag && hbs_load_be32(found + HEADER_CRC_AT) == hbs_crc32(0, found, HEADER_CRC_AT)) {
        return hbs_equal(found, own, KEY_BYTES_AT) ? OWN_HEADER : FOREIGN_HEADER;
    }
    const bool has_geometry =
        hbs_equal(found + SECTOR_BYTES_AT, own + SECTOR_BYTES_AT, KEY_BYTES_AT - SECTOR_BYTES_AT);
    return has_tag || has_geometry ? DAMAGED_HEADER : NO_HEADER;
}

static header_kind read_headers(hbs_flash *flash)
{
    const header_kind first = read_header(flash, 0), second = read_header(flash, 1);
    return first > second ? first : second;
}

static bool settle(hbs_flash_store *store)
{
    while (store->finished_serial < RECORDS_BEFORE_USE && store->first_unused == 0) {
        if (!hbs_log_commit(store, 0)) {
            return false;
        }
    }
    return true;
}

static hbs_status scan(hbs_flash_store *store)
{
    if (store->flash == NULL) {
        return HBS_BAD_ARGUMENT;
    }
    const header_kind header = read_headers(store->flash);
    if (header == FOREIGN_HEADER) {
        return HBS_BAD_KEY;
    }
    const bool is_certain = hbs_log_scan(store);
    if (!store->has_key) {
        /* Sectors that were never a store's may hold anything. */
        return is_certain || header == NO_HEADER ? HBS_OK : HBS_STORE_FAILED;
    }
    if (header < UNREADABLE_HEADER) {
        return HBS_BAD_KEY;
    }
    return header == OWN_HEADER && is_certain && settle(store) ? HBS_OK : HBS_STORE_FAILED;
}

/* Reads the flash after a reset, and again after any failure. */
static hbs_status refresh(hbs_flash_store *store)
{
    const hbs_status status = store->scanned ? HBS_OK : scan(store);
    store->scanned = status == HBS_OK;
    store->has_key |= status != HBS_OK;
    return status;
}

static bool is_in_use(hbs_flash_store *store)
{
    return refresh(store) == HBS_OK && store->has_key;
}

static hbs_status load(hbs_store *base, uint64_t *first_unused)
{
    hbs_flash_store *store = (hbs_flash_store *)base;
    if (!is_in_use(store)) {
        return HBS_STORE_FAILED;
    }
    *first_unused = store->first_unused;
    return HBS_OK;
}

static hbs_status commit(hbs_store *base, uint64_t first_unused)
{
    hbs_flash_store *store = (hbs_flash_store *)base;
    return is_in_use(store) && hbs_log_commit(store, first_unused) ? HBS_OK : HBS_STORE_FAILED;
}

static bool is_usable(const hbs_flash *flash)
{
    return flash->sectors >= HBS_FLASH_MIN_SECTORS &&
           flash->sector_bytes >= HBS_FLASH_MIN_SECTOR_BYTES &&
           flash->sector_bytes % (KEY_COPIES * HBS_FLASH_UNIT_BYTES) == 0 &&
           flash->sectors <= UINT32_MAX / flash->sector_bytes &&
           (flash->erased == 0 || flash->erased == UINT8_MAX);
}

hbs_status hbs_flash_open(hbs_flash_store *store, hbs_flash *flash, uint32_t batch)
{
    *store = (hbs_flash_store){.store = {.load = load, .commit = commit, .batch = batch},
                               .flash = is_usable(flash) ? flash : NULL};
    return refresh(store);
}

/* Neither this nor read_key is inlined, so that the key's CRC lies where its caller wipes. */
HBS_NOINLINE static bool write_key(hbs_flash *flash, const uint8_t *core, size_t length)
{
    uint8_t header[HEADER_BYTES];
    make_header(flash, core, length, header);
    bool written = true;
    for (uint32_t copy = 0; copy < KEY_COPIES && written; copy++) {
        written = hbs_units_write(flash, copy_at(flash, copy), header, sizeof header) &&
                  hbs_units_write(flash, copy_at(flash, copy) + HEADER_BYTES, core, length);
    }
    return written;
}

/* An abandoned key goes before the log does, so that a cut leaves one of the two to show that there
 * is no key. */
static bool erase_all(hbs_flash_store *store)
{
    hbs_flash *flash = store->flash;
    if (read_headers(flash) == NO_HEADER) {
        return hbs_log_clear(store) && hbs_units_erase(flash, HBS_KEY_SECTOR);
    }
    return hbs_log_abandon(flash) && hbs_units_erase(flash, HBS_KEY_SECTOR) && hbs_log_clear(store);
}

hbs_status hbs_flash_provision(hbs_flash_store *store, const uint8_t *core, size_t length)
{
    const hbs_status status = refresh(store);
    if (status != HBS_OK) {
        return status;
    }
    if (store->has_key || !key_fits(store->flash, length)) {
        return HBS_BAD_ARGUMENT;
    }
    const bool done = erase_all(store) && write_key(store->flash, core, length) && settle(store);
    hbs_wipe_scratch();
    store->has_key = store->scanned = done;
    return done ? HBS_OK : HBS_STORE_FAILED;
}

/* Either header may vouch for either copy. */
HBS_NOINLINE static hbs_status read_key(hbs_flash *flash, uint8_t *core, size_t length)
{
    uint8_t found[HEADER_BYTES], expected[HEADER_BYTES];
    hbs_status status = HBS_BAD_KEY;
    for (uint32_t pair = 0; pair < KEY_COPIES * KEY_COPIES; pair++) {
        if (!hbs_units_read(flash, copy_at(flash, pair % KEY_COPIES), found, sizeof found) ||
            !hbs_units_read(flash, copy_at(flash, pair / KEY_COPIES) + HEADER_BYTES, core,
                            length)) {
            status = HBS_STORE_FAILED;
            continue;
        }
        make_header(flash, core, length, expected);
        if (hbs_equal(found, expected, sizeof found)) {
            return HBS_OK;
        }
    }
    return status;
}

hbs_status hbs_flash_read_key(hbs_flash_store *store, uint8_t *core, size_t length)
{
    hbs_status status = refresh(store);
    if (status == HBS_OK) {
        const bool may_be_there = store->has_key && key_fits(store->flash, length);
        status = may_be_there ? read_key(store->flash, core, length) : HBS_BAD_KEY;
        hbs_wipe_scratch();
    }
    if (status != HBS_OK) {
        hbs_wipe(core, length);
    }
    return status;
}
