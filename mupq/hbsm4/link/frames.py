"""A frame is its kind, its number, a payload and a CRC, between SLIP's delimiters (RFC 1055)."""

import re
import time
import zlib
from typing import NamedTuple, Protocol

from hbsm4.errors import Error

PIECE_BYTES = 512
END, _ESC, _ESC_END, _ESC_ESC = b"\xc0", b"\xdb", b"\xdc", b"\xdd"
_HEADER_BYTES, _CRC_BYTES = 2, 4
_LONGEST_FRAME = _HEADER_BYTES + PIECE_BYTES + _CRC_BYTES
_BAD_ESCAPE = re.compile(b"%b(?![%b%b])" % (_ESC, _ESC_END, _ESC_ESC))


class LinkError(Error):
    """A frame was lost, repeated or damaged, the device is silent, or the port failed."""


class Silence(LinkError):
    """No frame came in time."""


class Port(Protocol):
    """As much of pyserial's Serial as the link uses."""

    timeout: float | None
    write_timeout: float | None

    @property
    def in_waiting(self) -> int: ...

    def read(self, size: int = 1, /) -> bytes: ...

    def write(self, data: bytes, /) -> int | None: ...


class Frame(NamedTuple):
    kind: bytes
    number: int
    payload: bytes = b""

    def encode(self) -> bytes:
        body = self.kind + bytes([self.number]) + self.payload
        body += zlib.crc32(body).to_bytes(_CRC_BYTES, "little")
        return END + body.replace(_ESC, _ESC + _ESC_ESC).replace(END, _ESC + _ESC_END) + END


def decode(escaped: bytes) -> Frame | None:
    """The frame that lay between two delimiters, or None if it is damaged."""
    whole = escaped.replace(_ESC + _ESC_END, END).replace(_ESC + _ESC_ESC, _ESC)
    body, crc = whole[:-_CRC_BYTES], int.from_bytes(whole[-_CRC_BYTES:], "little")
    intact = len(body) >= _HEADER_BYTES and len(whole) <= _LONGEST_FRAME and crc == zlib.crc32(body)
    if not intact or _BAD_ESCAPE.search(escaped):
        return None
    return Frame(body[:1], body[1], body[_HEADER_BYTES:])


class Line:
    """Sends and receives frames. Whatever the port does, a call ends by its deadline."""

    def __init__(self, port: Port, seconds: float | None) -> None:
        """None is for a simulated port, which knows when its device has nothing more to say."""
        self._port = port
        self._unread = b""
        self.seconds = port.write_timeout = seconds

    def deadline(self, share: float = 1) -> float | None:
        return None if self.seconds is None else time.monotonic() + share * self.seconds

    def send(self, frame: Frame) -> None:
        try:
            self._port.write(frame.encode())
        except OSError as error:
            raise LinkError(f"the serial port failed: {error}; check its cable") from None

    def receive(self, deadline: float | None) -> Frame | None:
        """The next frame, or None if that is damaged."""
        while True:
            escaped, delimiter, rest = self._unread.lstrip(END).partition(END)
            if delimiter or len(escaped) > 2 * _LONGEST_FRAME:
                self._unread = rest
                return decode(escaped)
            self._unread = escaped + self._read(deadline)

    def _read(self, deadline: float | None) -> bytes:
        port = self._port
        left = None if deadline is None else deadline - time.monotonic()
        data = b""
        try:
            if left is None or left > 0:
                waiting = port.in_waiting
                if not waiting:
                    port.timeout = left
                data = port.read(waiting or 1)
        except OSError as error:
            raise LinkError(f"the serial port failed: {error}; check its cable") from None
        if not data:
            within = "" if self.seconds is None else f" within {self.seconds:g} s"
            raise Silence(f"the device did not answer{within}; check its firmware and its cable")
        return data
