"""--json prints one object, whose fields are those of the manual."""

import json
import re
from pathlib import Path

import pytest

from hbsm4.paths import TREE

pytestmark = pytest.mark.once

PAGE = (TREE / "docs/reference/json.md").read_text()


def names_in(value):
    if isinstance(value, dict):
        return {*value, *names_in([*value.values()])}
    return {name for each in value for name in names_in(each)} if isinstance(value, list) else set()


def test_every_field_is_documented_and_every_failure_is_an_object(hbsm4):
    hbsm4("keygen", "hss-sha256-h5-w2-h5-w2", "k")
    Path("other").write_text("other")
    seen = set()
    for words, code, some in [
        ("sign k.prv m", 0, {"index": 0, "written": True, "signatures_left": 1023}),
        ("sign k.prv m", 0, {"index": 0, "written": False}),
        ("verify k.pub m", 0, {"valid": True, "index": 0}),
        ("verify k.pub other m.sig", 1, {"valid": False}),
        ("verify k.pub", 2, {"valid": False}),
        ("info k.prv", 0, {"next": 1, "end": 1024, "encrypted": False, "may_sign": True}),
        ("info k.pub", 0, {"levels": 2, "top_tree": "lms-sha256-h5-w2"}),
        ("info m.sig", 0, {"kind": "signature", "index": 0}),
        ("info missing", 2, {}),
        ("log k.pub", 0, {"scheme": "hss-sha256-h5-w2-h5-w2"}),
        ("choose", 0, {"projected": True}),
        ("choose --max-flash 10", 1, {}),
        ("sign --nonsense", 2, {}),
    ]:
        outcome = hbsm4(*words.split(), "--json")
        said = json.loads(outcome.out)
        assert (outcome.code, said["ok"], said.get("exit_code", 0)) == (code, code == 0, code)
        assert some.items() <= said.items() and (not code or said["error"] in outcome.err)
        seen |= names_in(said)
    assert seen - set(re.findall(r"`(\w+)`", PAGE)) == set()
