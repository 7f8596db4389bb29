"""Picks one run's output from all that a serial port brings.

The host writes a fresh tag into each image. The firmware sends it first, and follows its end marker
with a CRC of all between (common/hal/send.c). So neither an earlier image's output nor a damaged
digit can become a result.
"""

import re
import secrets
import time
import zlib
from dataclasses import dataclass

from hbsm4.errors import Error, UsageError
from hbsm4.link import Port
from hbsm4.targets.hardware import Hardware

START_SECONDS = 10.0
"""For the tag to arrive, once the flasher has ended."""

_MOST_STARTS = 3  # a flasher may let the image run before it resets the board
_END = re.compile(rb"\n#\ncheck:\n([0-9]{1,10})\n")
_END_BYTES = 32
_NOT_TEXT = re.compile(rb"[^\t\n\r -~]")


def fresh_tag() -> bytes:
    """It fits hal_run_tag. The line feeds in front of it may be lost as the line wakes."""
    return b"\n\n" + secrets.token_hex(6).encode()


@dataclass(frozen=True)
class Patience:
    silence: float
    """The most seconds between two bytes."""
    whole: float
    """The most seconds for a run."""


class Listener:
    """Reads one run from a board that has just been flashed. Every call ends by a deadline."""

    def __init__(self, port: Port, name: str, board: Hardware, tag: bytes) -> None:
        self._port, self._name, self._board = port, name, board
        self._tag = tag.lstrip() + b"\n"
        self._received = bytearray()
        self._starts = 0

    def listen(self, patience: Patience) -> str:
        """What the firmware printed, up to and with its end marker."""
        began = time.monotonic()
        self._read()
        while not self._starts:
            if time.monotonic() - began > START_SECONDS:
                raise UsageError(self._why_no_start())
            self._read()

        heard, searched, end = time.monotonic(), 0, None
        while True:
            starts, news = self._starts, self._read()
            if starts != self._starts:
                searched, end = 0, None
            elif end:  # no second start has followed it
                return self._checked(end)
            end = _END.search(self._received, max(searched - _END_BYTES, 0))
            searched, now = len(self._received), time.monotonic()
            heard = now if news else heard
            if not end:
                self._check_progress(now - heard, now - began, patience)

    def _read(self) -> bool:
        """Keeps only what follows the latest tag."""
        try:
            data = self._port.read(max(self._port.in_waiting, 1))
        except OSError:
            raise UsageError(
                f"{self._name} went away during the run; plug the board in again, and close any "
                "other program that reads the port"
            ) from None
        unsearched = max(len(self._received) - len(self._tag), 0)
        self._received += data
        if starts := self._received.count(self._tag, unsearched):
            self._starts += starts
            del self._received[: self._received.rindex(self._tag) + len(self._tag)]
        if self._starts > _MOST_STARTS:
            raise UsageError("the board keeps restarting; check its supply and its reset pin")
        return bool(data)

    def _why_no_start(self) -> str:
        wiring = f"{self._board.name} needs {self._board.wiring}"
        if not self._received:
            return (
                f"the board was flashed, but nothing came on {self._name} within "
                f"{START_SECONDS:g} s; check -u and the wiring: {wiring}"
            )
        if _NOT_TEXT.search(self._received):
            return (
                f"{self._name} brings unreadable bytes, as at a wrong baud rate; check that the "
                f"board is a {self._board.name}, as -p says, and the wiring: {wiring}"
            )
        return (
            f"{self._name} brings text, but none from the image that was flashed; check that -u "
            "names this board's port, and that its BOOT0 pin is low"
        )

    def _check_progress(self, silent: float, running: float, patience: Patience) -> None:
        if silent > patience.silence:
            last = self._received.strip().rpartition(b"\n")[2][-60:].decode(errors="replace")
            where = repr(last) if last else "it started"
            raise UsageError(
                f"the board fell silent for {patience.silence:.0f} s after {where}; check its "
                "supply and its wiring, or if it is only slow, raise --timeout"
            )
        if running > patience.whole:
            raise UsageError(
                f"{self._name} still brings bytes after {patience.whole:.0f} s, and no end marker; "
                "check the wiring for noise, or if the board is only slow, raise --timeout"
            )

    def _checked(self, end: re.Match[bytes]) -> str:
        output = self._received[: end.start()] + b"\n#\n"
        if zlib.crc32(output) != int(end[1]):
            raise Error(
                f"bytes were lost or changed on their way to {self._name}; check the wiring, "
                "and run it again"
            )
        return output.decode(errors="replace")
