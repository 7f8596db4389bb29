/* Sectors 9 to 11 of the STM32F407VG, at 2.7 to 3.6 V. RM0090, chapter "Embedded Flash memory
 * interface". The core stalls while it fetches from busy flash, so none of this need run from RAM.
 */
#include "flash.h"

#include "board.h"
#include "hash/bytes.h"

#define FIRST_SECTOR 9
#define SECTORS 3
#define FIRST_ADDRESS UINT32_C(0x080A0000)
#define SECTOR_BYTES UINT32_C(0x20000)

#define FLASH_ACR REGISTER(0x40023C00)
#define FLASH_ACR_DCEN BIT(10)
#define FLASH_ACR_DCRST BIT(12)
#define FLASH_KEYR REGISTER(0x40023C04)
#define FLASH_KEY1 UINT32_C(0x45670123)
#define FLASH_KEY2 UINT32_C(0xCDEF89AB)
#define FLASH_SR REGISTER(0x40023C0C)
/* OPERR, WRPERR, PGAERR, PGPERR and PGSERR. Writing a 1 clears each. */
#define FLASH_SR_ERRORS (BIT(1) | BIT(4) | BIT(5) | BIT(6) | BIT(7))
#define FLASH_SR_BSY BIT(16)
#define FLASH_CR REGISTER(0x40023C10)
#define FLASH_CR_PG BIT(0)
#define FLASH_CR_SER BIT(1)
#define FLASH_CR_SNB(sector) ((sector) << 3)
#define FLASH_CR_PSIZE_32 (UINT32_C(2) << 8)
#define FLASH_CR_STRT BIT(16)
#define FLASH_CR_LOCK BIT(31)

/* The image's last word, and the end of flash: ldscripts/sections.ld. */
extern const uint32_t hal_inputs[], hal_inputs_end[];

static uint32_t address_of(const hbs_flash *flash, uint32_t offset)
{
    return FIRST_ADDRESS + offset / flash->sector_bytes * SECTOR_BYTES +
           offset % flash->sector_bytes;
}

static void wait(void)
{
    __asm__ volatile("dsb" ::: "memory");
    while (FLASH_SR & FLASH_SR_BSY) {
    }
}

/* Clears the errors of any earlier access, which would pass for this one's. */
static bool begin(uint32_t operation)
{
    wait();
    if (FLASH_CR & FLASH_CR_LOCK) {
        FLASH_KEYR = FLASH_KEY1;
        FLASH_KEYR = FLASH_KEY2;
    }
    if (FLASH_CR & FLASH_CR_LOCK) {
        return false;
    }
    FLASH_SR = FLASH_SR_ERRORS;
    FLASH_CR = FLASH_CR_PSIZE_32 | operation;
    return true;
}

/* A write updates the data cache, and an erase leaves it stale. Either way, the next read must come
 * from the cells. The cache can be reset only while it is off. No code runs from these sectors. */
static bool finish(void)
{
    const bool failed = (FLASH_SR & FLASH_SR_ERRORS) != 0;
    const uint32_t access = FLASH_ACR;
    FLASH_CR = FLASH_CR_LOCK;
    FLASH_ACR = access & ~FLASH_ACR_DCEN;
    FLASH_ACR = (access & ~FLASH_ACR_DCEN) | FLASH_ACR_DCRST;
    FLASH_ACR = access & ~FLASH_ACR_DCEN;
    FLASH_ACR = access;
    return !failed;
}

static bool read_unit(hbs_flash *flash, uint32_t offset, uint8_t unit[HBS_FLASH_UNIT_BYTES])
{
    const uint32_t address = address_of(flash, offset);
    for (uint32_t at = 0; at < HBS_FLASH_UNIT_BYTES; at += sizeof(uint32_t)) {
        hbs_store_le32(unit + at, REGISTER(address + at));
    }
    return true;
}

static bool write_unit(hbs_flash *flash, uint32_t offset, const uint8_t unit[HBS_FLASH_UNIT_BYTES])
{
    const uint32_t address = address_of(flash, offset);
    if (offset / flash->sector_bytes >= SECTORS || !begin(FLASH_CR_PG)) {
        return false;
    }
    for (uint32_t at = 0; at < HBS_FLASH_UNIT_BYTES; at += sizeof(uint32_t)) {
        REGISTER(address + at) = hbs_load_le32(unit + at);
        wait();
    }
    return finish();
}

static bool erase_sector(hbs_flash *flash, uint32_t sector)
{
    (void)flash;
    if (sector >= SECTORS || !begin(FLASH_CR_SER | FLASH_CR_SNB(FIRST_SECTOR + sector))) {
        return false;
    }
    FLASH_CR |= FLASH_CR_STRT;
    wait();
    return finish();
}

hbs_flash hal_flash(void)
{
    if ((uintptr_t)hal_inputs >= FIRST_ADDRESS) {
        hal_abort("the image reaches into the sectors of the key store");
    }
    if ((uintptr_t)hal_inputs_end < FIRST_ADDRESS + SECTORS * SECTOR_BYTES) {
        hal_abort("this part's flash ends before the sectors of the key store do");
    }
    return (hbs_flash){.read = read_unit,
                       .write = write_unit,
                       .erase = erase_sector,
                       .sector_bytes = SECTOR_BYTES,
                       .sectors = SECTORS,
                       .erased = UINT8_MAX};
}
