"""`hbsm4 bench`, from the command line to results.csv."""

import signal
import subprocess
import sys
import time

import pytest

from hbsm4 import build, catalog, paths, results
from hbsm4.cli import bench as command
from hbsm4.cli import main
from hbsm4.measure import benchmark, projection, runs, streamed, verifier
from hbsm4.measure.programs import METER_STACK, Rig
from hbsm4.targets import open_target
from support.rigs import rig, row

pytestmark = pytest.mark.once

LMS = "lms-sha256-h5-w4"


def bench(folder, *words):
    assert main(["bench", "-j", "1", "--out", str(folder), *words]) == 0
    return {row.operation: row for row in results.load(folder)}


def test_a_run_fills_every_column_and_repeats_exactly(tmp_path, capsys):
    rows = bench(tmp_path / "first", LMS)
    assert rows == bench(tmp_path / "second", "LMS_SHA256_H5_W4")
    assert [row.runs for row in rows.values()] == [1, 32, 32]
    for each in rows.values():
        empty = {column for column, cell in vars(each).items() if cell in (None, "")}
        unknown = {"keygen": {"cycles_expected", "cycles_stdev"}, "sign": {"cycles_expected"}}
        assert empty == {"common", "cflags", "label", *unknown.get(each.operation, ())}
        assert each.cycles_min <= each.cycles_mean <= each.cycles_max
        assert each.milliseconds == pytest.approx(each.cycles_mean / 24_000, abs=0.001)
        assert (each.source, each.static_bytes, each.signature_bytes) == ("simulated", 0, 2352)
    assert rows["verify"].code_bytes < rows["sign"].code_bytes
    # RFC 8554: 67 chains of 16 calls, 34 blocks for their ends and one for the leaf; 2 for a node.
    assert rows["keygen"].hash_calls == pytest.approx(32 * (67 * 16 + 35) + 31 * 2, abs=10)

    output, compiler = capsys.readouterr().out, rig().config.compiler.name
    assert f"{rows['keygen'].cycles_mean:,}" in output
    assert f"Simulated (sim at 24 MHz); Cortex-M4, buffered; {compiler}, -o speed" in output


def test_more_messages_than_a_key_has_take_new_keys(tmp_path):
    rows = bench(tmp_path, "xmss-sha256-h2", "-i", "9")
    assert [row.runs for row in rows.values()] == [3, 9, 9]


def test_a_slow_stateless_signer_runs_fewer_times_but_its_verifier_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_MILLIONS_PER_MESSAGE", 1)
    rows = bench(tmp_path, "slh-dsa-sha2-128f", "-i", "4")
    assert [row.runs for row in rows.values()] == [1, 1, 4]


def test_verification_alone_agrees_with_a_whole_run_and_keeps_its_other_rows(tmp_path):
    before = bench(tmp_path, LMS)
    after = bench(tmp_path, LMS, "--operations", "verify", "-i", "40")
    assert (after["keygen"], after["sign"]) == (before["keygen"], before["sign"])
    assert after["verify"].runs == 40
    assert after["verify"].stack_bytes == before["verify"].stack_bytes
    assert after["verify"].cycles_mean == pytest.approx(before["verify"].cycles_mean, rel=0.05)


def test_a_message_too_long_for_ram_is_verified_from_flash_and_not_signed(tmp_path, capsys):
    rows = bench(tmp_path, LMS, "--message-bytes", "400000", "-i", "3")
    assert list(rows) == ["verify"]
    assert rows["verify"].runs == 3
    assert rows["verify"].hash_calls > 400_000 / 64
    assert "sign is skipped: it does not fit this part's RAM" in capsys.readouterr().err


def test_wait_states_add_cycles_in_rows_of_their_own(tmp_path, capsys):
    for clock in ([], ["--mhz", "168"]):
        bench(tmp_path, LMS, "--operations", "verify", "-i", "1", *clock)
    slow, fast = results.load(tmp_path)
    assert (slow.mhz, fast.mhz) == (24, 168)
    assert fast.cycles_mean > slow.cycles_mean
    assert fast.milliseconds == pytest.approx(fast.cycles_mean / 168_000, abs=0.001)
    assert "168 MHz with flash wait states" in capsys.readouterr().out
    assert "with flash wait states" in command._provenance(Rig(open_target(mhz=31), rig().config))
    assert "wait states" not in command._provenance(rig())


@pytest.mark.needs("arm-none-eabi-gcc")
def test_kernels_in_ram_do_the_same_work_in_rows_of_their_own(tmp_path):
    for opt in ("ram", "speed"):
        bench(tmp_path, LMS, "--operations", "verify", "-i", "1", "-o", opt, "--mhz", "24")
    ram, flash = results.load(tmp_path)
    assert (ram.opt, flash.opt) == ("ram", "speed")
    assert ram.hash_calls == flash.hash_calls
    assert ram.cycles_mean > flash.cycles_mean
    assert ram.code_bytes / 2 < ram.static_bytes < ram.code_bytes


