/* The engine that runs anything: Unicorn executes, and a hook on each instruction counts.
 *
 * The hook works out each data address itself. That charges unaligned and flash accesses without
 * Unicorn's slow memory hooks, and finds the faults that Unicorn lets pass. */
#include "machine.h"

#include <stdlib.h>
#include <string.h>
#include <unicorn/unicorn.h>

/* Lengths of time, in Unicorn's instructions. */
enum {
    HEAT_OF_A_START = 50,
    TIME_OF_A_BUS_ACCESS = 100,
    TIME_OF_A_SLICE = 1 << 21
};

/* ARMv7-M ARM, B1.4.2. */
enum {
    N_BIT = 31,
    Z_BIT = 30,
    C_BIT = 29,
    V_BIT = 28,
    Q_BIT = 27,
    GE_SHIFT = 16
};
enum {
    IT_LOW_SHIFT = 25,
    IT_HIGH_SHIFT = 10,
    THUMB_BIT = 5,
    MODE_MASK = 0x3ff
};

/* ARMv7-M ARM, B3.1: the peripheral region and the private peripheral bus. */
static const sim_region PERIPHERALS = {0x40000000, 0x20000000}, PRIVATE = {0xe0000000, 0x00100000};

static const int REGISTERS[] = {UC_ARM_REG_R0,  UC_ARM_REG_R1, UC_ARM_REG_R2,  UC_ARM_REG_R3,
                                UC_ARM_REG_R4,  UC_ARM_REG_R5, UC_ARM_REG_R6,  UC_ARM_REG_R7,
                                UC_ARM_REG_R8,  UC_ARM_REG_R9, UC_ARM_REG_R10, UC_ARM_REG_R11,
                                UC_ARM_REG_R12, UC_ARM_REG_SP, UC_ARM_REG_LR,  UC_ARM_REG_PC};

static const int SPECIAL[] = {[SPECIAL_PRIMASK] = UC_ARM_REG_PRIMASK,
                              [SPECIAL_FAULTMASK] = UC_ARM_REG_FAULTMASK,
                              [SPECIAL_BASEPRI] = UC_ARM_REG_BASEPRI,
                              [SPECIAL_FPSCR] = UC_ARM_REG_FPSCR};

/* CLREX and a branch to itself, at an address where no part has memory. */
static const u16 CLREX[] = {0xf3bf, 0x8f2f, 0xe7fe};
enum {
    CLREX_PAGE = 0x3ffff000,
    PAGE_BYTES = 0x1000
};

/* ARMv7-M ARM, B5.1.1, B5.2.2 and B5.2.3. */
enum {
    MRS = 0xf3ef,
    MSR = 0xf380,
    LAST_PSR = 7,
    WITH_IPSR = 1,
    CONTROL = 20,
    CONTROL_NPRIV_AND_SPSEL = 3,
    CONTROL_FPCA = 4
};

static const u32 SYST_CVR = 0xE000E018, SCB_ICSR = 0xE000ED04;

struct sim_unicorn {
    uc_engine *uc;
    const sim_step *last; /* The instruction that ran last, until its effects have been counted. */
    u32 last_pc;
    int started, clearing, stored_to_flash;
    u32 busy;        /* The time spent since the last slice ended. */
    u32 flash_store; /* Where it stored to flash, and what was there. */
    u8 flash_before[256];
};

static u32 get(const struct sim_unicorn *u, int id)
{
    u64 value = 0;
    uc_reg_read(u->uc, id, &value);
    return (u32)value;
}

static void put(const struct sim_unicorn *u, int id, u64 value)
{
    uc_reg_write(u->uc, id, &value);
}

/* Slow work ends a slice early, so that machine.py soon sees a time limit or a Ctrl-C. */
static inline void spend(sim_machine *m, u32 time)
{
    m->unicorn->busy += time;
    if (m->unicorn->busy >= TIME_OF_A_SLICE) {
        m->unicorn->busy = 0;
        m->deadline = 0;
    }
}

