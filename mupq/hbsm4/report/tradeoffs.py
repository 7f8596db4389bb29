"""Our results on their own: what a verifier trades against what, and every figure."""

from collections.abc import Callable, Sequence

from hbsm4 import catalog
from hbsm4.build import DEFAULT_MESSAGE_BYTES
from hbsm4.platform_names import core_title, is_simulated
from hbsm4.report import boards, looks, summary
from hbsm4.report.charts import Chart, Point, Scatter, pareto_front
from hbsm4.report.section import MILLION, Section, averaging, core_of, selecting
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import NO_KERNELS, STREAMED, WITH_LINE, Row

_KINDS = {"": "", "baseline": "", "research": "research sets", "draft": "draft sets"}
_SERIES = (*looks.FAMILIES.values(), looks.OTHER)
_PLAIN = "plain C"
_FLAGS = {"lto": "--lto", "unfused": "--no-fused"}
_FEWEST_POINTS, _MOST_CONFIGURATIONS = 4, 8

_NOTES = (
    "The Pareto front joins the sets that no other beats in both time and signature size. It "
    "leaves out the classical baselines, and the draft and research sets. It does not weigh "
    "how many signatures a key gives, nor the strength of the hash: 'hbsm4 choose' does.",
    "A verification's time is the expected one, over all messages, wherever the results have it. "
    "Otherwise it is the mean over the messages that were run.",
)


def section(rows: Sequence[Row]) -> Section:
    configurations = summary.grouped((r for r in rows if r.operation == "verify"), summary.setting)
    groups = _worth_plotting(sorted(configurations, key=len, reverse=True))
    charts: dict[str, Chart] = {}
    tables = {}
    for place, group in enumerate(groups):
        suffix = f"-{place + 1}" if place else ""
        charts[f"time-against-size{suffix}"] = chart = _time_against_size(group)
        charts[f"stack-against-flash{suffix}"] = _stack_against_flash(group)
        tables[f"pareto-front{suffix}"] = _front(chart.front, group, groups)
    notes = [*_NOTES]
    if len(groups) < len(configurations):
        notes.append(
            f"{len(groups)} of {len(configurations):,} configurations are plotted. The table of "
            "all results has the others too."
        )
    return Section(
        name="trade-offs",
        title="Trade-offs",
        notes=notes,
        tables=tables | {"all-results": _everything(rows)},
        charts=charts,
        missing=_lacking(groups[0])
        if groups
        else "No verification is among these results; 'hbsm4 bench' makes some.",
    )


def _worth_plotting(largest_first: Sequence[list[Row]]) -> list[list[Row]]:
    """The largest configuration of each core and mode, and a few others that have enough rows."""
    groups: list[list[Row]] = []
    kinds = set()
    for group in largest_first:
        kind = (core_of(group[0]), group[0].mode)
        enough = len(group) >= _FEWEST_POINTS and len(groups) < _MOST_CONFIGURATIONS
        if enough or kind not in kinds:
            groups.append(group)
        kinds.add(kind)
    return groups


def _lacking(rows: Sequence[Row]) -> str:
    """Says which of the standard sets a front over these rows does not cover, if any."""
    standard = [name for name in catalog.SETS["pareto"] if not catalog.parse(name).baseline]
    measured = {row.scheme for row in rows if row.is_ours}
    absent = [name for name in standard if name not in measured]
    if not absent or rows[0].common:  # the library is never measured on other hashes
        return ""
    words = [*selecting(absent, "pareto"), "--operations", "verify", *_flags(rows[0])]
    return (
        f"The Pareto front lacks {len(absent)} of the {len(standard)} standard hash-based sets; "
        f"'hbsm4 bench {' '.join(words)}' measures them."
    )


def _flags(row: Row) -> list[str]:
    """Those with which bench measures in the row's configuration."""
    platform, (opt, *more) = row.platform.removesuffix(WITH_LINE), row.opt.split("+")
    hardware = boards.hardware_of(platform) if is_simulated(platform) else None
    clocked = hardware and platform == row.platform and row.mhz not in (None, hardware.mhz)
    needed = {
        f"-p {platform}": platform != "sim",
        f"--mhz {row.mhz or 0:g}": clocked,
        f"-o {opt}": opt != "speed",
        **{_FLAGS.get(word, word.replace("tier", "--tier-height ")): True for word in more},
        "--portable": summary.is_portable(row),
        "--stream": row.mode == STREAMED or platform != row.platform,
        f"--message-bytes {row.message_bytes}": row.message_bytes != DEFAULT_MESSAGE_BYTES,
    }
    return [flag for flag, is_needed in needed.items() if is_needed]


def _name(row: Row) -> str:
    name = summary.name_of(row)
    return f"{name} ({_PLAIN})" if row.is_ours and row.kernels == NO_KERNELS else name


