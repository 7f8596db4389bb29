"""Measures the results that ship with the package, and writes the docs' tables from them.

`make results` does both, and `make docs` the second.
"""

import argparse
import io
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from unittest import mock

import sample
from hbsm4 import catalog, cli, paths, results
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.family import RatePlan
from hbsm4.errors import Error
from hbsm4.estimate import baselines, rates
from hbsm4.files import replace_file
from hbsm4.measure.jobs import run_jobs
from hbsm4.measure.rates import PLANS, measure_baseline
from hbsm4.measure.rates import measure as measure_plan
from hbsm4.report import publications, regions, tradeoffs
from hbsm4.report.publications import cores, pqm4
from hbsm4.report.publications.peers import PEERS
from hbsm4.results import shipped
from hbsm4.toolchain import find_compiler
from hbsm4.toolchain.processors import available_processors

_PUBLISHED = {*catalog.SETS["paper"], *catalog.SETS["standards"]}
_OTHERS = [name for name in catalog.SETS["pareto"] if name not in _PUBLISHED]
"""For the Pareto front, whose expected cycles do not depend on the number of messages."""
_SMALLEST = sorted({peer.scheme for peer in PEERS if peer.opt == "size"} | {*cores.SCHEMES})
_OTHER_BUILDS = ("-o looped --mhz 168", "-p sim-stm32l100c", "-p sim-nucleo-g071rb")


def bench(words: list[str], folder: Path) -> None:
    if cli.main(["bench", *words, "--out", str(folder)]) != 0:
        raise Error(f"'hbsm4 bench {' '.join(words)}' failed")


def measure_cores(folder: Path) -> None:
    for flags in _OTHER_BUILDS:
        bench([*cores.SCHEMES, "--operations", "verify", *flags.split()], folder)


def _rates_of(plan: RatePlan | str) -> list[rates.Rates]:
    return measure_baseline(plan) if isinstance(plan, str) else measure_plan(plan)


def measure_rates(folder: Path) -> None:
    plans: list[RatePlan | str] = [*PLANS, *baselines.NAMES]
    measured = {}
    for plan, outcome in run_jobs(_rates_of, plans, available_processors(), "Measuring rates"):
        if isinstance(outcome, Error):
            raise outcome
        measured[plan] = outcome
    lines = (line for plan in plans for line in measured[plan])
    replace_file(folder / shipped.RATES.name, rates.dumps(lines).encode())


def measure_sample(folder: Path) -> None:
    """With the usual compiler and with ziglang's Clang. Any other's figures stay."""
    path = folder / sample.PATH.name
    table = sample.load(path) if path.exists() else {}
    for kind in {find_compiler().name.split()[0], "clang"}:
        with mock.patch.dict(os.environ, HBSM4_COMPILER=kind):
            table[find_compiler().name] = {name: take() for name, take in sample.SAMPLES.items()}
    replace_file(path, sample.dumps(table).encode())


PARTS: dict[str, Callable[[Path], None]] = {
    **{name: partial(bench, ["--set", name]) for name in catalog.PUBLISHED_SETS},
    "baselines": partial(bench, [*BASELINES, "ecdsa-p256"]),
    "pareto": partial(bench, [*_OTHERS, "--operations", "verify", "-i", "8"]),
    "ascon": partial(bench, ["lms-ascon-h5-w4", "xmss-ascon-h5{,-simple}", "slh-dsa-ascon-128f"]),
    "size": partial(bench, [*_SMALLEST, "-o", "size", "--operations", "verify"]),
    "cores": measure_cores,
    "rates": measure_rates,
    "sample": measure_sample,
}
"""Each measures into the folder that it is given."""


def measure(parts: list[str]) -> None:
    """The shipped files change only once every part has succeeded.

    With no part named it starts afresh, so that no row of an earlier compiler stays.
    """
    folder = Path(tempfile.mkdtemp(dir=paths.cache_dir("results")))
    print(f"Measuring into {folder}, which is kept if a part fails.")
    files = (shipped.RESULTS, shipped.RATES, sample.PATH)
    for path in files:
        if parts and path.exists():
            shutil.copy(path, folder)
    for part in parts or PARTS:
        PARTS[part](folder)
    for path in files:
        if (folder / path.name).exists():
            replace_file(path, (folder / path.name).read_bytes())
    shutil.rmtree(folder)


def transcript(words: str) -> str:
    """The command `hbsm4 WORDS`, and what it prints."""
    with io.StringIO() as output, redirect_stdout(output), redirect_stderr(output):
        cli.main(shlex.split(words))
        return f"```console\n$ hbsm4 {words}\n{output.getvalue()}```"


def write_docs(check: bool) -> None:
    rows = results.load(shipped.RESULTS)
    sections = [tradeoffs.section(rows), *publications.sections(rows)]
    sections.append(pqm4.section(results.load(shipped.OF_PQM4)))
    stale = regions.stale_files(paths.TREE, sections, transcript)
    names = ", ".join(str(path.relative_to(paths.TREE)) for path in stale)
    if check and stale:
        raise Error(f"out of date: {names}; run 'make docs'")
    for path, content in stale.items():
        path.parent.mkdir(exist_ok=True)
        replace_file(path, content)
    print(f"Wrote {names}." if stale else "The docs are current.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("results").add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    steps.add_parser("docs").add_argument("--check", action="store_true", help="change nothing")
    args = parser.parse_args()
    try:
        if args.step == "results":
            if unknown := set(args.parts) - set(PARTS):
                parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
            measure(args.parts)
        write_docs(check=args.step == "docs" and args.check)
    except Error as error:
        print(f"refresh: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
