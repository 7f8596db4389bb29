/* What both engines share: the table of costs, the counters and the events for machine.py. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include "cpu.h"

#include <stddef.h>

enum {
    STEP_LOAD = 1 << 0,
    STEP_STORE = 1 << 1,
    STEP_ALIGNED = 1 << 2,    /* Faults unless its address is aligned. */
    STEP_BRANCH = 1 << 3,     /* Branches whenever it executes. */
    STEP_MAY_BRANCH = 1 << 4, /* Has a condition of its own. */
    STEP_MOVES_SP = 1 << 5,   /* Writes the stack pointer. */
    STEP_HASH_CALL = 1 << 6,  /* Starts a compression or a permutation. */
    STEP_FPU = 1 << 7,        /* Faults while the FPU is off. */
    STEP_TRAP = 1 << 8,       /* machine.py deals with it. */
    STEP_SYSTEM = 1 << 9,     /* May unmask an interrupt. */
    STEP_ENTRY = 1 << 10,     /* The unit's translation can start here. */
    STEP_WATCHED = 1 << 11,   /* A branch to it is reported. */
    STEP_CALL = 1 << 12,      /* BL or BLX. */
    STEP_OVERLAPS = 1 << 13,  /* These four are BusUse of cores/. */
    STEP_OPENS = 1 << 14,
    STEP_CONTINUES = 1 << 15,
    STEP_CROWDS = 1 << 16,
    STEP_DIVIDES = 1 << 17, /* `base` by `index`, which are signed if `shift` is set. */
    STEP_NOTED = 1 << 18,   /* taint.c needs the values of `base` and `index`. */
    STEP_INDIRECT = 1 << 19 /* A branch to a register, or a load into the PC. */
};

/* The top of each halfword's flags holds the cycles of its unit's instructions that have ended by
 * then, so that wait states can be found a line at a time. The count wraps. */
enum {
    ELAPSED_SHIFT = 20
};

/* One instruction, as units.py describes it. There is a slot for each halfword of memory. */
typedef struct {
    u8 size;    /* 0 until it is decoded. */
    u8 cycles;  /* When the instruction before it ran just before it. */
    i8 landing; /* To add when a branch leads here. */
    u8 taken;   /* To add when it branches. */
    u8 base, index, shift, width;
    i16 offset;
    u8 bytes;
    u8 it_state;
    u32 flags;
} sim_step;

typedef enum {
    EVENT_NONE,
    EVENT_DEADLINE,
    EVENT_NO_STEP, /* r[PC] is not decoded yet, or is not memory at all. */
    EVENT_WATCH,
    EVENT_TRAP,
    EVENT_UNALIGNED,
    EVENT_BAD_ADDRESS,
    EVENT_STACK_OVERFLOW,
    EVENT_FPU_OFF,
    EVENT_ARM_STATE,
    EVENT_UNICORN_ERROR,
    EVENT_OTHER_MODE, /* The process stack, or unprivileged execution. */
    EVENT_REWRITTEN,
    EVENT_ENTERED, /* These two are for the guarded frames. */
    EVENT_RETURNED,
    EVENT_STOPPED,   /* At stop_serial. */
    EVENT_TRANSLATED /* Internal: Unicorn has reached translated code. */
} sim_event;

typedef enum {
    ARRIVED,
    JUMP_REPORTED,
    JUMP_PENDING
} sim_arrival;

/* The registers that Unicorn keeps for both engines. */
enum {
    SPECIAL_PRIMASK,
    SPECIAL_FAULTMASK,
    SPECIAL_BASEPRI,
    SPECIAL_FPSCR
};

enum {
    MAX_CACHE_LINES = 128
};

/* A fully associative cache that evicts the line used longest ago, kept as a ring. */
typedef struct {
    u32 lines, newest;
    u32 tag[MAX_CACHE_LINES];
    u8 older[MAX_CACHE_LINES], newer[MAX_CACHE_LINES];
    u8 *slot_of; /* For each line of flash, where it was last put. */
} sim_cache;

typedef struct {
    sim_cache code, data;
    u32 line;        /* The line that the CPU is reading instructions from. */
    u32 next;        /* Where it goes on if it does not branch. */
    u32 prefetching; /* Whether the line after `line` has been asked for. */
    /* Times, by a clock that only instructions and their fetches advance. */
    i64 now;
    i64 delivered;          /* When `line` reached the CPU. */
    const sim_step *target; /* Where the last branch led, */
    u32 at_target;          /* and the cycles that elapse in its unit before it. */
} sim_flash;

/* A function, as reached through one chain of callers. */
typedef struct {
    u32 parent, unit, first_child, next_sibling;
    u32 return_to, sp; /* Of the call in progress. */
    u64 cycles, calls;
} sim_node;

/* How control came into a frame. */
typedef enum {
    LINK_JUMP, /* A tail call, or no branch at all. */
    LINK_CALL,
    LINK_LOCAL, /* A BL within a function. */
    LINK_INTERRUPT,
    LINK_INDIRECT /* Only of a pending jump, which may be a return. */
} sim_link;

enum {
    MAX_FRAMES = 1 << 20
};

