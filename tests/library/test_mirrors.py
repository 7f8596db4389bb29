"""Whatever Python repeats of a C struct, enum or constant is the same in C.

A claim is a C expression and the value that Python has for it. A compiler checks them as static
assertions: the host's, or the one for Arm where the layout is the target's.
"""

import ast
import ctypes as c
import inspect
import struct
import subprocess

import pytest

from asmgen import fused
from asmgen.assembler import WORD_BYTES, Assembler, Needs
from asmgen.baselines import montgomery
from asmgen.p256 import constants as comb
from asmgen.p256 import select
from asmgen.sha2 import fused as sha256
from hbsm4 import catalog
from hbsm4.catalog import trees
from hbsm4.catalog.families import xmss
from hbsm4.catalog.hashes import every
from hbsm4.keys.options import MAX_CONTEXT_BYTES
from hbsm4.link import device, frames
from hbsm4.measure import programs
from hbsm4.native import Status, library, types
from hbsm4.native.counting import Chains
from hbsm4.paths import TREE
from hbsm4.simulator import native as sim
from hbsm4.simulator import units
from hbsm4.simulator.taint import effects, tracker
from hbsm4.targets import base, hardware, ports
from hbsm4.toolchain import hostcc
from support import cross, host_hashes, kernels, probe

STRUCTS = {
    types.Set: ("hbs/set.h", "hbs_set"),
    types.Context: ("hbs/verify.h", "hbs_context"),
    types.Verifier: ("hbs/verify.h", "hbs_verifier"),
    types.Source: ("hbs/stream.h", "hbs_source"),
    types.Sink: ("hbs/stream.h", "hbs_sink"),
    types.Random: ("hbs/sign.h", "hbs_random"),
    types.Store: ("hbs/sign.h", "hbs_store"),
    types.NodeName: ("hbs/sign.h", "hbs_node_name"),
    types.NodeCache: ("hbs/sign.h", "hbs_node_cache"),
    types.Signer: ("hbs/sign.h", "hbs_signer"),
    types.Sizes: ("hbs/sign.h", "hbs_sizes"),
    types.Hash: ("hbs/hash.h", "hbs_hash"),
    host_hashes.Fused: ("hash/fused.h", "hbs_fused"),
    sim.UnitState: ("machine.h", "sim_unit"),
    sim.Node: ("machine.h", "sim_node"),
    sim.Frame: ("machine.h", "sim_frame"),
    sim.Tally: ("machine.h", "sim_tally"),
    sim.State: ("machine.h", "sim_machine"),
    tracker.Record: ("taint.c", "finding"),
    tracker.State: ("taint.c", "struct sim_taint"),
}
INCLUDES = ["common/include", "common", "common/hal", "mupq/crypto_sign"]
INCLUDES += [sim.RUNTIME, catalog.parse("lms-sha256-h5-w4").place]


@pytest.fixture
def complaints(tmp_path):
    def compile_(file, claims, arm=False, more=""):
        lines = ["#include <stddef.h>", f'#include "{file}"', more]
        for expression, value in claims.items():
            message = f"Python has {int(value)} for {expression}"
            lines.append(f'_Static_assert(({expression}) == {int(value)}, "{message}");')
        (tmp_path / "probe.c").write_text("\n".join(lines) + "\n")
        command = [*cross.command(), "-ffreestanding"] if arm else [*hostcc.compiler()]
        command += ["-std=c11", "-Werror=switch", *(f"-I{TREE / folder}" for folder in INCLUDES)]
        run = subprocess.run(
            [*command, "-c", "probe.c"], cwd=tmp_path, capture_output=True, text=True
        )
        return run.returncode and run.stderr

    return compile_


def member(type_, name, offset, size):
    return {f"offsetof({type_}, {name})": offset, f"sizeof((({type_} *)0)->{name})": size}


def packed(type_, names, sizes):
    """Claims that a struct is these members, end to end."""
    claims, offset = {}, 0
    for name, size in zip(names, sizes, strict=True):
        claims |= member(type_, name, offset, size)
        offset += size
    return claims | {f"sizeof({type_})": offset}


