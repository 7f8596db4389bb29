"""Tests schemes on the target: known answers, forgeries, overlap, the index and exhaustion.

With no scheme named, it tests all. A signer whose buffers do not fit the part is streamed.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from hbsm4 import build
from hbsm4.catalog import Scheme, hashes
from hbsm4.catalog.hashes import Hash
from hbsm4.cli import selection
from hbsm4.errors import Error
from hbsm4.measure.jobs import run_jobs
from hbsm4.measure.programs import Rig
from hbsm4.measure.selftest import Passed, selftest, selftest_hash

Subject = TypeVar("Subject", bound=build.Entry | Hash)


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_schemes(parser)
    selection.add_hashes(parser, "test a hash's known answers and every kernel of it")
    selection.add_platform(parser).add_argument(
        "-i", "--iterations", metavar="N", help="pqm4's; only benchmarks heed it"
    )


def run(args: argparse.Namespace) -> int:
    """A hash of --hash-dir is tested whole if a scheme has it, or if no scheme is named."""
    named, is_default = selection.chosen_hashes(args), selection.is_default(args)
    schemes = [] if is_default and (named or args.hash_dirs) else selection.chosen_schemes(args)
    used = {scheme.hash for scheme in schemes if isinstance(scheme, Scheme)}
    named += [h for h in hashes.users() if h.name in used or not (schemes or named)]
    rig = selection.chosen_rig(args)
    job = partial(_test, rig, args.stream or selection.is_armed(args))
    return judge(args, rig, job, [*dict.fromkeys(named), *schemes], "Testing")


def _test(rig: Rig, stream: bool, subject: build.Entry | Hash) -> Passed:
    return (
        selftest_hash(rig, subject) if isinstance(subject, Hash) else selftest(rig, subject, stream)
    )


def _title(subject: build.Entry | Hash, config: build.Config) -> str:
    return f"hash {subject.name}" if isinstance(subject, Hash) else selection.title(subject, config)


def judge(
    args: argparse.Namespace,
    rig: Rig,
    job: Callable[[Subject], Passed],
    schemes: Sequence[Subject],
    doing: str,
) -> int:
    jobs = selection.chosen_jobs(args, rig)
    return report(rig.target.name, rig.config, jobs, job, schemes, doing)


def report(
    platform: str,
    config: build.Config,
    jobs: int,
    job: Callable[[Subject], Passed],
    schemes: Sequence[Subject],
    doing: str,
) -> int:
    """Prints pqm4's line for each scheme, and returns the exit code."""
    print(f"{doing} on {platform}; {config.summary}.", flush=True)

    tally = Counter[str]()
    for scheme, outcome in run_jobs(job, schemes, jobs, doing):
        if isinstance(outcome, build.NoEffect):
            kind, verdict = "skipped", f"SKIPPED: {outcome}"
        elif isinstance(outcome, Error):
            kind, verdict = "failed", f"FAILED: {outcome}"
        elif not outcome.checks:
            kind, verdict = "skipped", f"SKIPPED: {outcome.limitation}"
        else:
            kind, verdict = "passed", "SUCCESSFUL"
            verdict += f" ({outcome.limitation})" if outcome.limitation else ""
        tally[kind] += 1
        print(f"{_title(scheme, config)} {verdict}", flush=True)

    skipped = f", {tally['skipped']} skipped" if tally["skipped"] else ""
    print(f"{tally['passed']} passed, {tally['failed']} failed{skipped}")
    return 0 if tally["passed"] and not tally["failed"] else Error.exit_code
