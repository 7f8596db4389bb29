"""Flashers and ports that are missing or refuse, and what `hbsm4 doctor` says of them."""

import errno
import os
import shutil
from dataclasses import replace

import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from hbsm4.cli import main
from hbsm4.errors import UsageError
from hbsm4.targets import flashers, ports, probes
from hbsm4.targets.flashers import FLASHERS
from hbsm4.targets.hardware import find_board, flashable
from support.boards import QUICK, install

DISCOVERY = find_board("stm32f4discovery")
BEHIND_AN_ST_LINK = [b.name for b in flashable() if b.openocd_target and not b.openocd_script]


def complaint(capsys, *call):
    assert main(call) == 2
    (line,) = capsys.readouterr().err.splitlines()
    return line


def usb_port(device, vendor):
    port = ListPortInfo(str(device), skip_link_detection=True)
    port.vid, port.description = vendor, "an adapter"
    return port


@pytest.fixture
def real(request):
    if shutil.which(request.param) is None:
        pytest.skip(f"{request.param} is not installed")
    if probes.find_probes():
        pytest.skip("a board is plugged in, and would be overwritten")
    return FLASHERS[request.param]


@pytest.mark.parametrize("board", BEHIND_AN_ST_LINK)
@pytest.mark.parametrize("real", FLASHERS, indirect=True)
def test_the_real_flasher_takes_our_call_and_finds_no_board(real, board):
    with pytest.raises(UsageError, match=f"{real.program} finds no ST-LINK; plug"):
        real.write(find_board(board), bytes(100))


@pytest.mark.parametrize("real", FLASHERS, indirect=True)
def test_the_real_flasher_would_notice_a_bad_call(real, monkeypatch):
    monkeypatch.setenv("MUPQ_ST_FLASH_ARGS", "--no-such-flag")
    with pytest.raises(UsageError, match=r"refuses its arguments|Can't find target/none.cfg"):
        real.write(replace(DISCOVERY, openocd_target="none"), bytes(100))


@pytest.mark.parametrize("real", ["openocd"], indirect=True)
def test_a_boards_own_script_names_its_probe_and_chip(real, tmp_path):
    script = tmp_path / "a board's" / "openocd.cfg"
    script.parent.mkdir()
    script.write_text('error "it was read"\n')
    board = replace(DISCOVERY, openocd_target="", openocd_script=script, flash_start=0)
    assert real.arguments(board)[-1] == "program image.bin 0x0 verify reset exit"
    with pytest.raises(UsageError, match="it was read"):
        real.write(board, bytes(100))
    with pytest.raises(UsageError, match="set OPENOCD_TARGET"):
        real.write(replace(board, openocd_script=None), bytes(100))


def test_st_flash_gets_pqm4s_call_and_whole_pages(programs, tmp_path, monkeypatch):
    install(programs, "st-flash", f"printf '%s|' \"$@\" > '{tmp_path}/call'; cp *.bin '{tmp_path}'")
    monkeypatch.setenv("MUPQ_ST_FLASH_ARGS", "--serial 'a b'")
    FLASHERS["st-flash"].write(DISCOVERY, b"image")
    assert (tmp_path / "call").read_text() == "--serial|a b|--reset|write|image.bin|0x8000000|"
    assert (tmp_path / "image.bin").read_bytes() == b"image".ljust(256, b"\0")


@pytest.mark.parametrize(
    ("flags", "program"),
    [
        ([], "st-flash"),
        (["-p", "nucleo-l4r5zi"], "openocd"),
        (["-p", "nucleo-l4r5zi", "--flasher", "st-flash"], "st-flash"),
        (["-p", "nucleo-l476rg", "--flasher", "openocd"], "openocd"),
    ],
)
def test_a_missing_flasher_is_named(flags, program, tmp_path, monkeypatch, capsys):
    for needed in ("make", "sed", "cat"):  # to read the board's settings
        (tmp_path / needed).symlink_to(shutil.which(needed))
    monkeypatch.setenv("PATH", str(tmp_path))
    line = complaint(capsys, "bench", *QUICK, "-u", str(tmp_path / "tty"), *flags)
    assert f"{program} is not installed; install it (apt install" in line


@pytest.mark.parametrize(
    ("script", "cure"),
    [
        ("echo 'Could not open USB device 0x0483:0x3748, access error.'", "udev rules"),
        ("echo 'libusb_open() failed with LIBUSB_ERROR_ACCESS'; echo 'open failed'", "udev rules"),
        ("echo 'Failed to connect to target'", "jumpers"),
        ("echo '** Verify Failed **'", "-p names this board"),
        ("printf 'hello\\nERROR \\377 novel\\nbye\\n'", "said 'ERROR . novel'"),
        ("exec sleep 60", "still running after"),
    ],
)
def test_a_flashers_failure_is_explained(script, cure, programs, monkeypatch):
    install(programs, "st-flash", f"{script}; exit 255")
    if "sleep" in script:
        monkeypatch.setattr(flashers, "DEADLINE_SECONDS", 0.2)
    with pytest.raises(UsageError, match=cure):
        FLASHERS["st-flash"].write(DISCOVERY, b"")


