"""A quick sample of the shipped results, and the table of its figures for each compiler.

The simulator is deterministic, so tests/report/test_shipped.py holds the code to that table
exactly, and the shipped results to the table.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hbsm4 import build, catalog, paths
from hbsm4.catalog import handwritten
from hbsm4.estimate import work
from hbsm4.estimate.rates import PARTS, Rates
from hbsm4.measure import rates, verifier
from hbsm4.measure.benchmark import benchmark
from hbsm4.measure.programs import Rig
from hbsm4.results.row import Row
from hbsm4.targets import open_target
from hbsm4.text import csv_records, csv_text
from hbsm4.toolchain import find_compiler

PATH = paths.TREE / "tests/report/sample.csv"

ROWS = (
    ("lms-sha256-h5-w4", "keygen", "speed"),
    ("lms-sha256-h5-w4", "sign", "speed"),
    ("lms-sha256-h10-w4", "verify", "size"),
    ("xmss-sha256-h10", "verify", "speed"),
    ("lms-gimli-h5-w4", "verify", "speed"),
    ("lms-keccak800r12-h5-w4", "verify", "speed"),
    ("lms-shake256-h5-w4", "verify", "speed"),
    ("ecdsa-p256", "verify", "speed"),
)
"""Of results.csv: the scheme, the operation and the build."""

BASELINES = ("rsa2048-pss", "ffdhe2048", "ecdh-p256")
"""One round of each, since their cycles hardly vary."""

RATED = ("lms-sha256-h20-w2", "hss-sha256-h5-w8-h5-w8")
"""A set for each line that the first plan of rates.csv gives, for speed at RATED_MHZ."""
RATED_MHZ = 168

RUNS = (
    ("lms-sha256-h10-w8", "speed", 168),
    ("lms-sha256-h10-w4", "size", 84),
    ("xmss-sha256-h10", "speed", 150),
)
"""Verifications that the rates were not made from: the scheme, the build and the clock."""


class Figures(NamedTuple):
    """0 is a figure that this kind of sample does not have."""

    cycles: int
    ram_bytes: int = 0
    code_bytes: int = 0
    hash_calls: int = 0


Table = dict[str, dict[str, list[Figures]]]
"""By compiler, and then by the sample's label."""


def of_row(row: Row) -> Figures:
    figures = (row.cycles_mean, row.stack_bytes, row.code_bytes, row.hash_calls)
    return Figures(*(figure or 0 for figure in figures))


def of_rates(line: Rates, name: str) -> Figures:
    parts = work.mean_verification(catalog.parse(name), 10_000)
    return Figures(round(line.cycles(parts)), line.ram_bytes, line.code_bytes)


def cases(name: str) -> list[verifier.Case]:
    return verifier.host_cases(catalog.parse(name), 2, 20_000)


def _rig(opt: str, mhz: int | None = None) -> Rig:
    return Rig(open_target("sim", mhz=mhz), build.Config(find_compiler(), opt=opt))


def _row(name: str, operation: str, opt: str) -> list[Figures]:
    return [of_row(row) for row in benchmark(_rig(opt), catalog.parse(name), [operation]).rows]


def _baseline(name: str) -> list[Figures]:
    phases = ["speed", "stack", "size"]
    found = benchmark(_rig("speed"), handwritten.ours(name), messages=1, phases=phases)
    return [of_row(row) for row in found.rows]


def _rates() -> list[Figures]:
    lines = rates.measure(
        rates.PLANS[0], {"m4": PARTS["m4"]._replace(builds=("speed",), clocks=(RATED_MHZ,))}
    )
    return [of_rates(line, name) for line, name in zip(lines, RATED, strict=True)]


def _runs(name: str, opt: str, mhz: int) -> list[Figures]:
    costs = verifier.costs_of_valid(_rig(opt, mhz), catalog.parse(name), cases(name))
    return [Figures(cost.cycles, cost.stack_bytes, 0, cost.hash_calls or 0) for cost in costs]


def label(*words: object) -> str:
    return " ".join(map(str, words))


SAMPLES: dict[str, Callable[[], list[Figures]]] = {
    **{label(*row): partial(_row, *row) for row in ROWS},
    **{name: partial(_baseline, name) for name in BASELINES},
    "rates": _rates,
    **{label(*run): partial(_runs, *run) for run in RUNS},
}
"""Each measures with the compiler that hbsm4 would choose."""


def load(path: Path) -> Table:
    table: Table = {}
    for line in csv_records(path):
        samples = table.setdefault(line.pop("compiler"), {})
        samples.setdefault(line.pop("sample"), []).append(Figures(**line))
    return table


def dumps(table: Table) -> str:
    lines: list[list[object]] = [["compiler", "sample", *Figures._fields]]
    for compiler, samples in sorted(table.items()):
        lines += [[compiler, name, *each] for name in samples for each in samples[name]]
    return csv_text(lines)