def layout(mirror, type_):
    """State is sim_machine as far as the runtime's own members, with its sim_cpu spread out."""
    is_state, claims = mirror is sim.State, {}
    for name, _ in mirror._fields_:
        field = getattr(mirror, name)
        if is_state and field.offset < sim.State.cycles.offset:
            name = "cpu." + name.removeprefix("branch_")
        claims |= member(type_, name, field.offset, field.size)
    end = "offsetof(sim_machine, unicorn)" if is_state else f"sizeof({type_})"
    return claims | {end: c.sizeof(mirror)}


def members_of(enum, prefix=""):
    return {prefix + name: each.value for name, each in enum.__members__.items()}


def constants_of(module, prefix, names):
    """Those that C names alike, but for its prefix. A byte stands for its value."""
    values = {prefix + name.lstrip("_"): getattr(module, name) for name in names.split()}
    return {name: ord(v) if isinstance(v, bytes) else v for name, v in values.items()}


def fused_table():
    """The members of an hbs_fused, in the order in which the generators write them."""
    asm, names = Assembler("", Needs.ARMV7M), kernels.Fused.MEMBERS
    symbols = fused.Symbols("table")
    members = {symbols.member(name): name for name in names} | {"1": "prepared_bytes"}
    symbols.define(asm, prepared_bytes=1)
    words = [line.split()[-1] for line in asm.lines if ".word" in line]
    return [members.get(word, word) for word in words]


STEP_MEMBERS = "size cycles landing taken base index shift width offset bytes it_state flags"
EFFECT_MEMBERS = [*effects.Effect._fields[:-2], "unused", *effects.Effect._fields[-2:]]
ON_THE_HOST = {
    "hbs/verify.h": members_of(Status, "HBS_")
    | constants_of(types, "HBS_", "MAX_N MAX_HASH_BYTES PREHASH_OID_BYTES")
    | {"HBS_MAX_HSS_LEVELS": types.MAX_LISTED_LEVELS}
    | {"HBS_MAX_CONTEXT_BYTES": MAX_CONTEXT_BYTES, "sizeof(hbs_status)": c.sizeof(c.c_int)},
    "core/key.h": {"HBS_KEY_HEADER_BYTES + 2 * HBS_CHECKSUM_BYTES": trees.KEY_OVERHEAD_BYTES},
    "core/stateful.c": constants_of(trees, "", "POSITION_BYTES"),
    "core/traversal.h": constants_of(trees, "HBS_USUAL_", "TIER_HEIGHT"),
    "xmss/xmss.h": {"XMSS_BDS_K": xmss.BDS_RETAINED_HEIGHT},
    "ecdsa/point.h": constants_of(comb, "P256_COMB_", "TEETH COLUMNS"),
    "ecdsa/select.h": constants_of(select, "SELECT_", "WORDS_AT_ONCE ENTRIES_AT_ONCE"),
    "link/frames.c": constants_of(frames, "SLIP_", "END _ESC _ESC_END _ESC_ESC")
    | constants_of(frames, "HBS_LINK_", "PIECE_BYTES _CRC_BYTES")
    | constants_of(frames, "", "_HEADER_BYTES"),
    "link/link.c": constants_of(device, "FRAME_", "_HELLO _NEED _DATA _END")
    | constants_of(device, "HBS_LINK_", "_KEYGEN _LOAD _PUBLIC_KEY _SIGN _VERIFY")
    | constants_of(device, "INPUT_", "_KEY _MESSAGE _SIGNATURE")
    | constants_of(device, "", "_NONCE_BYTES")
    | constants_of(device, "PROTOCOL_", "_VERSION"),
    "../mupq/hbsm4/native/counting.c": packed("chain_counts", Chains._fields, [4, 4]),
    "machine.h": members_of(sim.Event, "EVENT_")
    | members_of(sim.Special, "SPECIAL_")
    | members_of(sim.Arrival)
    | members_of(sim.Link, "LINK_")
    | members_of(units.Flag, "STEP_")
    | constants_of(sim, "", "SP LR PC NO_REGISTER MEMORY_OFFSET MAX_FRAMES RECENT FORCED")
    | packed("sim_step", STEP_MEMBERS.split(), map(struct.calcsize, units.STEP.format[1:]))
    | {"(int)offsetof(sim_step, flags)": units.FLAGS_OFFSET},
    "taint.c": members_of(effects.Do)
    | members_of(effects.Found, "FOUND_")
    | constants_of(tracker, "", "FINDING_SLOTS")
    | packed("effect", EFFECT_MEMBERS, map(struct.calcsize, effects.LAYOUT.format[1:])),
}
ON_ARM = {
    "hash/fused.h": {f"offsetof(hbs_place, {at.name.lower()})": at for at in fused.Place}
    | {"sizeof(hbs_place)": WORD_BYTES * len(fused.Place)}
    | packed("hbs_fused", fused_table(), [WORD_BYTES] * len(fused_table())),
    "hash/sha256.c": {
        "offsetof(sha256_state, absorbed)": sha256.ABSORBED_AT,
        "offsetof(sha256_state, block)": sha256.BLOCK_AT,
        "sizeof(sha256_state)": sha256.STATE_BYTES,
    },
    "hbs/set.h": {
        "offsetof(hbs_set, fused)": kernels.FUSED_AT,
        "sizeof(hbs_set)": kernels.SET_BYTES,
    },
    "baselines/long_kernels.h": constants_of(montgomery, "LONG_", "STRIP")
    | {
        f"offsetof(long_modulus, {name})": WORD_BYTES * place
        for place, name in enumerate(montgomery.MODULUS_FIELDS)
    },
    "core/tree.h": {"offsetof(hbs_tree, place)": 0},  # kernels take one for the other
    "board.h": {"BOARD_BAUD": ports.PQM4_BAUD, "BOARD_STREAM_BAUD": base.STREAM_BAUD}
    | constants_of(hardware, "", "_CLOCK_BENCHMARK"),
    "meter.h": constants_of(programs, "", "METER_CYCLES METER_STACK"),
    "inputs.c": {"INPUTS_MAGIC": int.from_bytes(programs._INPUTS_MAGIC, "little")},
    "../tests/support/firmware/probe.c": {each.name: each for each in (*probe.Given, *probe.Plant)},
}


