"""A benchmark's last step: makes its rows of results.csv, and its record for pqm4's raw files."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hbsm4 import __version__, build
from hbsm4.build import common
from hbsm4.catalog import Scheme
from hbsm4.measure import memory, projection
from hbsm4.measure.figures import Calls, Figures
from hbsm4.measure.images import Image, Images
from hbsm4.measure.programs import Rig
from hbsm4.measure.request import Request
from hbsm4.results.raw import Record
from hbsm4.results.row import (
    BUFFERED,
    DIRECTORY,
    FIXED_SEED,
    FPU_OFF,
    FPU_ON,
    LIBRARY,
    NO_FPU,
    NO_KERNELS,
    STREAMED,
    WITH_LINE,
    Row,
    milliseconds_of,
)
from hbsm4.toolchain import elf, make


@dataclass
class Measurement:
    rows: list[Row] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why an operation has no row."""
    record: Record | None = None
    """For pqm4's raw files, which need all three operations, and buffers."""
    moved_to: Rig | None = None
    """Where it was measured, if it did not fit the rig that was given."""


def make_rows(request: Request, rig: Rig, images: Images, figures: Figures) -> Measurement:
    result = Measurement(skipped=figures.skipped)
    if figures.is_whole:
        result.record = _record(request, rig, images, figures)
    # A scheme that shows no hashing at all has hashes of its own, which nothing has timed.
    is_timed = any(part for each in figures.hashing.values() for _, part in each)
    for operation in request.operations:
        if calls := figures.calls.get(operation):
            hashing = figures.hashing[operation] if is_timed else None
            heap = figures.heap.get(operation) if images.has_heap else 0
            result.rows.append(_row(request, rig, images, operation, calls, hashing, heap))
            if calls.with_line and rig.target.line_mhz:
                whole = _row(request, rig, images, operation, calls.with_line, None, heap)
                result.rows.append(_with_line(whole, images.built["stream"], rig.target.line_mhz))
    return result


def _origin(scheme: build.Entry) -> str:
    return LIBRARY if build.is_ours(scheme) else DIRECTORY


def _sizes(scheme: build.Entry, image: Image) -> list[int]:
    """Of a public key, a secret key, and a signature or a KEM's ciphertext."""
    if isinstance(scheme, Scheme):
        return [scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes]
    known = elf.symbols(image.path)
    return [known[f"size_of_{part}"] for part in ("public_key", "secret_key", "output")]


def _record(request: Request, rig: Rig, images: Images, figures: Figures) -> Record:
    scheme, is_projected = request.scheme, projection.PROGRAM in images.built
    return Record(
        scheme.kind,
        scheme.name,
        build.implementation(scheme, rig.config),
        {op: [cost.cycles for cost in calls.costs] for op, calls in figures.calls.items()},
        stack=figures.stack,
        hashing=figures.hashing,
        size=images.archive,
        projected=is_projected,
        origin=_origin(scheme),
        core=rig.target.core,
        has_own_hashes=bool(rig.config.common),
        no_fpu=rig.config.no_fpu,
        cflags=rig.config.cflags,
        seed=rig.config.seed,
        label=rig.config.label,
        image_sha256=images.built[projection.PROGRAM if is_projected else "speed"].sha256,
    )


def _row(
    request: Request,
    rig: Rig,
    images: Images,
    operation: str,
    calls: Calls,
    hashing: Sequence[tuple[int, int]] | None,
    heap_bytes: int | None,
) -> Row:
    """hashing is each call's cycles and those of them spent hashing, if a run has timed them."""
    entry, costs, target, config = request.scheme, calls.costs, rig.target, rig.config
    image, footprint = images.built[calls.program], images.footprints.get(operation)
    public_key_bytes, secret_key_bytes, signature_bytes = _sizes(entry, image)
    cycles = [cost.cycles for cost in costs]
    mean = sum(cycles) // len(costs)
    hashing = hashing or [
        (c.cycles, c.hashing_cycles) for c in costs if c.hashing_cycles is not None
    ]
    whole, part = (sum(pair[side] for pair in hashing) for side in (0, 1))
    counted = [cost.hash_calls for cost in costs if cost.hash_calls is not None]
    is_projected = calls.program == projection.PROGRAM
    has_spread = len(cycles) > 1 and not is_projected
    return Row(
        scheme=entry.name,
        implementation=build.implementation(entry, config),
        operation=operation,
        runs=len(costs),
        cycles_mean=mean,
        cycles_min=min(cycles),
        cycles_max=max(cycles),
        stack_bytes=max(cost.stack_bytes for cost in costs) if calls.has_stack else None,
        static_bytes=footprint.static_bytes if footprint else None,
        code_bytes=footprint.code_bytes if footprint else None,
        hash_calls=round(sum(counted) / len(counted)) if counted else None,
        hashing_percent=round(100 * part / whole, 1) if whole else None,
        public_key_bytes=public_key_bytes,
        secret_key_bytes=secret_key_bytes,
        signature_bytes=signature_bytes,
        message_bytes=config.message_bytes,
        source="projected" if is_projected else target.source,
        mhz=target.mhz,
        milliseconds=milliseconds_of(mean, target.mhz),
        platform=target.name,
        compiler=config.compiler.name,
        opt=config.opt_label,
        version=__version__,
        core=target.core,
        mode=STREAMED if request.stream else BUFFERED,
        origin=_origin(entry),
        kernels=" ".join(image.kernels) or NO_KERNELS,
        memory=memory.banks_used(target.hardware.part, image.path, costs),
        common=common.label(config.common),
        cycles_expected=calls.expected,
        cycles_median=(statistics.median_low(cycles) + statistics.median_high(cycles)) // 2,
        cycles_stdev=round(statistics.stdev(cycles)) if has_spread else None,
        heap_bytes=heap_bytes,
        fpu=FPU_OFF if config.no_fpu else FPU_ON if make.has_fpu(target.core) else NO_FPU,
        cflags=config.cflags,
        seed=config.seed if rig.takes_seed else None,
        label=config.label,
        image_sha256=image.sha256,
        samples=tuple(cycles),
        extra={} if target.has_rng else FIXED_SEED,
    )


def _with_line(row: Row, image: Image, mhz: float) -> Row:
    """Such a row is of the whole firmware: at the line's clock, and with the image's sizes."""
    whole = elf.footprint(image.path)
    return replace(
        row,
        platform=row.platform + WITH_LINE,
        mhz=mhz,
        milliseconds=milliseconds_of(row.cycles_mean, mhz),
        static_bytes=whole.static_bytes,
        code_bytes=whole.code_bytes,
    )
