"""Every board in the simulator: its names, its clocks, its banks of RAM, and what fits it."""

import csv
import re
from dataclasses import replace

import pytest

from hbsm4 import results
from hbsm4.cli import main
from hbsm4.measure import room
from hbsm4.report import changes, summary
from hbsm4.simulator import parts
from hbsm4.targets.hardware import board_names, find_board
from support import toys
from support.boards import QUICK
from support.rigs import row
from support.toys import deep, keygen_row, toy

pytestmark = pytest.mark.once

L4R5 = "sim-nucleo-l4r5zi"


def notes(*rows):
    return [" ".join(table.notes) for table in summary.tables(rows, ["speed"])]


@pytest.mark.parametrize("name", [name for name in board_names() if find_board(name).part])
def test_each_board_runs_at_its_own_clock_and_at_its_top_one(name, tmp_path, capsys):
    board = find_board(name)
    top = parts.find(board.part).interface.top_mhz
    words = ["bench", *QUICK, "-o", "size", "-p", f"sim-{name}", "--out", str(tmp_path)]
    assert main(words) == main([*words, "--mhz", str(top)]) == 0
    rows = results.load(tmp_path)
    assert {(r.platform, r.source, r.core) for r in rows} == {
        (f"sim-{name}", "simulated", board.core)
    }
    assert [r.mhz for r in rows] == sorted({board.mhz, top})
    assert (rows[-1].cycles_mean > rows[0].cycles_mean) == (top > board.mhz)
    assert main([*words, "--mhz", str(top + 1)]) == 2
    assert f"runs at 1 to {top} MHz" in capsys.readouterr().err


def test_a_row_replaces_the_one_under_its_platforms_other_name(tmp_path):
    path, long = tmp_path / "results.csv", "sim-stm32f4discovery"
    others = [row(scheme="lms-sha256-h5-w8"), row(platform="stm32f4discovery", source="board")]
    results.merge(path, [row(extra={"mine": "kept"}), *others])
    results.merge(path, [row(platform=long, cycles_mean=1_100_000)])
    rows = results.load(path)
    assert [r.platform for r in rows] == ["sim", long, "stm32f4discovery"]
    assert (rows[1].cycles_mean, rows[1].extra) == (1_100_000, {"mine": "kept"})
    assert len(summary.tables(rows, ["speed"])) == 2
    assert changes.table([row()], [row(platform=long)], 0).notes == [
        "Rows: 0 changed, 1 unchanged."
    ]


def test_other_boards_and_hashes_are_never_pooled_or_compared_in_silence():
    rows = [row(), row(platform=L4R5), row(core="m0plus", platform="sim-g0"), row(common="/mine")]
    said = notes(*rows)
    assert len(said) == len(rows)
    assert "Cortex-M0+" in said[2]
    for other in rows[1:]:
        assert "Not like for like" in changes.table(rows[:1], [other], 0).notes[-1]


@pytest.mark.parametrize(
    ("platform", "mhz", "said"),
    [
        ("sim", 30.0, "30 MHz)"),
        ("sim", 31.0, "31 MHz with flash wait states)"),
        ("sim-stm32l100c", 24.0, "24 MHz with flash wait states)"),
        (L4R5, 20.0, "20 MHz)"),
        (L4R5, 24.0, "24 MHz with flash wait states, a model not checked against silicon)"),
    ],
)
def test_a_table_says_whose_wait_states_are_unchecked(platform, mhz, said):
    assert said in notes(row(platform=platform, mhz=mhz))[0]


def test_a_stack_in_a_slow_bank_is_recorded_and_said(tmp_path, capsys):
    where = "if ((uintptr_t)pk < 0x20040000 || (uintptr_t)sk < 0x20040000) return 1;"
    on_l4r5 = keygen_row(toy(tmp_path, where), "-p", L4R5)  # the keys lie where pqm4's do
    assert on_l4r5.memory == "stack SRAM3; data SRAM1"
    note = "Memory: stack SRAM3; data SRAM1. Loads and stores take longer in SRAM3."
    assert note in capsys.readouterr().out
    assert "SRAM" not in notes(row(memory="stack SRAM1; data SRAM1"))[0]