def _mark(row: Row) -> str:
    return summary.mark_of(row.scheme) if row.is_ours else ""


def _points(
    rows: Sequence[Row], place: Callable[[Row], tuple[float | None, float | None]]
) -> list[Point]:
    points = []
    for row in rows:
        x, y = place(row)
        if x and y:
            points.append(
                Point(
                    _name(row), looks.family_of(row), x, y, looks.hash_of(row), _KINDS[_mark(row)]
                )
            )
    kinds = [*_KINDS.values()]
    return sorted(points, key=lambda point: (kinds.index(point.kind), _SERIES.index(point.series)))


def _time_against_size(rows: Sequence[Row]) -> Scatter:
    def place(row: Row) -> tuple[float, float]:
        return row.signature_bytes, row.cycles / MILLION

    front = pareto_front(_points([row for row in rows if not _mark(row)], place))
    return Scatter(
        f"Verification time against signature size\n{summary.provenance(rows)}",
        "signature, bytes",
        f"mean verification, millions of {'cycles' if rows[0].mhz else 'instructions'}",
        _points(rows, place),
        front,
        named=[*front, *_points([row for row in rows if _mark(row) == "baseline"], place)],
    )


def _stack_against_flash(rows: Sequence[Row]) -> Scatter:
    return Scatter(
        f"A verifier's stack against its flash\n{summary.provenance(rows)}",
        "flash, bytes, hash included",
        "stack, bytes",
        _points(rows, lambda row: (row.code_bytes, row.stack_bytes)),
    )


def _heading(rows: Sequence[Row], groups: Sequence[Sequence[Row]]) -> str:
    """With the core, and whatever else tells this configuration from the others."""
    row = rows[0]
    said = [core_title(core_of(row)), *(f"with {flag}" for flag in [" ".join(_flags(row))] if flag)]
    for fact in ("compiler", "fpu", "common", "cflags", "seed", "label", "source"):
        alike = (group[0] for group in groups if _flags(group[0]) == _flags(row))
        if len({getattr(other, fact) for other in alike}) > 1 and getattr(row, fact):
            said.append(f"{fact} {getattr(row, fact)}".removeprefix("compiler "))
    said += ["and the serial line's time"] * row.platform.endswith(WITH_LINE)
    return f"The Pareto front on the {', '.join(said)}"


def _front(front: Sequence[Point], rows: Sequence[Row], groups: Sequence[Sequence[Row]]) -> Table:
    by_name = {_name(row): row for row in rows}
    columns = (
        "signature_bytes",
        "cycles",
        "cycles_in_milliseconds",
        "stack_bytes",
        "code_bytes",
        "security_bits",
    )
    return Table(
        _heading(rows, groups),
        ["scheme", "signature", "verify", "ms", "stack", "flash", "security bits"],
        [[point.name, *(getattr(by_name[point.name], c) for c in columns)] for point in front],
        [" ".join([summary.provenance(rows), *averaging(rows), _lacking(rows)]).strip()],
    )


def _everything(rows: Sequence[Row]) -> Table:
    """A setting that all rows share goes into a note."""
    settings = ["source", "platform", "core", "mode", "mhz", "compiler", "opt", "origin"]
    settings += ["implementation", "message_bytes", "memory", "common"]
    figures = {
        "mean": "cycles",
        "max": "cycles_max",
        "ms": "cycles_in_milliseconds",
        "runs": "runs",
        "stack": "stack_bytes",
        "static": "static_bytes",
        "flash": "code_bytes",
        "hash calls": "hash_calls",
        "mean of the runs": "cycles_mean",
        "signature": "signature_bytes",
        "public key": "public_key_bytes",
        "secret key": "secret_key_bytes",
        "security bits": "security_bits",
    }
    varying = [name for name in settings if len({getattr(row, name) for row in rows}) > 1]
    common = {name: getattr(rows[0], name) for name in settings if name not in varying}
    shared = [f"{name}: {value}" for name, value in common.items() if value not in ("", None)]

    def line(row: Row) -> list[Cell]:
        columns = (getattr(row, name) for name in (*figures.values(), *varying))
        marks = (summary.mark_of(row.scheme), _PLAIN * (row.kernels == NO_KERNELS))
        note = ", ".join(filter(None, marks)) if row.is_ours else "hand-written"
        return [row.scheme, row.operation, note, *columns]

    return Table(
        "All results",
        ["scheme", "operation", "note", *figures, *varying],
        [line(row) for row in rows],
        [
            "Mean and max are cycles, or instructions where the source says so. Mean and ms "
            "are the expected figures where a row has them. Sizes are in bytes.",
            *summary.baseline_notes(rows),
            *([f"In every row, {'; '.join(shared)}."] if shared else []),
        ],
        text_columns=3,
    )
