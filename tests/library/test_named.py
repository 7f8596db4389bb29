"""The sets of hbs/sets.h, on the simulated Cortex-M4."""

import ctypes as c
import subprocess

import pytest

from hbsm4 import catalog, native
from hbsm4.catalog import hashes
from hbsm4.catalog.named import c_name
from hbsm4.native import Status, library, types
from hbsm4.simulator import Machine
from hbsm4.toolchain import make
from support import cross
from support.kernels import COMMON, FUSED_AT, LINKER_SCRIPT, SET_BYTES, WITHOUT_ZIGS_LIBRARY, Kernel

SCHEMES = [catalog.parse(name) for name in catalog.directories()]
SIGNERS = (
    "sign",
    "chacha12_sign",
    "stateful",
    "key",
    "level",
    "fractal",
    "bds",
    "secret_tree",
    "node",
)
MESSAGE = b"message"


def verifier_sources(folders, flavours):
    return [path for path in make.sources(folders, flavours) if path.stem not in SIGNERS]


@pytest.fixture(scope="module")
def everything():
    """Every verifier with every kernel. It links with nothing left out, and with no signer."""
    folders = ("core", "hash", "lms", "xmss", "slhdsa", *(f"hashes/{n}" for n in hashes.folders()))
    return Kernel(*verifier_sources(folders, ("armv7em", "armv7m", "portable")), flags=["-O1"])


def test_on_the_host_every_name_is_the_catalogs_set():
    for scheme in SCHEMES:
        found = types.Set.in_dll(library.load(), c_name(scheme))
        assert found.named == c.addressof(found)
        members = slice(types.Set.named.offset)
        assert bytes(found)[members] == bytes(library.c_set(scheme))[members], scheme.name


def test_each_set_has_its_own_kernel_and_a_copy_of_it_takes_no_other(everything):
    stems = {path.stem for path in COMMON.glob("hash*/**/armv7*/fused_*")}
    sets = {scheme.binding.kernel: c_name(scheme) for scheme in SCHEMES}
    kernels = {stem: everything.machine.address_of(f"hbs_{stem}") for stem in stems}
    copy, verifier = everything.put(bytes(SET_BYTES)), everything.put(bytes(512))
    assert stems & sets.keys()
    for own in sorted(stems & sets.keys()):
        assert everything.word(sets[own], FUSED_AT // 4) == kernels[own]
        everything.write(copy, everything.read(sets[own], SET_BYTES))
        for stem, address in kernels.items():
            everything.write(copy + FUSED_AT, address.to_bytes(4, "little"))
            call = everything.call("hbs_verify_begin", verifier, copy, 0, 0, 0, 0)
            expected = Status.BAD_KEY if stem == own else Status.BAD_ARGUMENT  # the key is empty
            assert Status(call.result) == expected, (own, stem)


PROGRAM = """
#include "hbs/sets.h"
hbs_status verify(const uint8_t *key, const uint8_t *message, const uint8_t *signature)
{
    const hbs_set *const allowed[] = {&hbs_set_lms_sha256_h5_w2};
    return hbs_verify(allowed, 1, key, HBS_LMS_SHA256_H5_W2_PUBLIC_KEY_BYTES, message, 7, signature,
                      HBS_LMS_SHA256_H5_W2_SIGNATURE_BYTES);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-Os"])
def test_without_kernels_a_verifier_links_only_the_set_that_it_names(level, tmp_path):
    (tmp_path / "program.c").write_text(PROGRAM)
    (tmp_path / "image.ld").write_text(LINKER_SCRIPT)
    needed = ["bytes.c", "sha256.c", "portable/sha256_blocks.c", "portable/sha256_compact.c"]
    command = [*cross.command(), level, "-g", "-std=c99", *library.INCLUDES, "program.c"]
    command += verifier_sources(("core", "lms"), ("portable",))
    command += [COMMON / "hash" / name for name in needed]
    command += WITHOUT_ZIGS_LIBRARY if cross.chosen() == "clang" else ["-nostartfiles"]
    command += ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-Wl,-e,verify"]
    subprocess.run([*command, "-T", "image.ld", "-o", "image.elf"], cwd=tmp_path, check=True)

    machine = Machine(tmp_path / "image.elf")
    assert [name for name in machine.image.symbols if name.startswith("hbs_set_lms")] == [
        "hbs_set_lms_sha256_h5_w2"
    ]
    made = native.samples(catalog.parse("lms-sha256-h5-w2"), [MESSAGE])
    for message, status in ((MESSAGE, Status.OK), (MESSAGE.upper(), Status.INVALID)):
        arguments = map(machine.allocate, (made.public_key, message, *made.signatures))
        assert Status(machine.call("verify", *arguments).result) == status