static u32 serve(sim_machine *m, u32 address, u32 size, u32 writes, u32 value)
{
    if (m->event != EVENT_NONE) {
        return 0;
    }
    /* A hashing image reads the time twice for each hash. Python would be slower than the hash. */
    if (m->cycles < m->systick_zero && size == 4 && !writes &&
        (address == SYST_CVR || address == SCB_ICSR)) {
        return address == SYST_CVR ? (u32)(m->systick_zero - m->cycles) : m->exception;
    }
    m->bus_address = address;
    m->bus_size = size;
    m->bus_writes = writes;
    m->bus_value = value;
    m->event_pc = m->unicorn->last_pc;
    m->serve(0);
    spend(m, TIME_OF_A_BUS_ACCESS);
    return m->bus_value;
}

static uint64_t on_read(uc_engine *uc, uint64_t offset, unsigned size, void *context)
{
    (void)uc;
    return serve(context, PERIPHERALS.base + (u32)offset, size, 0, 0);
}

static void on_write(uc_engine *uc, uint64_t offset, unsigned size, uint64_t value, void *context)
{
    (void)uc;
    serve(context, PERIPHERALS.base + (u32)offset, size, 1, (u32)value);
}

/* A store cannot change flash by itself: undo it, and offer it to the flash controller. */
static void divert_flash_store(sim_machine *m, const sim_step *step)
{
    struct sim_unicorn *u = m->unicorn;
    u8 *flash = sim_memory(m) + u->flash_store;
    u8 stored[sizeof u->flash_before];
    memcpy(stored, flash, step->bytes);
    memcpy(flash, u->flash_before, step->bytes);
    for (u32 at = 0; at < step->bytes; at += step->width) {
        u32 value = 0;
        memcpy(&value, stored + at, step->width);
        serve(m, u->flash_store + at, step->width, 1, value);
    }
    u->stored_to_flash = 0;
}

/* Unicorn sees neither interrupts nor translated code, so IPSR and CONTROL are kept here. */
static void retire_system(sim_machine *m)
{
    const struct sim_unicorn *u = m->unicorn;
    u16 half[2];
    memcpy(half, sim_memory(m) + u->last_pc, sizeof half);
    u32 special = half[1] & 0xff;
    int result = REGISTERS[half[1] >> 8 & 15];
    if (half[0] == MRS && special <= LAST_PSR && (special & WITH_IPSR)) {
        put(u, result, get(u, result) | m->exception);
    } else if (half[0] == MRS && special == CONTROL) {
        put(u, result, m->cpu.fpu_active ? CONTROL_FPCA : 0);
    } else if ((half[0] & ~15) == MSR && special == CONTROL) {
        u32 value = get(u, REGISTERS[half[0] & 15]);
        m->cpu.fpu_active = m->fpu_enabled && (value & CONTROL_FPCA);
        if (value & CONTROL_NPRIV_AND_SPSEL) {
            sim_raise(m, EVENT_OTHER_MODE, u->last_pc, 0);
        }
    }
    m->deadline = 0;
}

/* Counts what the last instruction did, now that control is seen to be at `to`. */
static void retire(sim_machine *m, u32 to)
{
    struct sim_unicorn *u = m->unicorn;
    const sim_step *step = u->last;
    u32 next = u->last_pc + step->size;
    u32 pc = to & ~1U;
    u->last = NULL;
    if (u->stored_to_flash) {
        divert_flash_store(m, step);
    }
    if (step->flags & STEP_SYSTEM) {
        retire_system(m);
    }
    if (step->flags & (STEP_MOVES_SP | STEP_SYSTEM)) {
        sim_stack_moved(m, u->last_pc, get(u, UC_ARM_REG_SP));
    }
    if ((step->flags & STEP_BRANCH) || ((step->flags & STEP_MAY_BRANCH) && pc != next)) {
        if (m->nodes) { /* The call tree goes by these two. */
            m->cpu.r[SP] = get(u, UC_ARM_REG_SP);
            m->cpu.r[LR] = get(u, UC_ARM_REG_LR);
        }
        sim_depart(m, u->last_pc, to);
        return;
    }
    /* The hook is not called for an instruction of an IT block whose condition fails. */
    for (step += step->size / 2; next < pc && step->it_state; step += step->size / 2) {
        m->cycles += m->cpu.skipped_cycles + sim_ran(&m->cpu, next, next + step->size, 1);
        m->cpu.last_memory = MEMORY_NONE;
        next += step->size;
    }
    m->cpu.r[PC] = pc;
}

