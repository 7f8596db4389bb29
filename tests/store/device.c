#include "device.h"

#include <string.h>

#include "core/stateful.h"
#include "hash/bytes.h"

#define ROW_MARKS 16
#define RESCUE_MARKS 128

static const hbs_set set = {.n = 32, .levels = 1, .height = {10}, .w = {4}};
static const hbs_stateful stateful;
static const hbs_signing signing = {.stateful = &stateful};

hbs_sizes hbs_sizes_of(const hbs_signer *any)
{
    (void)any;
    return (hbs_sizes){
        .public_key = PUBLIC_KEY_BYTES, .secret_key = SECRET_KEY_BYTES, .seed = SEED_BYTES};
}

struct outside world;
struct ram device;
const hbs_signer signer = {.set = &set, .signing = &signing, .store = &device.store.store};
static const hbs_signer unstored = {.set = &set, .signing = &signing, .store = &hbs_store_in_key};
flaky_flash flash;
uint64_t indices;
uint32_t batch = 1;
haste hasty;
static uint32_t keys_made;

/* Every key has another seed, which begins with its number. */
hbs_status make_key(void)
{
    uint8_t seed[SEED_BYTES];
    memset(seed, 0x5A, sizeof seed);
    hbs_store_be32(seed, ++keys_made);
    const hbs_key key = hbs_key_view(&signer, device.secret_key);
    hbs_key_create(&key, seed);
    hbs_key_seal_essential(&key);
    CHECK(hbs_key_narrow(&unstored, device.secret_key, 0, indices) == HBS_OK, "too many indices");
    return hbs_flash_provision(&device.store, device.secret_key, hbs_key_core_bytes(&signer));
}

hbs_status boot(void)
{
    memset(&device, 0, sizeof device);
    flaky_reset(&flash);
    hbs_status status = hbs_flash_open(&device.store, &flash.driver, batch);
    if (status == HBS_OK && !device.store.has_key) {
        CHECK(world.key == 0, "the key is lost");
        status = make_key();
    } else if (status == HBS_OK) {
        status = hbs_flash_read_key(&device.store, device.secret_key, hbs_key_core_bytes(&signer));
    }
    if (status == HBS_OK) {
        const uint32_t number = hbs_load_be32(hbs_key_view(&signer, device.secret_key).seed);
        CHECK(world.key == 0 || world.key == number, "a second key is in use");
        world.key = number;
        device.running = true;
    }
    return status;
}

void release(uint64_t index)
{
    CHECK(index >= world.next_index, "an index was released twice");
    world.next_index = index + 1;
}

hbs_status sign(void)
{
    hbs_status status = device.running ? HBS_OK : boot();
    uint64_t index = 0;
    if (status != HBS_OK) {
        return status;
    }
    if (hasty == SIGNING) {
        hbs_store *store = signer.store;
        CHECK(store->load(store, &index) == HBS_OK, "the index cannot be read");
        release(index);
        return index < indices ? store->commit(store, index + 1) : HBS_KEY_EXHAUSTED;
    }
    const hbs_key key = hbs_key_view(&signer, device.secret_key);
    status = hbs_key_reserve(&key, &index);
    if (status == HBS_OK) {
        release(index);
    }
    return status;
}

bool is_alive(hbs_status status)
{
    CHECK(status == HBS_OK || status == HBS_KEY_EXHAUSTED, "the key cannot be used");
    return status == HBS_OK;
}

hbs_status give_away(void)
{
    uint64_t first = 0, end = 0;
    hbs_status status = device.running ? HBS_OK : boot();
    if (status == HBS_OK) {
        status = hbs_key_range(&signer, device.secret_key, &first, &end);
    }
    if (status != HBS_OK || end - first < 4) {
        return status;
    }
    CHECK(hbs_key_narrow(&signer, device.secret_key, first, end - 1) == HBS_BAD_ARGUMENT,
          "a range was given away that a reset would bring back");
    const uint64_t kept = first + 1 + below(3);
    status = hbs_key_narrow(hasty == SPLITTING ? &unstored : &signer, device.secret_key, kept, end);
    if (status == HBS_OK) {
        release(first);
        world.next_index = kept;
    }
    return status;
}

bool until_cut(hbs_status (*act)(void), long operation)
{
    flash.operations_to_cut = operation;
    if (setjmp(flash.power_cut) != 0) {
        device.running = false;
        return true;
    }
    const hbs_status status = act();
    const bool fired = operation != NEVER && flash.operations_to_cut == NEVER;
    flash.operations_to_cut = NEVER;
    CHECK(fired ? status == HBS_STORE_FAILED : status == HBS_OK || status == HBS_KEY_EXHAUSTED,
          fired ? "a failed operation went unnoticed" : "the key cannot be used");
    return fired;
}

long any_operation(void)
{
    const unsigned erase = flash.part->sector_bytes / flash.part->page_bytes;
    const unsigned unit = HBS_FLASH_UNIT_BYTES / flash.part->word_bytes;
    const unsigned record = SLOT_BYTES / flash.part->word_bytes;
    const unsigned row = ROW_MARKS * unit, move = 2 * row + erase + record;
    if (world.key == 0) {
        return below(below(2) == 0 ? 4 * erase : 4 * erase + 12 * record);
    }
    if (device.store.next_slot > 1 && device.store.next_slot < usable_slots()) {
        return below(record);
    }
    const unsigned spans[] = {erase, erase + record, move - row, move + RESCUE_MARKS / 2 * unit};
    return below(5) == 0 ? below(row) : row + below(spans[below(sizeof spans / sizeof spans[0])]);
}

uint32_t usable_slots(void)
{
    const uint32_t slots = flash.part->sector_bytes / SLOT_BYTES;
    return slots - slots / 4;
}

void fill_sector(void)
{
    do {
        CHECK(sign() == HBS_OK, "too few indices to fill a sector");
    } while (device.store.next_slot < usable_slots());
}

void save(moment *now)
{
    if (now->cells == NULL) {
        now->cells = malloc(flash.cell_count * sizeof(cell));
    }
    now->world = world;
    now->device = device;
    memcpy(now->cells, flash.cells, flash.cell_count * sizeof(cell));
}

void go_back(const moment *then)
{
    world = then->world;
    device = then->device;
    memcpy(flash.cells, then->cells, flash.cell_count * sizeof(cell));
}
