"""hbsm4 paper: the right figures in the right cells, in files that their readers accept."""

import csv
import dataclasses
import shutil
import subprocess

import pytest

from hbsm4 import catalog, paths, results
from hbsm4.cli import main
from hbsm4.outputs import Folder
from hbsm4.paths import DATA
from hbsm4.report import documents, publications
from hbsm4.report.boards import hardware_of
from hbsm4.report.publications import armed, lms_vs_xmss, peers, standards
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import core_of
from hbsm4.results import shipped
from hbsm4.targets import hardware

pytestmark = pytest.mark.once


def by_first_cells(table, count=1):
    return {tuple(line[:count]): dict(zip(table.header, line, strict=True)) for line in table.rows}


def margins(rows):
    table = lms_vs_xmss.section(rows).tables["margins"]
    return {figure: line for (figure,), line in by_first_cells(table).items()}


def changed(rows, scheme, operation, **changes):
    return [
        dataclasses.replace(row, **changes) if row.key[:2] == (scheme, operation) else row
        for row in rows
    ]


@pytest.mark.parametrize("name", ["lms-vs-xmss-2020", "shbs-benchmark-data"])
def test_the_published_figures_are_the_reference_ones(name):
    reference = paths.TREE.parent / "shared" / "published" / f"{name}.csv"
    if not reference.exists():
        pytest.skip("../shared/published is absent")
    assert (DATA / f"{name}.csv").read_bytes() == reference.read_bytes()


def test_every_row_of_each_set_has_its_published_row():
    assert set(published.ROWS) == set(catalog.SETS["paper"])
    assert set(standards.PUBLISHED) == set(catalog.SETS["standards"])


def test_tables_9_to_12_hold_each_scheme_once(all_rows):
    tables = lms_vs_xmss.section(all_rows).tables
    speed = [line[0] for name in ("09", "10", "11") for line in tables[f"table-{name}"].rows]
    assert speed == [line[0] for line in tables["table-12"].rows] == list(published.ROWS)


def test_cells_against_the_printed_paper(all_rows):
    tables = lms_vs_xmss.section(all_rows).tables
    assert by_first_cells(tables["table-10"])["lms-sha256-h10-w4",] == {
        "scheme": "lms-sha256-h10-w4",
        "keygen paper": 3_774_882_103,
        "keygen ours": 1_258_294_034,
        "keygen ratio": "3.00",
        "sign paper": 3_791_157_911,
        "sign ours": 18_955_789,
        "sign ratio": "200.00",
        "secret key": catalog.parse("lms-sha256-h10-w4").secret_key_bytes,
        "verify paper": 2_658_884,
        "verify ours": 1_329_442,
        "verify ratio": "2.00",
    }
    assert [line[6] for line in tables["table-03"].rows] == ["1.00"] * 9
    speedup = by_first_cells(tables["table-04"], 2)["xmss-sha256-h5-simple", "verify"]
    assert speedup["speed-up paper"] == speedup["speed-up ours"] == "4.32"
    calls = by_first_cells(tables["table-05"], 2)
    assert calls["lms-sha256-h10-w4", "verify"]["calls paper"] == 791
    assert calls["hss-sha256-h5-w4-h5-w4", "verify"]["calls paper"] == 951
    gap = by_first_cells(tables["table-06"], 2)["xmss-sha256-h10", "keygen"]
    assert gap["over LMS paper"] == gap["over LMS ours"] == "6.26"
    assert [line[2] for line in tables["table-07"].rows] == [92, 92, 94, 85, 85, 85]
    assert [line[7] for line in tables["table-08"].rows] == [3604, 3600, 3572, 936, 980]
    assert {line[2] for line in tables["best-hash"].rows} == {"Keccak-p[800, 12]"}


@pytest.mark.parametrize(
    ("figure", "scheme", "change", "least"),
    [
        ("keygen cycles", "lms-sha256-h5-w4", {"cycles_mean": 59_000_000}, "1.99"),
        ("verify stack", "lms-gimli-h5-w4", {"stack_bytes": 876}, "1.00"),
        ("verify cycles", "xmss-sha256-h10", {"cycles_mean": 14_000_000}, "0.93"),
    ],
)
def test_the_narrowest_margin_is_named(all_rows, figure, scheme, change, least):
    line = margins(changed(all_rows, scheme, figure.split()[0], **change))[figure]
    assert list(line.values()) == [figure, scheme, least, 72]


