"""The C layers of docs/design/architecture.md depend one way. import-linter checks the Python."""

import re

import pytest

from hbsm4.paths import TREE

COMMON = TREE / "common"
FIRMWARE = "the firmware"
FAMILIES = "a family"
INCLUDE = re.compile(r'^\s*[#.]\s*include\s*["<]([^">]+)', re.MULTILINE)

LAYERS = [
    {"include"},
    {"hash"},
    {"hashes"},
    {"core"},
    {FAMILIES, "store", "link"},
    {"hal"},
    {"pqm4"},
    {FIRMWARE},
    {"baselines"},
]


def rank(part):
    """A folder that LAYERS does not name is a family's."""
    named = part if any(part in layer for layer in LAYERS) else FAMILIES
    return next(height for height, layer in enumerate(LAYERS) if named in layer)


def breaches(path, source):
    user = path.relative_to(COMMON).parts[0]
    folders = [path.parent, COMMON / user, COMMON, COMMON / "include", COMMON / "hal"]
    folders += [COMMON / "pqm4", *TREE.glob("mupq/*/"), TREE / "crypto_sign/ecdsa-p256/m4", TREE]
    used = set()
    for name in INCLUDE.findall(source):
        if found := next((f / name for f in folders if (f / name).exists()), None):
            inside = found.resolve().is_relative_to(COMMON)
            used.add(found.resolve().relative_to(COMMON).parts[0] if inside else FIRMWARE)
    return {part for part in used - {user} if rank(part) >= rank(user)}


def test_nothing_uses_a_layer_above_or_beside_it():
    found = {path: breaches(path, path.read_text()) for path in COMMON.rglob("*.[chS]")}
    assert found
    assert {path: parts for path, parts in found.items() if parts} == {}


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
    assert breaches(COMMON / file, source) == {part}
