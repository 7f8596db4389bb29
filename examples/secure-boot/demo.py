"""Makes a key, builds a bootloader around it, and boots good and bad images in the simulator.

Last, it tries to start the bad ones by skipping an instruction.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from hbsm4 import cli, paths
from hbsm4.errors import Error
from hbsm4.simulator import Machine
from hbsm4.toolchain import find_compiler

SCHEME = "lms-sha256-h10-w8"  # the one that MCUboot's own bootloader takes
MAX_CYCLES = 10**8  # a boot that takes longer has hung

# As in bootloader.c.
SLOT, LOG, LOG_BYTES, HEADER_BYTES = 0x08020000, 0x08008000, 0x4000, 512


def hbsm4(command: str) -> None:
    print(f"$ hbsm4 {command}", flush=True)
    if cli.main(command.split()) != 0:
        raise Error("the command above failed")


def build() -> None:
    hbsm4(f"export {SCHEME} --verify-only -o size --bare --hardened --key vendor.pub --out hbs")
    shutil.copytree(Path(__file__).parent, Path.cwd(), dirs_exist_ok=True)
    for folder in ("mk", "common/hal", "common/include"):  # the flags; memcpy and its kin
        shutil.copytree(paths.TREE / folder, folder, dirs_exist_ok=True)
    if subprocess.run(["make", "--silent", *find_compiler().make_variables]).returncode != 0:
        raise Error("the build failed")


def signed_image(key: str, version: str) -> bytes:
    name = f"{key}-{version}.img"
    hbsm4(f"sign {key}.prv application.bin --image --image-version {version} -o {name}")
    return Path(name).read_bytes()


class Device:
    """Keeps its log of versions from one boot to the next."""

    def __init__(self) -> None:
        self.log = b"\xff" * LOG_BYTES

    def boot(self, title: str, image: bytes, expected: str) -> None:
        machine = Machine(Path("bootloader.elf"))
        machine.write(SLOT, image)
        machine.write(LOG, self.log)
        run = machine.run(max_cycles=MAX_CYCLES)
        self.log = machine.read(LOG, LOG_BYTES)
        lines = run.output.splitlines()
        print(f"\n{title} ({run.cycles:,} simulated cycles)", *lines, sep="\n    ")
        if not lines or not lines[-1].endswith(expected):
            raise Error(f"the last line should end in '{expected}'")


def demonstrate() -> None:
    for key in ("vendor", "stranger"):
        hbsm4(f"keygen {SCHEME} {key}")
    build()
    old, new = signed_image("vendor", "1.0.0"), signed_image("vendor", "1.0.1")
    foreign = signed_image("stranger", "2.0.0")
    changed = bytearray(new)
    changed[HEADER_BYTES + Path("application.bin").stat().st_size - 3] ^= 1  # in its last text

    device = Device()
    device.boot("Version 1.0.0", old, "running")
    device.boot("Version 1.0.1", new, "running")
    device.boot("Version 1.0.1 with one byte changed", bytes(changed), "the signature is invalid")
    device.boot("Version 2.0.0, signed with another key", foreign, "the signature is invalid")
    device.boot("Version 1.0.0 again", old, "a newer version has run")
    device.boot("Version 1.0.1 again", new, "running")

    Path("changed.img").write_bytes(changed)
    Path("log.bin").write_bytes(device.log)
    entry = int.from_bytes(new[HEADER_BYTES + 4 : HEADER_BYTES + 8], "little")  # its reset vector
    for name in ("changed.img", "stranger-2.0.0.img", "vendor-1.0.0.img"):
        print()
        loads = f"--load {name}@{SLOT:#x} --load log.bin@{LOG:#x}"
        hbsm4(f"glitch bootloader.elf --function reset --reach {entry:#x} {loads}")


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["HBSM4_STATE"] = str(Path(folder, "state"))  # the keys are throwaway ones
            demonstrate()
    except Error as error:
        print(f"secure-boot: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
