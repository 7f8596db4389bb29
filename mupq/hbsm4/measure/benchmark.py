"""Measures one scheme, of the library or hand-written, in four steps that follow one another."""

from collections.abc import Collection

from hbsm4.build import Entry
from hbsm4.measure.figures import read_figures
from hbsm4.measure.images import build_images
from hbsm4.measure.programs import Rig
from hbsm4.measure.request import Request
from hbsm4.measure.rows import Measurement, make_rows
from hbsm4.measure.runs import run_images
from hbsm4.results.raw import PHASES
from hbsm4.results.row import OPERATIONS

DEFAULT_MESSAGES = 32


def benchmark(
    rig: Rig,
    scheme: Entry,
    operations: Collection[str] = OPERATIONS,
    messages: int = DEFAULT_MESSAGES,
    phases: Collection[str] = PHASES,
    stream: bool = False,
) -> Measurement:
    """Raises Error if a build or a run fails, or a signature does not verify."""
    request = Request(scheme, operations, messages, phases, stream)
    images = build_images(request, rig)
    runs = run_images(request, rig, images)
    figures = read_figures(request, runs)
    return make_rows(request, rig, images, figures)
