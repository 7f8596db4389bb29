"""Measures one scheme, of either kind, and makes its rows of results.csv and its raw record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from hbsm4 import __version__, build
from hbsm4.measure.programs import Rig
from hbsm4.measure.subjects import Calls, Runs, Subject, subject_of
from hbsm4.results import (
    BUFFERED,
    FIXED_SEED,
    NO_KERNELS,
    OPERATIONS,
    STREAMED,
    WITH_LINE,
    Row,
    milliseconds_of,
)
from hbsm4.results.raw import PHASES, Record
from hbsm4.toolchain import elf

DEFAULT_MESSAGES = 32


@dataclass
class Measurement:
    rows: list[Row] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why an operation has no row."""
    record: Record | None = None
    """For pqm4's raw files, which need all three operations, and buffers."""


def benchmark(
    rig: Rig,
    scheme: build.Entry,
    operations: Sequence[str] = OPERATIONS,
    messages: int = DEFAULT_MESSAGES,
    phases: Collection[str] = PHASES,
    stream: bool = False,
) -> Measurement:
    """Raises Error if a build or a run fails, or a signature does not verify.

    For a KEM, sign stands for encaps and verify for decaps.
    """
    subject = subject_of(rig, scheme, phases)
    chosen = [subject.operations[OPERATIONS.index(operation)] for operation in operations]
    try:
        runs = subject.stream(chosen, messages) if stream else subject.run(chosen, messages)
        is_whole = not stream and subject.covers_all(chosen) and not runs.skipped
        record = _record(subject, runs, messages) if is_whole else None
    except build.DoesNotFit as reason:
        return Measurement(skipped=dict.fromkeys(chosen, str(reason)))

    result = Measurement(skipped=runs.skipped, record=record)
    # A scheme that shows no hashing at all has hashes of its own, which nothing has timed.
    timed = record.hashing if record else {}
    timed = timed if any(part for each in timed.values() for _, part in each) else {}
    for operation in chosen:
        calls = runs.calls.get(operation)
        if calls and calls.costs:
            result.rows.append(_row(subject, operation, calls, timed.get(operation)))
            if calls.with_line and rig.target.line_mhz:
                whole = _row(subject, operation, calls.with_line, None)
                result.rows.append(_with_line(whole, calls, rig.target.line_mhz))
    result.rows = [replace(row, mode=STREAMED if stream else BUFFERED) for row in result.rows]
    return result


def _record(subject: Subject, runs: Runs, messages: int) -> Record:
    rig, first = subject.rig, runs.calls["keygen"]
    record = Record(
        subject.kind,
        subject.entry.name,
        build.implementation(subject.entry, rig.config),
        {
            op: [cost.cycles for cost in calls.costs]
            for op, calls in runs.calls.items()
            if calls.costs
        },
        projected=first.projected,
        origin=subject.origin,
        core=rig.target.core,
        image_sha256=elf.image_digest(first.image),
    )
    subject.finish(record, runs, messages)
    if "size" in subject.phases:
        record.size = elf.archive_sizes(build.archive(subject.entry, rig.config))
    return record


def _row(
    subject: Subject,
    operation: str,
    calls: Calls,
    hashing: Sequence[tuple[int, int]] | None,
) -> Row:
    """hashing is each call's cycles and those of them spent hashing, if a record has them."""
    entry, costs = subject.entry, calls.costs
    target, config = subject.rig.target, subject.rig.config
    sizes = subject.sizes(calls.image)
    cycles = [cost.cycles for cost in costs]
    mean = sum(cycles) // len(costs)
    hashing = hashing or [
        (c.cycles, c.hashing_cycles) for c in costs if c.hashing_cycles is not None
    ]
    whole, part = (sum(pair[side] for pair in hashing) for side in (0, 1))
    counted = [cost.hash_calls for cost in costs if cost.hash_calls is not None]
    has_stack = calls.has_stack and subject.has_phase("stack")
    footprint = build.footprint(entry, operation, config) if subject.has_phase("size") else None
    return Row(
        scheme=entry.name,
        implementation=build.implementation(entry, config),
        operation=operation,
        runs=len(costs),
        cycles_mean=mean,
        cycles_min=min(cycles),
        cycles_max=max(cycles),
        stack_bytes=max(cost.stack_bytes for cost in costs) if has_stack else None,
        static_bytes=footprint.static_bytes if footprint else None,
        code_bytes=footprint.code_bytes if footprint else None,
        hash_calls=round(sum(counted) / len(counted)) if counted else None,
        hashing_percent=round(100 * part / whole, 1) if whole else None,
        public_key_bytes=sizes.public_key,
        secret_key_bytes=sizes.secret_key,
        signature_bytes=sizes.signature,
        message_bytes=config.message_bytes,
        source="projected" if calls.projected else target.source,
        mhz=target.mhz,
        milliseconds=milliseconds_of(mean, target.mhz),
        platform=target.name,
        compiler=config.compiler.name,
        opt=config.opt_label,
        version=__version__,
        core=target.core,
        origin=subject.origin,
        kernels=" ".join(build.kernels(calls.image)) or NO_KERNELS,
        cycles_expected=calls.expected,
        image_sha256=elf.image_digest(calls.image),
        extra={} if target.has_rng else FIXED_SEED,
    )


def _with_line(row: Row, calls: Calls, mhz: float) -> Row:
    """Such a row is of the whole firmware: at the line's clock, and with the image's sizes."""
    image = elf.footprint(calls.image)
    return replace(
        row,
        platform=row.platform + WITH_LINE,
        mhz=mhz,
        milliseconds=milliseconds_of(row.cycles_mean, mhz),
        static_bytes=image.static_bytes,
        code_bytes=image.code_bytes,
    )
