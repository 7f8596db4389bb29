"""Makes a key, builds a bootloader around it, and boots good and bad images in the simulator."""

import os
import shutil
import struct
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from hbsm4 import catalog, cli, paths
from hbsm4.errors import Error
from hbsm4.simulator import Machine
from hbsm4.toolchain import find_compiler

SCHEME = "lms-sha256-h10-w4"
SIGNATURE_BYTES = catalog.parse(SCHEME).signature_bytes
MAX_CYCLES = 10**8  # a boot that takes longer has hung

# As in bootloader.c.
SLOT, TALLY, TALLY_BYTES = 0x08020000, 0x08008000, 0x4000
MAGIC, HEADER_BYTES = b"BOOT", 512


def hbsm4(command: str) -> None:
    print(f"$ hbsm4 {command}", flush=True)
    if cli.main(command.split()) != 0:
        raise Error("the command above failed")


def build() -> None:
    hbsm4(f"export {SCHEME} --verify-only -o size --key vendor.pub --out hbs")
    shutil.copytree(Path(__file__).parent, Path.cwd(), dirs_exist_ok=True)
    for folder in ("mk", "common/hal", "common/include"):  # the flags; memcpy and its kin
        shutil.copytree(paths.TREE / folder, folder, dirs_exist_ok=True)
    if subprocess.run(["make", "--silent", *find_compiler().make_variables]).returncode != 0:
        raise Error("the build failed")


def signed_image(key: str, version: int) -> bytes:
    application = Path("application.bin").read_bytes()
    header = struct.pack("<4s3I", MAGIC, version, len(application), SIGNATURE_BYTES)
    image = Path(f"{key}-{version}.img")
    image.write_bytes(header.ljust(HEADER_BYTES, b"\xff") + application)
    hbsm4(f"sign {key}.prv {image}")
    return image.read_bytes() + Path(f"{image}.sig").read_bytes()


class Device:
    """Keeps its tally of versions from one boot to the next."""

    def __init__(self) -> None:
        self.tally = b"\xff" * TALLY_BYTES

    def boot(self, title: str, image: bytes, expected: str) -> None:
        machine = Machine(Path("bootloader.elf"))
        machine.write(SLOT, image)
        machine.write(TALLY, self.tally)
        run = machine.run(max_cycles=MAX_CYCLES)
        self.tally = machine.read(TALLY, TALLY_BYTES)
        lines = run.output.splitlines()
        print(f"\n{title} ({run.cycles:,} simulated cycles)", *lines, sep="\n    ")
        if not lines or not lines[-1].endswith(expected):
            raise Error(f"the last line should end in '{expected}'")


def demonstrate() -> None:
    for key in ("vendor", "stranger"):
        hbsm4(f"keygen {SCHEME} {key}")
    build()
    old, new = signed_image("vendor", 1), signed_image("vendor", 2)
    foreign = signed_image("stranger", 3)
    changed = bytearray(new)
    changed[-SIGNATURE_BYTES - 1] ^= 1  # the application's last byte

    device = Device()
    device.boot("Version 1", old, "running")
    device.boot("Version 2", new, "running")
    device.boot("Version 2 with one byte changed", bytes(changed), "the signature is invalid")
    device.boot("Version 3, signed with another key", foreign, "the signature is invalid")
    device.boot("Version 1 again", old, "a newer version has run")
    device.boot("Version 2 again", new, "running")


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["HBSM4_STATE"] = str(Path(folder, "state"))  # the keys are throwaway ones
            demonstrate()
    except Error as error:
        print(f"secure-boot: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