def test_what_is_missing_is_not_counted_and_comes_with_its_command(all_rows):
    some = [row for row in all_rows if row.key[:2] != ("xmss-gimli-h5", "verify")]
    assert margins(some)["verify cycles"]["schemes measured"] == 71
    assert "'hbsm4 bench xmss-gimli-h5 --operations verify'" in lms_vs_xmss.section(some).missing
    assert "'hbsm4 bench --set standards'" in standards.section([]).missing
    assert "-o size" in peers.section(all_rows).missing
    assert not lms_vs_xmss.section(all_rows).missing


@pytest.mark.parametrize(
    "other",
    [
        {"opt": "size"},
        {"implementation": "portable"},
        {"mhz": 168.0},
        {"message_bytes": 4096},
        {"mode": "streamed"},
        {"origin": "directory"},
        {"platform": "sim-stm32l100c", "mhz": 16.0, "core": "m3"},
        {"platform": "mps2-an386", "mhz": None, "source": "instructions"},
    ],
)
def test_configurations_are_never_mixed(all_rows, row, other):
    rows = [dataclasses.replace(each, **other) for each in all_rows]
    found = margins([*rows, row("lms-gimli-h5-w4", "verify")])
    assert found["verify cycles"]["schemes measured"] == 1


@pytest.mark.parametrize("other", [{"origin": "directory"}, {"platform": "sim+uart"}])
def test_a_directory_s_rows_and_the_line_s_time_are_never_set_against_a_paper(all_rows, other):
    rows = [dataclasses.replace(each, **other) for each in all_rows]
    assert publications.sections(rows) == publications.sections([])


def test_every_figure_of_a_verification_is_the_expected_one(all_rows, row):
    m3 = {"core": "m3", "mode": "streamed", "mhz": 16.0}
    rows = [*all_rows, *(row(peer.scheme, "verify", opt="size") for peer in peers.PEERS)]
    rows += [
        row(name, operation, platform=platform, **m3)
        for name in catalog.SETS["armed"]
        for operation in ("sign", "verify")
        for platform in ("sim-stm32l100c", "sim-stm32l100c+uart")
    ]

    def shown(luck):
        """Hash calls are left out, since they are means over the messages that were run."""
        sampled = {"cycles_mean": 1 + luck, "milliseconds": luck, "hash_calls": None}
        return publications.sections(
            [
                dataclasses.replace(each, cycles_expected=each.cycles_mean, **sampled)
                if each.operation == "verify"
                else each
                for each in rows
            ]
        )

    assert shown(luck=0) == shown(luck=500_000)
    headline = by_first_cells(shown(500_000)[0].tables["headline"], 2)
    assert headline["lms-sha256-h10-w4", "verify"]["paper / hbsm4"] == "2.00"


def test_cycles_for_each_hash_call_come_from_the_same_runs(row):
    figures = {"cycles_mean": 800_000, "hash_calls": 500, "cycles_expected": 900_000}
    table = lms_vs_xmss.section([row("lms-sha256-h10-w4", "verify", **figures)]).tables["table-05"]
    assert by_first_cells(table, 2)["lms-sha256-h10-w4", "verify"]["cycles per call ours"] == 1600


def test_armed_takes_the_streamed_rows_of_an_m3(row):
    m3 = {"core": "m3", "platform": "sim-stm32l100c", "mhz": 16.0}
    rows = [row(name, "verify", mode="buffered", **m3) for name in catalog.SETS["armed"]]
    rows.append(row("sphincs256", "verify", core="m4", mode="streamed"))
    rows.append(row("sphincs256", "verify", mode="streamed", cycles_mean=5_000_000, **m3))
    speed = by_first_cells(armed.section(rows).tables["armed-speed"], 2)
    assert [line["ours"] for line in speed.values() if line["ours"]] == ["5.00"]


def test_a_note_speaks_of_its_own_tables_rows(all_rows):
    rows = changed(all_rows, "slh-dsa-sha2-128s", "sign", runs=1)
    for table in (
        peers.section(rows).tables["headline"],
        standards.section(rows).tables["baseline"],
    ):
        assert "Means are over 32 messages" in table.notes[-1]


