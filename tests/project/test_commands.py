"""The manual's commands run as written.

Each page's `sh` and `console` blocks run in order, in a scratch folder. A command must succeed,
unless the page shows its error. It must print what the page shows, where "..." stands for any
text. A C block that begins with a file's name is saved first.

To keep this quick, `shrink` makes each measurement small, and a launcher such as benchmarks.py runs
its hbsm4 command without setting up .venv. What is in NOT_RUN, in prose or in a synopsis is only
parsed.
"""

import argparse
import importlib
import importlib.util
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from itertools import takewhile
from pathlib import Path
from unittest import mock

import pytest

import refresh
from hbsm4 import catalog, cli
from hbsm4.catalog import handwritten
from hbsm4.cli import selection
from hbsm4.errors import UsageError
from hbsm4.paths import TREE
from hbsm4.targets.hardware import board_names
from support.pages import PAGES, Command, blocks, commands, each_page_with, spans

ON_A_BOARD = rf" (-u|--uart|--flasher|calibrate|(-p|--platform) ({'|'.join(board_names())}))\b"
NOT_RUN = {
    "needs a real board": rf"^(?!.*(--flasher virtual|build_everything)).*{ON_A_BOARD}",
    "needs a clone of another project": r"~/(pqm4|libopencm3)",
    "installs packages, as .ci/run does": r"^make setup|^source \.venv",
    "runs this suite, or its linters": r"^make (check|lint|pytest)",
    "measures or searches for minutes": r"^make (results|fuzz)|costs\.py|\.search |ascon\.toml",
    "boots the example, which has a test": r"^make secure-boot",
    "writes generated files, which have tests": r"^make docs|-m (asmgen|hbsm4\.)|new [^-]",
}
"""The reason, and a pattern for the lines that it holds for."""

LAUNCHERS = {
    "benchmarks.py": "bench",
    "build_everything.py": "build",
    "convert_benchmarks.py": "convert",
    "stack.py": "stack",
    "test.py": "test",
    "testvectors.py": "testvectors",
}
MEASURING = ("bench", "build", "leaks", "profile", "stack", "test", "testvectors")
SMALL_SCHEME, SMALL_MESSAGE_BYTES = "lms-sha256-h5-w4", 2000
OPTIONAL = re.compile(r"arm-none-eabi-gcc|gdb-multiarch|qemu-system-arm")
COPIED = ("common", "crypto_kem", "crypto_sign", "examples", "ldscripts", "mk", "mupq", "tools")

OUR_PROGRAM = re.compile(r"(\w+=\S+ )*(\.venv/bin/)?(hbsm4|make|python3?) ")
PLACEHOLDER = re.compile(r"\[.*\]|<\w+>|(?<![\w=$-])[A-Z]+(?![\w=-])")
SAVED_FILE = re.compile(r"/\* ([\w-]+\.[ch]) \*/\n")
NEEDS_A_SHELL = re.compile(r"[$|&;<>~]")


# Parsing


def hbsm4_words(words):
    """What the command line gives to hbsm4, by itself or through a launcher; None for any other."""
    program = words[0].removeprefix(".venv/bin/")
    if program in ("python", "python3") and words[1] in LAUNCHERS:
        assert f'"{LAUNCHERS[words[1]]}"' in (TREE / words[1]).read_text()
        return [LAUNCHERS[words[1]], *words[2:]]
    return words[1:] if program == "hbsm4" else None


def module_of(name):
    assert any(name in group for group in cli.COMMANDS.values()), f"no command {name}"
    return importlib.import_module(f"hbsm4.cli.{name}")


def check_schemes(args):
    if not getattr(args, "scheme_dirs", None) and not args.hash_dirs:
        names = [*getattr(args, "schemes", ()), getattr(args, "scheme", None)]
        selection.select([*filter(None, names)], catalog.directories(), handwritten.baselines())
    return 0


def parse_hbsm4(words, is_synopsis):
    name, *rest = words
    if name.startswith("-"):
        assert cli.main(words) == 0
    elif is_synopsis:
        parser = argparse.ArgumentParser()
        module_of(name).configure(parser)
        known = re.findall(r"-[\w-]+", parser.format_help())
        assert set(re.findall(r"(?<![^ \[])--?[a-z][\w-]*", " ".join(rest))) <= set(known)
    else:
        with mock.patch.object(module_of(name), "run", check_schemes):
            assert cli.main(words) == 0


