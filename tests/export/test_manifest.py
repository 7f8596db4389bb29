"""An export goes by the manifest, and does not go wrong in silence if that is out of date."""

import pytest

from hbsm4 import catalog, export
from hbsm4.catalog import manifest
from hbsm4.catalog.manifest import COMMON
from hbsm4.cli import main

pytestmark = pytest.mark.once

SET = "xmss-sha256-h10"
REQUEST = export.Request((catalog.parse(SET),), verify_only=True)
KERNEL = COMMON / "hash/armv7em/fused_xmss_sha256.S"


@pytest.fixture
def entries(monkeypatch):
    """The manifest, for a test to change."""
    copy = dict(manifest.sources())
    monkeypatch.setattr(manifest, "sources", lambda: copy)
    monkeypatch.setattr(manifest, "prepared_bytes", manifest.prepared_bytes.__wrapped__)
    return copy


def test_it_tells_what_a_kernel_needs():
    needs = {str(path.relative_to(COMMON)): s.needs for path, s in manifest.sources().items()}
    assert needs["hashes/gimli/armv7m/gimli.S"] == ["armv7m"]
    assert needs["ecdsa/fpu/field.S"] == ["armv7m", "dsp", "fpu"]
    assert {name.split("/")[-2] for name in needs if "fpu" in needs[name]} == {"fpu"}
    assert not needs["hash/armv6m/sha256_words.S"]
    assert not needs["hashes/gimli/portable/gimli.c"]


def test_a_kernel_gets_room_for_its_largest_flavour_in_whole_words(entries):
    for flavour, size in (("armv7m", 9), ("armv7em", 8)):
        entries[COMMON / "hash" / flavour / "fused_toy.c"] = manifest.Source(prepared_bytes=size)
    assert manifest.prepared_bytes("fused_toy") == 16
    assert manifest.prepared_bytes("fused_lms_sha256") == 0
    assert manifest.prepared_bytes("fused_absent") is None


def test_an_export_of_listed_sources_needs_no_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("HBSM4_COMPILER", "none")
    assert main(["export", SET, "--out", str(tmp_path)]) == 0


def test_sources_that_it_does_not_list_give_the_same_export(entries):
    expected = export.files(REQUEST)
    for name in ("hash/sha256.c", "xmss/verify.c", "hash/armv7em/sha256_blocks.S"):
        del entries[COMMON / name]
    assert export.files(REQUEST) == expected


@pytest.mark.parametrize(
    ("path", "change", "cause"),
    [
        (COMMON / "hash/sha256.c", {"defines": []}, "defines hbs_sha256"),
        (COMMON / "xmss/verify.c", {"uses": ["hbs_renamed"]}, "defines hbs_renamed"),
        (COMMON / "xmss/verify.c", {"includes": ["xmss/gone.h"]}, "gone.h, which does not exist"),
        (COMMON / "hash/portable/sha256_blocks.c", {"includes": []}, "includes a header that"),
    ],
)
def test_a_stale_entry_is_refused_in_one_line(path, change, cause, entries, tmp_path, capsys):
    entries[path] = entries[path]._replace(**change)
    assert main(["export", SET, "--out", str(tmp_path / "hbs")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and "python -m asmgen" in line
    assert not (tmp_path / "hbs").exists()


def test_an_unlisted_kernel_that_would_not_fit_is_refused(entries, monkeypatch, tmp_path, capsys):
    del entries[KERNEL]
    limits = REQUEST.limits | {"HBS_MAX_PREPARED_BYTES": 8}
    monkeypatch.setattr(export.Request, "limits", limits)
    assert main(["export", SET, "--out", str(tmp_path)]) == 2
    assert "prepares more bytes" in capsys.readouterr().err
