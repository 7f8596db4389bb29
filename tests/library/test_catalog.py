"""Names, sizes and the generated directories."""

import csv
import ctypes
from itertools import product
from math import ceil, floor, log2

import pytest

from hbsm4 import catalog, native, paths
from hbsm4.catalog import handwritten, named
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.names import standard_schemes
from hbsm4.errors import UsageError
from hbsm4.native import library
from support import vectors

pytestmark = pytest.mark.once


def published(name):
    if not vectors.FOLDER.is_dir():
        pytest.skip("no published tables: ../shared is missing")
    with (vectors.FOLDER.parent / "published" / name).open() as file:
        return list(csv.DictReader(file))


def test_the_papers_rows_and_sizes():
    rows = published("lms-vs-xmss-2020.csv")
    assert [row["scheme"] for row in rows] == list(catalog.SETS["paper"])
    for row in rows:
        assert catalog.parse(row["scheme"]).signature_bytes == int(row["signature_bytes"])


def test_the_standards_rows_names_and_sizes():
    rows = published("shbs-benchmark-data.csv")
    assert sorted(row["scheme"] for row in rows) == sorted(catalog.SETS["standards"])
    for row in rows:
        scheme = catalog.parse(row["scheme"])
        assert scheme.signature_bytes / 1024 == pytest.approx(
            float(row["signature_kib"]), abs=0.011
        )
        assert scheme.baseline or scheme.public_key_bytes == int(row["public_key_bytes"])
        assert scheme.family == "slhdsa" or catalog.parse(row["published_name"]) == scheme


def test_how_many_sets_the_standards_define_and_nist_approves():
    def count(family, approved_only=False):
        schemes = [scheme for scheme in standard_schemes() if scheme.family == family]
        return sum(scheme.nist_approved or not approved_only for scheme in schemes)

    families = ("lms", "xmss", "xmssmt", "slhdsa")
    assert [count(family) for family in families] == [80, 21, 56, 12]
    assert [count(family, approved_only=True) for family in families] == [80, 12, 32, 12]


def test_standard_names_in_any_letter_case():
    for scheme in standard_schemes():
        assert catalog.parse(scheme.standard_name.swapcase()) == scheme
        assert catalog.parse(scheme.name.upper()) == scheme


def c_sizes(scheme):
    sizes = library.load().hbs_sizes_of(ctypes.byref(native.Signer(scheme).struct))
    return sizes.public_key, sizes.secret_key, sizes.signature, sizes.seed


def test_the_library_agrees_on_every_size():
    toys = [f"xmss-sha512-h{height}" for height in range(2, 21)]
    for s in [*standard_schemes(), *map(catalog.parse, catalog.directories() + toys)]:
        assert c_sizes(s) == (
            s.public_key_bytes,
            s.secret_key_bytes,
            s.signature_bytes,
            s.seed_bytes,
        )


def test_hss_sizes_follow_the_rfc_for_every_level_count_height_and_width():
    for levels, h, w in product(range(2, 9), (5, 10, 15, 20, 25), (1, 2, 4, 8)):
        p = 256 // w + ceil((floor(log2((2**w - 1) * 256 // w)) + 1) / w)
        expected = 4 + levels * (12 + 32 * (p + 1 + h)) + (levels - 1) * 56
        scheme = catalog.parse("hss-sha256" + f"-h{h}-w{w}" * levels)
        assert scheme.signature_bytes == c_sizes(scheme)[2] == expected
    assert catalog.parse("hss-sha256" + "-h5-w1" * 8).signature_bytes == 69_868


def test_every_directory_is_there_and_current():
    names = catalog.directories()
    assert {*names, *BASELINES} >= set().union(*catalog.PUBLISHED_SETS.values())
    assert {directory.name for directory in handwritten.baselines()} == {*BASELINES}
    for name in names:
        text = (paths.TREE / "crypto_sign" / name / "m4" / "api.h").read_text()
        assert text == catalog.api_header(catalog.parse(name)), "run python -m hbsm4.catalog"


def test_sets_h_and_its_sources_are_current():
    made = named.files([catalog.parse(name) for name in catalog.directories()])
    assert {paths.TREE / path for path in made} == set(paths.TREE.glob("common/**/sets.[ch]"))
    for path, text in made.items():
        assert (paths.TREE / path).read_text() == text, "run python -m hbsm4.catalog"


@pytest.mark.parametrize(
    ("word", "advice"),
    [
        ("lms-sha265-h10-w4", "did you mean 'lms-sha256-h10-w4'"),
        ("lms-sha265", "did you mean 'lms-sha256"),
        ("lms-sha256-h10-w16", "w=16 is written w4"),
        ("lms-sha256-h26-w4", "is from 1 to 25"),
        ("hss-sha256-h10-w4", "did you mean 'lms-sha256-h10-w4'"),
        ("hss-sha256" + "-h5-w4" * 9, "at most 8 levels"),
        ("lms-sha512-h5-w4", "no 512-bit form"),
        ("xmssmt-sha256-h20-d3", "must divide"),
        ("xmssmt-sha256-h20-d0", "from 2 to 32"),
        ("xmss-shake256-h10-simplepre", "no simplepre form"),
        ("slh-dsa-sha2-128", "did you mean 'slh-dsa-sha2-128"),
        ("x" * 10_000, "at most 400 characters"),
        ("lms-sha265*", "did you mean 'lms-sha256"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_name_gets_advice(word, advice):
    with pytest.raises(UsageError, match=advice):
        catalog.select([word], catalog.directories())


def test_patterns_match_our_names_and_the_standards():
    chosen = catalog.select(
        ["LMS-sha256-h5-w[48]", "XMSS-SHA2_10_2*", "lms-sha256-h5-w4"], catalog.directories()
    )
    assert [s.name for s in chosen] == ["lms-sha256-h5-w4", "lms-sha256-h5-w8", "xmss-sha256-h10"]
