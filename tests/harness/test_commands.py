"""The commands that need no firmware, and what every command does with a bad call."""

import csv
import io
import os
import runpy
import shutil
import subprocess
import sys

import pytest

from hbsm4 import catalog, cli, paths, results
from hbsm4.catalog import handwritten
from hbsm4.cli import bench, main, selection
from hbsm4.errors import Error
from hbsm4.files import replace_file
from hbsm4.measure.transcript import Transcript
from support.rigs import row

pytestmark = pytest.mark.once


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def printed(capsys, *words):
    assert main(words) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("bnch", "did you mean 'bench'?"),
        ("bench lms-sha265-h5-w4", "did you mean 'lms-sha256-h5-w4'?"),
        ("test lms-sha265-*", "no scheme matches"),
        ("bench --portabel", "did you mean '--portable'?"),
        ("bench --iter=3", "unknown flag '--iter'"),
        ("stack --set papr", "did you mean 'paper'?"),
        ("bench -p simm", "did you mean 'sim'?"),
        ("bench -o fast", "choose from speed, "),
        ("bench --operations sign,verfy", "did you mean 'verify'?"),
        ("bench -i 0", "not a number from 1 to"),
        ("bench -j many", "not a number from 1 to"),
        ("bench --message-bytes 99999999999", "not a number from 0 to"),
        ("bench --mhz 500", "1 to 168 MHz"),
        ("bench --mhz 33 -p sim-stm32l100c", "the STM32L100 runs at 1 to 32 MHz"),
        ("test -p sim -u port", "leave out -u"),
        ("test --exclude", "none is named"),
        ("test --exclude *", "no scheme is left"),
        ("table", "'hbsm4 bench' writes results"),
        ("new lms-sha256-h27-w4", "is from 1 to 25"),
        ("new", "required"),
        ("new LMS", "did you mean 'lms-sha256-"),
        ("table --results ~$results.csv", "~$results.csv does not exist"),
        ("test --scheme-dir ~no-such-user/x", "is not a folder"),
        ("profile ecdsa-p256 verify --mhz fast", "not a clock, such as 168"),
        ("list --format html", "choose from"),
    ],
)
def test_a_bad_call_gets_one_line_with_the_cure(line, advice, capsys, tmp_path):
    assert main(line.split()) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert advice in err
    assert list(tmp_path.iterdir()) == []


def test_a_missing_tool_is_named_with_what_to_install(tmp_path, monkeypatch, capsys):
    make = shutil.which("make")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["test"]) == 2
    assert "install GNU make" in capsys.readouterr().err
    (tmp_path / "make").symlink_to(make)
    for program in ("sed", "cat"):  # which the Makefile calls
        (tmp_path / program).symlink_to(shutil.which(program, path=os.defpath))
    assert main(["test", "-p", "mps2-an386"]) == 2
    assert "apt install qemu-system-arm" in capsys.readouterr().err
    monkeypatch.setenv("CROSS_PREFIX", "arm-elsewhere")
    assert main(["test"]) == 2
    assert "arm-elsewhere-gcc is not installed" in capsys.readouterr().err


def test_unusable_results_are_refused_before_any_measuring(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(bench, "run_jobs", None)
    (tmp_path / "results.csv").write_text("something else\n")
    assert main(["bench", "--out", "."]) == main(["bench", "--out", "results.csv"]) == 2
    assert "--out takes a folder" in capsys.readouterr().err


@pytest.mark.parametrize("words", ["new ecdsa-p256", "export ecdsa-p256", "build ecdsa-p256"])
def test_out_takes_no_file(words, tmp_path, capsys):
    (tmp_path / "mine").write_text("mine")
    assert main([*words.split(), "--out", "mine"]) == 2
    assert capsys.readouterr().err == "hbsm4: mine is a file; --out takes a folder\n"


@pytest.mark.parametrize(("redirection", "code", "lines"), [(">&-", 0, 0), (">/dev/full", 2, 1)])
def test_output_that_cannot_be_written(redirection, code, lines):
    environment = os.environ | {"PYTHONPATH": str(paths.TREE / "mupq"), "PYTHONUNBUFFERED": ""}
    command = ["sh", "-c", f'"$0" -m hbsm4 --version {redirection}', sys.executable]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (code, lines)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace_file(tmp_path / "pipe", b"picture")
        assert reader.read() == b"picture" and (tmp_path / "pipe").is_fifo()


def test_a_table_with_no_figure_is_no_success(tmp_path, capsys):
    results.merge(tmp_path / "results.csv", [row(hash_calls=None, hashing_percent=None)])
    assert main(["table", "--results", ".", "--kind", "hashing"]) == 2
    assert "leave out --kind" in capsys.readouterr().err


@pytest.mark.parametrize("name", [name for group in cli.COMMANDS.values() for name in group])
def test_every_command_has_help(name, capsys):
    for words in ([name, "--help"], ["help", name]):
        with pytest.raises(SystemExit, match="0"):
            main(words)
        assert capsys.readouterr().out.startswith(f"usage: hbsm4 {name}")


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("", len(bench.HEADLINE)),
        ("--set paper", 72),
        ("--set standards", 83),
        ("--set paper lms-sha256-h5-w4 lms-sha256-h15-w4", 73),
        ("*-gimli-* --set paper --exclude", 72 - 15),
        ("XMSS-SHA2_10_256 --portable xmss-sha256-h10", 1),
        ("--exclude ecdsa-p256", len(catalog.directories()) + len(handwritten.in_tree()) - 1),
    ],
)
def test_selection(line, count, monkeypatch):
    monkeypatch.setattr(bench, "run", lambda a: len(selection.chosen_schemes(a, bench.HEADLINE)))
    assert main(["bench", *line.split()]) == count


