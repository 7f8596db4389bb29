"""Measures one scheme, of the library or hand-written, in four steps that follow one another."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from hbsm4.build import DoesNotFit, Entry
from hbsm4.catalog import Scheme
from hbsm4.measure import hashes, room
from hbsm4.measure.figures import read_figures
from hbsm4.measure.images import build_images, take_sizes
from hbsm4.measure.programs import Rig
from hbsm4.measure.request import Request
from hbsm4.measure.rows import Measurement, make_rows
from hbsm4.measure.runs import run_images
from hbsm4.results.raw import PHASES
from hbsm4.results.row import OPERATIONS

DEFAULT_MESSAGES = 32
_SIGNS_ON_HOST = "its trees are too tall for the target; 'hbsm4 keygen' and 'sign' use the host"
_FIXED_KEYS = "it has fixed throwaway keys, so key generation is not measured"


def never_measured(scheme: Entry) -> dict[str, str]:
    """The operations that have no figure on any target, and why."""
    if isinstance(scheme, Scheme):
        return dict.fromkeys(
            ("keygen", "sign") if scheme.signs_on_host_only else (), _SIGNS_ON_HOST
        )
    return {"keygen": _FIXED_KEYS} if scheme.has_fixed_keys else {}


def benchmark(
    rig: Rig,
    scheme: Entry,
    operations: Collection[str] = OPERATIONS,
    messages: int = DEFAULT_MESSAGES,
    phases: Collection[str] = PHASES,
    stream: bool = False,
) -> Measurement:
    """Raises Error if a build or a run fails, or a signature does not verify."""
    if skipped := {op: why for op, why in never_measured(scheme).items() if op in operations}:
        rest = [operation for operation in operations if operation not in skipped]
        found = benchmark(rig, scheme, rest, messages, phases, stream) if rest else Measurement()
        return replace(found, skipped=skipped | found.skipped)
    request = Request(scheme, operations, messages, phases, stream)
    hashes.require_right_for(rig, scheme)
    images = build_images(request, rig)
    runs = run_images(request, rig, images)
    if runs.too_large and (spare := room.spare(rig, scheme)):
        moved = benchmark(spare, scheme, operations, messages, phases, stream)
        return replace(moved, moved_to=spare)
    if runs.too_large:
        advice = room.advice(rig.config, partial(_trial, request, runs.too_large))
        runs.skipped |= {
            operation: runs.skipped[operation] + advice for operation in runs.too_large
        }
    if len(runs.too_large) < len(request.operations):
        take_sizes(request, rig, images)
    figures = read_figures(request, runs)
    return make_rows(request, rig, images, figures)


def _trial(request: Request, operations: Collection[str], rig: Rig) -> None:
    """One round of these operations."""
    pairs = zip(OPERATIONS, request.all_operations, strict=True)
    wanted = [operation for operation, name in pairs if name in operations]
    request = replace(request, wanted=wanted, messages=1, phases=["speed"])
    if too_large := run_images(request, rig, build_images(request, rig)).too_large:
        raise DoesNotFit(too_large[0])
