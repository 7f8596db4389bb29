/* A cut can leave the unit in progress weak, or all of a sector: it may read differently each time.
 * So what a unit says about itself proves nothing, but anything in it proves that the writes before
 * it are complete. The log moves from sector A to the next, B, in this order:
 *
 *   leaving (A) | erase B | begun, record, record (B) | left (A) | done (B)
 *
 * If a cut leaves B with a record that is not finished, B may be half erased for all that a later
 * scan can tell. It then gets a rescue copy, and the log moves on from it. No step uses anything up
 * that an erase does not give back. docs/design/power-cuts.md has the argument in full. */
#include "store/log.h"

#include "store/survey.h"

/* So many of a row's marks may be weak or damaged. */
#define ROW_TOLERANCE 1

typedef struct {
    hbs_survey found;
    uint32_t sector;        /* or 0, for none */
    uint32_t serial_before; /* the highest in the sector before it */
} candidate;

/* What the log shows as a whole. */
typedef struct {
    candidate finished;   /* the sector with the newest finished record */
    candidate unfinished; /* the newest of those that have none */
    hbs_record highest, maybe_finished;
    uint32_t gap_serial;  /* the highest in any sector that has a gap */
    bool has_lost_sector; /* one that was in use shows no record */
    bool has_faded_sector;
} overview;

static uint32_t after(const hbs_flash *flash, uint32_t sector)
{
    return sector + 1 < flash->sectors ? sector + 1 : HBS_FIRST_LOG_SECTOR;
}

static uint32_t before(const hbs_flash *flash, uint32_t sector)
{
    return (sector > HBS_FIRST_LOG_SECTOR ? sector : flash->sectors) - 1;
}

static bool has_leaving_marks(hbs_flash *flash, uint32_t sector)
{
    const hbs_row_count leaving = hbs_row_read(flash, sector, HBS_LEAVING);
    return leaving.marked + leaving.unreadable + ROW_TOLERANCE >= HBS_ROW_MARKS;
}

/* The log's very first record counts only when it is whole, as hbs_log_abandon can undo no more. */
static bool is_first_life(const hbs_survey *found)
{
    return found->first.serial == 1;
}

static bool may_lead(const hbs_survey *found)
{
    return !found->has_gap && (!is_first_life(found) || found->has_whole);
}

static void add_sector(overview *log, hbs_flash *flash, const candidate *next)
{
    const hbs_survey *found = &next->found;
    hbs_record_raise(&log->highest, found->highest);
    hbs_record_raise(&log->maybe_finished, found->maybe_finished);
    if (found->finished.serial > log->finished.found.finished.serial) {
        log->finished = *next;
    } else if (found->finished.serial == 0 && may_lead(found) &&
               found->first.serial > log->unfinished.found.first.serial) {
        log->unfinished = *next;
    }
    if (found->has_gap && found->highest.serial > log->gap_serial) {
        log->gap_serial = found->highest.serial;
    }
    if (found->highest.serial == 0 && (found->has_gap || has_leaving_marks(flash, next->sector))) {
        log->has_faded_sector |= found->is_faded;
        log->has_lost_sector |= !found->is_faded;
    }
}

static void survey_log(overview *log, hbs_flash *flash)
{
    candidate next = {.serial_before = 0};
    for (next.sector = HBS_FIRST_LOG_SECTOR; next.sector < flash->sectors; next.sector++) {
        next.found = hbs_survey_sector(flash, next.sector);
        add_sector(log, flash, &next);
        next.serial_before = next.found.highest.serial;
    }
    if (log->finished.sector == HBS_FIRST_LOG_SECTOR) {
        log->finished.serial_before = next.serial_before;
    }
    if (log->unfinished.sector == HBS_FIRST_LOG_SECTOR) {
        log->unfinished.serial_before = next.serial_before;
    }
}

/* With no finished record, a sector leads only if nothing elsewhere could ever outrank it. Once
 * marks show that it has led, a weak copy that turns up elsewhere changes nothing. */
static bool unfinished_leads(const overview *log, hbs_flash *flash)
{
    const hbs_survey *own = &log->unfinished.found, *other = &log->finished.found;
    if (own->first.serial <= other->finished.serial || own->first.index < other->finished.index) {
        return false;
    }
    return own->first.serial >= other->highest.serial || own->is_rescued ||
           has_leaving_marks(flash, log->unfinished.sector) ||
           hbs_row_read(flash, log->finished.sector, HBS_LEFT).marked > ROW_TOLERANCE;
}

