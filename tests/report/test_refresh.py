"""make results: what it measures, and what it leaves when it fails."""

import pytest

import refresh
import sample
from hbsm4 import catalog, results
from hbsm4.catalog.names import standard_schemes
from hbsm4.errors import Error
from hbsm4.results import shipped
from hbsm4.results.text import dumps

pytestmark = pytest.mark.once


@pytest.fixture
def data(tmp_path, monkeypatch, row):
    monkeypatch.setenv("HBSM4_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(shipped, "RESULTS", tmp_path / "results.csv")
    monkeypatch.setattr(shipped, "RATES", tmp_path / "rates.csv")
    monkeypatch.setattr(sample, "PATH", tmp_path / "sample.csv")
    shipped.RESULTS.write_text(dumps([row("xmss-sha256-h10", "verify")]))

    def measuring(folder):
        results.merge(folder / results.FILE_NAME, [row("ecdsa-p256", "verify")])

    monkeypatch.setattr(refresh, "PARTS", {"first": measuring})
    return lambda: {each.scheme for each in results.load(shipped.RESULTS)}


@pytest.mark.parametrize("parts", [[], ["first", "second"]])
def test_a_failure_leaves_the_shipped_results(data, parts):
    def failing(folder):
        raise Error("it failed")

    refresh.PARTS["second"] = failing
    with pytest.raises(Error, match="it failed"):
        refresh.measure(parts)
    assert data() == {"xmss-sha256-h10"}


def test_a_part_adds_to_them_and_the_whole_replaces_them(data):
    refresh.measure(["first"])
    assert data() == {"xmss-sha256-h10", "ecdsa-p256"}
    refresh.measure([])
    assert data() == {"ecdsa-p256"}


def test_every_standard_set_is_measured(monkeypatch, tmp_path):
    commands = []
    monkeypatch.setattr(refresh.cli, "main", lambda words: commands.append(words) or 0)
    for part in ("paper", "standards", "pareto"):
        refresh.PARTS[part](tmp_path)
    names = {name for words in commands for w in words for name in catalog.SETS.get(w, [w])}
    assert names >= {scheme.name for scheme in standard_schemes()}
