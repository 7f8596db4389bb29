/* Starts the MCUboot image in the slot if its LMS signature is valid and no newer version has run.
 * Every decision is made twice, so that one skipped instruction cannot start a bad image. */
#include "board.h"
#include "hbs.h"

#define SLOT_ADDRESS 0x08020000 /* sectors 5 to 11 */
#define SLOT_BYTES 0xE0000
#define LOG_ADDRESS 0x08008000 /* sector 2 */
#define LOG_WORDS 4096
#define LOG(entry) REGISTER(LOG_ADDRESS + sizeof(uint32_t) * (entry))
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

#define IMAGE_MAGIC 0x96F3B83D
#define HEADER_BYTES 512 /* the alignment that this part's vector table needs */
#define TLV_AREA_MAGIC 0x6907
#define TLV_LMS 0x26
#define TLV_HEAD_BYTES 4 /* a type and a length; the area begins with its magic and its length */
#define MOST_TLV_BYTES 0x10000
#define DIGEST_BYTES 32

/* The header, the application and the protected TLVs are signed. The other TLVs follow them. */
typedef struct {
    uint32_t magic, load_address;
    uint16_t header_bytes, protected_bytes;
    uint32_t application_bytes, flags;
    uint8_t major, minor;
    uint16_t revision;
} header;

#define IMAGE ((const volatile header *)SLOT_ADDRESS) /* NOLINT(performance-no-int-to-ptr) */
#define SLOT ((const uint8_t *)SLOT_ADDRESS)          /* NOLINT(performance-no-int-to-ptr) */

void reset(void);

__attribute__((section(".vectors"), used)) static const vectors table = {stack_top, reset};

__attribute__((noreturn)) static void refuse(const char *reason)
{
    say("bootloader: refused: ");
    say(reason);
    halt();
}

static uint32_t half_word_at(size_t offset)
{
    return SLOT[offset] | (uint32_t)SLOT[offset + 1] << 8;
}

/* The digest is computed here. The one among the TLVs is not signed. */
__attribute__((noinline)) static uint32_t verify(void)
{
    const uint32_t room = SLOT_BYTES - HEADER_BYTES - 2 * MOST_TLV_BYTES - TLV_HEAD_BYTES;
    if (IMAGE->magic != IMAGE_MAGIC || IMAGE->header_bytes != HEADER_BYTES || IMAGE->flags != 0 ||
        IMAGE->application_bytes < sizeof(vectors) || IMAGE->application_bytes > room) {
        refuse("the slot holds no image\n");
    }
    const size_t signed_bytes = HEADER_BYTES + IMAGE->application_bytes + IMAGE->protected_bytes;
    const size_t end = signed_bytes + half_word_at(signed_bytes + 2);
    size_t at = signed_bytes + TLV_HEAD_BYTES;
    while (at < end && half_word_at(at) != TLV_LMS) {
        at += TLV_HEAD_BYTES + half_word_at(at + 2);
    }
    if (half_word_at(signed_bytes) != TLV_AREA_MAGIC || at >= end ||
        at + TLV_HEAD_BYTES + half_word_at(at + 2) > end) {
        refuse("the image has no LMS signature\n");
    }

    uint8_t digest[DIGEST_BYTES] = {0}; /* RAM may still hold the last boot's */
    hbs_hash_state state;
    hbs_sha256.init(&state);
    hbs_sha256.absorb(&state, SLOT, signed_bytes);
    hbs_sha256.finish(&state, digest, sizeof digest);
    return hbs_verify_hardened(digest, sizeof digest, SLOT + at + TLV_HEAD_BYTES,
                               half_word_at(at + 2));
}

/* As MCUboot does by default, this leaves out the build number. */
static uint32_t version(void)
{
    return (uint32_t)IMAGE->major << 24 | (uint32_t)IMAGE->minor << 16 | IMAGE->revision;
}

/* The log has the complement of each newer version that has started, and nothing erases it. So a
 * write that a power cut tears bars no version that the finished write would admit. */
__attribute__((noinline)) static uint32_t newest_version(void)
{
    uint32_t newest = 0;
    for (uint32_t entry = 0; entry < LOG_WORDS && LOG(entry) != ERASED; entry++) {
        newest = ~LOG(entry) > newest ? ~LOG(entry) : newest;
    }
    return newest;
}

static void record_version(void)
{
    uint32_t entry = 0;
    while (entry < LOG_WORDS - 1 && LOG(entry) != ERASED) {
        entry++;
    }
    if (LOG(entry) != ERASED) {
        refuse("the log of versions is full\n");
    }
    FLASH_KEYR = FLASH_KEY_1;
    FLASH_KEYR = FLASH_KEY_2;
    FLASH_CR = FLASH_CR_PG | FLASH_CR_PSIZE_WORDS;
    LOG(entry) = ~version();
    __asm__ volatile("dsb" ::: "memory");
    while ((FLASH_SR & FLASH_SR_BSY) != 0) {
    }
    FLASH_CR = FLASH_CR_LOCK;
}

static void require_valid(const volatile uint32_t *verdict)
{
    if (*verdict != HBS_ACCEPT) {
        refuse("the signature is invalid\n");
    }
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
    console_start();
    volatile uint32_t verdict = 0; /* RAM may still hold the last boot's */
    verdict = verify();
    require_valid(&verdict);
    if (version() < newest_version()) {
        refuse("a newer version has run\n");
    }
    require_valid(&verdict);
    if (version() > newest_version()) {
        record_version();
    }
    say("bootloader: the signature is valid\n");
    if (version() != newest_version()) {
        refuse("the version cannot be recorded\n");
    }
    require_valid(&verdict);
    start((const vectors *)(SLOT + HEADER_BYTES));
}