static u32 data_address(const struct sim_unicorn *u, const sim_step *step, u32 pc)
{
    u32 address = (u32)step->offset;
    if (step->index != NO_REGISTER) {
        address += get(u, REGISTERS[step->index]) << step->shift;
        return address + (step->base == PC ? pc + 4 : get(u, REGISTERS[step->base]));
    }
    return address + (step->base == PC ? (pc + 4) & ~3U : get(u, REGISTERS[step->base]));
}

/* The usual access, which costs nothing more: aligned, in the first bank, and not observed. */
static int is_plain(const sim_machine *m, const sim_step *step, u32 address)
{
    int parts = (step->flags & STEP_OVERLAPS) && m->cpu.last_memory != 0;
    return sim_within(m->cpu.banks[0], address, step->bytes) && !(address & (step->width - 1U)) &&
           !parts && !m->tallies && !m->tracing;
}

static void check_access(sim_machine *m, const sim_step *step, u32 pc)
{
    u32 address = data_address(m->unicorn, step, pc);
    if (is_plain(m, step, address)) {
        m->cpu.last_memory = 0;
        return;
    }
    if (((step->flags & STEP_ALIGNED) || m->cpu.traps_unaligned) &&
        (address & (step->width - 1U))) {
        sim_raise(m, EVENT_UNALIGNED, pc, address);
    } else if (sim_in_ram(&m->cpu, address, step->bytes)) {
        /* It needs no more checks. */
    } else if (sim_within(m->cpu.flash, address, step->bytes)) {
        if (step->flags & STEP_STORE) {
            m->unicorn->stored_to_flash = 1;
            m->unicorn->flash_store = address;
            memcpy(m->unicorn->flash_before, sim_memory(m) + address, step->bytes);
        } else if (!sim_within(m->cpu.plain_flash, address, step->bytes)) {
            serve(m, address, step->bytes, 0, 0);
        }
    } else if (step->base == SP && address < m->cpu.stack_limit) {
        sim_raise(m, EVENT_STACK_OVERFLOW, pc, address);
    } else if (!sim_within(PERIPHERALS, address, step->bytes) &&
               !sim_within(PRIVATE, address, step->bytes)) {
        sim_raise(m, EVENT_BAD_ADDRESS, pc, address);
    }
    m->cycles += sim_access_cycles(m, step, address);
}

static void divide(sim_machine *m, const sim_step *step)
{
    u32 saved = sim_division_saving(get(m->unicorn, REGISTERS[step->base]),
                                    get(m->unicorn, REGISTERS[step->index]), step->shift);
    m->cycles -= saved;
    if (m->tallies) {
        m->tallies[step - m->steps].saved += saved;
    }
}

static inline void warm(sim_machine *m, u32 work)
{
    m->units[m->unit].heat += work;
    m->interpreted += work;
    spend(m, work);
    if (m->interpreted >= m->patience) {
        m->patience = ~(u64)0;
        m->deadline = 0;
    }
}

static u32 observe(sim_machine *m, const sim_step *step, u32 pc)
{
    if (m->taint && (step->flags & (STEP_LOAD | STEP_STORE))) {
        m->cpu.notes[0] = data_address(m->unicorn, step, pc);
    } else if (m->taint && (step->flags & STEP_NOTED)) {
        m->cpu.notes[0] = get(m->unicorn, REGISTERS[step->base]);
        m->cpu.notes[1] = get(m->unicorn, REGISTERS[step->index]);
    }
    return sim_ran(&m->cpu, pc, pc + step->size, 0);
}

