"""The manual's C and Python run as printed, and its Python keeps to the public API.

A page's C runs in drivers/<page>.c, which includes each block under the name of its heading:
"signing.h", then "signing-2.h". A block of Python asserts its own result. A block that begins with
a file's name is built and run by the page's own commands, in test_commands.py.
"""

import ast
import inspect
import pkgutil
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import serial

from hbsm4 import build, catalog, cli, native
from hbsm4.native import library
from hbsm4.paths import TREE
from hbsm4.results.row import COLUMNS, Row
from hbsm4.simulator import Machine
from hbsm4.simulator.port import SerialPort
from hbsm4.toolchain import find_compiler, hostcc
from support import cross, pages

pytestmark = pytest.mark.once

PAGES = [page for page in pages.PAGES if page.name != "extending.md"]  # see test_extending.py
DRIVERS = Path(__file__).with_name("drivers")
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
CC = [*hostcc.compiler(), "-std=c99", "-pedantic", *WARNINGS]
BOARD_SETTINGS = ["BENCHMARK_MHZ=16", "TX_PORT=0", "TX_PIN=2", "RX_PORT=0", "RX_PIN=3"]
LMS = catalog.parse("lms-sha256-h5-w4")

HEADING_OR_FENCE = re.compile(rf"^#+ ([^\n]*)|{pages.FENCE.pattern}", pages.FENCE.flags)
SAVED_FILE = re.compile(r"/\* (\S+\.[ch]) \*/\n")


def blocks(page, language):
    """A page's code in one language, by the heading above it."""
    found, counts, name = {}, Counter(), ""
    for heading, fenced_as, code in HEADING_OR_FENCE.findall(page.read_text()):
        if heading:
            name = "-".join(re.findall(r"\w+", heading.lower()))
        elif fenced_as == language and not SAVED_FILE.match(code):
            counts[name] += 1
            found[name if counts[name] == 1 else f"{name}-{counts[name]}"] = code
    return found


def succeed(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def drive(page, driver, folder, *arguments):
    """Builds and runs a driver, which must include every block. Returns the blocks' files."""
    files = []
    for name, code in blocks(page, "c").items():
        included = driver.exists() and f'#include "{name}.h"' in driver.read_text()
        assert included, f'nothing runs a block of {page.name}: include "{name}.h" in {driver}'
        files.append(folder / f"{name}.h")
        files[-1].write_text(code)
    succeed(*CC, "-I.", driver, *arguments, "-o", "driver", folder=folder)
    succeed("./driver", folder=folder)
    return files


def run_c(page, folder):
    firmware_only = [*library.COMMON.glob("store/*.c"), *library.COMMON.glob("link/*.c")]
    rest = [*library.INCLUDES, *firmware_only, library.load()._name]
    for file in drive(page, DRIVERS / f"{page.stem}.c", folder, *rest):
        # A reader pastes one block alone.
        succeed(*CC, *library.INCLUDES, "-x", "c", "-c", file, "-o", "alone.o", folder=folder)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "c")], ids=lambda page: page.stem
)
def test_c_runs(page, tmp_path):
    run_c(page, tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("## Buffer maxima\n", "## New\n```c\nint untested;\n```\n", 'include "new.h"'),
        ("signature_bytes) == HBS_OK", "signature_bytes) <= HBS_INVALID", "is_authentic"),
    ],
)
def test_c_that_is_not_run_or_accepts_a_forgery_is_noticed(old, new, complaint, tmp_path):
    page = tmp_path / "library.md"
    page.write_text((TREE / "docs/reference/library.md").read_text().replace(old, new))
    with pytest.raises(AssertionError, match=complaint):
        run_c(page, tmp_path)


@pytest.mark.parametrize(
    ("page", "name", "code"),
    [
        pytest.param(page, saved[1], code, id=saved[1])
        for page in PAGES
        for code in pages.blocks(page, "c")
        if (saved := SAVED_FILE.match(code))
    ],
)
def test_a_saved_file_is_compiled_with_warnings_as_errors(page, name, code, tmp_path):
    if name.startswith("common/hal/boards/"):  # tests/boards/test_new_board.py builds and runs it
        (tmp_path / "board.c").write_text(code)
        settings = [f"-DBOARD_{each}" for each in BOARD_SETTINGS]
        flags = [*WARNINGS, *library.INCLUDES, f"-I{library.COMMON}/hal", *settings]
        succeed(*cross.command(), *flags, "-c", "board.c", folder=tmp_path)
        return
    lines = [command.line.split() for command in pages.commands(page)]
    compiling = [words for words in lines if {"cc", name, *WARNINGS} <= {*words}]
    assert compiling, f"no command compiles {name} with {' '.join(WARNINGS)}"
    program = f"./{compiling[0][compiling[0].index('-o') + 1]}"
    assert any(each.line.split()[0] == program and each.shown for each in pages.commands(page))


