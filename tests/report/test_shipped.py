"""The shipped figures are those of this code: a sample is measured again.

With the compiler that made them they must agree closely. With another, counts of hash calls must
still agree, and cycles roughly.
"""

import statistics
from collections import defaultdict
from itertools import pairwise

import pytest

from hbsm4 import build, catalog, results
from hbsm4.estimate import budget, rates, work
from hbsm4.measure import verifier
from hbsm4.measure.benchmark import benchmark
from hbsm4.measure.programs import Rig
from hbsm4.measure.rates import PLANS, count_parts, measure
from hbsm4.report import tradeoffs
from hbsm4.results import shipped
from hbsm4.targets import open_target
from hbsm4.toolchain import find_compiler

STALE = "the shipped figures are stale; run 'make results'"
ROWS = {
    (row.scheme, row.operation, row.opt): row
    for row in results.load(shipped.RESULTS)
    if (row.platform, row.mhz) == ("sim", 24)
}
RATES = rates.load(shipped.RATES)


def rig(opt="speed", mhz=None):
    return Rig(open_target("sim", mhz=mhz), build.Config(find_compiler(), opt=opt))


def tolerance(compiler):
    return 0.02 if compiler == find_compiler().name else 0.35


def rates_of(scheme, opt="speed", mhz=24):
    lines = [line for line in RATES if (line.group, line.opt) == (rates.group_of(scheme), opt)]
    return rates.at(lines, rates.wait_states(mhz))


def test_one_compiler_made_them_all():
    assert len({each.compiler for each in (*results.load(shipped.RESULTS), *RATES)}) == 1


@pytest.mark.parametrize(
    ("name", "operation", "opt"),
    [
        ("lms-sha256-h5-w4", "keygen", "speed"),
        ("lms-sha256-h5-w4", "sign", "speed"),
        ("lms-sha256-h10-w4", "verify", "size"),
        ("xmss-sha256-h10", "verify", "speed"),
        ("lms-gimli-h5-w4", "verify", "speed"),
        ("lms-keccak800r12-h5-w4", "verify", "speed"),
        ("lms-shake256-h5-w4", "verify", "speed"),
        ("ecdsa-p256", "verify", "speed"),
    ],
)
def test_a_row_is_current(name, operation, opt):
    old = ROWS[name, operation, opt]
    messages = 4 if operation == "verify" else old.runs
    (new,) = benchmark(rig(opt), catalog.parse(name), [operation], messages).rows

    def figures(row):
        # Verification took other messages, which leave the cycles for each hash call as they are.
        cycles = row.cycles_mean / row.hash_calls
        return (cycles, row.stack_bytes, row.code_bytes, row.secret_key_bytes)

    assert figures(new) == pytest.approx(figures(old), rel=tolerance(old.compiler)), STALE
    spread = 0.15 if operation == "verify" else 0
    assert new.hash_calls == pytest.approx(old.hash_calls, rel=spread), STALE


def test_rates_are_current():
    new = measure(PLANS[0], builds=["speed"], clocks=[168])
    for line, name in zip(new, ("lms-sha256-h20-w2", "hss-sha256-h5-w8-h5-w8"), strict=True):
        scheme = catalog.parse(name)
        parts = work.mean_verification(scheme, 10_000)
        old = rates_of(scheme, mhz=168)
        assert line.group == old.group
        assert (line.cycles(parts), line.ram_bytes, line.code_bytes) == pytest.approx(
            (old.cycles(parts), old.ram_bytes, old.code_bytes), rel=tolerance(old.compiler)
        ), STALE


@pytest.mark.parametrize(
    ("name", "opt", "mhz"),
    [
        ("lms-sha256-h10-w8", "speed", 168),
        ("lms-sha256-h10-w4", "size", 84),
        ("xmss-sha256-h10", "speed", 150),
    ],
)
def test_rates_predict_runs_that_they_were_not_made_from(name, opt, mhz):
    scheme = catalog.parse(name)
    known = rates_of(scheme, opt, mhz)
    cases = verifier.host_cases(scheme, 2, 20_000)
    for case, verdict in zip(cases, verifier.verify(rig(opt, mhz), scheme, cases), strict=True):
        predicted = known.cycles(count_parts(scheme, case))
        margin = tolerance(known.compiler)
        interpolated = 0 if mhz in rates.MEASURED_MHZ else 0.05
        assert 1 - margin < predicted / verdict.cost.cycles < 1 + margin + interpolated, STALE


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


def test_the_front_covers_every_standard_set():
    assert tradeoffs.section(results.load(shipped.RESULTS)).missing == "", STALE


def test_a_taller_tree_always_costs_more():
    kinds = defaultdict(list)
    for (name, operation, opt), row in ROWS.items():
        scheme = catalog.parse(name)
        if operation == "verify" and scheme.stateful:
            kind = (scheme.hash, scheme.family, scheme.variant, scheme.widths, opt)
            kinds[kind].append((sum(scheme.heights), row.cycles_expected))
            assert row.cycles_expected, STALE
    assert len(kinds) > 40
    for kind, figures in kinds.items():
        for (low, cheaper), (high, dearer) in pairwise(sorted(figures)):
            assert low == high or cheaper < dearer, kind
