"""The layers of docs/architecture.md depend one way."""

import ast
import re

import pytest

from hbsm4.paths import TREE

# Lowest first. A part may use the parts of earlier rows, and not those beside it.
PYTHON_LAYERS = [
    {"errors", "paths", "files", "elf"},
    {"catalog", "hostcc", "toolchain", "quantities", "mk"},
    {"simulator", "native", "build", "results", "raw", "export", "work"},
    {"link", "keys", "shipped"},
    {"targets", "rates"},
    {"measure"},
    {"report"},
    {"cli"},
]
C_LAYERS = [
    {"include"},
    {"hash"},
    {"core"},
    {"lms", "xmss", "slhdsa", "sphincs256", "ecdsa", "store", "link"},
    {"hal"},
    {"pqm4"},
]


def upward(uses, layers):
    """The pairs that break the order. A part that is in no layer is an error."""
    rank = {part: number for number, layer in enumerate(layers) for part in layer}
    return sorted((user, used) for user, used in uses if user != used and rank[used] >= rank[user])


def python_uses():
    package = TREE / "mupq" / "hbsm4"
    parts = {path.stem for path in package.iterdir()}
    for path in package.rglob("*.py"):
        user = path.relative_to(package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and not user.startswith("__"):
                names = ([*node.module.split("."), alias.name] for alias in node.names)
                yield from ((user, n[1]) for n in names if n[0] == "hbsm4" and n[1] in parts)


def c_uses():
    common = TREE / "common"
    for path in common.rglob("*.[ch]"):
        for name in re.findall(r'#include "([^"]+)"', path.read_text()):
            user = path.relative_to(common).parts[0]
            folders = (path.parent, common / user, common, common / "include", common / "hal")
            if found := next(
                (folder / name for folder in folders if (folder / name).exists()), None
            ):
                yield user, found.relative_to(common).parts[0]
            else:
                assert name != "api.h", f"{path} is not a firmware main or an adapter"


@pytest.mark.parametrize(("uses", "layers"), [(python_uses, PYTHON_LAYERS), (c_uses, C_LAYERS)])
def test_nothing_uses_a_layer_above_or_beside_it(uses, layers):
    found = set(uses())
    assert upward(found, layers) == []
    assert upward({(used, user) for user, used in found}, layers), "the check sees no dependency"
