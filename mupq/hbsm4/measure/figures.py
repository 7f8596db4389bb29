"""A benchmark's third step: reads from its runs what each call of each operation has cost."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hbsm4.catalog import Scheme
from hbsm4.catalog.handwritten import Directory
from hbsm4.errors import Error
from hbsm4.measure import expected, projection, streamed, verifier
from hbsm4.measure.readings import Cost
from hbsm4.measure.request import Request
from hbsm4.measure.runs import Runs
from hbsm4.results.raw import LABELS


@dataclass(frozen=True)
class Calls:
    """The measured calls of one operation, from which one row is made."""

    program: str
    costs: Sequence[Cost]
    expected: int | None = None
    has_stack: bool = True
    with_line: "Calls | None" = None
    """Of a streamed operation, the same calls with the serial line's time."""


@dataclass
class Figures:
    """By operation."""

    calls: dict[str, Calls] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why it has no calls."""
    stack: dict[str, int] = field(default_factory=dict)
    """This and `hashing` are for pqm4's raw files, which have all three operations or none."""
    hashing: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    """Each call's cycles, and those of them spent hashing."""
    heap: dict[str, int] = field(default_factory=dict)
    """The peak over all calls, if the heap's image was run."""
    is_whole: bool = False


def read_figures(request: Request, runs: Runs) -> Figures:
    scheme = request.scheme
    if not isinstance(scheme, Scheme):
        return (
            Figures(skipped=runs.skipped) if runs.skipped else _of_directory(scheme, request, runs)
        )
    if runs.stream:
        return _of_stream(scheme, request, runs.stream)
    return _of_library(scheme, request, runs)


def _of_directory(directory: Directory, request: Request, runs: Runs) -> Figures:
    figures = Figures(is_whole=not directory.has_fixed_keys)
    timed, painted, hashed = (runs.rounds.get(name) for name in ("speed", "stack", "hashing"))
    for operation in request.all_operations:
        label = LABELS[operation]
        if timed:
            # The simulator knows our hashes by their names, and would miss a directory's own.
            costs = [replace(c, hash_calls=None, hashing_cycles=None) for c in timed.costs[label]]
            has_stack = timed.followed_stack and "stack" in request.phases
            figures.calls[operation] = Calls("speed", costs, has_stack=has_stack)
        if painted:
            depths = painted.transcript.numbers(f"{label} stack usage")
            if len(depths) != 1:
                raise Error(f"its stack image gave {len(depths)} figures for one {operation}")
            figures.stack[operation] = depths[0]
        if counted := runs.rounds.get("heap"):
            figures.heap[operation] = max(counted.transcript.numbers(f"{label} heap usage"))
        if hashed:
            parts = map(hashed.target.count, hashed.transcript.numbers(f"{label} hash cycles"))
            wholes = (cost.cycles for cost in hashed.costs[label])
            figures.hashing[operation] = [*zip(wholes, parts, strict=False)]
            if any(part > whole for whole, part in figures.hashing[operation]):
                raise Error(
                    f"its {operation} counts more cycles of hashing than it takes in all; "
                    "time no hash twice under PROFILE_HASHING, or add --nohashing"
                )
    return figures


def _of_library(scheme: Scheme, request: Request, runs: Runs) -> Figures:
    calls = {}
    for program, readings in runs.rounds.items():
        is_projected = program == projection.PROGRAM
        costs = projection.costs(scheme, readings) if is_projected else readings.costs
        calls = {op: Calls(program, costs.get(LABELS[op], ())) for op in request.operations}
    if runs.verifications:
        calls["verify"] = Calls("verify", verifier.valid_costs(scheme, runs.verifications))
    if runs.probes:
        probes = [case for batch in runs.probes for case in batch.cases]
        cycles = [cost.cycles for cost in verifier.valid_costs(scheme, runs.probes)]
        mean = expected.cycles_expected(scheme, probes, cycles)
        calls["verify"] = replace(calls["verify"], expected=mean)
    figures = Figures({op: calls[op] for op in calls if op not in runs.skipped}, runs.skipped)
    if len(figures.calls) == len(request.all_operations):
        figures.is_whole = True
        # The library writes all of its frames, so painting would read the same, within 8 bytes.
        figures.stack = {op: max(cost.stack_bytes for cost in calls[op].costs) for op in calls}
        if all(cost.hashing_cycles is not None for op in calls for cost in calls[op].costs):
            for operation, each in calls.items():
                figures.hashing[operation] = [(c.cycles, c.hashing_cycles or 0) for c in each.costs]
    return figures


def _of_stream(scheme: Scheme, request: Request, stream: streamed.Streamed) -> Figures:
    def calls(costs: dict[str, list[Cost]], operation: str) -> Calls:
        probes = stream.probes if operation == "verify" else []
        cycles = [cost.cycles for cost in costs[streamed.PROBES]]
        return Calls("stream", costs[operation], expected.cycles_expected(scheme, probes, cycles))

    figures = Figures()
    for operation in request.operations:
        if stream.without[operation]:
            whole = calls(stream.with_line, operation)
            figures.calls[operation] = replace(calls(stream.without, operation), with_line=whole)
        else:
            figures.skipped[operation] = "its trees are too tall to build; leave out --stream"
    return figures