typedef struct {
    u32 link, origin, return_to, unit;
} sim_frame;

typedef struct {
    u64 runs, skips, jumps, landings, parted, slow, crowded, saved, unaligned, waits;
} sim_tally;

/* The serials at which an instruction ran first and last, or 0. */
typedef struct {
    u32 first, last;
} sim_sighting;

enum {
    RECENT = 1500,
    FORCED = 1 << 8
};

typedef struct {
    sim_cpu cpu;
    u64 cycles, deadline, hashing_cycles, unit_since, trace;
    u64 interpreted, patience; /* Unicorn's work, and how much makes code.py look for hot units. */
    /* SysTick counts each cycle and reaches zero at this one, with nothing pending; or 0. */
    u64 systick_zero;
    sim_step *steps;
    u16 *unit_of;
    sim_unit *units;
    sim_tally *tallies;      /* One for each step, while instructions are profiled. */
    sim_node *nodes;         /* The call tree, while functions are profiled. */
    struct sim_taint *taint; /* While secrets are followed. */
    u32 node, node_count, node_limit;
    u32 unit, arrival, return_to;
    u32 event, event_pc, event_address;
    u32 fpu_enabled, observed, tracing;
    u32 exception; /* IPSR: the number of the exception that is being handled, or 0. */
    u32 wait_states, line_shift, code_lines, data_lines, ram_fetch_cycles;
    /* A peripheral access: `serve` finds the request here and leaves the value. */
    u32 bus_address, bus_size, bus_writes, bus_value;
    void (*serve)(int unused);
    sim_frame *frames;
    u32 depth, link;                   /* The newest frame, and the kind of the pending jump. */
    u32 guarded_depth, guarded_levels; /* The frames whose calls are reported, until they end. */
    /* While census.c notes when each instruction runs. Unicorn then runs them all. */
    sim_sighting *sightings; /* One for each step. */
    u64 *recent;             /* A ring of RECENT entries: a serial, above an address. */
    u32 serial, stop_serial, noted;
    u32 forced_it; /* FORCED, with the ITSTATE that Unicorn next starts in; or 0. */
    /* The rest is the runtime's own. */
    struct sim_unicorn *unicorn;
    sim_flash flash;
} sim_machine;

static inline u8 *sim_memory(sim_machine *m)
{
    return (u8 *)m + MEMORY_OFFSET;
}

/* Slot 0 stands for every address that cannot hold code. */
static inline u32 sim_slot(const sim_machine *m, u32 pc)
{
    if (pc - m->cpu.flash.base < m->cpu.flash.size) {
        return 1 + (pc - m->cpu.flash.base) / 2;
    }
    if (pc - m->cpu.ram.base < m->cpu.ram.size) {
        return 1 + (m->cpu.flash.size + pc - m->cpu.ram.base) / 2;
    }
    return 0;
}

/* Unicorn cannot stop inside an IT block, so no engine does. */
static inline int sim_due(const sim_machine *m, const sim_step *step)
{
    return !step->it_state && m->cycles >= m->deadline;
}

/* More than the wait states of one segment can add up to: MAX_SEGMENT of translator/segments.py. */
enum {
    SEGMENT_WAITS_BOUND = 1 << 14
};

/* The cycles that translated code may use. It learns of wait states only after a segment has run,
 * so it then stays that far from the deadline. */
static inline i64 sim_budget(const sim_machine *m)
{
    return (i64)(m->deadline - m->cycles) - (m->observed ? SEGMENT_WAITS_BOUND : 0);
}

static inline int sim_translation_starts(const sim_machine *m, const sim_step *step)
{
    return (step->flags & STEP_ENTRY) && !m->tracing && !m->sightings && sim_budget(m) > 0 &&
           (m->fpu_enabled || !m->units[m->unit].uses_fpu);
}

/* machine.c */
void sim_raise(sim_machine *m, sim_event event, u32 pc, u32 address);
void sim_depart(sim_machine *m, u32 from, u32 to);
const sim_step *sim_arrive(sim_machine *m, u32 pc);
void sim_stack_moved(sim_machine *m, u32 pc, u32 sp);
u32 sim_ran(sim_cpu *cpu, u32 start, u32 end, u32 skipped);
u32 sim_access_cycles(sim_machine *m, const sim_step *step, u32 address);

/* unicorn.c */
int sim_unicorn_open(sim_machine *m);
void sim_unicorn_close(sim_machine *m);
void sim_unicorn_run(sim_machine *m);

/* flash.c */
int sim_flash_open(sim_machine *m);
void sim_flash_close(sim_machine *m);
u32 sim_fetch_waits(sim_machine *m, u32 start, u32 end, u32 skipped);
u32 sim_load_waits(sim_machine *m, u32 address, u32 bytes);

/* census.c */
int sim_census_admits(sim_machine *m, const sim_step *step, u32 pc);

/* frames.c */
void sim_frames_follow(sim_machine *m, u32 pc, int jumped);

/* taint.c */
void sim_taint_follow(sim_machine *m, u32 start, u32 end, u32 skipped);

/* calltree.c */
void sim_tree_follow(sim_machine *m, u32 pc, int jumped);

#endif
