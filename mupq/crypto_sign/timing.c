/* Times short runs of instructions, one for each rule of the simulator, for `hbsm4 calibrate`.
 *
 * Each run is repeated, with a spacer between the copies so that none affects the next. The first
 * is the spacer alone, which the host subtracts. A run finds r0 and r1 pointing into RAM, the word
 * at r0 pointing to itself, 4 in r2 and r3 pointing into flash, and leaves them so. Each is a whole
 * number of words long, so that each copy has the same alignment. */
#include "meter.h"
#include "sendfn.h"

#define COPIES 64
#define SPACER "adds r7, #1; adds r7, #1"

/* clang-format off */
#define RUNS_ON_EVERY_CORE(RUN) \
    RUN(spacer, "the spacer", "") \
    RUN(shifted, "EOR with a rotation", "eor r4, r4, r5, ror #3") \
    RUN(mul, "MUL", "mul r4, r5, r6") \
    RUN(mla, "MLA", "mla r4, r5, r6, r4") \
    RUN(umull, "UMULL", "umull r4, r5, r0, r3") \
    RUN(udiv, "UDIV", "udiv r4, r0, r2") \
    RUN(load, "a load", "ldr.w r4, [r0]") \
    RUN(loads, "two loads", "ldr r4, [r0]; ldr r5, [r1]") \
    RUN(pointer, "a load through a loaded pointer", "ldr r4, [r0]; ldr r5, [r4]") \
    RUN(store, "a store", "str.w r4, [r1]") \
    RUN(indexed, "a store with a register offset", "str.w r4, [r1, r2]") \
    RUN(load_store, "load, store", "ldr r4, [r0]; str r4, [r1]") \
    RUN(store_load, "store, load", "str r4, [r1]; ldr r5, [r0]") \
    RUN(store_alu_load, "store, ALU, load", "str r4, [r1]; adds r5, #1; ldr.w r6, [r0]") \
    RUN(computed, "a load from an address just computed", "adds r4, r1, #4; ldr r5, [r4]") \
    RUN(writeback, "two loads with writeback", "ldr r4, [r1], #4; ldr r5, [r1], #-4") \
    RUN(multiple, "LDM and STM of three words", "ldm.w r0, {r4, r5, r6}; stm.w r1, {r4, r5, r6}") \
    RUN(dual, "LDRD and STRD", "ldrd r4, r5, [r0]; strd r4, r5, [r1]") \
    RUN(flash, "a load from flash", "ldr.w r4, [r3]") \
    RUN(even, "a word at an even address", "ldr.w r4, [r1, #2]") \
    RUN(odd, "a word at an odd address", "ldr.w r4, [r1, #1]") \
    RUN(off_word, "a load, then wide instructions off a word", \
        "ldr r4, [r0]; add.w r5, r5, r6; add.w r5, r5, r6; add.w r5, r5, r6; adds r5, #1") \
    RUN(untaken, "a branch not taken", "cbz r2, 1f; adds r4, #1; 1:") \
    RUN(taken, "a branch taken", "b.n 1f; nop; 1:") \
    RUN(landing, "a branch to a wide instruction off a word", \
        "b.w 1f; nop; 1: add.w r4, r4, r5; adds r4, #1") \
    RUN(exchange, "BX", "mov r4, pc; adds r4, #5; bx r4; nop") \
    RUN(folded, "IT after a narrow instruction", "cmp r2, #4; it eq; moveq.w r4, #1") \
    RUN(load_nop, "load, NOP", "ldr r4, [r0]; nop")

#ifdef __ARM_FP
#define RUNS(RUN) \
    RUNS_ON_EVERY_CORE(RUN) \
    RUN(umaal, "UMAAL", "umaal r4, r5, r0, r3") \
    RUN(vmov, "VMOV there and back", "vmov s0, r4; vmov r5, s1") \
    RUN(vmov_pair, "VMOV of two registers", "vmov r4, r5, s0, s1") \
    RUN(vldr, "VLDR", "vldr s0, [r0]") \
    RUN(vstr, "VSTR", "vstr s0, [r1]")
#else
#define RUNS RUNS_ON_EVERY_CORE
#endif
/* clang-format on */

#define TEXT(number) #number
#define REPEATED(times, code) ".rept " TEXT(times) "\n" code "\n" SPACER "\n.endr\n"

#define DEFINE(name, label, code)                                                                 \
    HBS_NAKED HBS_ALIGNED(16) static void time_##name(                                            \
        HBS_UNUSED uintptr_t r0, HBS_UNUSED uintptr_t r1, HBS_UNUSED uintptr_t r2,                \
        HBS_UNUSED uintptr_t r3)                                                                  \
    {                                                                                             \
        __asm__(".syntax unified\npush.w {r4-r7}\n" REPEATED(COPIES, code) "pop {r4-r7}\nbx lr"); \
    }
#define ENTRY(name, label, code) {label, time_##name},

RUNS(DEFINE)

static const struct {
    const char *label;
    void (*function)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
} runs[] = {RUNS(ENTRY)};

static uintptr_t loaded[4] BUFFER_ALIGNMENT, stored[4] BUFFER_ALIGNMENT;

int main(void)
{
    meter gauge = meter_open(METER_CYCLES);
    loaded[0] = (uintptr_t)loaded;
    send_unsigned("copies:", COPIES);
    for (size_t i = 0; i < sizeof runs / sizeof runs[0]; i++) {
        meter_start(&gauge);
        runs[i].function((uintptr_t)loaded, (uintptr_t)stored, sizeof(uint32_t), (uintptr_t)runs);
        meter_stop(&gauge, runs[i].label);
    }
    hal_send_str(END_MARKER);
    return 0;
}
