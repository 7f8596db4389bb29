"""Measures the results that ship with the package, and writes the docs' tables from them.

`make results` does both, and `make docs` the second.
"""

import argparse
import io
import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial

from hbsm4 import catalog, cli, paths, rates, results, shipped
from hbsm4.cores import available_cores
from hbsm4.errors import Error
from hbsm4.files import replace_file
from hbsm4.measure.jobs import run_jobs
from hbsm4.measure.rates import PLANS
from hbsm4.measure.rates import measure as measure_plan
from hbsm4.report import publications, regions
from hbsm4.report.publications.peers import PEERS


def bench(*words: str) -> None:
    if cli.main(["bench", *words, "--out", str(shipped.DATA)]) != 0:
        raise Error(f"'hbsm4 bench {' '.join(words)}' failed")


def smallest_verifiers() -> None:
    schemes = {peer.scheme for peer in PEERS if peer.opt == "size"}
    bench(*sorted(schemes), "-o", "size", "--operations", "verify")


def measure_rates() -> None:
    measured = {}
    for plan, outcome in run_jobs(measure_plan, PLANS, available_cores(), "Measuring rates"):
        if isinstance(outcome, Error):
            raise outcome
        measured[plan] = outcome
    lines = (line for plan in PLANS for line in measured[plan])
    replace_file(shipped.RATES, rates.dumps(lines).encode())


PARTS: dict[str, Callable[[], None]] = {
    **{name: partial(bench, "--set", name) for name in catalog.SETS},
    "size": smallest_verifiers,
    "rates": measure_rates,
}


def measure(parts: list[str]) -> None:
    """With no part named it starts afresh, so that no row of an earlier compiler stays."""
    if not parts:
        shipped.RESULTS.unlink(missing_ok=True)
    for part in parts or PARTS:
        PARTS[part]()


def transcript(words: str) -> str:
    """A region named `hbsm4 WORDS` holds that command and what it prints."""
    with io.StringIO() as output, redirect_stdout(output), redirect_stderr(output):
        cli.main(shlex.split(words))
        return f"```console\n$ hbsm4 {words}\n{output.getvalue()}```"


def write_docs(check: bool) -> None:
    sections = publications.sections(results.load(shipped.RESULTS))
    stale = regions.stale_files(paths.TREE, sections, {"hbsm4": transcript})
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
