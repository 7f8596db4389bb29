"""hbsm4 study: the right figure in each cell and macro, measured once, and checked again."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from hbsm4 import results
from hbsm4.cli import _study_file, main
from hbsm4.paths import TREE
from hbsm4.study import measuring, record

pytestmark = pytest.mark.once

CAPTION = r"50% & $x_1$ \input{/etc/passwd} #1"
STUDY = f"""
schemes = ["lms-{{sha256,ascon}}-h5-w1"]
hashes = ["sha256", "ascon"]
baseline = "sha256"
messages = 2

[configurations]
fast = {{}}
unfused = {{ no_fused = true }}

[tables.main]
caption = '{CAPTION}'
figures = ["verify", "verify_stack"]

[tables.gain]
figures = ["verify"]
baseline = "unfused"
unit = "thousands"

[tables.alone]
figures = ["block"]
configurations = ["fast"]

[plots]
bars = {{ figure = "verify", caption = '{CAPTION}' }}
points = {{ x = "verify_flash", y = "verify", width = "page" }}
"""
RUN, OUT = ["study", "my study.toml", "-j", "1"], Path("benchmarks/my-study")
SHA, ASCON = "lms-sha256-h5-w1", "lms-ascon-h5-w1"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / RUN[1]).write_text(STUDY)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert main(RUN) == 0
    return folder


@pytest.fixture
def copy(made, tmp_path, monkeypatch):
    shutil.copytree(made, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new, 1))


def cycles():
    return {(row.scheme, row.label): row.cycles for row in results.load(OUT)}


def table(name):
    return list(csv.DictReader((OUT / f"{name}.csv").read_text().splitlines()))


def contents():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


def test_cells_ratios_and_marks_follow_from_what_bench_measures(copy):
    assert main(["bench", ASCON, "--no-fused", "--operations", "verify", "-i", "2"]) == 0
    [benched], known = results.load("benchmarks"), cycles()
    sha, ascon = table("main")
    assert int(ascon["unfused: verify"]) == benched.cycles
    assert int(ascon["unfused: verify stack"]) == benched.stack_bytes
    assert ascon["fast: verify ratio"] == f"{known[ASCON, 'fast'] / known[SHA, 'fast']:.2f}"
    assert (sha["best in"], ascon["source"]) == ("fast: verify; unfused: verify", "simulated")
    assert table("gain")[1]["fast: ratio"] == f"{known[ASCON, 'fast'] / benched.cycles:.3f}"
    assert table("gain")[1]["unfused: verify"] == f"{benched.cycles / 1000:.0f}"
    assert rf"\textbf{{{known[SHA, 'fast']:,}}}" in (OUT / "main.tex").read_text()
    assert f"**{known[SHA, 'fast']:,}**" in (OUT / "main.md").read_text()
    assert f"{{{ASCON}}} {known[ASCON, 'fast'] / 1e6} " in (OUT / "bars.dat").read_text()
    recorded = json.loads((OUT / "record.json").read_text())
    assert recorded["images"][f"{ASCON}/unfused/verify"] == benched.image_sha256
    assert recorded["configurations"]["fast"]["compiler"] == benched.compiler


def test_only_what_is_missing_is_measured(copy, monkeypatch):
    measured, benchmark, before = [], measuring.benchmark, contents()

    def noted(rig, scheme, *rest, **more):
        measured.append((scheme.name, rig.config.label))
        return benchmark(rig, scheme, *rest, **more)

    monkeypatch.setattr(measuring, "benchmark", noted)
    assert main(RUN) == 0
    assert not measured and contents() == before

    edit(RUN[1], "fast = {}", "fast = { mhz = 168 }")
    edit(RUN[1], "[tables.alone]", "[tables.renamed]")
    assert main(RUN) == 0
    assert measured == [(SHA, "fast"), (ASCON, "fast")]
    assert len(results.load(OUT)) == 4 and not (OUT / "alone.tex").exists()

    right = cycles()
    edit(OUT / "results.csv", str(right[SHA, "unfused"]), str(right[SHA, "unfused"] + 1))
    assert main(RUN) == 2
    assert main([*RUN, "--force"]) == 0
    assert measured[2:] == [(SHA, "unfused")] and cycles() == right


def test_check_names_each_difference_and_writes_nothing(copy, capsys):
    assert main([*RUN, "--check"]) == 0
    count = cycles()[ASCON, "fast"]
    edit(OUT / "record.json", f": {count},", f": {count + 1},")
    edit(OUT / "results.csv", f",{count},", f",{count + 1},")
    edit(OUT / "macros.tex", "{,}", "{,}1")
    shutil.copy(OUT / "bars.pdf", OUT / "points.pdf")
    before = contents()
    assert main([*RUN, "--check"]) == 1
    assert capsys.readouterr().err.splitlines() == [
        f"figure {ASCON}/fast/verify: recorded {count + 1}, now {count}",
        "results.csv has other figures",
        "macros.tex is not what these figures give",
        "points.pdf is not what these figures give",
        f"hbsm4: 4 differences from {OUT}",
    ]
    assert contents() == before
    assert main([*RUN, "--check", "--out", "elsewhere"]) == 2


def latex(body):
    preamble = (OUT / "study.tex").read_text().partition(r"\begin{document}")[0]
    (OUT / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    return subprocess.run(command, cwd=OUT, capture_output=True, text=True, errors="replace")


@pytest.mark.needs("pdflatex")
def test_its_latex_compiles_and_fits_and_a_stale_name_stops_it(copy):
    inputs = "".join(rf"\input{{{name}}}" for name in ("main", "gain", "alone", "bars", "points"))
    shown = rf"\section{{\mystudyResult{{{ASCON}/fast/verify_stack}}}}"
    run = latex(rf"{inputs}{shown}")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout
    assert "passwd" not in (OUT / "paper.log").read_text(errors="replace")
    assert "The study has no figure" in latex(r"\mystudyResult{lms/fast/verify}").stdout


def test_a_macro_holds_each_figure_and_ratio(copy):
    macros, known = (OUT / "macros.tex").read_text(), cycles()
    own, key = known[ASCON, "fast"], f"{ASCON}/fast/verify"
    for name, text in {
        key: f"{own:,}".replace(",", "{,}"),
        f"{key}/ratio": f"{own / known[SHA, 'fast']:.2f}",
        f"gain/{key}/gain": f"{known[ASCON, 'unfused'] / own:.2f}",
    }.items():
        assert rf"\detokenize{{{name}}}\endcsname{{{text}}}" in macros


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("messages", "mesages", "line 5: there is no key 'mesages' here; did you mean 'messages'?"),
        ("messages = 2", "messages = 0", "line 5: messages is from 1"),
        ("ascon}-h5", "ascno}-h5", "line 2: no scheme matches 'lms-ascno-h5-w1'; did you mean"),
        ("{sha256,ascon}", "ascon", "line 4: lms-ascon-h5-w1 would be divided by lms-sha256-h5-w1"),
        ('baseline = "unfused"', 'baseline = "unfuse"', "line 17: 'unfuse' is none of"),
        ("no_fused = true", 'no_fused = "yes"', "line 9: no_fused must be true or false"),
        ("no_fused = true", 'opt = "fast"', "line 9: opt: invalid choice"),
        ("no_fused = true", "mhz = 500", "line 9: "),
        ('"verify_stack"]', '\n"verify_stak"]', "line 14: figures cannot be 'verify_stak'"),
        ('["block"]', '["block", "sign"]', "line 20: it has figures of schemes and of hashes"),
        ("[tables.gain]", '[tables."../x"]', "line 15: '../x' cannot name a file"),
        ("[tables.gain]", "[tables.Macros]", "line 15: another file is named Macros"),
        ("[tables.gain]", "[tables.gain", "line 15: this is not TOML"),
        ("messages = 2", 'hash_dirs = ["absent"]', "line 5: "),
    ],
)
def test_a_mistake_names_its_line_before_anything_is_measured(
    old, new, said, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path(RUN[1]).write_text(STUDY.replace(old, new, 1))
    assert main(RUN) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert f"my study.toml, {said}" in line and not OUT.parent.exists()


def test_the_example_is_short_and_reads_alike_however_it_is_saved(tmp_path):
    example = TREE / "examples/ascon.toml"
    assert len(example.read_text().splitlines()) <= 40
    (tmp_path / example.name).write_text(example.read_text(), "utf-8-sig", newline="\r\n")
    with _study_file.opened(example) as one, _study_file.opened(tmp_path / example.name) as other:
        assert (one.tables, one.plots, one.text) == (other.tables, other.plots, other.text)


@pytest.mark.needs("git")
def test_the_record_has_uncommitted_sources_but_no_key(tmp_path):
    def git(*words):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout

    (tmp_path / "mine").mkdir()
    for name in ("mine/old.c", "draft.tex"):
        (tmp_path / name).write_text("before\n")
    git("init"), git("add", "."), git("commit", "--no-gpg-sign", "-m", "first")
    for name in ("mine/old.c", "mine/new one.S", "mine/key.prv", "draft.tex"):
        (tmp_path / name).write_text(f"now in {name}\n")
    state, patch = record._checkout(tmp_path / "mine", ["."])
    commit = git("rev-parse", "HEAD").decode().strip()
    assert state == {"commit": commit, "uncommitted": ["key.prv", "new one.S", "old.c"]}
    added = [line for line in patch.splitlines() if line.startswith("+now")]
    assert added == ["+now in mine/old.c", "+now in mine/new one.S"]