static void issue(sim_machine *m, const sim_step *step, u32 pc)
{
    struct sim_unicorn *u = m->unicorn;
    if (sim_due(m, step)) {
        sim_raise(m, EVENT_DEADLINE, pc, pc);
    } else if (u->started && sim_translation_starts(m, step)) {
        sim_raise(m, EVENT_TRANSLATED, pc, pc);
    } else if (m->sightings && !sim_census_admits(m, step, pc)) {
        sim_raise(m, EVENT_STOPPED, pc, pc);
    } else if (step->flags & STEP_TRAP) {
        sim_raise(m, EVENT_TRAP, pc, pc);
    } else if ((step->flags & STEP_FPU) && !m->fpu_enabled) {
        sim_raise(m, EVENT_FPU_OFF, pc, pc);
    } else {
        m->cycles += step->cycles + (m->observed ? observe(m, step, pc) : 0);
        m->cpu.hash_calls += (step->flags & STEP_HASH_CALL) != 0;
        warm(m, 1);
        if ((step->flags & STEP_FPU) && !m->cpu.fpu_active) {
            m->cpu.fpu_active = 1;
            put(u, UC_ARM_REG_FPSCR, 0); /* FPDSCR's value: ExecuteFPCheck, in B1.6.3 */
        }
        if (step->flags & (STEP_LOAD | STEP_STORE)) {
            check_access(m, step, pc);
        } else if (step->flags & STEP_DIVIDES) {
            divide(m, step);
        }
        u->last = step;
        u->last_pc = pc;
        u->started = 1;
    }
}

static void on_instruction(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
    sim_machine *m = context;
    (void)size;
    if (m->unicorn->clearing) {
        if (address != CLREX_PAGE) {
            uc_emu_stop(uc);
        }
        return;
    }
    if (m->event == EVENT_NONE && m->unicorn->last) {
        retire(m, (u32)address | 1);
    }
    const sim_step *step = m->event == EVENT_NONE ? sim_arrive(m, (u32)address) : NULL;
    if (step) {
        issue(m, step, (u32)address);
    }
    if (m->event != EVENT_NONE) {
        uc_emu_stop(uc);
    }
}

static void load_registers(sim_machine *m)
{
    const struct sim_unicorn *u = m->unicorn;
    const sim_cpu *cpu = &m->cpu;
    u32 it = m->forced_it ? m->forced_it - FORCED : m->steps[sim_slot(m, cpu->r[PC])].it_state;
    m->forced_it = 0;
    put(u, UC_ARM_REG_CPSR,
        (get(u, UC_ARM_REG_CPSR) & MODE_MASK) | (cpu->n >> 31) << N_BIT |
            (u32)(cpu->z == 0) << Z_BIT | cpu->c << C_BIT | (cpu->v >> 31) << V_BIT |
            cpu->q << Q_BIT | cpu->ge << GE_SHIFT | (it & 3) << IT_LOW_SHIFT |
            (it >> 2) << IT_HIGH_SHIFT);
    for (int i = 0; i < PC; i++) {
        put(u, REGISTERS[i], cpu->r[i]);
    }
    for (int i = 0; m->fpu_enabled && i < 16; i++) {
        put(u, UC_ARM_REG_D0 + i, cpu->s[2 * i] | (u64)cpu->s[2 * i + 1] << 32);
    }
}

/* Returns the Thumb bit. */
static u32 save_registers(sim_machine *m, int with_fpu)
{
    const struct sim_unicorn *u = m->unicorn;
    sim_cpu *cpu = &m->cpu;
    u32 status = get(u, UC_ARM_REG_CPSR);
    cpu->n = status >> N_BIT << 31;
    cpu->z = ~status >> Z_BIT & 1;
    cpu->c = status >> C_BIT & 1;
    cpu->v = status >> V_BIT << 31;
    cpu->q = status >> Q_BIT & 1;
    cpu->ge = status >> GE_SHIFT & 15;
    for (int i = 0; i < PC; i++) {
        cpu->r[i] = get(u, REGISTERS[i]);
    }
    for (int i = 0; with_fpu && i < 16; i++) {
        uc_reg_read(u->uc, UC_ARM_REG_D0 + i, &cpu->s[2 * i]);
    }
    return status >> THUMB_BIT & 1;
}

