"""Signing and verifying in the 16 KB of the STM32L100, and what the line's time adds."""

import io
from dataclasses import replace

import pytest

from hbsm4 import build, catalog, results
from hbsm4.cli import main
from hbsm4.link import Device, Refusal
from hbsm4.link.frames import Frame
from hbsm4.measure import streamed
from hbsm4.measure.selftest import selftest
from hbsm4.native import Status
from hbsm4.report.publications import armed
from hbsm4.simulator import CycleLimit, Machine
from hbsm4.simulator.peripherals.stm32 import Usart
from hbsm4.simulator.port import SerialPort
from hbsm4.toolchain import elf
from support.keys import seed_for
from support.rigs import rig, row

pytestmark = pytest.mark.once

L100 = "sim-stm32l100c"
LMS = catalog.parse("lms-sha256_192-h5-w4")
CYCLES_PER_BYTE = 10 * 32e6 / 921_600


def on_l100(scheme):
    return rig(L100), scheme, build.image(scheme, "stream", rig(L100).config)


def small_machine():
    return Machine(build.image(LMS, "stream", rig(L100).config), "stm32l100")


def test_a_signature_of_49_kb_is_streamed_without_being_asked(capsys):
    assert catalog.parse("slh-dsa-sha2-256f").signature_bytes == 49_856
    assert main(["test", "-p", L100, "slh-dsa-sha2-256f"]) == 0
    assert "SUCCESSFUL (streamed)\n1 passed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("platform", "name", "limitation"),
    [
        (L100, "sphincs256", "streamed"),
        (L100, "xmssmt-chacha12-h20-d2", "streamed, with a key from the host"),
        pytest.param(
            "mps2-an386", LMS.name, "streamed", marks=pytest.mark.needs("qemu-system-arm")
        ),
    ],
)
def test_each_family_gives_the_hosts_bytes(platform, name, limitation):
    assert selftest(rig(platform), catalog.parse(name), stream=True).limitation == limitation


def test_a_message_that_changes_between_its_passes_releases_nothing():
    class Fickle(io.BytesIO):
        def read(self, size):
            self.write(b"%d" % next(passes))
            self.seek(0)
            return super().read(size)

    scheme, passes = catalog.parse("sphincs256"), iter(range(9))
    with streamed.connected(*on_l100(scheme), 1, 1, ["link_write"]) as (device, calls):
        device.load(seed_for(scheme))
        with pytest.raises(Refusal) as caught:
            device.sign(b"", Fickle())
    assert (caught.value.status, calls) == (Status.MESSAGE_CHANGED, [])


def test_a_message_of_16_times_the_ram_takes_no_more_stack_than_a_short_one():
    with streamed.connected(*on_l100(LMS), 2, 1 << 18, ["hbs_sign_stream"]) as (device, calls):
        for message in (bytes(59), bytes(range(128)) * 2048):
            device.sign(device.keygen(seed_for(LMS)), message)
    short, long = (call.stack_bytes for call, _ in calls if call.function == "hbs_sign_stream")
    assert short == long


def test_the_line_takes_the_papers_time(tmp_path, capsys):
    assert main(["bench", LMS.name, "--stream", "-p", L100, "-i2", "--out", str(tmp_path)]) == 0
    rows = {(row.platform, row.operation): row for row in results.load(tmp_path)}
    for operation in ("sign", "verify"):
        without, with_line = rows[L100, operation], rows[f"{L100}+uart", operation]
        added = (with_line.cycles_mean - without.cycles_mean) / LMS.signature_bytes
        assert added == pytest.approx(CYCLES_PER_BYTE, rel=0.15)
        assert (with_line.mhz, with_line.hash_calls) == (32, without.hash_calls)
        assert without.hashing_percent > 70
    assert rows[L100, "keygen"].cycles_mean == rows[f"{L100}+uart", "keygen"].cycles_mean
    image = elf.footprint(build.image(LMS, "stream", rig(L100).config))
    assert with_line.static_bytes == image.static_bytes > LMS.secret_key_bytes
    assert "no wait states, and the time of a line at 921,600 baud" in capsys.readouterr().out


def test_samples_are_spread_over_a_tree_and_end_with_its_change():
    scheme = catalog.parse("xmssmt-chacha12-h20-d2")
    assert streamed.sampled_indices(scheme, 32) == range(1, 1025, 33)
    assert streamed.sampled_indices(scheme, 5000) == range(1, 1025)
    assert list(streamed.sampled_indices(scheme, 1)) == [1024]

    scheme = catalog.parse("hss-sha256_192-h5-w1-h5-w1")
    costs = streamed.measure(*on_l100(scheme), ["sign"], 3).without["sign"]
    assert len(costs) == 3
    assert costs[-1].hash_calls > max(cost.hash_calls for cost in costs[:-1])


def test_the_firmware_sets_that_rate_and_no_byte_is_overrun():
    machine = small_machine()
    usart = machine.bus.find(Usart)
    with SerialPort(machine, CYCLES_PER_BYTE) as port:
        device = Device(port, None)
        started = machine.cycles
        device.load(bytes(range(0x60)).ljust(LMS.secret_key_bytes, b"\xc0"))
        assert machine.cycles - started > CYCLES_PER_BYTE * (2 * LMS.secret_key_bytes - 0x60)
    assert usart.registers[usart.BRR] == round(32e6 / 921_600)
    assert port.wire.overruns == 0


def test_bytes_that_arrive_while_the_firmware_is_busy_are_lost():
    with SerialPort(small_machine(), CYCLES_PER_BYTE) as port:
        port.write(2 * Frame(b"H", 0, b"four").encode())
        assert port.read(1000).count(b"four") == 1
        assert port.wire.overruns > 0


def test_a_run_that_ends_badly_is_raised_by_a_read():
    with SerialPort(small_machine(), max_cycles=100) as port, pytest.raises(CycleLimit):
        port.read()


def test_the_armed_set_implies_its_part_and_streaming(tmp_path, monkeypatch):
    monkeypatch.setitem(catalog.SETS, "armed", (LMS.name,))
    assert main(["bench", "--set", "armed", "-i1", "--out", str(tmp_path)]) == 0
    assert {row.platform for row in results.load(tmp_path)} == {L100, f"{L100}+uart"}


def test_the_papers_tables_keep_the_two_kinds_of_row_apart():
    plain = [
        row(scheme=name, operation=operation, platform=L100, mhz=16.0, cycles_mean=cycles // 2)
        for (name, operation), cycles in armed.CYCLES.items()
    ]
    plain = [replace(r, core="m3", mode="streamed") for r in plain]
    slower = [replace(r, platform=f"{L100}+uart", mhz=32.0, cycles_mean=10**9) for r in plain]
    section = armed.section([*slower, *plain])
    speed, line = (section.tables[f"armed-{name}"].rows for name in ("speed", "line"))
    assert speed[1][:5] == ["sphincs256 (research)", "sign", "725.93", "362.97", "2.00"]
    assert (line[0][2:4], line[0][6:]) == (["362.97", "1000.00"], ["729.94", "0.73"])
    assert [row[3:] for row in section.tables["armed-price"].rows[:2]] == [
        ["31.94", "1.49", "8.26"]
    ] * 2
    assert "--set armed" in section.missing
