"""The shipped figures are those of this code.

A sample is measured again, and must give the figures that sample.csv has for this compiler. The
shipped results must agree with those that it has for theirs, which needs no compiler.
"""

import statistics
from collections import defaultdict
from itertools import pairwise

import pytest

import sample
from hbsm4 import catalog, results
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.names import find
from hbsm4.estimate import baselines, budget, rates
from hbsm4.measure.rates import count_parts
from hbsm4.report import tradeoffs
from hbsm4.report.publications import cores
from hbsm4.results import shipped
from hbsm4.toolchain import find_compiler

STALE = "the shipped figures are stale; run 'make results'"
REFRESH = "run 'make results PARTS=sample', and commit tests/report/sample.csv"
DRIFT = 0.02
"""How far the code may move before everything must be measured again."""
ROWS = {
    (row.scheme, row.operation, row.opt): row
    for row in results.load(shipped.RESULTS)
    if (row.platform, row.mhz) == ("sim", 24)
}
RATES = rates.load(shipped.RATES)
TABLE = sample.load(sample.PATH)
SAMPLED = TABLE[RATES[0].compiler]
"""By the compiler of the shipped figures."""


def rates_of(scheme, opt="speed", mhz=24, core="m4"):
    wanted = rates.group_of(scheme), core, opt
    lines = [line for line in RATES if (line.group, line.core, line.opt) == wanted]
    return rates.at(lines, rates.PARTS[core].wait_states(mhz))


def test_one_compiler_made_them_all():
    assert len({each.compiler for each in (*results.load(shipped.RESULTS), *RATES)}) == 1


def test_the_pinned_clang_has_figures():
    assert find_compiler("clang").name in TABLE, REFRESH


@pytest.mark.parametrize("label", sample.SAMPLES)
def test_the_sample_gives_this_compilers_figures(label):
    compiler, measured = find_compiler().name, sample.SAMPLES[label]()
    assert [each.hash_calls for each in measured] == [each.hash_calls for each in SAMPLED[label]]
    if compiler not in TABLE:
        pytest.skip(f"only the hash calls were checked; to add figures for {compiler}, {REFRESH}")
    # Rates are solved for in floating point, and rounded. All else is a count.
    rounding = 1e-4 if label == "rates" else 0
    known = [pytest.approx([*each], rel=rounding, abs=0) for each in TABLE[compiler][label]]
    assert [[*each] for each in measured] == known, f"if the change is meant, {REFRESH}"


@pytest.mark.parametrize("key", sample.ROWS, ids=" ".join)
def test_a_row_is_current(key):
    def steady(figures):
        # Verification took other messages, which leave the cycles for each hash call as they are.
        return figures.cycles / figures.hash_calls, figures.ram_bytes, figures.code_bytes

    row, (new,) = ROWS[key], SAMPLED[sample.label(*key)]
    assert steady(sample.of_row(row)) == pytest.approx(steady(new), rel=DRIFT), STALE
    spread = 0.1 if row.operation == "verify" else 0
    assert row.hash_calls == pytest.approx(new.hash_calls, rel=spread), STALE
    assert row.secret_key_bytes == catalog.parse(row.scheme).secret_key_bytes, STALE


@pytest.mark.parametrize("name", sample.BASELINES)
def test_a_baselines_rows_are_current(name):
    rows = [[*sample.of_row(row)] for key, row in ROWS.items() if key[0] == name]
    assert rows == [pytest.approx([*each], rel=DRIFT) for each in SAMPLED[name]], STALE


def test_the_catalog_has_the_sizes_of_each_baselines_api():
    for name, baseline in BASELINES.items():
        row = next(row for row in ROWS.values() if row.scheme == name)
        for size in ("public_key_bytes", "secret_key_bytes", "signature_bytes"):
            assert getattr(row, size) == getattr(baseline, size), name