def test_a_note_says_which_figures_are_expected_and_which_schemes_are_plain_c(all_rows):
    rows = changed(all_rows, "lms-sha256-h10-w4", "verify", cycles_expected=1, kernels="none")
    section = peers.section(rows)
    note = section.tables["headline"].notes[-1]
    assert "expected value over all possible messages of 59 bytes. Other means" in note
    assert "For xmss-sha256-h10, verification too is a mean over the messages that were run" in note
    assert note.endswith("In plain C: lms-sha256-h10-w4.")
    assert "hbsm4 (simulated, partly plain C)" in section.charts["headline-plot"].panels[0].series


def test_each_table_on_its_own_says_that_it_is_simulated():
    sections = publications.sections(results.load(shipped.RESULTS))
    tables = {name: table for section in sections for name, table in section.tables.items()}
    assert [name for name, t in tables.items() if "Ours: Simulated" not in " ".join(t.notes)] == []


def test_a_boards_core_is_looked_up(row, monkeypatch):
    boards = {name: hardware.find_board(name) for name in ("stm32l100c-discovery", "nucleo-l4r5zi")}
    boards["mine"] = boards["stm32l100c-discovery"]
    monkeypatch.setattr(hardware, "board_names", boards.keys)
    monkeypatch.setattr(hardware, "find_board", boards.get)
    monkeypatch.setattr("hbsm4.report.boards.hardware_of", hardware_of.__wrapped__)
    platforms = ["mine", "sim-mine", "sim-stm32l100c+uart", "sim", "nucleo-l4r5zi"]
    cores = [core_of(row("ecdsa-p256", "verify", platform=name, core="")) for name in platforms]
    assert cores == ["m3", "m3", "m3", "m4", "m4"]


def test_our_sizes_are_the_published_ones():
    for name, record in standards.PUBLISHED.items():
        scheme = catalog.parse(name)
        assert scheme.signature_bytes / 1024 == pytest.approx(
            float(record["signature_kib"]), abs=0.01
        )
        assert scheme.public_key_bytes == (
            65 if scheme.baseline else int(record["public_key_bytes"])
        )


def test_the_baseline_and_projections_are_marked(all_rows):
    rows = changed(all_rows, "lms-sha256-h25-w8", "keygen", source="projected")
    tables = standards.section(rows).tables
    assert tables["baseline"].rows[0][:2] == ["ecdsa-p256 (baseline)", 976_000]
    sources = {line[0]: line[1] for line in tables["standards-signing"].rows}
    assert (sources["lms-sha256-h25-w8"], sources["lms-sha256-h5-w8"]) == ("projected", "simulated")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_fits_its_pages(all_rows, saved, tmp_path):
    saved(dataclasses.replace(row, compiler=r"gcc \input{x} 50% #1 & a_b") for row in all_rows)
    assert main(["paper", "--out", str(tmp_path)]) == 0
    latex = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
    run = subprocess.run([*latex, "paper"], cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout and "too large" not in run.stdout

    whole = (tmp_path / "paper.tex").read_text(encoding="utf-8")
    for number in range(3, 13):
        assert (tmp_path / f"table-{number:02}.tex").read_text(encoding="utf-8") in whole
        assert (tmp_path / f"table-{number:02}.md").exists()
    with (tmp_path / "table-09.csv").open(newline="") as file:
        assert {float(line["keygen ratio"]) for line in csv.DictReader(file)} == {3.0}


def test_partial_results_leave_no_plot_of_earlier_ones(row, saved, tmp_path, capsys):
    Folder(tmp_path, documents.MANIFEST).write({"keygen-by-hash.svg": b"old"})
    path = saved([row("lms-gimli-h10-w4", "verify")], "mine.csv")
    assert main(["paper", "--results", path, "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    assert "215 of 216 measurements are missing" in output and "add --shipped" in output
    assert [plot.name for plot in tmp_path.glob("*.svg")] == ["verify-by-hash.svg"]


def test_unusable_input_gets_one_line(saved, row, tmp_path, capsys):
    good = saved([row("ecdsa-p256", "verify")])
    for words, cause in (
        (["--results", str(tmp_path / "none.csv")], "does not exist"),
        (["--results", saved([], "empty.csv")], "has no results"),
        (["--results", good, "--out", good], "is a file"),
    ):
        assert main(["paper", *words]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
