"""Each timing rule, on both engines. The expected counts are worked out from
docs/design/simulator.md."""

import pytest

from hbsm4.simulator import Machine, listing
from support.assembly import ENGINES, RAM, assemble

FLASH = 0x08000000
RETURN = 2

# r0 and r1 point into RAM, r2 is 4 and r3 points into flash. Each case starts on a word boundary.
RULES = {
    "one cycle each": ("adds r4, #1; eor r4, r4, r5, ror #3; movw r5, #1", 3),
    "multiplies": (
        "mul r4, r5, r6; mla r4, r5, r6, r4; umull r4, r5, r6, r7; umaal r4, r5, r6, r7",
        4,
    ),
    "division": ("udiv r4, r0, r2; sdiv r4, r0, r2", 12),
    "a load": ("ldr r4, [r0]", 2),
    "loads overlap": ("ldr r4, [r0]; ldrb r5, [r1]; ldr r6, [r0, r2]", 4),
    "a load through a loaded pointer": ("ldr r4, [r0]; ldr r5, [r4]", 4),
    "a load after a store": ("str r4, [r1]; ldr r5, [r1, #4]", 4),
    "a store": ("str r4, [r1]; strb r4, [r1, #4]", 2),
    "a store after a load": ("ldr r4, [r0]; str r4, [r1]", 2),
    "a store through a loaded pointer": ("ldr r4, [r0]; str r5, [r4, #8]", 3),
    "a store with a register offset": ("str r4, [r1, r2]", 2),
    "the same after a load": ("ldr r4, [r0]; str r4, [r1, r2]", 3),
    "store, ALU, load": ("str r4, [r1]; adds r5, #1; ldr r6, [r0]", 5),
    "store, two ALU, load": ("str r4, [r1]; adds r5, #1; adds r5, #1; ldr r6, [r0]", 5),
    "several words": ("ldm r0, {r0, r4, r5}; stm r1!, {r4, r5}", 7),
    "push and pop": ("push {r4, r5}; pop {r4, r5}", 6),
    "double words": ("ldrd r4, r5, [r0]; strd r4, r5, [r1]", 6),
    "a computed address": ("adds r0, #4; ldr r4, [r0]", 4),
    "a computed index": ("adds r2, #4; ldr r4, [r0, r2]", 4),
    "an address from writeback": ("ldr r4, [r0], #4; ldr r5, [r0], #4", 4),
    "a load from flash": ("ldr r4, [r3]", 3),
    "several words from flash": ("ldm r3!, {r4, r5}", 4),
    "a literal": ("ldr r4, =0x12345678", 3),
    "an unaligned halfword": ("ldrh r4, [r0, #1]", 3),
    "a word at an even address": ("ldr r4, [r0, #2]", 3),
    "a word at an odd address": ("str r4, [r1, #3]", 3),
    "a branch not taken": ("cbz r2, 1f; adds r4, #1; 1:", 2),
    "a branch taken": ("cbnz r2, 1f; udf #0; 1:", 2),
    "a branch to an aligned wide instruction": ("b.w 1f; 1: nop.w", 3),
    "a branch to an unaligned wide instruction": ("b.n 1f; 1: nop.w", 4),
    "a branch between two loads": ("b 1f; ldr r4, [r0]; 1: ldr r5, [r0]", 4),
    "a branch past a store": ("b 1f; str r4, [r1]; 1: adds r5, #1; ldr r5, [r0]", 5),
    "BX": ("adr.w r4, 1f + 1; bx r4; 1:", 3),
    "a load into the PC": ("adr.w r4, 1f + 1; push {r4}; pop {pc}; 1:", 7),
    "TBB": ("tbb [pc, r2]; .byte 0, 0, 0, 0, 3, 0", 5),
    "IT after a narrow instruction": ("cmp r2, #4; it eq; moveq r4, #1", 2),
    "IT after a wide instruction": ("cmp.w r2, #4; it eq; moveq r4, #1", 3),
    "a failed condition": ("cmp r2, #4; it ne; ldmne r0, {r4, r5, r6}", 2),
    "NOP after a load": ("ldr r4, [r0]; nop", 2),
    "VLDR and VSTR": ("vldr s0, [r0]; vstr d1, [r1]", 5),
    "VPUSH and VPOP": ("vpush {s0-s2}; vpop {s0-s2}", 8),
    "VMOV": ("vmov s0, r4; vmov r4, s0; vmov r4, r5, s0, s1", 4),
    "FPU arithmetic": ("vadd.f32 s0, s1, s2; vmla.f32 s0, s1, s2; vdiv.f32 s0, s1, s2", 18),
}
WITHOUT_FITTED_RULES = {"store, ALU, load": 4, "a load from flash": 2, "a literal": 2, "BX": 4}
ON_THE_M3 = {"mla r4, r5, r6, r4": 2, "umull r4, r5, r6, r7": 4, "smlal r4, r5, r6, r7": 5}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    bodies = [body for body, _ in RULES.values()] + list(ON_THE_M3)
    text = "function all\nbx lr\n" + "".join(f"bl f{i}\n" for i in range(len(bodies)))
    for index, body in enumerate(bodies):
        text += f".balign 4\nfunction f{index}\n{body}\nbx lr\n.ltorg\n"
    return assemble(tmp_path_factory.mktemp("timing"), text)


def cycles(image, index, *arguments, **options):
    machine = Machine(image, *arguments, **options)
    machine.call("all")
    machine.write(RAM, RAM.to_bytes(4, "little"))
    return machine.call(f"f{index}", RAM, RAM + 0x100, 4, FLASH).cycles


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rule", RULES)
def test_rule(image, rule, engine):
    assert cycles(image, list(RULES).index(rule), engine=engine) == RULES[rule][1] + RETURN


@pytest.mark.parametrize("rule", WITHOUT_FITTED_RULES)
def test_fitted_rules_can_be_turned_off(image, rule):
    found = cycles(image, list(RULES).index(rule), fitted=False)
    assert found == WITHOUT_FITTED_RULES[rule] + RETURN + 1


@pytest.mark.parametrize("body", ON_THE_M3)
def test_the_m3_multiplies_slowly(image, body):
    index = len(RULES) + list(ON_THE_M3).index(body)
    assert cycles(image, index, "stm32l100") == ON_THE_M3[body] + RETURN


def test_a_listing_gives_the_reason_for_each_stall(tmp_path):
    elf = assemble(tmp_path, "function f\nstr r0, [sp]; ldr r1, =0x12345678; bx lr; .ltorg")
    store, load, leave = listing(elf, "f")[:3]  # Clang marks the padding as code
    assert (store.text, store.cycles, store.stalls) == ("str r0, [sp]", 1, ())
    assert dict(load.stalls) == {"load": 1, "load after store": 1, "load from flash": 1}
    assert leave.cycles == 1  # as if it did not branch
    assert store.cycles + load.cycles + RETURN == Machine(elf).call("f").cycles