def test_choose_projects_the_baselines_as_they_were_measured():
    """At 168 MHz the rates are the STM32F407's, and the rows the STM32F439's."""
    rows = [row for row in results.load(shipped.RESULTS) if row.operation == "verify"]
    for mhz, waits in ((24, 0), (168, 5)):
        for each in baselines.best_builds(budget.Budget(1, 59, mhz, waits), RATES, "time"):
            (row,) = (row for row in rows if (row.scheme, row.mhz) == (each.name, mhz))
            assert each.mean * 1e3 == pytest.approx(row.milliseconds, rel=0.02), row
            assert each.flash == pytest.approx(row.code_bytes, rel=0.05), row


def test_rates_are_current():
    for name, figures in zip(sample.RATED, SAMPLED["rates"], strict=True):
        line = rates_of(catalog.parse(name), mhz=sample.RATED_MHZ)
        assert [*sample.of_rates(line, name)] == pytest.approx([*figures], rel=DRIFT), STALE


@pytest.mark.parametrize(("name", "opt", "mhz"), sample.RUNS)
def test_rates_predict_runs_that_they_were_not_made_from(name, opt, mhz):
    scheme = catalog.parse(name)
    known = rates_of(scheme, opt, mhz)
    interpolated = 0 if mhz in rates.PARTS["m4"].clocks else 0.05
    for case, run in zip(sample.cases(name), SAMPLED[sample.label(name, opt, mhz)], strict=True):
        predicted = known.cycles(count_parts(scheme, case))
        assert 1 - DRIFT < predicted / run.cycles < 1 + DRIFT + interpolated, STALE


def test_rates_agree_with_every_shipped_row():
    candidates = {scheme.name: scheme for scheme in budget.candidates()}
    ratios = []
    for (name, operation, opt), row in ROWS.items():
        if name not in candidates or operation == "sign":
            continue
        job = budget.Budget(1, row.message_bytes, row.mhz, 0)
        option = budget.option_of(candidates[name], rates_of(candidates[name], opt), job)
        if operation == "keygen":
            assert option.keygen * 1e3 == pytest.approx(row.milliseconds, rel=0.15), name
            continue
        assert option.time * row.mhz * 1e6 > row.cycles_max, name
        assert option.ram == pytest.approx(row.stack_bytes + row.static_bytes, rel=0.05), name
        assert option.flash == pytest.approx(row.code_bytes, rel=0.05), name
        ratios.append(option.mean * 1e3 / row.cycles_in_milliseconds)
        assert ratios[-1] == pytest.approx(1, abs=0.02), name
    assert statistics.geometric_mean(ratios) == pytest.approx(1, abs=0.01)


def test_rates_agree_with_the_rows_of_the_other_cores_and_builds():
    rows = [row for row in results.load(shipped.RESULTS) if row.scheme in cores.SCHEMES]
    rows = [row for row in rows if (row.operation, row.mode) == ("verify", "buffered")]
    rows = [row for row in rows if row.platform == rates.PARTS[row.core].platform]
    assert {row.core for row in rows} == {*rates.PARTS}, STALE
    for row in rows:
        scheme, job = catalog.parse(row.scheme), budget.Budget(1, row.message_bytes, row.mhz, 0)
        option = budget.option_of(scheme, rates_of(scheme, row.opt, row.mhz, row.core), job)
        assert option.mean * 1e3 == pytest.approx(row.cycles_in_milliseconds, rel=0.02), row
        assert option.flash == pytest.approx(row.code_bytes, rel=0.05), row


def test_the_front_covers_every_standard_set():
    assert tradeoffs.section(results.load(shipped.RESULTS)).missing == "", STALE


def test_a_taller_tree_always_costs_more():
    kinds = defaultdict(list)
    for (name, operation, opt), row in ROWS.items():
        scheme = find(name)
        if operation == "verify" and scheme and scheme.stateful:
            kind = (scheme.hash, scheme.family, scheme.variant, scheme.widths, opt)
            kinds[kind].append((sum(scheme.heights), row.cycles_expected))
            assert row.cycles_expected, STALE
    assert len(kinds) > 40
    for kind, figures in kinds.items():
        for (low, cheaper), (high, dearer) in pairwise(sorted(figures)):
            assert low == high or cheaper < dearer, kind
