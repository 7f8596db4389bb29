"""The serial protocol, between the real firmware and the host, on a line that goes wrong."""

import contextlib
import io
import os
import threading
import time
import zlib
from functools import cache

import pytest
import serial

from hbsm4 import build, catalog, native
from hbsm4.errors import Error, UsageError
from hbsm4.link import Device, LinkError, Refusal
from hbsm4.link.frames import END, Frame, decode
from hbsm4.native import Status
from hbsm4.simulator import Machine
from hbsm4.simulator.port import SerialPort
from support.keys import index_of, seed_for
from support.rigs import rig

pytestmark = pytest.mark.once

LMS = catalog.parse("lms-sha256_192-h5-w4")
MESSAGE = bytes(range(256)) * 3  # two frames, with every byte that SLIP escapes


@cache
def machine():
    return Machine(build.image(LMS, "stream", rig("sim-stm32l100c").config), "stm32l100")


class Meddler:
    """A port that changes the frame with a given number, counted in both directions."""

    in_waiting = 0

    def __init__(self, port):
        self.port, self.unread, self.frames = port, b"", 0
        self.victim, self.change = None, None

    def passed(self, frame):
        self.frames += 1
        return self.change(frame) if self.frames == self.victim else frame

    def write(self, frame):
        return self.port.write(self.passed(frame))

    def read(self, size):
        for body in filter(None, self.port.read(1 << 16).split(END)):
            self.unread += self.passed(END + body + END)
        data, self.unread = self.unread, b""
        return data


@pytest.fixture
def line():
    machine().power_cycle()
    with SerialPort(machine()) as port:
        yield Meddler(port)


@pytest.fixture
def device(line):
    return Device(line, None)


@pytest.fixture
def key(device):
    return device.keygen(seed_for(LMS))


def test_a_frame_is_as_the_docs_say():
    crc = zlib.crc32(b"D\x07\xc0\xdb").to_bytes(4, "little")
    wire = b"\xc0D\x07\xdb\xdc\xdb\xdd" + crc + b"\xc0"
    assert Frame(b"D", 7, b"\xc0\xdb").encode() == wire
    assert decode(wire[1:-1]) == (b"D", 7, b"\xc0\xdb")


@pytest.mark.parametrize("length", [0, 1, 511, 512, 513, 1024])
def test_every_length_about_the_end_of_a_frame(device, key, length):
    message = (MESSAGE * 2)[:length]
    signature = device.sign(key, message)
    assert native.verify(LMS, key, message, signature) == Status.OK
    assert device.verify(key, message, signature)
    assert not device.verify(key, message + b"\0", signature)


def test_cut_and_extended_inputs_are_refused(device, key):
    signature = device.sign(key, b"")
    for bad in (b"", signature[:512], signature[:-1], signature + b"\0"):
        assert not device.verify(key, b"", bad)
    for bad in (b"", key[:-1], key + b"\0"):
        assert not device.verify(bad, b"", signature)


def test_what_the_device_cannot_do_is_refused_and_the_link_goes_on(device):
    for request, reason in [
        (lambda: device.sign(b"", b""), "key is missing"),
        (lambda: device.keygen(b"short"), "key is missing"),
        (device.public_key, "does not serve"),
    ]:
        with pytest.raises(Refusal, match=reason):
            request()
    signer = native.Signer(LMS, store=native.IN_KEY)
    key, secret_key = signer.keygen(seed_for(LMS))
    signer.narrow(secret_key, 0, 1)
    device.load(bytes(secret_key))
    assert device.sign(key, MESSAGE) == signer.sign(secret_key, MESSAGE)
    with pytest.raises(Refusal, match="no signatures left"):
        device.sign(key, MESSAGE)


def test_the_host_verifies_each_signature(device, key):
    with pytest.raises(Error, match="does not verify"):
        device.sign(key[:-1] + bytes([key[-1] ^ 1]), MESSAGE)


def test_a_message_must_be_able_to_seek_and_fit_32_bits(device, key, tmp_path):
    reader, writer = os.pipe()
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe, pytest.raises(UsageError, match="save it to a file"):
        device.sign(key, pipe)
    with (tmp_path / "sparse").open("w+b") as huge, pytest.raises(UsageError, match="4 GiB"):
        huge.truncate(2**32)
        device.sign(key, huge)
    assert index_of(LMS, device.sign(key, io.BytesIO(MESSAGE))) == 0


CHANGES = {
    "lost": lambda frame: b"",
    "repeated": lambda frame: 2 * frame,
    "damaged": lambda frame: frame[:3] + bytes([frame[3] ^ 4]) + frame[4:],
    "cut short": lambda frame: frame[:-3],
    "overlong": lambda frame: frame[:-1] + bytes(2000) + END,
}


