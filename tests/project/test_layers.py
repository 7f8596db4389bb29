"""The layers of docs/design/architecture.md depend one way. Its two tables are the rule."""

import ast
import re
from importlib.util import resolve_name

import pytest

from hbsm4.paths import TREE

PACKAGE, COMMON = TREE / "mupq" / "hbsm4", TREE / "common"
FIRMWARE = "the firmware"
INCLUDE = re.compile(r'^\s*[#.]\s*include\s*["<]([^">]+)', re.MULTILINE)


def ranks(language):
    """The height of each part in the table whose first heading is the language."""
    page = (TREE / "docs/design/architecture.md").read_text()
    (table,) = re.findall(rf"^\| {language} \|.*\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    rows = [re.findall(r"`(\w+)`", line.split("|")[1]) for line in table.splitlines()]
    return {part: rank for rank, row in enumerate(reversed(rows)) for part in row}


PYTHON_RANKS = ranks("Python") | {"__init__": -1, "__main__": float("inf")}
C_RANKS = ranks("C") | {FIRMWARE: float("inf")}


def imported(source, package):
    """Every name that the source imports, at any depth and in any form."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and re.search(
            r"\b(import_module|__import__)$", ast.unparse(node.func)
        ):
            name = node.args[0]
            if isinstance(name, ast.Constant):
                yield resolve_name(name.value, package)
            else:
                assert ast.unparse(name).startswith("f'{__name__}."), "it may import anything"


def python_breaches(path, source):
    place = path.relative_to(PACKAGE).with_suffix("").parts
    names = (name.split(".") for name in imported(source, ".".join(["hbsm4", *place[:-1]])))
    used = {name[1] for name in names if name[0] == "hbsm4" and name[1:]}
    return breaches(place[0], used - {"__version__"}, PYTHON_RANKS)


def c_breaches(path, source):
    user = path.relative_to(COMMON).parts[0]
    folders = [path.parent, COMMON / user, COMMON, COMMON / "include", COMMON / "hal"]
    folders += [COMMON / "pqm4", *TREE.glob("mupq/*/"), TREE / "crypto_sign/ecdsa-p256/m4", TREE]
    used = set()
    for name in INCLUDE.findall(source):
        if found := next((f / name for f in folders if (f / name).exists()), None):
            inside = found.resolve().is_relative_to(COMMON)
            used.add(found.resolve().relative_to(COMMON).parts[0] if inside else FIRMWARE)
    return breaches(user, used, C_RANKS)


def breaches(user, used, rank):
    """The parts that are used from beside or from below."""
    assert {user, *used} <= rank.keys(), "give each part a row in docs/design/architecture.md"
    return {part for part in used - {user} if rank[part] >= rank[user]}


@pytest.mark.parametrize(
    ("root", "patterns", "check"),
    [(PACKAGE, ["*.py"], python_breaches), (COMMON, ["*.[chS]", "*.inc"], c_breaches)],
    ids=["Python", "C"],
)
def test_nothing_uses_a_layer_above_or_beside_it(root, patterns, check):
    found = {
        path: check(path, path.read_text()) for pattern in patterns for path in root.rglob(pattern)
    }
    assert found
    assert {path: parts for path, parts in found.items() if parts} == {}


def test_the_tables_name_nothing_that_is_gone():
    assert ranks("Python").keys() <= {path.stem for path in PACKAGE.iterdir()}
    assert ranks("C").keys() <= {path.name for path in COMMON.iterdir()}


@pytest.mark.parametrize(
    ("file", "source", "part"),
    [
        ("keys/new.py", "from hbsm4.cli import main", "cli"),
        ("keys/new.py", "from hbsm4 import catalog, cli as commands", "cli"),
        ("keys/new.py", "import os, hbsm4.report.tables", "report"),
        ("keys/new.py", "from .. import measure", "measure"),
        ("keys/__init__.py", "from ..link.frames import Frame", "link"),
        ("results.py", "from . import cli", "cli"),
        ("results.py", "def lazy():\n    from .report import tables", "report"),
        ("results.py", "if TYPE_CHECKING:\n    import hbsm4.cli", "cli"),
        ("results.py", "importlib.import_module('hbsm4.cli.bench')", "cli"),
        ("keys/new.py", "import_module('..cli', __package__)", "cli"),
        ("results.py", "__import__('hbsm4.cli')", "cli"),
        ("__init__.py", "from hbsm4 import errors", "errors"),
    ],
)
def test_each_kind_of_import_is_seen(file, source, part):
    assert python_breaches(PACKAGE / file, source) == {part}


@pytest.mark.parametrize(
    ("file", "source"), [("new.py", ""), ("results.py", "importlib.import_module(name)")]
)
def test_what_cannot_be_judged_fails(file, source):
    with pytest.raises(AssertionError):
        python_breaches(PACKAGE / file, source)


@pytest.mark.parametrize(
    ("file", "source", "part"),
    [
        ("hash/new.c", '#include "core/tree.h"', "core"),
        ("hash/armv7em/new.S", "  #  include <core/tree.h>", "core"),
        ("lms/new.c", '#include "../xmss/xmss.h"', "xmss"),
        ("store/new.c", '#include "hal.h"', "hal"),
        ("core/new.c", '#include "api.h"', FIRMWARE),
        ("hal/new.c", '#include "inputs.h"', FIRMWARE),
    ],
)
def test_each_kind_of_include_is_seen(file, source, part):
    assert c_breaches(COMMON / file, source) == {part}
