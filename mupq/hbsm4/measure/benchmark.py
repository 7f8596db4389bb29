"""Measures one scheme, and makes its rows of results.csv."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hbsm4 import __version__, build, elf
from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import SIGN
from hbsm4.errors import Error
from hbsm4.measure import effort, projection, streamed, verifier
from hbsm4.measure.programs import Cost, Input, Rig
from hbsm4.measure.transcript import Transcript
from hbsm4.raw import LABELS, Record
from hbsm4.results import FIXED_SEED, OPERATIONS, WITH_LINE, Row

DEFAULT_MESSAGES = 32

# A stateless scheme stops making keys, and stops signing, once it has spent so many million cycles
# for each message that was asked for. Its times hardly vary, so a slow one loses little by that.
_KEYPAIR_MILLIONS_PER_MESSAGE = 5
_SIGN_MILLIONS_PER_MESSAGE = 200
_UNLIMITED = 2**32 - 1


class Sizes(NamedTuple):
    public_key: int
    secret_key: int
    signature: int
    """A KEM's ciphertext."""


@dataclass
class Measurement:
    rows: list[Row] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why an operation has no row."""
    record: Record | None = None
    """For pqm4's raw files, which need all three operations."""


def benchmark(
    rig: Rig,
    scheme: Scheme,
    operations: Sequence[str] = OPERATIONS,
    messages: int = DEFAULT_MESSAGES,
) -> Measurement:
    """Raises Error if a build or a run fails, or a signature does not verify."""
    result = Measurement()
    costs: dict[str, Sequence[Cost]] = {}
    tall = effort.is_too_tall(scheme, rig.target)

    if signer_operations := [operation for operation in operations if operation != "verify"]:
        # A key is known to be good only once it has signed.
        count = messages if "sign" in operations else 1
        try:
            costs |= projection.project(rig, scheme, count) if tall else _rounds(rig, scheme, count)
        except build.DoesNotFit as reason:
            result.skipped |= dict.fromkeys(signer_operations, f"{reason}; try --stream")
    too_few = len(costs.get("verify", ())) < messages
    if "verify" in operations and (too_few or verifier.repeats_signatures(scheme)):
        cases = verifier.host_cases(scheme, messages, rig.config.message_bytes)
        try:
            costs["verify"] = verifier.costs_of_valid(rig, scheme, cases)
        except build.DoesNotFit as reason:
            result.skipped["verify"] = str(reason)

    for operation in operations:
        if operation not in result.skipped:
            source = "projected" if tall and operation != "verify" else rig.target.source
            result.rows.append(_row(rig, scheme, operation, costs[LABELS[operation]], source))
    if len(result.rows) == len(OPERATIONS):
        result.record = _record(rig, scheme, {op: costs[LABELS[op]] for op in OPERATIONS}, tall)
    return result


def _record(rig: Rig, scheme: Scheme, costs: dict[str, Sequence[Cost]], tall: bool) -> Record:
    record = Record(SIGN, scheme.name, rig.config.implementation, projected=tall)
    for operation, calls in costs.items():
        record.cycles[operation] = [call.cycles for call in calls]
        record.stack[operation] = max(call.stack_bytes for call in calls)
        if rig.target.observes:
            record.hashing[operation] = [(call.cycles, call.hashing_cycles or 0) for call in calls]
    record.size = elf.archive_sizes(build.archive(scheme, rig.config))
    return record


def benchmark_streamed(
    rig: Rig,
    scheme: Scheme,
    operations: Sequence[str] = OPERATIONS,
    messages: int = DEFAULT_MESSAGES,
) -> Measurement:
    """Rows without the serial line's time and, where the target models that, rows with it."""
    target, result = rig.target, Measurement()
    try:
        image = elf.footprint(build.image(scheme, streamed.PROGRAM, rig.config))
    except build.DoesNotFit as reason:
        return Measurement(skipped=dict.fromkeys(operations, str(reason)))
    costs = streamed.measure(rig, scheme, operations, messages)
    for operation in operations:
        if not costs.without[operation]:
            result.skipped[operation] = "its trees are too tall to build; leave out --stream"
            continue
        result.rows.append(_row(rig, scheme, operation, costs.without[operation], target.source))
        if target.line_mhz:
            row = _row(rig, scheme, operation, costs.with_line[operation], target.source)
            result.rows.append(
                replace(
                    row,
                    platform=row.platform + WITH_LINE,
                    mhz=target.line_mhz,
                    milliseconds=round(row.cycles_mean / target.line_mhz / 1000, 3),
                    static_bytes=image.static_bytes,
                    code_bytes=image.code_bytes,
                )
            )
    return result


def _rounds(rig: Rig, scheme: Scheme, messages: int) -> dict[str, Sequence[Cost]]:
    def same_signatures(timed: Transcript) -> list[Input]:
        return [len(timed.numbers("sign cycles")), 0, _UNLIMITED]

    budgets = (_KEYPAIR_MILLIONS_PER_MESSAGE * messages, _SIGN_MILLIONS_PER_MESSAGE * messages)
    image = build.image(scheme, "speed", rig.config)
    work = effort.rounds(scheme, messages, rig.config.message_bytes)
    costs = rig.measure(image, [messages, *budgets], work, same_signatures).costs
    signed, verified = len(costs["sign"]), len(costs["verify"])
    if signed != verified or (scheme.stateful and signed != messages):
        raise Error(f"of {messages} messages, {signed} were signed and {verified} verified")
    return dict(costs)


def _row(rig: Rig, scheme: Scheme, operation: str, costs: Sequence[Cost], source: str) -> Row:
    sizes = Sizes(scheme.public_key_bytes, scheme.secret_key_bytes, scheme.signature_bytes)
    footprint = build.footprint(scheme, operation, rig.config)
    return replace(make_row(rig, scheme.name, sizes, operation, costs, footprint), source=source)


def make_row(
    rig: Rig,
    name: str,
    sizes: Sizes,
    operation: str,
    costs: Sequence[Cost],
    footprint: elf.Footprint | None,
) -> Row:
    if not costs:
        raise Error(f"the firmware measured no {operation}")
    target, config = rig.target, rig.config
    cycles = [cost.cycles for cost in costs]
    mean = sum(cycles) // len(costs)
    calls = sum(cost.hash_calls or 0 for cost in costs)
    hashing = sum(cost.hashing_cycles or 0 for cost in costs)
    return Row(
        scheme=name,
        implementation=config.implementation,
        operation=operation,
        runs=len(costs),
        cycles_mean=mean,
        cycles_min=min(cycles),
        cycles_max=max(cycles),
        stack_bytes=max(cost.stack_bytes for cost in costs),
        static_bytes=footprint.static_bytes if footprint else None,
        code_bytes=footprint.code_bytes if footprint else None,
        hash_calls=round(calls / len(costs)) if target.observes else None,
        hashing_percent=round(100 * hashing / sum(cycles), 1) if target.observes else None,
        public_key_bytes=sizes.public_key,
        secret_key_bytes=sizes.secret_key,
        signature_bytes=sizes.signature,
        message_bytes=config.message_bytes,
        source=target.source,
        mhz=target.mhz,
        milliseconds=round(mean / target.mhz / 1000, 3) if target.mhz else None,
        platform=target.name,
        compiler=config.compiler.name,
        opt=config.opt_label,
        version=__version__,
        extra={} if target.has_rng else FIXED_SEED,
    )