/* Runs at least one instruction, and then on to an event or to translated code. */
void sim_unicorn_run(sim_machine *m)
{
    struct sim_unicorn *u = m->unicorn;
    u->last = NULL;
    u->started = 0;
    u->stored_to_flash = 0;
    warm(m, HEAT_OF_A_START);
    load_registers(m);
    int with_fpu = (int)m->fpu_enabled;
    uc_err error = uc_emu_start(u->uc, m->cpu.r[PC] | 1, 0, 0, 0);
    u32 thumb = save_registers(m, with_fpu || m->fpu_enabled);
    if (m->event == EVENT_NONE) {
        /* Unicorn gave up by itself. After a branch, that is about the target. */
        u32 pc = get(u, UC_ARM_REG_PC);
        if (u->last && (u->last->flags & (STEP_BRANCH | STEP_MAY_BRANCH)) && pc != u->last_pc) {
            retire(m, pc | thumb);
        } else if (u->last && error == UC_ERR_OK) {
            retire(m, pc | 1);
        } else {
            sim_raise(m, EVENT_UNICORN_ERROR, pc, error);
        }
    } else if (m->event == EVENT_TRANSLATED) {
        m->event = EVENT_NONE;
    }
}

u32 sim_special(sim_machine *m, int which)
{
    return get(m->unicorn, SPECIAL[which]);
}

void sim_set_special(sim_machine *m, int which, u32 value)
{
    put(m->unicorn, SPECIAL[which], value);
}

/* Only an instruction can clear Unicorn's exclusive monitor. */
void sim_clear_exclusive(sim_machine *m)
{
    struct sim_unicorn *u = m->unicorn;
    u->clearing = 1;
    uc_emu_start(u->uc, CLREX_PAGE | 1, 0, 0, 0);
    u->clearing = 0;
}

void sim_forget_code(sim_machine *m)
{
    uc_ctl_flush_tb(m->unicorn->uc);
}

static int map(sim_machine *m, sim_region region)
{
    return region.size == 0 || uc_mem_map_ptr(m->unicorn->uc, region.base, region.size, UC_PROT_ALL,
                                              sim_memory(m) + region.base) == UC_ERR_OK;
}

/* Unicorn is always a Cortex-M4: units.py traps what the simulated core lacks. */
int sim_unicorn_open(sim_machine *m)
{
    enum {
        CODE_BUFFER_BYTES = 32 << 20
    };
    struct sim_unicorn *u = m->unicorn = calloc(1, sizeof *u);
    /* One mapping serves both: check_access refuses the addresses between them. */
    size_t span = PRIVATE.base + PRIVATE.size - PERIPHERALS.base;
    uc_hook hook;
    return u && uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &u->uc) == UC_ERR_OK &&
           uc_ctl_set_cpu_model(u->uc, UC_CPU_ARM_CORTEX_M4) == UC_ERR_OK &&
           uc_ctl_set_tcg_buffer_size(u->uc, CODE_BUFFER_BYTES) == UC_ERR_OK &&
           uc_ctl_exits_enable(u->uc) == UC_ERR_OK && map(m, m->cpu.flash) && map(m, m->cpu.ram) &&
           map(m, m->cpu.ccm) &&
           uc_mem_map(u->uc, CLREX_PAGE, PAGE_BYTES, UC_PROT_ALL) == UC_ERR_OK &&
           uc_mem_write(u->uc, CLREX_PAGE, CLREX, sizeof CLREX) == UC_ERR_OK &&
           uc_hook_add(u->uc, &hook, UC_HOOK_CODE, (void *)on_instruction, m, 1, 0) == UC_ERR_OK &&
           uc_mmio_map(u->uc, PERIPHERALS.base, span, on_read, m, on_write, m) == UC_ERR_OK;
}

void sim_unicorn_close(sim_machine *m)
{
    if (m->unicorn && m->unicorn->uc) {
        uc_close(m->unicorn->uc);
    }
    free(m->unicorn);
    m->unicorn = NULL;
}
