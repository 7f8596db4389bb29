"""The manual is true to the product: what it names exists, and its commands run as written."""

import argparse
import ast
import importlib
import importlib.util
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

import refresh
from hbsm4 import catalog, cli
from hbsm4.errors import UsageError
from hbsm4.paths import TREE

PAGES = [
    TREE / "README.md",
    *sorted([*TREE.glob("docs/**/*.md"), *TREE.glob("examples/*/README.md")]),
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TREE)))

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
GENERATED = re.compile(r"^<!-- generated: .*?^<!-- end -->$", re.MULTILINE | re.DOTALL)
OUR_PROGRAM = re.compile(r"(\w+=\S+ )*(\.venv/bin/)?(hbsm4|make|python3?) ")
PLACEHOLDER = re.compile(r"\[.*\]|<\w+>|(?<![\w=$-])[A-Z]+(?![\w=-])")
LAUNCHERS = {
    "benchmarks.py": "bench",
    "build_everything.py": "build",
    "convert_benchmarks.py": "convert",
    "stack.py": "stack",
    "test.py": "test",
    "testvectors.py": "testvectors",
}
QUICK = re.compile(r"echo |hbsm4 (choose|export|info|keygen|list|sign|split|verify) ")


def written(page):
    """The page without its generated regions, which have a test of their own."""
    return GENERATED.sub("", page.read_text())


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(written(page)) if language in languages]


def spans(page):
    """What the prose and the tables set as code."""
    found = re.findall(r"`([^`]+)`", FENCE.sub("", written(page)))
    return [" ".join(span.replace("\\|", "|").split()) for span in found]


def commands(page):
    """The command lines of the page's fenced blocks, in order."""
    lines = []
    for language, text in FENCE.findall(written(page)):
        if language == "sh":
            lines += filter(None, text.replace("\\\n", "").splitlines())
        elif language == "console":
            lines += re.findall(r"^\$ (.*)", text, re.MULTILINE)
        elif language in ("", "text"):
            lines += filter(OUR_PROGRAM.match, text.splitlines())
    return [line for line in lines if not line.startswith("#")]


def anchors(page):
    """Of each heading, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def check_hbsm4(words, is_synopsis):
    name, *rest = words
    if name.startswith("-"):
        assert cli.main(words) == 0
        return
    assert any(name in group for group in cli.COMMANDS.values()), f"no command {name}"
    command = importlib.import_module(f"hbsm4.cli.{name}")
    if is_synopsis:
        parser = argparse.ArgumentParser()
        command.configure(parser)
        known = re.findall(r"-[\w-]+", parser.format_help())
        assert set(re.findall(r"(?<![^ \[])--?[a-z][\w-]*", " ".join(rest))) <= set(known)
        return

    def check_schemes(args):
        if not getattr(args, "scheme_dirs", None):
            names = [*getattr(args, "schemes", ()), getattr(args, "scheme", None)]
            catalog.select([*filter(None, names)], catalog.directories())
        return 0

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(command, "run", check_schemes)
        assert cli.main(words) == 0


def check_make(words):
    makefiles = "".join(path.read_text() for path in [TREE / "Makefile", *TREE.glob("mk/*.mk")])
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    assert [name for name in settings if f"$({name})" not in makefiles] == []
    assert set(settings.get("PARTS", "").split()) <= set(refresh.PARTS)
    run = subprocess.run(["make", "--dry-run", *words], cwd=TREE, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


class Parsed(Exception):
    """Stops a script that has accepted its arguments."""


def check_script(path, arguments):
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


def check_python(words, is_synopsis):
    script, *rest = words
    if script in LAUNCHERS:
        assert f'"{LAUNCHERS[script]}"' in (TREE / script).read_text()
        check_hbsm4([LAUNCHERS[script], *rest], is_synopsis)
    elif script == "-m":
        module, *rest = rest
        spec = importlib.util.find_spec(module)
        assert spec, f"no module {module}"
        path = Path(spec.origin.replace("__init__.py", "__main__.py"))
        is_ours = path.is_relative_to(TREE) and not path.is_relative_to(sys.prefix)
        check_script(path, rest if is_ours and not is_synopsis else [])
    else:
        check_script(TREE / script, [] if is_synopsis else rest)


def check_command(line, is_synopsis=False):
    """Does all that a program does before its work. Of a synopsis, only the flags are checked."""
    words = shlex.split(line, comments=True)
    is_synopsis |= bool(PLACEHOLDER.search(" ".join(words)))
    variables = [*takewhile(lambda word: "=" in word, words)]
    program, *rest = words[len(variables) :]
    program = program.removeprefix(".venv/bin/")
    if program == "hbsm4":
        check_hbsm4(rest, is_synopsis)
    elif program == "make":
        check_make([word for word in rest if not PLACEHOLDER.search(word)])
    elif program in ("python", "python3"):
        check_python(rest, is_synopsis)
    else:
        assert program == "source" or shutil.which(program)


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (TREE / "README.md").read_text()
    assert [
        page.name for page in TREE.glob("docs/**/*.md") if str(page.relative_to(TREE)) not in readme
    ] == []


@each_page
def test_paths_exist(page):
    in_tree = re.compile(
        r"(\.ci|common|crypto_sign|docs|examples|ldscripts|mk|mupq|requirements|tests|tools)/[\w./*-]*"
    )
    words = " ".join([*spans(page), *commands(page)]).split()
    paths = {*filter(in_tree.fullmatch, words)} - {"mupq/pqclean/"}  # that one is in pqm4
    assert [path for path in paths if not any(TREE.glob(path))] == []


@each_page
def test_scheme_names_are_valid(page):
    name = re.compile(r"((lms|hss|xmss|xmssmt)-\w+-h\d|slh-dsa-\w+-\d|(LMS|XMSS)[\w-]*_\d)[\w*-]*")
    catalog.select([*filter(name.fullmatch, spans(page))], catalog.directories())


@each_page
def test_commands_are_accepted(page):
    whole, in_prose = commands(page), filter(OUR_PROGRAM.match, spans(page))
    for line in dict.fromkeys([*whole, *in_prose]):
        print(f"$ {line}")  # for the report of a failure
        only_named = line not in whole and len(line.split()) == 2
        check_command(line, is_synopsis=only_named)


@pytest.mark.parametrize(
    "line",
    [
        "hbsm4 benchmark",
        "hbsm4 keygen",
        "hbsm4 bench --operation verify",
        "hbsm4 verify KEY FILE [--sheme NAME]",
        "hbsm4 keygen lms-sha256-h11-w4 key",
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
def test_a_wrong_command_is_noticed(line):
    with pytest.raises((AssertionError, SystemExit, UsageError)):
        check_command(line)


@each_page
def test_quick_commands_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in filter(QUICK.match, commands(page)):
        if line.startswith("echo"):
            subprocess.run(line, shell=True, check=True)
        elif not PLACEHOLDER.search(line):
            assert cli.main(shlex.split(line, comments=True)[1:]) == 0, line


@each_page
def test_python_examples_import_what_exists(page):
    for example in blocks(page, "python"):
        statements = ast.parse(example).body
        imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
        exec("\n".join(map(ast.unparse, imports)), {})


def test_the_python_example(tmp_path, monkeypatch, capsys):
    (example,) = blocks(TREE / "docs/reference/python.md", "python")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert re.search(
        r"^lms-sha256-h5-w4 verify \d+ simulated$", capsys.readouterr().out, re.MULTILINE
    )