def test_list_gives_sizes_and_standing(capsys):
    text = printed(capsys, "list", "--all", "--format", "csv")
    listed = {line["scheme"]: line for line in csv.DictReader(io.StringIO(text))}
    assert listed["xmss-sha256-h10"]["signature"] == "2500"  # RFC 8391, table 3
    assert listed["xmss-sha256-h10"]["signatures"] == "2^10"
    assert listed["lms-shake256_192-h25-w1"]["standing"] == "NIST-approved"
    assert listed["xmss-sha512-h10"]["standing"] == "RFC only"
    assert listed["lms-gimli-h5-w4"]["standing"] == "research"
    assert "baseline" in listed["ecdsa-p256"]["standing"]


def test_new_writes_a_directory_but_never_over_someones_own(tmp_path, capsys):
    printed(capsys, "new", "LMS_SHAKE_H15_W2", "--out", ".")
    header = tmp_path / "crypto_sign/lms-shake256-h15-w2/m4/api.h"
    assert "#define CRYPTO_BYTES 4784\n" in header.read_text()
    header.write_text("mine")
    assert main(["new", "lms-shake256-h15-w2", "--out", "."]) == 2
    assert header.read_text() == "mine"


@pytest.mark.parametrize("form", ["text", "md", "latex", "csv"])
def test_every_table_says_how_its_figures_were_made(form, tmp_path, capsys):
    rows = [row(scheme="lms-gimli-h5-w4"), row(operation="keygen", source="projected")]
    results.merge(tmp_path / "results.csv", rows)
    text = printed(capsys, "table", "--results", ".", "--format", form).lower()
    assert all(word in text for word in ("simulated", "gcc 12.2.1", "projected", "research"))
    assert form == "csv" or "keygen and sign each link the other" in text
    assert "1234567" in text.replace(",", "")
    assert "gimli" not in printed(capsys, "table", "LMS_SHA256_H5_W4", "--out", ".")


@pytest.mark.parametrize(
    ("platform", "source", "note"),
    [
        ("simplelink", "board", "Measured on a board ("),
        ("simplelink", "projected", "Projected ("),
        ("sim-mine", "projected", "Simulated ("),
        ("Sim", "simulated", "not checked against silicon"),
    ],
)
def test_a_platforms_name_does_not_overrule_its_source(platform, source, note, tmp_path, capsys):
    results.merge(tmp_path / "results.csv", [row(platform=platform, source=source, mhz=48.0)])
    assert note in printed(capsys, "table", "--results", ".")


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ("md", r"| =a_b\|\<c\>\&\$%\\\*d\* |"),
        ("latex", r"=a\_b\textbar{}\textless{}c\textgreater{}\&\$\%\textbackslash{}{*}d{*} &"),
        ("csv", "\n'=a_b|<c>&$%\\*d*,"),
    ],
)
def test_a_users_name_stays_text(form, shown, tmp_path, capsys):
    results.merge(tmp_path / "results.csv", [row(scheme="=a_b|<c>&$%\\*d*")])
    assert shown in printed(capsys, "table", "--results", ".", "--format", form)


def test_a_transcript_starts_at_the_last_marker():
    output = "sign cycles:\n1\n#\n\0noise====\r\nsign cycles:\r\n5000000000\r\n+\r\n#\r\n"
    assert Transcript.parse(output).numbers("sign cycles") == [5_000_000_000]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "no start marker"),
        ("====\nsign cycles:\n12", "before its end marker"),
        ("====\nsign cycles:\n1\nERROR Signing failed!\n#\n", "Signing failed"),
        ("====\nsign cycles:\n1?2\n#\n", "as its sign cycles"),
    ],
)
def test_a_bad_transcript_gives_no_figure(output, cause):
    with pytest.raises(Error, match=cause):
        Transcript.parse(output).numbers("sign cycles")


@pytest.mark.parametrize(
    "launcher", ["benchmarks.py", "stack.py", "test.py", "testvectors.py", "build_everything.py"]
)
def test_a_launcher_needs_only_the_standard_library(launcher):
    command = [sys.executable, "-S", paths.TREE / launcher, "lms-sha265-h5-w4"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr.endswith("did you mean 'lms-sha256-h5-w4'?\n")


def test_a_moved_checkout_is_set_up_again_by_its_own_python(tmp_path):
    venv = tmp_path / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (venv / "venv.done").write_text("/where/it/was")
    tools = shutil.copytree(paths.TREE / "tools", tmp_path / "tools", ignore=lambda *_: ["asmgen"])
    create = (
        "import bootstrap; run = bootstrap.succeeds; "
        "bootstrap.succeeds = lambda *words: run(*words, '--without-pip'); bootstrap.create()"
    )
    subprocess.run([venv / "bin/python", "-c", create], cwd=tools, check=True)
    assert (venv / "venv.done").read_text() == str(tmp_path)
    assert (venv / "bin/python").exists()


def test_without_gcc_the_launchers_install_clang_and_the_package_uses_it(monkeypatch):
    for variable in ("CROSS_PREFIX", "HBSM4_COMPILER"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PATH", "")
    assert runpy.run_path(paths.TREE / "tools/bootstrap.py")["needs_fallback_compiler"]()
    assert selection.find_compiler().name.startswith("clang ")