def test_a_port_that_cannot_be_opened_is_explained(plug_in, tmp_path, monkeypatch, capsys):
    def about(port):
        return complaint(capsys, "test", QUICK[0], "-u", str(port))

    (tmp_path / "file").touch()
    assert "is not there; stm32f4discovery needs a 3.3 V" in about(tmp_path / "absent")
    assert "is no serial port" in about(tmp_path / "file")
    assert "is no serial port" in about(tmp_path)
    port = plug_in(DISCOVERY.name).port
    with ports.open_port(port, 38_400, DISCOVERY):
        assert "is in use" in about(port)

    def refuse(path, *rest, real=os.open, **options):  # a file's mode would not stop root
        if path == port:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        line = about(port)
    assert "dialout" in line


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        (["-p", "sim", "--flasher", "openocd"], "sim is no board"),
        (["--flasher", "virtual", "-u", "tty"], "leave out -u"),
        (["--flasher", "virtual", "--mhz", "168"], "leave out --mhz"),
        (["--flasher", "stflash"], "did you mean 'st-flash'"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(flags, cure, capsys):
    assert cure in complaint(capsys, "bench", *QUICK, *flags)


def test_the_default_port_is_the_only_one_of_the_boards_kind(monkeypatch):
    listed = [usb_port("built-in", None), usb_port("probe", 0x0483), usb_port("adapter", 0x0403)]
    monkeypatch.setattr(list_ports, "comports", lambda: listed)
    assert ports.default_port(DISCOVERY) == "adapter"
    assert ports.default_port(find_board("nucleo-l4r5zi")) == "probe"
    listed.append(usb_port("another", 0x10C4))
    assert ports.default_port(DISCOVERY) == "/dev/ttyUSB0"


@pytest.fixture
def usb(tmp_path, monkeypatch):
    """An empty bus, and a list of serial ports to add to."""
    listed = []
    (tmp_path / "devices").mkdir()
    monkeypatch.setattr(probes, "USB_DEVICES", tmp_path / "devices")
    monkeypatch.setattr(probes, "USB_NODES", tmp_path)
    monkeypatch.setattr(list_ports, "comports", lambda: listed)
    return listed


def test_doctor_says_what_to_plug_in(usb, capsys):
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "ok       Arm compiler" in printed
    assert "plug a board in" in printed and "plug in a Nucleo" in printed
    assert "The simulator is ready. For a board, see" in printed


def test_doctor_lists_probes_and_ports_and_their_permissions(usb, programs, tmp_path, capsys):
    for number, product in enumerate(["374b", "3748", "5740"]):
        device = tmp_path / "devices" / f"1-{number}"
        device.mkdir()
        values = {"idVendor": "0483", "idProduct": product, "busnum": 1, "devnum": number}
        for name, value in values.items():
            (device / name).write_text(f"{value}\n")
    (tmp_path / "devices" / "1-0:1.0").mkdir()
    (tmp_path / "001").mkdir()
    (tmp_path / "001" / "000").touch()
    (tmp_path / "ttyACM0").touch()
    usb += [usb_port(tmp_path / "ttyACM0", 0x0483), usb_port(tmp_path / "ttyUSB0", 0x0403)]
    install(programs, "st-flash", "echo v9.8.7")
    install(programs, "openocd", "exit 1")

    assert main(["doctor"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert f"ok st-flash 9.8.7, {programs}/st-flash" in lines
    assert any(line.startswith(f"missing openocd {programs}/openocd does not") for line in lines)
    found, refused = (line for line in lines if "ST-LINK/" in line)
    assert found.startswith("ok ST-LINK ST-LINK/V2-1") and "udev rules" in refused
    found, refused = (line for line in lines if "an adapter" in line)
    assert found.startswith("ok") and "dialout" in refused
    assert lines[-1] == "The simulator is ready. So is a board."


def test_doctor_fails_with_no_make_and_says_what_to_install(usb, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["doctor"]) == 1
    printed = capsys.readouterr()
    assert "install GNU make" in printed.out and "apt install stlink-tools" in printed.out
    assert "make" in printed.err


def test_probes_are_listed_by_st_info_where_linuxs_list_is_absent(programs, monkeypatch):
    monkeypatch.setattr(probes, "USB_DEVICES", programs / "absent")
    install(programs, "st-info", "printf 'Found 1 stlink programmers\\n  serial:     06AB\\n'")
    assert probes.find_probes() == [probes.Probe("ST-LINK 06AB")]