def test_every_ctypes_struct_is_listed():
    found = {
        (file, node.name)
        for folder in ("mupq", "tools", "tests", "examples")
        for file in (TREE / folder).rglob("*.py")
        if "ctypes" in (source := file.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ClassDef)
        and any(ast.unparse(parent).endswith(("Structure", "Union")) for parent in node.bases)
    }
    assert found == {(TREE / inspect.getfile(mirror), mirror.__name__) for mirror in STRUCTS}


@pytest.mark.parametrize("mirror", STRUCTS)
def test_a_ctypes_struct(mirror, complaints):
    file, type_ = STRUCTS[mirror]
    said = complaints(file, layout(mirror, type_))
    assert not said, said


@pytest.mark.parametrize("file", ON_THE_HOST | ON_ARM)
def test_enums_constants_and_offsets(file, complaints):
    said = complaints(file, (ON_THE_HOST | ON_ARM)[file], arm=file in ON_ARM)
    assert not said, said


def test_c_has_no_status_that_python_lacks(complaints):
    def switch(statuses):
        cases = "".join(f"case HBS_{status.name}:" for status in statuses)
        return f"void f(hbs_status status) {{ switch (status) {{ {cases} break; }} }}"

    assert not complaints("hbs/set.h", {}, more=switch(Status))
    assert "HBS_OK" in complaints("hbs/set.h", {}, more=switch(list(Status)[1:]))


def test_the_catalog_has_the_size_of_each_hashs_state():
    spare = {"sha512": 8}  # it is given as much room as SHAKE: hbs/limits.h
    for hash_ in every().values():
        for function in filter(None, (hash_.function, hash_.simplepre_function)):
            in_c = types.Hash.in_dll(library.load(), f"hbs_{function}")
            assert in_c.state_bytes + spare.get(function, 0) == hash_.state_bytes, function


@pytest.mark.parametrize("arm", [False, True])
def test_two_swapped_fields_are_noticed(arm, complaints):
    """They have one size, so the struct's size stays the same."""
    tree, level, height, *others = types.NodeName._fields_
    swapped = type("Swapped", (c.Structure,), {"_fields_": (tree, height, level, *others)})
    said = complaints("hbs/sign.h", layout(swapped, "hbs_node_name"), arm)
    assert "Python has 8 for offsetof(hbs_node_name, height)" in said
    assert "for sizeof" not in said
