"""An export with the STM32F439's driver gives right verdicts, whatever befalls the unit."""

import struct
from types import SimpleNamespace

import pytest

from hbsm4 import catalog, native
from hbsm4.cli import main
from hbsm4.simulator import Machine
from hbsm4.simulator.peripherals.hash_unit import HashUnit
from support import cross
from support.manuals import store

OK, INVALID, IO_FAILED = 0, 1, 5
LMS, SHAKE = "lms-sha256-h5-w1", "lms-shake256-h5-w1"
SETS = [LMS, LMS, "hss-sha256-h5-w1-h5-w1", "xmssmt-sha256-h4-d2", "slh-dsa-sha2-128f", SHAKE]
MESSAGE = bytes(range(256)) + b"and no whole number of words."
AHB2RSTR, AHB2ENR, HASH = 0x40023814, 0x40023834, 1 << 5
VERIFIER_BYTES = 320
SCRIPT = """SECTIONS {
    .text 0x08000000 : { *(.text*) *(.rodata*) }
    .data 0x20000000 : { *(.data*) *(.bss*) }
    /DISCARD/ : { *(.ARM.exidx*) }
}"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, keys, signatures = tmp_path_factory.mktemp("unit"), [], []
    for number, name in enumerate(SETS):
        made = native.samples(catalog.parse(name), [MESSAGE], b"key %d" % number)
        (folder / f"{number}.pub").write_bytes(made.public_key)
        keys.append(f"--key={folder}/{number}.pub")
        signatures.append(made.signatures[0])
    flags = ["--verify-only", "-o", "size", "--prefix", "boot", f"--out={folder}/hbs"]
    assert main(["export", *dict.fromkeys(SETS), *keys, *flags, "--research"]) == 0
    sources = [*folder.glob("hbs/src/*.[cS]"), folder / "hbs/drivers/boot_hbs_stm32f439.c"]
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wundef", "-pedantic", "-Werror", "-Os", "-g"]
    flags += ["-DBOOT_HBS_HASH_UNIT=1", f"-I{folder}/hbs/include"]
    image = cross.link(folder / "image.elf", SCRIPT, *flags, *sources)
    return Machine(image, "stm32f439"), signatures


class Device:
    """The part just after a reset. `digests` counts those that its unit has made."""

    def __init__(self, machine, signatures):
        self.machine, self.signatures, self.digests = machine, signatures, 0
        machine.power_cycle()
        (record,) = struct.unpack("<12xI", machine.read("boot_hbs_hash_unit", 16))
        machine.write(record, bytes(16))
        self._free = 0x20001000
        self.unit = machine.bus.find(HashUnit)
        finish = self.unit._finish

        def counting():
            self.digests += 1
            finish()

        self.unit._finish = counting

    def put(self, data):
        """At an odd address, unless it is of whole words."""
        address = self._free + (len(data) % 4 != 0)
        self.machine.write(address, data)
        self._free += len(data) + 16 - len(data) % 8
        return address

    def call(self, name, *arguments):
        return self.machine.call(f"boot_hbs_verify_{name}", *arguments).result

    def begin(self, *keys, verifier=None):
        """Under these keys alone, of the first one's signature."""
        signature = self.signatures[keys[0]]
        source = self.put(struct.pack("<4I", self.put(signature), len(signature), 0, 0))
        verifier = verifier or self.put(b"\xa5" * VERIFIER_BYTES * (len(SETS) + 1))
        assert self.call("keys_begin", verifier, ~sum(1 << key for key in keys), source) == OK
        return SimpleNamespace(verifier=verifier, source=source)

    def update(self, begun, *pieces):
        for piece in pieces:
            self.call("keys_update", begun.verifier, self.put(piece), len(piece))

    def finish(self, begun, *pieces):
        self.update(begun, *pieces)
        return self.call("keys_finish", begun.verifier, begun.source, 0)

    @property
    def is_free(self):
        return not self.machine.bus.held(AHB2ENR) & HASH


@pytest.fixture
def device(built):
    return Device(*built)


@pytest.mark.parametrize("key", range(1, len(SETS)), ids=SETS[1:])
def test_the_unit_takes_the_message_of_each_set_that_has_its_hash(key, device):
    pieces = MESSAGE[:1], b"", MESSAGE[1:70], MESSAGE[70:73], MESSAGE[73:]
    assert device.finish(device.begin(key), *pieces) == OK
    assert device.is_free and device.digests == (SETS[key] != SHAKE)


@pytest.mark.parametrize("length", [0, 1, 9, 10, 11, 12, 74])  # the prefix has 54 bytes
def test_the_end_of_a_block_or_of_a_word(length, device):
    device.signatures = native.samples(catalog.parse(LMS), [MESSAGE[:length]], b"key 0").signatures
    assert device.finish(device.begin(0), MESSAGE[:length]) == OK
    assert device.digests == 1


def test_two_verifications_interleave(device):
    good, forged = device.begin(0), device.begin(0)
    device.update(good, MESSAGE[:100])
    device.update(forged, MESSAGE[:100], b"more")
    assert device.finish(good, MESSAGE[100:]) == OK
    later = device.begin(1)
    assert device.finish(forged, MESSAGE[100:]) == INVALID
    assert device.finish(later, MESSAGE, b"more") == INVALID
    assert device.is_free and device.digests == 2


@pytest.mark.parametrize("keys", [(0, 1), (1, 0)])
def test_several_keys_leave_the_unit_free(keys, device):
    assert device.finish(device.begin(*keys), MESSAGE) == OK
    assert device.is_free


def test_an_abandoned_verification_only_slows_the_next(device):
    abandoned = device.begin(0)
    device.update(abandoned, MESSAGE)
    assert (device.finish(device.begin(1), MESSAGE), device.digests) == (OK, 0)
    again = device.begin(1, verifier=abandoned.verifier)
    assert (device.finish(again, MESSAGE), device.digests) == (OK, 1)
    device.call("keys_abandon", device.begin(0).verifier)
    assert device.is_free


def test_a_verifier_that_is_put_back_does_not_get_the_units_digest(device):
    begun = device.begin(0)
    device.update(begun, MESSAGE[:10])
    saved = device.machine.read(begun.verifier, VERIFIER_BYTES)
    device.update(begun, MESSAGE[10:202])
    device.machine.write(begun.verifier, saved)
    assert device.finish(begun, MESSAGE[202:]) == IO_FAILED


@pytest.mark.parametrize("trouble", ["clock", "reset", "hang", "hang at the end"])
def test_a_unit_that_fails_gives_no_verdict_and_is_not_used_again(trouble, device):
    begun = device.begin(0)
    device.update(begun, MESSAGE[:10])
    if trouble == "clock":  # the unit would drop the forger's block
        store(device.machine, (AHB2ENR, 0))
        device.update(begun, bytes(64))
        store(device.machine, (AHB2ENR, HASH))
    elif trouble == "reset":
        store(device.machine, (AHB2RSTR, HASH), (AHB2RSTR, 0))
    else:
        setattr(device.unit, "BLOCK_CYCLES" if trouble == "hang" else "LAST_BLOCK_CYCLES", 10**15)
    assert device.finish(begun, MESSAGE[10:]) == IO_FAILED
    device.digests = 0
    assert (device.finish(device.begin(0), MESSAGE), device.digests) == (OK, 0)