@pytest.mark.parametrize(
    ("operation", "change"), [*(("sign", change) for change in CHANGES), ("verify", "repeated")]
)
def test_any_frame_that_goes_wrong_is_an_error_and_the_link_recovers(
    line, device, key, operation, change
):
    signature = device.sign(key, MESSAGE)
    indices = [index_of(LMS, signature)]

    def request():
        if operation == "sign":
            indices.append(index_of(LMS, device.sign(key, MESSAGE)))
        else:
            assert device.verify(key, MESSAGE, signature)

    line.frames = 0
    request()
    frames = line.frames
    assert frames >= 9
    for victim in range(1, frames + 1):
        line.frames, line.victim, line.change = 0, victim, CHANGES[change]
        with pytest.raises(LinkError):
            request()
            assert change == "repeated"  # a copy of the last frame each way comes after the end
            device.verify(b"", b"", b"")
        line.victim = None
        request()
    assert indices == sorted(set(indices))


def test_stale_output_and_noise_before_the_greeting_are_skipped(line):
    line.unread = b"cycles:\n123\n#\n" + Frame(b"H", 0, b"old!\x01" + b"sphincs256").encode()
    line.port.write(b"noise\xdb")
    assert Device(line, None).scheme == LMS


class Impostor:
    """A port whose device greets properly, and then answers each frame by a rule."""

    in_waiting = 0

    def __init__(self, answers, greeting=b"\x01lms-sha256-h5-w4"):
        self.answers, self.greeting, self.unread, self.sent = answers, greeting, b"", 0

    def write(self, data):
        frame = decode(data[1:-1])
        hello = [(b"H", frame.payload + self.greeting)]
        for kind, payload in hello if frame.kind == b"H" else self.answers:
            self.unread += Frame(kind, self.sent % 256, payload).encode()
            self.sent += 1

    def read(self, size):
        data, self.unread = self.unread, b""
        return data


@pytest.mark.parametrize(
    ("answers", "complaint"),
    [
        ([(b"N", b"m\0\0\0\0")], "out of order"),
        ([(b"N", b"m\1\0\0\0")], "out of order"),
        ([(b"N", b"k\0\0\0\0")], "out of order"),
        ([(b"D", bytes(512))] * 9, "wrong form"),
        ([(b"D", b"")], "wrong form"),
        ([(b"D", b"1"), (b"E", b"\0\0")], "sent 1 of"),
        ([(b"E", b"\x63\0")], "could not name"),
        ([(b"?", b"")], "wrong form"),
    ],
)
def test_a_device_that_breaks_the_rules_is_an_error(answers, complaint):
    with pytest.raises(LinkError, match=complaint):
        Device(Impostor(answers), None).sign(b"", MESSAGE)


@pytest.mark.parametrize(
    ("greeting", "complaint"), [(b"\2lms", "another version"), (b"\1\xff", "unknown scheme")]
)
def test_a_stranger_is_named(greeting, complaint):
    with pytest.raises(Error, match=complaint):
        Device(Impostor([], greeting), None)


@contextlib.contextmanager
def terminal(act):
    """pyserial on a pseudo-terminal, at whose other end `act` is called again and again."""
    master, slave = os.openpty()
    os.set_blocking(master, False)
    over = threading.Event()

    def attend():
        while not over.wait(0.002):
            with contextlib.suppress(BlockingIOError):
                if act(master) == "hang up":
                    break
        os.close(master)

    with serial.Serial(os.ttyname(slave), 921_600) as port:
        thread = threading.Thread(target=attend)
        thread.start()
        try:
            yield port
        finally:
            over.set()
            thread.join()
            os.close(slave)


def test_the_firmware_signs_through_pyserial(line):
    def relay(master):
        line.port.write(os.read(master, 4096))
        os.write(master, line.port.read(4000))

    with terminal(relay) as port:
        device = Device(port, deadline=600)
        key = device.keygen(seed_for(LMS))
        assert device.verify(key, MESSAGE, device.sign(key, MESSAGE))


@pytest.mark.parametrize("babble", [b"", b"x", END, Frame(b"D", 0).encode()], ids=repr)
def test_silence_and_endless_babble_end_at_the_deadline(babble):
    with terminal(lambda master: os.write(master, babble)) as port:
        started = time.monotonic()
        with pytest.raises(LinkError, match=r"did not answer within 0\.2 s"):
            Device(port, deadline=0.2)
        assert 0.19 < time.monotonic() - started < 30


def test_a_port_that_disappears_is_an_error():
    with (
        terminal(lambda master: os.read(master, 1) and "hang up") as port,
        pytest.raises(LinkError, match="serial port failed"),
    ):
        Device(port)
