/* Runs the example of docs/reference/flash-store.md after each of three resets. */
#include "use.h"

#include "hbs/sets.h"
#include "platform.h"

#define ERASED 0xFF

static uint8_t cells[HBS_FLASH_MIN_SECTORS][HBS_FLASH_MIN_SECTOR_BYTES];

static bool read_unit(hbs_flash *flash, uint32_t offset, uint8_t unit[HBS_FLASH_UNIT_BYTES])
{
    (void)flash;
    memcpy(unit, (uint8_t *)cells + offset, HBS_FLASH_UNIT_BYTES);
    return true;
}

static bool write_unit(hbs_flash *flash, uint32_t offset, const uint8_t unit[HBS_FLASH_UNIT_BYTES])
{
    (void)flash;
    memcpy((uint8_t *)cells + offset, unit, HBS_FLASH_UNIT_BYTES);
    return true;
}

static bool erase_sector(hbs_flash *flash, uint32_t sector)
{
    memset(cells[sector], ERASED, flash->sector_bytes);
    return true;
}

int main(void)
{
    static const uint8_t message[] = "a message";
    hbs_random random = {fill_with_ones};
    hbs_flash flash = {
        read_unit, write_unit, erase_sector, HBS_FLASH_MIN_SECTOR_BYTES, HBS_FLASH_MIN_SECTORS,
        ERASED};
    memset(cells, ERASED, sizeof cells);
    for (unsigned reset = 0; reset < 3; reset++) {
        uint8_t key[HBS_LMS_SHA256_H5_W4_PUBLIC_KEY_BYTES] = {0};
        uint8_t secret_key[HBS_LMS_SHA256_H5_W4_SECRET_KEY_BYTES] = {0};
        uint8_t signature[HBS_LMS_SHA256_H5_W4_SIGNATURE_BYTES];
        hbs_flash_store store;
        const hbs_signer signer = {HBS_SIGNER(hbs_set_lms_sha256_h5_w4), .random = &random,
                                   .store = &store.store};
        hbs_source source = {.next = message, .left = sizeof message};
        assert(open_key(&signer, &store, &flash, key, secret_key) == HBS_OK);
        assert(hbs_sign(&signer, secret_key, NULL, &source, signature) == HBS_OK);
        assert(lms_index(signature) == reset);
        assert(hbs_verify(&signer.set, 1, key, sizeof key, message, sizeof message, signature,
                          sizeof signature) == HBS_OK);
    }
    return 0;
}