def parse_make(words):
    makefiles = "".join(path.read_text() for path in [TREE / "Makefile", *TREE.glob("mk/**/*.mk")])
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    assert [name for name in settings if f"$({name})" not in makefiles] == []
    assert set(settings.get("PARTS", "").split()) <= set(refresh.PARTS)
    run = subprocess.run(["make", "--dry-run", *words], cwd=TREE, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


class Parsed(Exception):
    """Stops a script that has accepted its arguments."""


def parse_script(path, arguments):
    assert path.is_file()
    if not arguments:
        return
    assert "parse_args(" in path.read_text(), "it would really run"
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *given):
        raise Parsed(parse_args(parser, *given))

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        patch.setattr(sys, "argv", [str(path), *arguments])
        runpy.run_path(str(path), run_name="__main__")


def parse_python(words, is_synopsis):
    script, *rest = words
    if script == "-m":
        module, *rest = rest
        spec = importlib.util.find_spec(module)
        assert spec, f"no module {module}"
        path = Path(spec.origin.replace("__init__.py", "__main__.py"))
        is_ours = path.is_relative_to(TREE) and not path.is_relative_to(sys.prefix)
        parse_script(path, rest if is_ours and not is_synopsis else [])
    else:
        parse_script(TREE / script, [] if is_synopsis else rest)


def parse(line, is_synopsis=False):
    """Does all that a program does before its work. Of a synopsis, only the flags are checked."""
    words = shlex.split(line, comments=True)
    is_synopsis |= bool(PLACEHOLDER.search(" ".join(words)))
    words = words[len([*takewhile(lambda word: "=" in word, words)]) :]
    program = words[0].removeprefix(".venv/bin/")
    if ours := hbsm4_words(words):
        parse_hbsm4(ours, is_synopsis)
    elif program == "make":
        parse_make([word for word in words[1:] if not PLACEHOLDER.search(word)])
    elif program in ("python", "python3"):
        parse_python(words[1:], is_synopsis)
    else:
        assert program == "source" or shutil.which(program)


def why_not_run(line):
    return next((why for why, lines in NOT_RUN.items() if re.search(lines, line)), None)


def only_parsed(page):
    """Each line, and whether it merely names a command."""
    synopses = [line for text in blocks(page, "", "text") for line in text.splitlines()]
    mentioned = filter(OUR_PROGRAM.match, [*spans(page), *synopses])
    whole = {line: False for line, _ in commands(page) if why_not_run(line)}
    return {line: len(line.split()) == 2 for line in mentioned} | whole


@each_page_with(only_parsed)
def test_what_does_not_run_is_parsed(page, found):
    for line, is_synopsis in found.items():
        print(f"$ {line}")  # for the report of a failure
        parse(line, is_synopsis)


def test_each_reason_not_to_run_is_needed():
    assert {why_not_run(line) for page in PAGES for line, _ in commands(page)} == {None, *NOT_RUN}


@pytest.mark.parametrize(
    "line",
    [
        "hbsm4 benchmark",
        "hbsm4 keygen",
        "hbsm4 bench --operation verify",
        "hbsm4 verify KEY FILE [--sheme NAME]",
        "hbsm4 keygen lms-sha256-h99-w4 key",
        "python3 test.py -p stm32f4",
        "python3 examples/signer/run.py --schema lms-sha256-h5-w4",
        "python3 examples/signer/start.py",
        "PYTHONPATH=tools python -m asmgen --chek",
        "make secureboot",
        "make OPT_LOOP=1",
        "make results PARTS=rate",
        "hbms4 list",
    ],
)
def test_a_command_that_does_not_parse_is_noticed(line):
    with pytest.raises((AssertionError, SystemExit, UsageError)):
        parse(line)


# Running


def shrink(args):
    """One short message, and one small scheme in place of whichever of the library's are named."""
    check_schemes(args)
    if "scheme" in args:
        args.scheme = args.scheme if args.scheme_dirs else SMALL_SCHEME
    elif not args.scheme_dirs and not args.hash_dirs:
        args.schemes, args.all = [SMALL_SCHEME], False
    if "iterations" in args:
        args.iterations = 1
    if "message_bytes" in args:
        args.message_bytes = min(args.message_bytes, SMALL_MESSAGE_BYTES)
    args.jobs = 1


