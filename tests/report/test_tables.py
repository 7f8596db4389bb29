"""hbsm4 table and hbsm4 convert say what was measured."""

import difflib
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from hbsm4.cli import main
from hbsm4.report import summary
from hbsm4.results import raw
from hbsm4.results.row import OPERATIONS
from support.rigs import row

pytestmark = pytest.mark.once

RELEASED = Path(__file__).parents[1] / "harness" / "format1"
LMS, TUNED = "lms-sha256-h5-w4", "armv7em/fused_lms_sha256 armv7m/sha256_blocks"


@pytest.fixture
def table(saved, capsys):
    def run(rows, *flags):
        assert main(["table", "--results", saved(rows), *(flags or ("--kind", "speed"))]) == 0
        return re.sub(" {2,}", " | ", capsys.readouterr().out)

    return run


def test_what_all_rows_share_is_said_once(table):
    text = table([row(kernels=TUNED), row(kernels=TUNED, operation="sign")])
    assert (
        "Cortex-M4, buffered; gcc 12.2.1, -o speed, armv7em and armv7m kernels; from the library."
        in text
    )
    assert f"Kernels: {TUNED}." in text
    assert "verify max\n" in text


def test_each_core_and_mode_has_its_table(table):
    rows = [
        row(),
        row(mode="streamed", cycles_mean=1_111_111),
        row(core="m3", cycles_mean=1_333_333),
    ]
    buffered, streamed, m3 = table(rows).split("Cycles\n")[1:]
    assert "1,234,567" in buffered and "Cortex-M4, buffered" in buffered
    assert "1,111,111" in streamed and "Cortex-M4, streamed" in streamed
    assert "1,333,333" in m3 and "Cortex-M3, buffered" in m3


@pytest.mark.parametrize("implementation", ["m4", "portable"])
def test_a_directory_with_our_name_is_not_ours(table, implementation):
    ours = row(scheme="lms-gimli-h5-w4", implementation=implementation)
    rows = [ours, replace(ours, origin="directory")]
    text = table(rows)
    assert "lms-gimli-h5-w4 (research) | 1,234,567" in text
    assert f"lms-gimli-h5-w4/{implementation} | 1,234,567" in text
    assert "portable C" not in table(rows[1:])
    assert table(rows, "--format", "csv").count("research") == 1


def test_origins_and_kernels_that_differ_get_columns(table):
    rows = [
        row(kernels=TUNED),
        row(kernels="none", origin="directory"),
        row(kernels="armv7em/sha256_blocks", scheme="xmss-sha256-h5", operation="sign"),
        row(kernels="none", scheme="xmss-sha256-h5"),
    ]
    text = table(rows)
    assert re.search(rf"^{LMS} .* library \| armv7em\+armv7m \[1\]$", text, re.MULTILINE)
    assert re.search(rf"^{LMS}/m4 .* directory \| none$", text, re.MULTILINE)
    assert text.endswith(f"[1] {TUNED}.\n[2] sign: armv7em/sha256_blocks; verify: none.\n")


@pytest.mark.parametrize(("kernels", "words"), [("none", "plain C"), ("", "kernels not recorded")])
def test_a_row_is_not_called_tuned_for_its_implementations_name(table, kernels, words):
    text = table([row(kernels=kernels)])
    assert words in text and "m4" not in text


def test_no_row_hides_another(table):
    theirs = {"scheme": "both", "implementation": "ref", "origin": "directory"}
    text = table([row(**theirs), row(**theirs, operation="decaps", cycles_mean=1_111_111)])
    assert "both/ref | 1,234,567" in text and "both/ref (KEM) | 1,111,111" in text


def test_the_expected_cycles_stand_beside_the_mean(table):
    rows = [row(cycles_expected=1_200_000)]
    assert "verify mean | verify max | verify expected" in table(rows)
    assert f"{LMS} | 1,234,567 | 1,500,000 | 1,200,000" in table(rows)
    assert f"{LMS} | 51.4 | 50.0" in table(rows, "--kind", "time")
    assert "xpected" not in table([row()])


def test_rows_with_no_recorded_mode_stay_with_their_schemes_others():
    rows = [row(operation="keygen", source="projected"), row(mode="")]
    (made,) = summary.tables(rows, ["speed"])
    assert len(made.rows) == 1
    assert "buffered where the mode was recorded" in made.notes[0]


def test_no_suggestion_is_sought_for_a_name_from_elsewhere(table, monkeypatch):
    monkeypatch.delattr(difflib, "SequenceMatcher")
    assert "ml-dsa-44 " in table([row(scheme="ml-dsa-44")])


def test_one_huge_name_does_not_widen_every_line(saved, capsys):
    rows = [row(scheme="x" * 100_000), *(row(scheme=f"s{n}") for n in range(50))]
    assert main(["table", "--results", saved(rows), "--kind", "speed"]) == 0
    assert len(capsys.readouterr().out) < 120_000


def speed_lines(folder, capsys):
    assert main(["convert", "csv", "--results", str(folder)]) == 0
    return [line for line in capsys.readouterr().out.splitlines() if "executions" in line]


def test_convert_counts_and_averages_each_call_once(tmp_path, capsys):
    cycles = {"keygen": [10, 40], "sign": [1, 2, 9], "verify": [5, 5, 5, 5, 30]}
    hashing = {op: [(100, n) for n in each] for op, each in cycles.items()}
    record = raw.Record("crypto_sign", LMS, "m4", cycles, hashing=hashing)
    raw.write(tmp_path, record, raw.PHASES, "simulated.")
    assert speed_lines(tmp_path, capsys) == [
        f"{LMS} (3 executions; 2 of key generation; 5 of verify),m4,25,10,40,4,1,9,10,5,30"
    ]
    assert main(["convert", "md", "--results", str(tmp_path)]) == 0
    assert "| m4 | 25.0% | 4.0% | 10.0% |" in capsys.readouterr().out
    assert all("keypair cycles:" in path.read_text() for path in tmp_path.glob("speed/*/*/*/*"))


def test_convert_tells_a_directory_and_another_core_from_ours(tmp_path, capsys):
    builds = [
        (LMS, "library", "m4"),
        (LMS, "library", "m3"),
        (LMS, "directory", "m4"),
        ("mine", "directory", "m4"),
    ]
    for number, (name, origin, core) in enumerate(builds):
        cycles = {operation: [number] for operation in OPERATIONS}
        record = raw.Record("crypto_sign", name, "m4", cycles, origin=origin, core=core)
        raw.write(tmp_path, record, raw.PHASES, "simulated.")
    assert [line.split(",")[1:3] for line in speed_lines(tmp_path, capsys)] == [
        ["m4", "0"],
        ["m4@cortex-m3", "1"],
        ["m4@directory", "2"],
        ["m4", "3"],
    ]


def test_released_raw_files_are_read_and_replaced(tmp_path, capsys):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (line,) = speed_lines(tmp_path, capsys)
    assert line.startswith(f"{LMS} (2 executions; at most 2 of key generation),m4,51319009,")
    assert line.endswith(",799369,799359,799379")
    cycles = {operation: [7] for operation in OPERATIONS}
    raw.write(tmp_path, raw.Record("crypto_sign", LMS, "m4", cycles), raw.PHASES, "simulated.")
    assert speed_lines(tmp_path, capsys) == [f"{LMS} (1 executions),m4{',7' * 9}"]
    assert len(list(tmp_path.glob("speed/*/*/*/*"))) == 1