@pytest.mark.parametrize("platform", [["-p", "sim"], ["--flasher", "virtual"]])
def test_each_operation_has_the_banks_that_it_reached(platform, tmp_path, capsys):
    all_ram = "elf/crypto_sign_toy_ref_%.elf: LDSCRIPT = fullram.ld"
    folder = toy(tmp_path, deep(17), config__mk=all_ram)
    assert toys.bench(folder, *platform) == 0
    stacks = [r.memory.partition(";")[0] for r in results.load(toys.out_of(folder))]
    assert stacks == ["stack SRAM1+SRAM2", "stack SRAM2", "stack SRAM2"]
    assert "keygen: stack SRAM1+SRAM2; data SRAM1. sign and verify:" in capsys.readouterr().out


def test_a_users_column_named_memory_stays_theirs(tmp_path):
    path = tmp_path / "results.csv"
    results.merge(path, [row()])
    (cells,) = csv.DictReader(path.read_text().splitlines())
    cells |= {"memory": "128 KB", "common": "yes"}
    path.write_text(f"{','.join(cells)}\n{','.join(cells.values())}\n")
    (loaded,) = results.load(path)
    assert replace(loaded, extra={}) == row()
    assert loaded.extra == {"memory (added)": "128 KB", "common (added)": "yes"}


@pytest.mark.parametrize(
    ("keygen", "ending"),
    [
        (deep(300), f"; it fits -p {L4R5}"),
        ("static volatile uint8_t all[300 * 1024]; all[1] = all[0];", f"; it fits -p {L4R5}"),
        (deep(700), "; it fits -p sim-mps2-an386"),
        (deep(5000), r", in crypto_sign_keypair \(.*\) at 0x\w+"),
    ],
    ids=["stack", "static data", "more than any chip", "nowhere"],
)
def test_a_scheme_that_does_not_fit_is_told_where_it_would(keygen, ending, tmp_path, capsys):
    assert toys.bench(toy(tmp_path, keygen), "--nostack", "-p", "sim") == 1
    assert re.search(f"{ending}$", capsys.readouterr().err.splitlines()[0])


def test_tests_and_profiles_are_told_too(tmp_path, capsys):
    folder = str(toy(tmp_path, deep(50)))
    for command in (["test"], ["testvectors"], ["profile", "toy", "keygen"]):
        assert main([*command, "--scheme-dir", folder, "-p", "sim-stm32l100c"]) == 1
        assert "; it fits -p sim\n" in "".join(capsys.readouterr())


def test_a_trial_that_is_cut_short_claims_no_more_than_it_saw(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(room, "_TRIAL_SECONDS", 0.2)
    assert toys.bench(toy(tmp_path, deep(300) + "while (frame[0]) {}"), "--nostack", "-psim") == 1
    assert f"its image fits -p {L4R5}, and so did its stack in a trial" in capsys.readouterr().err


def test_with_no_platform_it_finds_room_and_says_so(tmp_path, capsys):
    toy(tmp_path, deep(150), name="large/ref")
    toy(tmp_path, name="small/ref")
    given, out = ["--scheme-dir", str(tmp_path)], str(tmp_path / "out")
    moved = "on sim-nucleo-l4r5zi, since it does not fit sim"
    for words in (["test"], ["profile", "large", "keygen"], ["bench", "-i1", "--out", out]):
        assert main([*words, *given]) == 0
        assert "".join(said := capsys.readouterr()).count(moved) == 1
    assert said.out.count("Cycles\n") == 2
    places = {(row.scheme, row.platform) for row in results.load(out)}
    assert places == {("large", "sim-nucleo-l4r5zi"), ("small", "sim")}
    assert main(["convert", "csv", "--results", out]) == 0
    assert capsys.readouterr().out.count("on sim-nucleo-l4r5zi)") == 4
