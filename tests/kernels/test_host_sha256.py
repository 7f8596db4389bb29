"""The host's SHA-256 and LMS chains: with this processor's instructions, without, and on Armv8.
Armv8's lanes are here too, and this processor's in tests/library/test_any_set.py."""

import ctypes as c
import hashlib
import random
import struct
import subprocess
import sys

import pytest
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm64_const

from hbsm4 import catalog, native
from hbsm4.catalog.trees import chain_count
from hbsm4.native import extensions
from hbsm4.native.callbacks import Node
from hbsm4.native.library import COMMON, INCLUDES
from hbsm4.toolchain import hostcc

pytestmark = pytest.mark.once

SOURCES = [*COMMON.glob("hash/host/[!l]*.c"), COMMON / "hash/sha256.c", COMMON / "hash/bytes.c"]
LANES = ["host/lanes_128", "host/lanes_sha", "sha512", "shake", "sponge"]
LANES += ["portable/sha512_blocks", "portable/keccak1600", "portable/keccak1600_bytes"]
ON_ARMV8 = """
#include "hash/host/lanes.h"
unsigned long getauxval(unsigned long type) { return 0; }
void *memset(void *out, int byte, size_t n) { while (n--) ((char *)out)[n] = byte; return out; }
void *memcpy(void *out, const void *in, size_t n) {
    while (n--) ((char *)out)[n] = ((const char *)in)[n];
    return out;
}
typedef struct { uint32_t streams, suite, hash, n, w, chains, height; uint8_t secret[32], seed[32],
    out[128]; } four;
void subtrees(four *j) {
    const hbs_hash *hashes[] = {&hbs_sha256, &hbs_sha512, &hbs_shake256};
    hbs_place place = {.seed = j->seed};
    hbs_lanes_tree tree = {j->suite, hashes[j->hash], &place, j->secret,
        j->n, j->w, j->chains, j->height};
    (j->streams ? &hbs_lanes_sha : &hbs_lanes_128)->subtrees(&tree, 1, 0, j->out);
}
"""
CALLS = """
#include "hash/fused.h"
extern const hbs_fused hbs_fused_lms_sha256, hbs_fused_lms_sha256_192;
typedef struct { uint32_t n, leaf, chain, first, steps; uint8_t id[16], value[40]; } job;
void chain(job *j) {
    hbs_place place = {.seed = j->id, .leaf = j->leaf};
    (j->n == 32 ? &hbs_fused_lms_sha256 : &hbs_fused_lms_sha256_192)
        ->chain(&place, j->value + 1, j->chain, j->first, j->steps);
}
void digest(uint8_t *counted) {
    hbs_hash_state state;
    hbs_sha256.init(&state);
    hbs_sha256.absorb(&state, counted + 1, counted[0]);
    hbs_sha256.finish(&state, counted, 32);
}
"""


def on_this_computer(folder, *flags):
    arguments = ["-O2", *flags, *INCLUDES, *map(str, SOURCES), "-x", "c", "-"]
    hostcc.build_library(folder / "sha.so", arguments, CALLS)
    library = c.CDLL(str(folder / "sha.so"))

    def call(name, data):
        buffer = c.create_string_buffer(data, len(data))
        getattr(library, name)(buffer)
        return buffer.raw

    return library, call


def on_armv8(folder):
    """Compiled for Linux and emulated, with the result of detection put in place."""
    (folder / "calls.c").write_text(CALLS + ON_ARMV8)
    command = [sys.executable, "-m", "ziglang", "cc", "-target", "aarch64-linux-musl", "-O2", "-g"]
    objects = []
    for source in [*SOURCES, *(COMMON / f"hash/{stem}.c" for stem in LANES), folder / "calls.c"]:
        objects.append(folder / f"{source.stem}.o")
        flags = ["-fno-stack-protector", "-fno-builtin", *INCLUDES]
        subprocess.run([*command, *flags, "-c", source, "-o", objects[-1]], check=True)
    linker = [sys.executable, "-m", "ziglang", "ld.lld", "-e", "chain"]
    subprocess.run([*linker, *objects, "-o", folder / "sha.elf"], check=True)

    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    data_at, stack_at, end_at = 0x1000, 0x100000, 0x110000
    cpu.mem_map(0, 16 << 20)
    with (folder / "sha.elf").open("rb") as file:
        image = ELFFile(file)
        for segment in image.iter_segments("PT_LOAD"):
            cpu.mem_write(segment["p_vaddr"], segment.data())
        symbols = {
            s.name: s["st_value"] for s in image.get_section_by_name(".symtab").iter_symbols()
        }
    cpu.mem_write(symbols["hbs_cpu_features"], bytes([extensions.BITS["sha"]]))

    def call(name, data):
        cpu.mem_write(data_at, data)
        cpu.reg_write(arm64_const.UC_ARM64_REG_X0, data_at)
        cpu.reg_write(arm64_const.UC_ARM64_REG_SP, stack_at)
        cpu.reg_write(arm64_const.UC_ARM64_REG_LR, end_at)
        cpu.emu_start(symbols[name], end_at)
        return bytes(cpu.mem_read(data_at, len(data)))

    return call


def check(call):
    rng = random.Random(0)
    for length in range(256):
        message = rng.randbytes(length)
        counted = (bytes([length]) + message).ljust(32, b"\0")
        assert call("digest", counted)[:32] == hashlib.sha256(message).digest()
    for n in (32, 24):
        for first, steps in ((0, 1), (255, 256), (254, 3), (7, 8)):
            leaf, chain = rng.getrandbits(32), rng.getrandbits(16)
            name, room = rng.randbytes(16), rng.randbytes(40)
            value = room[1 : 1 + n]
            for step in range(first, first + steps):
                prefix = name + struct.pack(">IHB", leaf, chain, step % 256)
                value = hashlib.sha256(prefix + value).digest()[:n]
            job = struct.pack("=5I", n, leaf, chain, first, steps) + name
            assert call("chain", job + room) == job + room[:1] + value + room[1 + n :]


def test_with_and_without_this_processors_instructions(tmp_path):
    library, call = on_this_computer(tmp_path)
    check(call)
    extensions.use(library, [])
    check(call)


def test_on_a_processor_of_another_kind(tmp_path):
    check(on_this_computer(tmp_path, "-DHBS_UNKNOWN_CPU")[1])


def test_on_armv8(tmp_path):
    check(call := on_armv8(tmp_path))
    for name, suite, hash_number in [
        ("lms-sha256-h3-w1", 0, 0),
        ("xmss-sha256-h3-w1", 1, 0),
        ("slh-dsa-sha2-n24-h3-d1-a1-k1-w2", 3, 1),
        ("slh-dsa-shake-n16-h3-d1-a1-k1-w2", 3, 2),
    ]:
        scheme = catalog.parse(name)
        n, width, seed = scheme.n, scheme.widths[0], random.Random(0).randbytes(scheme.seed_bytes)
        nodes = b"".join(native.Signer(scheme).node(seed, Node(0, 0, 1, i)) for i in range(4))
        public = seed[n:] if suite == 0 else seed[2 * n :]
        for streams in range(2):
            numbers = streams, suite, hash_number, n, width, chain_count(n, width), 3
            job = struct.pack("=7I32s32s128x", *numbers, seed[:n], public)
            assert call("subtrees", job)[-128:][: 4 * n] == nodes, (name, streams)
