"""The heap, the samples, and the flags, seed and label that a user gives a run."""

import csv
import shlex
import statistics

import pytest

from hbsm4 import results
from hbsm4.cli import main
from hbsm4.report import publications
from support import cross
from support.toys import bench, deep, keygen_row, out_of, spin, toy

pytestmark = pytest.mark.once

HEAP = "#include <stdlib.h>\nstatic void *volatile kept;"


def samples(out, **wanted):
    with (out / "samples.csv").open(newline="", encoding="utf-8") as file:
        lines = [line for line in csv.DictReader(file) if wanted.items() <= line.items()]
    return [int(line["cycles"]) for line in lines]


@pytest.mark.parametrize("compiler", cross.BOTH)
def test_the_heap_is_the_most_that_a_call_holds_at_once(compiler, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HBSM4_COMPILER", compiler)
    keygen = """free(kept = malloc(4000));
        void *one = kept = calloc(100, 30), *other = kept = realloc(kept = malloc(10), 2001);
        free(one); free(other);"""
    folder = toy(tmp_path, keygen, HEAP)
    assert bench(folder, "-i2") == 0
    heaps = {row.operation: row.heap_bytes for row in results.load(out_of(folder))}
    assert heaps == {"keygen": 5001, "sign": 0, "verify": 0}
    assert "keygen heap" in capsys.readouterr().out


def test_the_heap_and_the_stack_share_the_ram_and_never_overlap(tmp_path, capsys):
    top = f"{HEAP}\n__attribute__((noinline)) void deep(void) {{ {deep(40)} }}"

    def taking(size):
        return toy(tmp_path, f"kept = malloc({size}); deep(); free(kept);", top)

    row = keygen_row(taking(60_000))
    assert (row.platform, row.heap_bytes) == ("sim", 60_000)
    assert 0 <= row.stack_bytes - 40 * 1024 < 100
    for size, cause in [(90_000, "its stack outgrows"), (150_000, "its heap and its stack")]:
        assert bench(taking(size), "-p", "sim") == 1
        assert cause in capsys.readouterr().err
    assert bench(taking(90_000)) == 0
    assert "ran on sim-nucleo-l4r5zi" in capsys.readouterr().err


def test_every_sample_is_kept_and_each_seed_has_its_own(tmp_path):
    folder = toy(tmp_path, spin("1 + pk[0] * 16"))
    out, drawn = out_of(folder), {}
    for seed, count in [("0", 9), ("7", 6), ("0", 6)]:
        assert bench(folder, "--nostack", f"-i{count}", "--seed", seed) == 0
        cycles = samples(out, operation="keygen", seed=seed)
        (row,) = (r for r in results.load(out) if (r.operation, r.seed) == ("keygen", int(seed)))
        assert (row.runs, len(cycles), row.cycles_mean) == (count, count, sum(cycles) // count)
        assert row.cycles_median == int(statistics.median(cycles))
        assert row.cycles_stdev == round(statistics.stdev(cycles)) > 0
        drawn[seed, count] = cycles
    assert drawn["0", 9][:6] == drawn["0", 6] != drawn["7", 6]
    assert len(samples(out)) == 2 * 3 * 6


@pytest.mark.parametrize("platform", ["sim", "sim-stm32l100c"])
def test_a_seed_changes_the_librarys_messages_and_not_its_expected_cycles(platform, tmp_path):
    for seed in "01":
        words = ["-p", platform, "-i3", "--operations", "verify", "--seed", seed]
        assert main(["bench", "lms-sha256-h5-w4", *words, "--out", str(tmp_path)]) == 0
    one, other = results.load(tmp_path)
    assert samples(tmp_path, seed="0") != samples(tmp_path, seed="1")
    assert one.cycles_expected == pytest.approx(other.cycles_expected, rel=0.001)


def test_flags_and_labels_stay_text_and_keep_their_rows_apart(tmp_path, capsys):
    folder = toy(tmp_path, spin("TURNS + sizeof TEXT"), "#ifndef TURNS\n#define TURNS 1\n#endif")
    text = f"$(touch {tmp_path}/ran); `id` #%"
    flags, label = shlex.join([f'-DTEXT="{text}"']), "=1+1, ünrolled & <b>"
    assert bench(folder, "--cflags", flags) == 0
    assert bench(folder, "--cflags", flags, "--cflags", "-DTURNS=1001", "--label", label) == 0
    plain, longer = (row for row in results.load(out_of(folder)) if row.operation == "keygen")
    assert (plain.cflags, plain.label, longer.label) == (flags, "", label)
    assert longer.cycles_mean - plain.cycles_mean == pytest.approx(3000, abs=4)
    assert not (tmp_path / "ran").exists()
    assert ",=1" not in (out_of(folder) / "samples.csv").read_text(encoding="utf-8")
    capsys.readouterr()
    assert main(["table", "--results", str(out_of(folder)), "--format", "latex"]) == 0
    assert r"\& \textless{}b" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--cflags", "-fno-such-flag"], "cannot compile with --cflags -fno-such-flag"),
        (["--cflags", "O2"], "is not a flag of a compiler"),
        (["--cflags", "-DA='"], "cannot be split into words"),
        (["--label", "one\ntwo"], "a label is one line"),
        (["--seed", "-1"], "--seed"),
    ],
)
def test_bad_settings_get_one_line(words, cause, tmp_path, capsys):
    assert bench(toy(tmp_path), *words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_pqm4s_implementations_stand_beside_its_figures_with_their_platforms(tmp_path):
    folder = toy(tmp_path, name="ml-dsa-44/m4f")
    for platform in ("sim", "sim-nucleo-l4r5zi"):
        assert bench(folder, "-p", platform) == 0
    rows = results.load(out_of(folder))
    table = publications.sections(rows)[-1].tables["pqm4-cycles"]
    assert [line[:5] for line in table.rows] == [
        ["ml-dsa-44/m4f", f"{row.platform} [{number}]", 1, row.cycles_mean, 1_426_025]
        for number, row in enumerate(rows[::3], 1)
    ]
    assert "pqm4" not in [section.name for section in publications.sections([])]
