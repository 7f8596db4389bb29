"""Requests to a device. The host sends one, and then only answers until the device ends it."""

import contextlib
import io
import os
import struct
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from hbsm4 import catalog, native
from hbsm4.catalog import Scheme
from hbsm4.errors import Error, UsageError
from hbsm4.link.frames import PIECE_BYTES, Frame, Line, LinkError, Port, Silence
from hbsm4.native import Status

DEFAULT_DEADLINE = 60.0
"""Seconds for one frame. A device is silent while it builds a tree."""
MAX_INPUT_BYTES = 2**32 - 1

Message = bytes | BinaryIO
"""A file must be able to seek: a signer may read it twice, and the host reads it once more."""

_VERSION = 1
_HELLO, _NEED, _DATA, _END = b"H", b"N", b"D", b"E"
_KEYGEN, _LOAD, _PUBLIC_KEY, _SIGN, _VERIFY = b"G", b"L", b"P", b"S", b"V"
_KEY, _MESSAGE, _SIGNATURE = b"k", b"m", b"s"
_NEED_FORMAT, _END_FORMAT = struct.Struct("<cI"), struct.Struct("BB")
_NUMBERS = 256
_NONCE_BYTES = 4
_GREETINGS = 20  # one that arrives while the device computes is lost
_MOST_PASSES = 16  # HSS rewinds its signature once for each of its eight levels
_FAULTS = {1: "a damaged frame", 2: "a frame out of turn, so one was lost or repeated"}

_REASONS = {
    Status.BAD_ARGUMENT: "its firmware does not serve this request",
    Status.BAD_KEY: "its key is missing, damaged or of another scheme",
    Status.KEY_EXHAUSTED: "its key has no signatures left",
    Status.RANDOM_FAILED: "its random generator failed",
    Status.STORE_FAILED: "it could not save its index",
    Status.CHECK_FAILED: "its signature did not verify, and was withheld",
    Status.MESSAGE_CHANGED: "the message changed between its two passes",
}


class Refusal(Error):
    """The device understood a request, and could not carry it out."""

    def __init__(self, status: Status) -> None:
        super().__init__(f"the device refused: {_REASONS.get(status, status.name)}")
        self.status = status


def _as_file(message: Message) -> BinaryIO:
    file = io.BytesIO(message) if isinstance(message, bytes | bytearray) else message
    if not file.seekable():
        raise UsageError("a streamed message is read more than once; save it to a file first")
    if file.seek(0, os.SEEK_END) > MAX_INPUT_BYTES:
        raise UsageError("a streamed message must be shorter than 4 GiB; sign its hash instead")
    return file


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(1 << 16), b"")


class _Inputs:
    """Serves the pieces that a device asks for: in order, and for a limited number of passes."""

    def __init__(self, inputs: Mapping[bytes, Message]) -> None:
        self._files = {name: _as_file(data) for name, data in inputs.items()}
        self._next: dict[bytes, int | None] = {}
        self._passes = Counter[bytes]()

    def piece(self, name: bytes, offset: int) -> bytes:
        self._passes[name] += offset == 0
        in_order = offset in (0, self._next.get(name)) and self._passes[name] <= _MOST_PASSES
        if name not in self._files or not in_order:
            raise LinkError("the device asked for bytes out of order; check its firmware")
        self._files[name].seek(offset)
        piece = self._files[name].read(PIECE_BYTES)
        self._next[name] = offset + len(piece) if len(piece) == PIECE_BYTES else None
        return piece


