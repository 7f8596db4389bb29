"""The programs that write an image to a board through its ST-LINK, and what their failures mean."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hbsm4.errors import UsageError
from hbsm4.targets.hardware import Hardware

DEADLINE_SECONDS = 180.0
"""Enough to erase and write 2 MB."""

_IMAGE = "image.bin"
_PAGE_BYTES = 256  # the STM32L1's page, and a multiple of every part's unit of writing

PERMISSION_CURE = "install the udev rules of stlink-tools or openocd, and plug the board in again"

# What st-flash 1.7 and OpenOCD 0.12 print; the first match counts.
_FAILURES = {
    r"access error|LIBUSB_ERROR_ACCESS": f"may not open the ST-LINK; {PERMISSION_CURE}",
    r"unable to claim|claim interface failed|LIBUSB_ERROR_BUSY": (
        "finds the ST-LINK in use; close the debugger that holds it"
    ),
    r"Couldn't find \w+ ST-Link|open failed": (
        "finds no ST-LINK; plug the board's ST-LINK socket in, with a cable that carries data"
    ),
    r"connect to (the )?target|enter SWD mode|unknown chip id|Unable to reset target": (
        "cannot reach the chip; check the board's ST-LINK and power jumpers, and plug it in again"
    ),
    r"Verif\w+ (of flash )?failed|Programming Failed|unlock|Unknown memory region": (
        "could not write the flash; check that -p names this board, and that it is not protected"
    ),
}


def _st_flash(board: Hardware) -> list[str]:
    try:
        extra = shlex.split(os.environ.get("MUPQ_ST_FLASH_ARGS", ""))
    except ValueError:
        raise UsageError("MUPQ_ST_FLASH_ARGS has an open quote; close it") from None
    return [*extra, "--reset", "write", _IMAGE, f"{board.flash_start:#x}"]


def _commands(*lines: str) -> list[str]:
    return [word for line in lines for word in ("-c", line)]


def _openocd_probe_and_chip(board: Hardware) -> list[str]:
    if board.openocd_script:
        return ["-f", str(board.openocd_script)]
    if not board.openocd_target:
        raise UsageError(
            f"OpenOCD is not told what {board.name} is; set OPENOCD_TARGET in its board.mk, or "
            "give it an openocd.cfg"
        )
    return _commands(
        "source [find interface/stlink-dap.cfg]",
        "transport select dapdirect_swd",
        f"source [find target/{board.openocd_target}.cfg]",
    )


def _openocd(board: Hardware) -> list[str]:
    return [
        *_commands(*(f"{server}_port disabled" for server in ("gdb", "telnet", "tcl"))),
        *_openocd_probe_and_chip(board),
        *_commands(f"program {_IMAGE} {board.flash_start:#x} verify reset exit"),
    ]


@dataclass(frozen=True)
class Flasher:
    program: str
    installation: str
    arguments: Callable[[Hardware], list[str]]

    def locate(self) -> Path:
        found = shutil.which(self.program)
        if found is None:
            raise UsageError(
                f"{self.program} is not installed; install it ({self.installation}), or choose "
                "another with --flasher"
            )
        return Path(found).absolute()

    def write(self, board: Hardware, image: bytes) -> None:
        """Writes flash from its start, checks it, and resets the board."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, _IMAGE).write_bytes(image + bytes(-len(image) % _PAGE_BYTES))
            try:
                run = subprocess.run(
                    [self.locate(), *self.arguments(board)],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    timeout=DEADLINE_SECONDS,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise UsageError(
                    f"{self.program} was still running after {DEADLINE_SECONDS:g} s; unplug the "
                    "board and plug it in again"
                ) from None
        if run.returncode != 0:
            raise UsageError(f"{self.program} {_explain(run.stdout.decode(errors='replace'))}")


def _explain(output: str) -> str:
    if "invalid command line" in output:
        return "refuses its arguments; correct or unset MUPQ_ST_FLASH_ARGS"
    for pattern, meaning in _FAILURES.items():
        if re.search(pattern, output, re.IGNORECASE):
            return meaning
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower()] or lines[-1:] or ["nothing"]
    return f"failed, and said {errors[0]!r}; run 'hbsm4 doctor', or try another --flasher"


FLASHERS = {
    flasher.program: flasher
    for flasher in (
        Flasher("st-flash", "apt install stlink-tools, or brew install stlink", _st_flash),
        Flasher("openocd", "apt install openocd, or brew install open-ocd", _openocd),
    )
}