def run_hbsm4(words):
    """In this process, which saves starting Python."""
    if words[0] not in MEASURING:
        return cli.main(words)
    command = module_of(words[0])
    in_full = command.run

    def small(args):
        shrink(args)
        with mock.patch.dict(catalog.SETS, dict.fromkeys(catalog.SETS, (SMALL_SCHEME,))):
            return in_full(args)

    with mock.patch.object(command, "run", small):
        return cli.main(words)


def run_in_shell(line, record):
    """The line's `cd` and `export` outlast its shell."""
    script = f'{line}\nstatus=$?; env -0 > "$0"; exit $status'
    status = subprocess.run(["bash", "-o", "pipefail", "-c", script, record]).returncode
    os.environ.update(pair.split("=", 1) for pair in record.read_text().split("\0")[:-1])
    os.chdir(os.environ["PWD"])
    return status


def matches(shown, printed):
    """Cycles depend on the compiler, so output that speaks of them is compared without numbers."""
    if re.search("cycles|simulated", printed, re.IGNORECASE):
        number = re.compile(r"(?<![\w-])(gcc |clang )?\d[\d,.]*|-{2,}")
        shown, printed = (number.sub("0", text) for text in (shown, printed))
    shown, printed = (" ".join(text.split()) for text in (shown, printed))
    return re.fullmatch(".*".join(re.escape(part.strip()) for part in shown.split("...")), printed)


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    """A copy, so that no command can change the checkout. The pages share make's objects in it."""
    copy = tmp_path_factory.mktemp("sources")
    for folder in COPIED:
        shutil.copytree(TREE / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(TREE / "Makefile", copy)
    (copy / "shared").mkdir()
    return copy


@pytest.fixture
def run(sources, tmp_path, capfd):
    """Runs a Command in a folder that looks like a clone, whose .venv is this test's Python."""
    clone = tmp_path / "clone"
    clone.mkdir()
    for entry in sources.iterdir():
        (clone / entry.name).symlink_to(entry)
    programs = clone / ".venv" / "bin"
    programs.mkdir(parents=True)
    for name, arguments in {"python": "", "python3": "", "hbsm4": "-m hbsm4"}.items():
        (programs / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n'
        )
        (programs / name).chmod(0o755)
    environment = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(TREE / "mupq"),
        "VENV": ".venv",  # make then installs nothing
        "MAKEFLAGS": "SHARED=shared/",
        "HBSM4_STATE": str(tmp_path / "state"),
        "TMPDIR": str(tmp_path),
    }

    def run(command):
        words = shlex.split(command.line, comments=True)
        ours = hbsm4_words(words)
        capfd.readouterr()
        if ours and not NEEDS_A_SHELL.search(" ".join(words)):
            status = run_hbsm4(ours)
        else:
            assert not ours or ours[0] not in MEASURING, f"a shell cannot shrink {command.line}"
            status = run_in_shell(command.line, tmp_path / "environment")
        printed = "".join(capfd.readouterr())
        report = f"$ {command.line}\n{printed}"
        assert (status != 0) == command.shown.startswith("hbsm4: "), report
        assert not command.shown or matches(command.shown, printed), report

    with mock.patch.dict(os.environ, environment), chdir(clone):
        yield run


def runnable(page):
    if page.name == "extending.md":  # its commands change the tree, so test_extending.py runs them
        return []
    return [command for command in commands(page) if not why_not_run(command.line)]


@pytest.mark.once
@each_page_with(runnable)
def test_commands_run_in_order(page, found, run):
    for code in blocks(page, "c"):
        if name := SAVED_FILE.match(code):
            Path(name[1]).write_text(code)
    left_out = []
    for command in found:
        # No later command may need the product of an optional program.
        if all(map(shutil.which, OPTIONAL.findall(command.line))):
            run(command)
        else:
            left_out.append(command.line)
    if left_out:
        pytest.skip(f"the rest passed, but a program is missing for: {left_out[0]}")


def test_a_failure_and_other_output_are_noticed(run):
    run(Command("export WORD=one"))
    run(Command("echo $WORD 2 three", "one 2 ...\n"))
    run(Command("echo 1,234 cycles", "99 cycles\n"))
    for wrong in (
        Command("echo $WORD 2 three", "one 3 ...\n"),
        Command("echo 1,234 cycles", "1,234 bytes\n"),
        Command("false | cat"),
        Command("hbsm4 info absent.pub"),
        Command("echo hbsm4: no error", "hbsm4: ...\n"),
    ):
        with pytest.raises(AssertionError):
            run(wrong)
