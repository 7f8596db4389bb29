"""Measures what a study needs. Earlier rows serve if the same images on the same rig gave them."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import hbsm4
from hbsm4 import build
from hbsm4.catalog.hashes import Hash
from hbsm4.errors import Error
from hbsm4.measure import hashes
from hbsm4.measure.benchmark import benchmark
from hbsm4.measure.images import build_images
from hbsm4.measure.jobs import run_jobs
from hbsm4.measure.programs import Rig
from hbsm4.measure.request import Request
from hbsm4.measure.rows import Measurement
from hbsm4.results.raw import PHASES
from hbsm4.results.row import KEM_OPERATIONS, OPERATIONS, WITH_LINE, Row
from hbsm4.results.text import dumps
from hbsm4.study.figures import FIGURES, OF_HASHES, OF_SCHEMES, Key, Value
from hbsm4.study.plan import Study

_SEAL = "study_digest"
"""A further column of results.csv. It covers a scheme's rows and all that they depend on."""
_INSTRUMENTS = ("measure", "simulator", "targets")
_STANDS_FOR = dict(zip(KEM_OPERATIONS, OPERATIONS, strict=True))

Case = tuple[str, str]
"""A scheme or a hash, and a configuration."""


@dataclass
class Findings:
    rows: dict[Case, list[Row]] = field(default_factory=dict)
    values: dict[Key, Value] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    """The digest of the image that gave each operation's figures."""
    reused: int = 0

    @property
    def all_rows(self) -> list[Row]:
        return [row for rows in self.rows.values() for row in rows]


@dataclass(frozen=True)
class _Job:
    case: Case
    rig: Rig
    request: Request | Hash
    earlier: Sequence[Row] = ()


@cache
def _instruments() -> str:
    folders = (Path(hbsm4.__file__).parent / name for name in _INSTRUMENTS)
    sources = sorted(path for folder in folders for path in folder.rglob("*.*"))
    code = (path.read_bytes() for path in sources if path.suffix in (".py", ".c", ".h", ".toml"))
    return hashlib.sha256(b"".join(code)).hexdigest()


def _run(job: _Job) -> Measurement | hashes.Costs | None:
    """None if the earlier rows stand."""
    rig, request = job.rig, job.request
    if isinstance(request, Hash):
        return hashes.costs(rig, request)
    hashes.require_right_for(rig, request.scheme)
    images = [image.sha256 for image in build_images(request, rig).built.values()]
    inputs = (rig.target.name, rig.target.mhz, rig.config.summary, images, _instruments())

    def seal(rows: Sequence[Row]) -> str:
        lines = sorted(dumps([replace(row, extra={})]) for row in rows)
        asked = (request.wanted, request.messages, request.stream)
        return hashlib.sha256(repr((inputs, asked, lines)).encode()).hexdigest()

    if {row.extra.get(_SEAL) for row in job.earlier} == {seal(job.earlier)}:
        return None
    found = benchmark(rig, request.scheme, request.wanted, request.messages, stream=request.stream)
    mark = {_SEAL: seal(found.rows)}
    return replace(found, rows=[replace(row, extra={**row.extra, **mark}) for row in found.rows])


def _jobs(study: Study, earlier: Sequence[Row]) -> list[_Job]:
    wanted: dict[Case, set[str | None]] = defaultdict(set)
    for key in study.needed():
        wanted[key.subject, key.configuration].add(FIGURES[key.figure].operation)
    jobs = []
    for (subject, name), operations in wanted.items():
        setting = study.settings[name]
        if None in operations:
            jobs.append(_Job((subject, name), setting.rig, study.hashes[subject]))
            continue
        scheme, ordered = setting.schemes[subject], [op for op in OPERATIONS if op in operations]
        own = (scheme.name, build.implementation(scheme, setting.rig.config), name)
        rows = [row for row in earlier if (row.scheme, row.implementation, row.label) == own]
        request = Request(scheme, ordered, study.messages, PHASES, setting.stream)
        jobs.append(_Job((subject, name), setting.rig, request, rows))
    return jobs


def measure(
    study: Study, earlier: Sequence[Row], workers: int, save: Callable[[list[Row]], None]
) -> Findings:
    """save gets all rows whenever there are new ones, so that an interruption loses little."""
    jobs = _jobs(study, earlier)
    found = Findings({job.case: [*job.earlier] for job in jobs})
    costs, failed = {}, []
    for job, outcome in run_jobs(_run, jobs, workers, "Measuring"):
        name = "/".join(job.case)
        if isinstance(outcome, build.NoEffect):
            outcome = Measurement(skipped={"everything": str(outcome)})
        if isinstance(outcome, Error):
            print(f"{name} FAILED: {outcome}", file=sys.stderr)
            failed.append(name)
        elif isinstance(outcome, hashes.Costs):
            costs[job.case] = outcome
        elif outcome is None:
            found.reused += 1
        else:
            for operation, reason in outcome.skipped.items():
                print(f"{name}: {operation} is skipped: {reason}", file=sys.stderr)
            found.rows[job.case] = outcome.rows
            save(found.all_rows)
    if failed:
        raise Error(
            f"{len(failed)} of {len(jobs)} failed, so there is no table: {', '.join(failed)}"
        )
    for case in found.rows:
        if case in costs:
            _add_costs(found, case, costs[case])
        _add_rows(found, case)
    return found


def _add_costs(found: Findings, case: Case, costs: hashes.Costs) -> None:
    found.images["/".join(case)] = costs.image_sha256
    for name, figure in OF_HASHES.items():
        number = getattr(costs, figure.attribute)
        found.values[Key(*case, name)] = Value(round(number) if name == "block" else number)


def _add_rows(found: Findings, case: Case) -> None:
    own = (row for row in found.rows[case] if not row.platform.endswith(WITH_LINE))
    rows = {_STANDS_FOR.get(row.operation, row.operation): row for row in own}
    found.images |= {
        "/".join([*case, op]): rows[op].image_sha256 for op in OPERATIONS if op in rows
    }
    for name, figure in OF_SCHEMES.items():
        row = rows.get(figure.operation or "")
        if row and (number := getattr(row, figure.attribute)) is not None:
            is_projected = row.source == "projected" and figure.is_work
            found.values[Key(*case, name)] = Value(number, is_projected)