class Device:
    """A device on an open port. After any failure, the next request starts the link afresh.

    Nothing is sent again unasked: a second attempt at a stateful signature takes a second index.
    """

    def __init__(self, port: Port, deadline: float | None = DEFAULT_DEADLINE) -> None:
        self._line = Line(port, deadline)
        self._sent = self._received = 0
        self.scheme = self._greet()
        self._in_step = True

    def keygen(self, seed: bytes) -> bytes:
        """Has the device make a key, and returns the public key."""
        return self._request(_KEYGEN, {_KEY: seed}, self.scheme.public_key_bytes)

    def load(self, secret_key: bytes) -> None:
        self._request(_LOAD, {_KEY: secret_key})

    def public_key(self) -> bytes:
        return self._request(_PUBLIC_KEY, {}, self.scheme.public_key_bytes)

    def sign(self, public_key: bytes, message: Message) -> bytes:
        """The device's signature, once the host has verified it."""
        file = _as_file(message)
        signature = self._request(_SIGN, {_MESSAGE: file}, self.scheme.signature_bytes)
        if native.verify(self.scheme, public_key, lambda: _pieces(file), signature) != Status.OK:
            raise Error("the device's signature does not verify under this public key")
        return signature

    def verify(self, public_key: bytes, message: Message, signature: bytes) -> bool:
        try:
            self._request(_VERIFY, {_KEY: public_key, _MESSAGE: message, _SIGNATURE: signature})
        except Refusal as refusal:
            if refusal.status in (Status.INVALID, Status.BAD_KEY):
                return False
            raise
        return True

    def _greet(self) -> Scheme:
        """Skips whatever an earlier run left on the line, up to the echo of a fresh nonce."""
        for _ in range(_GREETINGS - 1):
            with contextlib.suppress(Silence):
                return self._greet_once()
        return self._greet_once()

    def _greet_once(self) -> Scheme:
        nonce, deadline = os.urandom(_NONCE_BYTES), self._line.deadline(1 / _GREETINGS)
        self._line.send(Frame(_HELLO, 0, nonce))
        frame = None
        while not (frame and frame.kind == _HELLO and frame.payload.startswith(nonce)):
            frame = self._line.receive(deadline)
        self._sent = self._received = 1
        version, name = frame.payload[_NONCE_BYTES:][:1], frame.payload[_NONCE_BYTES + 1 :]
        if version != bytes([_VERSION]):
            raise Error("the device speaks another version of the protocol; rebuild its firmware")
        try:
            return catalog.parse(name.decode(errors="replace"))
        except UsageError:
            raise Error(f"the device has an unknown scheme, {name!r}; update hbsm4") from None

    def _send(self, kind: bytes, payload: bytes = b"") -> None:
        self._line.send(Frame(kind, self._sent % _NUMBERS, payload))
        self._sent += 1

    def _receive(self) -> Frame:
        frame = self._line.receive(self._line.deadline())
        if frame is None:
            raise LinkError(f"the host received {_FAULTS[1]}; check the cable and the baud rate")
        if frame.number != self._received % _NUMBERS:
            raise LinkError(f"the host received {_FAULTS[2]}; check the cable")
        self._received += 1
        return frame

    def _request(self, kind: bytes, given: Mapping[bytes, Message], output_bytes: int = 0) -> bytes:
        inputs, output = _Inputs(given), bytearray()
        if not self._in_step and self._greet() != self.scheme:
            raise Error("the device now has another scheme; connect to it again")
        self._in_step = False
        self._send(kind)
        while True:
            kind, _, payload = self._receive()
            if kind == _NEED and len(payload) == _NEED_FORMAT.size:
                self._send(_DATA, inputs.piece(*_NEED_FORMAT.unpack(payload)))
            elif kind == _DATA and 0 < len(payload) <= output_bytes - len(output):
                output += payload
            elif kind == _END and len(payload) == _END_FORMAT.size:
                self._conclude(*_END_FORMAT.unpack(payload))
                if len(output) < output_bytes:
                    raise LinkError(f"the device sent {len(output)} of {output_bytes} bytes")
                return bytes(output)
            else:
                raise LinkError("the device sent a frame of the wrong form; check its firmware")

    def _conclude(self, status: int, fault: int) -> None:
        if fault or status not in map(int, Status):
            what = _FAULTS.get(fault, "something that it could not name")
            raise LinkError(f"the device received {what}; check the cable")
        self._in_step = True
        if Status(status) != Status.OK:
            raise Refusal(Status(status))
