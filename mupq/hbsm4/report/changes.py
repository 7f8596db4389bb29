"""What changed between two sets of results."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hbsm4.report.tables import Cell, Table
from hbsm4.results import Row, order

FIGURES = (
    *("runs", "cycles_mean", "cycles_min", "cycles_max", "stack_bytes", "static_bytes"),
    *("code_bytes", "hash_calls", "hashing_percent", "public_key_bytes", "secret_key_bytes"),
    "signature_bytes",
)
"""Milliseconds follow from the cycles and the clock."""
_SETTINGS = ("platform", "compiler", "opt", "implementation", "mhz", "message_bytes")

# A spreadsheet saves a long number as it shows it, such as 1.24246E+11.
_LEAST_SHORTENED = 10**9
_SHORTENED_DIGITS = range(3, 7)
_LEAST_PERCENT = 0.05  # less would be shown as 0.0%


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Row, Row]]
    only_old: list[Row]
    only_new: list[Row]


def pair(old: Sequence[Row], new: Sequence[Row]) -> Pairing:
    """Rows of the same settings are paired first. The others are, where there is just one way."""
    keys: tuple[Callable[[Row], object], ...] = (
        lambda row: row.key,
        *(_key_without(setting) for setting in _SETTINGS),
        lambda row: (row.scheme, row.operation),
    )
    pairs = []
    for key in keys:
        groups: dict[object, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((old, new)):
            for row in rows:
                groups[key(row)][side].append(row)
        old, new = [], []
        for olds, news in groups.values():
            if len(olds) == len(news) == 1:
                pairs.append((olds[0], news[0]))
            else:
                old, new = old + olds, new + news
    return Pairing(sorted(pairs, key=lambda two: order(two[1])), [*old], [*new])


def _key_without(left_out: str) -> Callable[[Row], object]:
    kept = ["scheme", "operation", *(setting for setting in _SETTINGS if setting != left_out)]
    return lambda row: tuple(getattr(row, column) for column in kept)


def _is_rounding(one: float, other: float) -> bool:
    return min(one, other) >= _LEAST_SHORTENED and any(
        short == float(f"{whole + 0.5:.{digits}g}")  # a spreadsheet rounds a half upwards
        for short, whole in ((one, other), (other, one))
        for digits in _SHORTENED_DIGITS
    )


def _differences(old: Row, new: Row) -> Iterator[tuple[str, float | None, float | None]]:
    for figure in FIGURES:
        before, after = getattr(old, figure), getattr(new, figure)
        if before != after and not _is_rounding(before or 0, after or 0):
            yield figure, before, after


def _percent(before: float | None, after: float | None) -> float | None:
    return round(100 * (after / before - 1), 3) if before and after is not None else None


def _settings(row: Row, which: Sequence[str]) -> str:
    return ", ".join(f"{setting} {_setting(row, setting)}" for setting in which)


def _setting(row: Row, setting: str) -> str:
    value = getattr(row, setting)
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)


def table(pairing: Pairing, threshold: float = 0) -> Table:
    """One line for each figure that changed by at least so many percent, and each lone row."""
    lone = {"only in A": pairing.only_old, "only in B": pairing.only_new}
    shown = [*(new for _, new in pairing.pairs), *pairing.only_old, *pairing.only_new]
    varying = [name for name in _SETTINGS if len({getattr(row, name) for row in shown}) > 1]

    def label(row: Row) -> list[Cell]:
        return [row.scheme, row.operation, *(_setting(row, setting) for setting in varying)]

    lines: list[list[Cell]] = []
    changed = 0
    for old, new in pairing.pairs:
        earlier = len(lines)
        for figure, before, after in _differences(old, new):
            percent = _percent(before, after)
            if percent is None or abs(percent) >= threshold:
                lines.append([*label(new), figure, before, after, percent])
        changed += len(lines) > earlier
    for side, rows in lone.items():
        lines += [[*label(row), side, None, None, None] for row in sorted(rows, key=order)]

    counts = [f"{changed} changed", f"{len(pairing.pairs) - changed} unchanged"]
    counts += [f"{len(rows)} {side}" for side, rows in lone.items() if rows]
    return Table(
        "From A to B",
        ["scheme", "operation", *varying, "figure", "A", "B", "change %"],
        lines,
        [f"Rows: {', '.join(counts)}.", *_overall(pairing), *_other_settings(pairing)],
        text_columns=3 + len(varying),
    )


def _overall(pairing: Pairing) -> Iterator[str]:
    ratios = [
        new.cycles_mean / old.cycles_mean
        for old, new in pairing.pairs
        if old.cycles_mean and new.cycles_mean
    ]
    if ratios and abs(percent := 100 * (statistics.geometric_mean(ratios) - 1)) >= _LEAST_PERCENT:
        yield f"Mean cycles changed by {percent:+.1f}%, as a geometric mean over the paired rows."


def _other_settings(pairing: Pairing) -> Iterator[str]:
    shifts: Counter[str] = Counter()
    for old, new in pairing.pairs:
        names = [n for n in (*_SETTINGS, "source") if getattr(old, n) != getattr(new, n)]
        if names:
            shifts[f"A has {_settings(old, names)} and B has {_settings(new, names)}"] += 1
    for shift, count in shifts.items():
        yield f"Not like for like in {count} of them: {shift}."