/* Whether another sector may hold a released index that the leading one does not cover. One with a
 * gap does not if it shows a record older than the given serial. A faded one was being erased,
 * which happens only behind a full one, whose last slots may be weak and read blank. */
static bool is_in_doubt(const overview *log, const hbs_survey *leader, uint32_t serial,
                        const hbs_flash *flash)
{
    const uint64_t index = log->maybe_finished.index;
    return log->has_lost_sector ||
           (log->has_faded_sector && leader->used_slots < hbs_usable_slots_in(flash) / 2) ||
           (log->gap_serial > 0 && log->gap_serial >= serial) ||
           (index > leader->maybe_finished.index && index > leader->first.index);
}

static bool is_newest(const overview *log, const candidate *leader, hbs_flash *flash)
{
    const hbs_survey *found = &leader->found;
    const hbs_row_count left = hbs_row_read(flash, leader->sector, HBS_LEFT);
    /* One mark more may have been weak, and unseen when the next sector was erased. */
    const uint32_t next_at = hbs_slot_at(flash, after(flash, leader->sector), 0);
    if (found->has_gap || left.marked > ROW_TOLERANCE + (uint32_t)hbs_units_are_blank(
                                                            flash, next_at, HBS_SLOT_BYTES)) {
        return false;
    }
    if (left.unmarked + ROW_TOLERANCE >= HBS_ROW_MARKS &&
        has_leaving_marks(flash, leader->sector)) {
        return true;
    }
    /* A sector that is full to its last slots has no room for the rows, nor a way back. */
    const bool has_rows = left.marked + left.unmarked + left.unreadable == HBS_ROW_MARKS;
    const uint32_t finished = log->finished.found.finished.serial;
    const bool is_first_newer = !has_rows && found->first.serial > finished;
    return !is_in_doubt(log, found, is_first_newer ? found->first.serial : finished, flash);
}

static bool lacks_left_marks(hbs_flash *flash, uint32_t sector)
{
    const hbs_row_count left = hbs_row_read(flash, sector, HBS_LEFT);
    return left.unmarked + left.unreadable > ROW_TOLERANCE;
}

static void enter(hbs_flash_store *store, const candidate *leader)
{
    const hbs_survey *found = &leader->found;
    hbs_flash *flash = store->flash;
    const uint32_t serial =
        found->finished.serial > 0 ? found->finished.serial : found->first.serial;
    store->current = leader->sector;
    store->next_slot = found->used_slots;
    store->must_mark_left = leader->serial_before > 0 && leader->serial_before < serial &&
                            lacks_left_marks(flash, before(flash, leader->sector));
    if (found->finished.serial > 0 || is_first_life(found)) {
        return;
    }
    store->next_slot = hbs_slots_in(flash);
    /* Anything in the second slot proves the first complete, and must not be overwritten. */
    const uint32_t second_slot_at = hbs_slot_at(flash, leader->sector, 1);
    if (found->highest.serial == found->first.serial &&
        !hbs_is_marked(hbs_units_read_mark(flash, second_slot_at + HBS_BEGUN_AT))) {
        store->rescue_index = found->first.index;
        store->rescue_serial = found->first.serial;
    }
}

bool hbs_log_scan(hbs_flash_store *store)
{
    overview log = {.gap_serial = 0};
    survey_log(&log, store->flash);
    const candidate *leader =
        unfinished_leads(&log, store->flash) ? &log.unfinished : &log.finished;
    store->first_unused = log.highest.index;
    store->highest_serial = log.highest.serial;
    store->finished_serial = log.finished.found.finished.serial;
    store->rescue_serial = 0;
    store->has_key = leader->sector != 0;
    if (!store->has_key) {
        return log.maybe_finished.serial == 0 &&
               !is_in_doubt(&log, &leader->found, 0, store->flash);
    }
    enter(store, leader);
    return is_newest(&log, leader, store->flash);
}

