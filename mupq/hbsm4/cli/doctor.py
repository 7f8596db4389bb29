"""Lists compilers, flashers, probes and serial ports, and says what to install or plug in.

It fails only if something is missing that the simulator needs too. It writes to no board.
"""

import argparse
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from serial.tools import list_ports

from hbsm4 import paths
from hbsm4.errors import Error, UsageError
from hbsm4.native import extensions, library
from hbsm4.report.tables import show
from hbsm4.targets import flashers, ports
from hbsm4.targets.hardware import flashable
from hbsm4.targets.probes import find_probes
from hbsm4.toolchain import find_compiler, hostcc

_DEADLINE_SECONDS = 30


class Finding(NamedTuple):
    good: bool
    name: str
    text: str
    """What was found, or else the cure."""


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def _program(name: str, command: Sequence[str], cure: str) -> Finding:
    path = shutil.which(command[0])
    if path is None:
        return Finding(False, name, cure)
    try:
        answer = subprocess.run(
            [*command, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_DEADLINE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return Finding(False, name, f"{path} does not run; {cure}")
    version = re.search(rb"\d+(\.\d+)+", answer.stdout + answer.stderr)
    return Finding(True, name, f"{version[0].decode()}, {path}" if version else path)


def _essentials() -> Iterator[Finding]:
    try:
        yield Finding(True, "Arm compiler", find_compiler().name)
    except UsageError as error:
        yield Finding(False, "Arm compiler", str(error))
    try:
        yield _program("host compiler", hostcc.compiler(), "install gcc or clang, or set HOST_CC")
    except UsageError as error:
        yield Finding(False, "host compiler", str(error))
    yield _program("make", ["make"], "install GNU make")


def _extras() -> Iterator[Finding]:
    with suppress(Error):  # the essentials have said why
        found = ", ".join(extensions.in_use(library.load())) or extensions.NONE
        yield Finding(True, "host signer", found)
    yield _program("QEMU", ["qemu-system-arm"], "for -p mps2-an386, install qemu-system-arm")
    if folder := os.environ.get("OPENCM3_DIR"):
        built = sorted(paths.expanded(folder).glob("lib/libopencm3_stm32*.a"))
        families = ", ".join(library.stem.partition("_")[2] for library in built)
        cure = "has no library; run make there, or unset OPENCM3_DIR"
        yield Finding(bool(built), "libopencm3", f"{folder}: {families or cure}")


def _flashers() -> Iterator[Finding]:
    known = flashable() if shutil.which("make") else []  # which describes the boards
    for name, flasher in flashers.FLASHERS.items():
        boards = ", ".join(board.name for board in known if board.flasher == name) or "a board"
        yield _program(name, [name], f"for {boards}: {flasher.installation}")


def _probes() -> Iterator[Finding]:
    probes = find_probes()
    if probes is None:
        yield Finding(False, "ST-LINK", "cannot be listed; install stlink-tools, for st-info")
    elif not probes:
        yield Finding(False, "ST-LINK", "plug a board in, with a cable that carries data")
    for probe in probes or ():
        cure = "" if probe.permitted else f": no permission; {flashers.PERMISSION_CURE}"
        yield Finding(probe.permitted, "ST-LINK", probe.description + cure)


def _ports() -> Iterator[Finding]:
    found = sorted(port for port in list_ports.comports() if port.vid is not None)
    if not found:
        cure = "plug in a Nucleo, or a 3.3 V USB serial adapter wired to a Discovery's PA2 and PA3"
        yield Finding(False, "USB port", cure)
    for port in found:
        permitted = os.access(port.device, os.R_OK | os.W_OK)
        cure = "" if permitted else f": no permission; {ports.PERMISSION_CURE}"
        yield Finding(permitted, "USB port", f"{port.device} ({port.description}){cure}")


def _section(title: str, check: Callable[[], Iterator[Finding]]) -> list[Finding]:
    findings = list(check())
    print(title)
    for good, name, text in findings:
        print(f"  {'ok' if good else 'missing':<9}{name:<15}{show(text)}")
    return findings


def run(args: argparse.Namespace) -> int:
    essentials = _section("Compilers", _essentials)
    _section("Optional", _extras)
    for_boards = {"Flashers": _flashers, "Probes": _probes, "Serial ports": _ports}
    found = {title: _section(title, check) for title, check in for_boards.items()}
    if missing := [finding.name for finding in essentials if not finding.good]:
        raise Error(f"nothing can be built until this is mended: {', '.join(missing)}")
    lacking = [title.lower() for title, each in found.items() if not any(f.good for f in each)]
    board = f"For a board, see {' and '.join(lacking)} above." if lacking else "So is a board."
    print(f"\nThe simulator is ready. {board}")
    return 0