def test_the_c_in_an_exports_readme_runs(tmp_path):
    """tests/export runs the one other block, which only a stateful set's README has."""
    scheme = catalog.parse("slh-dsa-sha2-128f")
    key, out = tmp_path / "key.pub", tmp_path / "hbs"
    key.write_bytes(native.Signer(scheme).keygen(b"\1" * scheme.seed_bytes)[0])
    assert cli.main(["export", scheme.name, "-o", "size", f"--key={key}", f"--out={out}"]) == 0
    rest = [f"-I{out}/include", *out.glob("src/*.c")]
    drive(out / "README.md", DRIVERS / "exported-readme.c", tmp_path, *rest)


def listed_names():
    """Each name in the first column of python.md, under its module, and its parameters if any."""
    for section in (TREE / "docs/reference/python.md").read_text().split("\n## `")[1:]:
        module = section.partition("`")[0]
        for cell in re.findall(r"^\| (`.*?`) \|", section, re.MULTILINE):
            for name, parameters in re.findall(r"`([\w.]+)(\(.*?\))?`", cell):
                yield f"{module}.{name}", parameters


PUBLIC = dict(listed_names())


def owner_and_member(name):
    owner, _, member = name.rpartition(".")
    return pkgutil.resolve_name(owner), member


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_exists_with_its_parameters(name):
    owner, member = owner_and_member(name)
    if not PUBLIC[name]:
        set_by_init = owner.__init__.__code__.co_names if inspect.isclass(owner) else ()
        assert hasattr(owner, member) or member in {*set_by_init, *inspect.get_annotations(owner)}
        return
    listed = inspect.signature(eval(f"lambda {PUBLIC[name][1:-1]}: None")).parameters
    real = dict(inspect.signature(getattr(owner, member)).parameters)
    real.pop("self", None)
    for position, each in enumerate(listed.values()):
        assert each.default in (each.empty, real[each.name].default)
        assert each.kind == each.KEYWORD_ONLY or list(real)[position] == each.name
    assert {each.name for each in real.values() if each.default is each.empty} <= {*listed}


def public_attribute(value, attribute):
    """getattr, which refuses whatever belongs to hbsm4 and is not listed."""
    owner = value if inspect.ismodule(value) or inspect.isclass(value) else type(value)
    home = owner.__name__ if inspect.ismodule(owner) else owner.__module__
    if home.partition(".")[0] == "hbsm4":
        is_column = owner is Row and attribute in COLUMNS
        leads_to_one = any(name.startswith(f"{home}.{attribute}.") for name in PUBLIC)
        is_listed = (owner, attribute) in map(owner_and_member, PUBLIC)
        assert is_listed or is_column or leads_to_one, f"python.md lacks {attribute} of {owner}"
    return getattr(value, attribute)


class CheckAttributes(ast.NodeTransformer):
    def visit_Attribute(self, node):
        self.generic_visit(node)
        if not isinstance(node.ctx, ast.Load):
            return node
        return ast.Call(ast.Name("public_attribute"), [node.value, ast.Constant(node.attr)], [])


def run_python(code):
    tree = ast.parse(code)
    assert any(isinstance(node, ast.Assert) for node in ast.walk(tree)), "it asserts nothing"
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("hbsm4"):
            for alias in node.names:
                pkgutil.resolve_name(f"{node.module}.{alias.name}")
                public_attribute(pkgutil.resolve_name(node.module), alias.name)
    exec(ast.unparse(CheckAttributes().visit(tree)), {"public_attribute": public_attribute})


@pytest.fixture
def readers_desk(tmp_path, monkeypatch):
    """The files that the examples name, and examples/signer on every serial port."""
    monkeypatch.chdir(tmp_path)
    Path("firmware.bin").write_bytes(b"an image")
    Path("elf").mkdir()
    speed = build.image(LMS, "speed", build.Config(find_compiler()))
    shutil.copy(speed, f"elf/crypto_sign_{LMS.name}_m4_speed.elf")
    config = build.Config(find_compiler(), programs=TREE / "examples/signer")
    with SerialPort(Machine(build.image(LMS, "signer", config))) as port:
        monkeypatch.setattr(serial, "Serial", lambda *_: port)
        yield


@pytest.mark.usefixtures("readers_desk")
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.stem}-{name}")
        for page in PAGES
        for name, code in blocks(page, "python").items()
    ],
)
def test_python_runs(code):
    run_python(code)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("print(1)", "asserts nothing"),
        ("from hbsm4 import paths; assert paths", "lacks paths"),
        ("from hbsm4.simulator import ENGINES; assert ENGINES", "lacks ENGINES"),
        ("import hbsm4.catalog; assert hbsm4.catalog.directories", "lacks directories"),
        ("from hbsm4.catalog import parse; assert parse('sphincs256').n", "lacks n of"),
    ],
)
def test_python_that_asserts_nothing_or_uses_a_private_name_is_noticed(code, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_python(code)