/* A second copy can be weak only if its first is complete. */
static bool spoil_second_copies(hbs_flash *flash, uint32_t sector)
{
    for (uint32_t slot = 0; slot < hbs_slots_in(flash); slot++) {
        const uint32_t at = hbs_slot_at(flash, sector, slot);
        if (!hbs_units_are_blank(flash, at, HBS_SLOT_BYTES) &&
            hbs_record_read(flash, at + HBS_FIRST_COPY_AT).serial > 0 &&
            !hbs_record_spoil(flash, at + HBS_SECOND_COPY_AT)) {
            return false;
        }
    }
    return true;
}

static bool spoil_first_record(hbs_flash *flash, uint32_t sector)
{
    const uint32_t at = hbs_slot_at(flash, sector, 0);
    return hbs_units_are_blank(flash, at, HBS_SLOT_BYTES) ||
           (hbs_record_spoil(flash, at + HBS_FIRST_COPY_AT) && hbs_rescue_spoil(flash, sector));
}

bool hbs_log_abandon(hbs_flash *flash)
{
    bool spoilt = spoil_second_copies(flash, HBS_FIRST_LOG_SECTOR);
    for (uint32_t sector = HBS_FIRST_LOG_SECTOR + 1; sector < flash->sectors && spoilt; sector++) {
        spoilt = spoil_first_record(flash, sector);
    }
    return spoilt;
}

bool hbs_log_clear(hbs_flash_store *store)
{
    for (uint32_t sector = HBS_FIRST_LOG_SECTOR; sector < store->flash->sectors; sector++) {
        if (!hbs_units_erase(store->flash, sector)) {
            return false;
        }
    }
    store->first_unused = 0;
    store->highest_serial = store->finished_serial = store->rescue_serial = 0;
    store->current = HBS_FIRST_LOG_SECTOR;
    store->next_slot = 0;
    store->must_mark_left = false;
    return true;
}

static bool mark_left(hbs_flash_store *store)
{
    const bool is_due = store->must_mark_left;
    store->must_mark_left = false;
    return !is_due || hbs_row_write(store->flash, before(store->flash, store->current), HBS_LEFT,
                                    HBS_ROW_MARKS);
}

/* In a slot that reads blank, at most the first mark has been touched. */
static bool append(hbs_flash_store *store)
{
    hbs_flash *flash = store->flash;
    const uint32_t at = hbs_slot_at(flash, store->current, store->next_slot++);
    const hbs_record record = {store->first_unused, ++store->highest_serial};
    if (!hbs_units_mark(flash, at + HBS_BEGUN_AT) ||
        !hbs_record_write(flash, at + HBS_FIRST_COPY_AT, record) ||
        !hbs_record_write(flash, at + HBS_SECOND_COPY_AT, record) || !mark_left(store) ||
        !hbs_units_mark(flash, at + HBS_DONE_AT)) {
        return false;
    }
    store->finished_serial = record.serial;
    return true;
}

/* The first leaving mark keeps every later record out of the rescue copy's slots. */
static bool rescue(hbs_flash_store *store)
{
    const hbs_record record = {store->rescue_index, store->rescue_serial};
    store->rescue_serial = 0;
    return record.serial == 0 || (hbs_row_write(store->flash, store->current, HBS_LEAVING, 1) &&
                                  hbs_rescue_write(store->flash, store->current, record));
}

/* Marks are written even if they read as complete, and the next sector is erased even if it reads
 * blank. The serial leaps over any that the slots of this sector may hold unseen. */
static bool move_on(hbs_flash_store *store)
{
    hbs_flash *flash = store->flash;
    if (!rescue(store) || !mark_left(store) ||
        !hbs_row_write(flash, store->current, HBS_LEAVING, HBS_ROW_MARKS) ||
        !hbs_units_erase(flash, after(flash, store->current))) {
        return false;
    }
    store->current = after(flash, store->current);
    store->next_slot = 0;
    store->highest_serial += hbs_slots_in(flash);
    store->must_mark_left = true;
    return true;
}

bool hbs_log_commit(hbs_flash_store *store, uint64_t first_unused)
{
    if (first_unused > store->first_unused) {
        store->first_unused = first_unused;
    }
    const bool has_room = store->next_slot < hbs_usable_slots_in(store->flash);
    store->scanned = store->highest_serial < UINT32_MAX - hbs_slots_in(store->flash) &&
                     (has_room || move_on(store)) && append(store);
    return store->scanned;
}