@pytest.mark.parametrize("words", [["bench", LMS], ["profile", LMS, "verify"]])
def test_kernels_in_ram_are_not_timed_as_if_fetches_were_free(words, capsys):
    assert main([*words, "-o", "ram"]) == 2
    assert "add --mhz 24" in capsys.readouterr().err


@pytest.mark.needs("qemu-system-arm")
def test_qemu_counts_instructions_repeatably(tmp_path, capsys):
    words = [LMS, "-i", "2"]
    rows = bench(tmp_path / "first", *words, "-p", "mps2-an386")
    assert rows == bench(tmp_path / "second", *words, "-p", "mps2-an386")
    assert {(row.source, row.mhz) for row in rows.values()} == {("instructions", None)}
    assert "Instructions counted by QEMU, not cycles" in capsys.readouterr().out
    cycles = bench(tmp_path / "sim", *words)["keygen"].cycles_mean
    assert 0.7 * cycles < rows["keygen"].cycles_mean < cycles


@pytest.mark.parametrize("name", [LMS, "xmss-sha256-h2", "ecdsa-p256"])
def test_the_simulators_stack_is_the_painted_one(name):
    """Paint misses only the words at the very bottom of a frame that are never written."""
    scheme = catalog.parse(name)
    seen = benchmark.benchmark(rig(), scheme, messages=2).rows
    painted = rig().run(scheme, "stack", [METER_STACK, 2, 0, 2**32 - 1], 10**6)
    for each, label in zip(seen, ("keypair", "sign", "verify"), strict=True):
        assert 0 <= each.stack_bytes - max(painted.numbers(f"{label} stack usage")) <= 8


@pytest.mark.parametrize(
    ("name", "messages"), [("lms-sha256-h10-w1", 40), ("hss-sha256-h10-w1-h10-w1", 8)]
)
def test_a_projection_is_within_two_percent_of_the_measured_tree(name, messages):
    scheme = catalog.parse(name)
    keygen, sign = benchmark.benchmark(rig(), scheme, ["keygen", "sign"], messages).rows
    image = build.image(scheme, projection.PROGRAM, rig().config)
    projected = projection.costs(scheme, projection.run(rig(), scheme, image, messages))
    for measured, costs in ((keygen, projected["keypair"]), (sign, projected["sign"])):
        cycles = [cost.cycles for cost in costs]
        calls = [cost.hash_calls for cost in costs]
        assert sum(cycles) / len(costs) == pytest.approx(measured.cycles_mean, rel=0.02)
        assert max(cycles) == pytest.approx(measured.cycles_max, rel=0.02)
        assert sum(calls) / len(costs) == pytest.approx(measured.hash_calls, rel=0.02)
        assert max(cost.stack_bytes for cost in costs) == measured.stack_bytes


def test_a_tall_tree_is_projected_but_its_verification_is_measured(tmp_path, capsys):
    rows = bench(tmp_path, "lms-sha256-h25-w1", "-i", "2")
    assert [row.source for row in rows.values()] == ["projected", "projected", "simulated"]
    assert rows["keygen"].hash_calls == pytest.approx(2**25 * (265 * 2 + 133 + 3), rel=0.01)
    assert f"~{rows['keygen'].cycles_mean:,}" in capsys.readouterr().out


def test_a_signature_that_does_not_verify_reaches_no_table(tmp_path, monkeypatch, capsys):
    results.merge(tmp_path / "results.csv", [row(compiler=rig().config.compiler.name)])
    before = (tmp_path / "results.csv").read_bytes()
    (case,) = verifier.host_cases(catalog.parse(LMS), 1, build.DEFAULT_MESSAGE_BYTES)
    monkeypatch.setattr(verifier, "host_cases", lambda *_: [case, case._replace(message=b"other")])

    assert main(["bench", LMS, "--operations", "verify", "--out", str(tmp_path)]) == 1
    assert (tmp_path / "results.csv").read_bytes() == before
    assert capsys.readouterr().out == ""


def test_an_interrupted_run_keeps_what_it_finished(tmp_path):
    endless = "hss-sha256" + "-h10-w8" * 8
    command = [sys.executable, "-m", "hbsm4", "bench", endless, "ecdsa-p256", "-j", "2"]
    command += ["-i", "8", "--out", str(tmp_path)]
    with subprocess.Popen(command, cwd=paths.TREE / "mupq", stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (tmp_path / "results.csv").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        # The workers hold the pipe open for as long as they live.
        assert process.communicate()[1].endswith(b"hbsm4: interrupted\n")
    assert process.returncode == 130
    assert [row.scheme for row in results.load(tmp_path)] == ["ecdsa-p256"] * 3


def test_streamed_verification_covers_more_messages_than_were_signed():
    on_l100 = rig("sim-stm32l100c")
    image = build.image(catalog.parse(LMS), "stream", on_l100.config)
    costs = streamed.measure(on_l100, catalog.parse(LMS), image, ["keygen", "verify"], 3).without
    assert (len(costs["sign"]), len(costs["verify"])) == (1, 3)
