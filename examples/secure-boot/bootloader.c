/* Starts the application in the slot if its signature is valid and its version is not too old. */
#include "board.h"
#include "hbs.h"

#define SLOT_ADDRESS 0x08020000 /* sectors 5 to 11 */
#define SLOT_BYTES 0xE0000
#define TALLY_ADDRESS 0x08008000 /* sector 2 */
#define TALLY_WORDS 4096
#define TALLY(version) REGISTER(TALLY_ADDRESS + sizeof(uint32_t) * (version))
#define ERASED 0xFFFFFFFF

/* The flash controller. */
#define FLASH_KEYR REGISTER(0x40023C04)
#define FLASH_KEY_1 0x45670123
#define FLASH_KEY_2 0xCDEF89AB
#define FLASH_SR REGISTER(0x40023C0C)
#define FLASH_SR_BSY BIT(16)
#define FLASH_CR REGISTER(0x40023C10)
#define FLASH_CR_PG BIT(0)
#define FLASH_CR_PSIZE_WORDS (UINT32_C(2) << 8)
#define FLASH_CR_LOCK BIT(31)

#define SCB_VTOR REGISTER(0xE000ED08) /* where the core looks for its vector table */

#define IMAGE_MAGIC 0x544F4F42 /* "BOOT" */
#define HEADER_BYTES 512       /* the alignment that this part's vector table needs */

/* The header, the application and the signature follow each other. The first two are signed. */
typedef struct {
    uint32_t magic, version, application_bytes, signature_bytes;
} header;

void reset(void);

__attribute__((section(".vectors"), used)) static const vectors table = {stack_top, reset};

__attribute__((noreturn)) static void refuse(const char *reason)
{
    say("bootloader: refused: ");
    say(reason);
    halt();
}

/* Word v of the tally is programmed once a version above v has started. Nothing erases it, and a
 * write that a power cut tears bars no version that the finished write would admit. */
static bool is_barred(uint32_t version)
{
    return TALLY(version) != ERASED;
}

static void bar_versions_below(uint32_t version)
{
    FLASH_KEYR = FLASH_KEY_1;
    FLASH_KEYR = FLASH_KEY_2;
    FLASH_CR = FLASH_CR_PG | FLASH_CR_PSIZE_WORDS;
    for (uint32_t older = 0; older < version; older++) {
        if (TALLY(older) != 0) {
            TALLY(older) = 0;
            __asm__ volatile("dsb" ::: "memory");
            while ((FLASH_SR & FLASH_SR_BSY) != 0) {
            }
        }
        if (!is_barred(older)) {
            refuse("the version cannot be recorded\n");
        }
    }
    FLASH_CR = FLASH_CR_LOCK;
}

__attribute__((noreturn)) static void start(const vectors *application)
{
    SCB_VTOR = (uintptr_t)application;
    __asm__ volatile("dsb\n\tmov sp, %0\n\tbx %1"
                     :
                     : "r"(application->stack), "r"(application->reset)
                     : "memory");
    __builtin_unreachable();
}

void reset(void)
{
    const header *image = (const header *)SLOT_ADDRESS; /* NOLINT(performance-no-int-to-ptr) */
    const uint8_t *bytes = (const uint8_t *)image;
    const uint32_t room = SLOT_BYTES - HEADER_BYTES;

    console_start();
    if (image->magic != IMAGE_MAGIC || image->application_bytes < sizeof(vectors) ||
        image->application_bytes > room ||
        image->signature_bytes > room - image->application_bytes || image->version >= TALLY_WORDS) {
        refuse("the slot holds no image\n");
    }
    size_t signed_bytes = HEADER_BYTES + image->application_bytes;
    if (hbs_verify_embedded(bytes, signed_bytes, bytes + signed_bytes, image->signature_bytes) !=
        HBS_OK) {
        refuse("the signature is invalid\n");
    }
    if (is_barred(image->version)) {
        refuse("a newer version has run\n");
    }
    bar_versions_below(image->version);
    say("bootloader: the signature is valid\n");
    start((const vectors *)(bytes + HEADER_BYTES));
}
