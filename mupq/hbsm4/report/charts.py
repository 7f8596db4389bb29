"""What a chart shows. plots.py draws it, so that only those who draw need Matplotlib."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hbsm4.report.tables import escape_latex, show

WIDTHS = {"column": 3.3, "text": 4.75, "page": 7.0}
"""In inches: one of two columns; the line of LNCS or LaTeX's article; and both columns."""


@dataclass(frozen=True)
class Panel:
    title: str
    groups: Sequence[str]
    series: Mapping[str, Sequence[float | None]]
    """One bar in each group. None leaves its place empty."""
    behind: Mapping[str, Sequence[float | None]] | None = None
    """A pale bar behind each of those."""
    hashes: Sequence[str] = ()
    """Of each group, for its colour. Without them, the first series stands out."""


@dataclass(frozen=True)
class Bars:
    title: str
    unit: str
    panels: Sequence[Panel]
    columns: int = 1
    behind_label: str = ""
    sideways: bool = False
    """The bars lie, which leaves room for long names."""
    width: str = "page"
    label: str = ""
    """For LaTeX's \\ref. The title of such a chart is its caption, and is not drawn."""


class Point(NamedTuple):
    name: str
    series: str
    """The title of its family, which decides its marker."""
    x: float
    y: float
    hash: str = ""
    """It decides the colour."""
    kind: str = ""
    """It decides how the marker is filled."""


@dataclass(frozen=True)
class Scatter:
    """Both axes are logarithmic, and less is better on both."""

    title: str
    x_label: str
    y_label: str
    points: Sequence[Point]
    front: Sequence[Point] = ()
    """Joined by a line."""
    named: Sequence[Point] = ()
    width: str = "page"
    label: str = ""


Chart = Bars | Scatter


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats on one axis and matches on the other, from left to right."""
    front: list[Point] = []
    for point in sorted(points, key=lambda point: (point.x, point.y)):
        if not front or point.y < front[-1].y:
            front.append(point)
    return front


def is_empty(chart: Chart) -> bool:
    if isinstance(chart, Scatter):
        return not chart.points
    return not any(any(bars) for panel in chart.panels for bars in panel.series.values())


def for_pgfplots(chart: Chart) -> str:
    """Its figures as a table for \\addplot, with a header."""

    def cell(value: str | float | None) -> str:
        if isinstance(value, str):
            # pgfplots takes a line apart before TeX reads its commands.
            text = (
                escape_latex(show(value)).replace(r"\#", r"\char35{}").replace(r"\%", r"\char37{}")
            )
            return (
                "{"
                + text.replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
                + "}"
            )
        return "nan" if value is None else f"{value:.12g}"

    lines: list[Sequence[str | float | None]]
    if isinstance(chart, Scatter):
        header = ["x", "y", "name", "family", "hash", "kind"]
        lines = [(p.x, p.y, p.name, p.series, p.hash, p.kind) for p in chart.points]
    else:
        found: dict[str, dict[str, float | None]] = {}
        for panel in chart.panels:
            behind = {f"{name} behind": bars for name, bars in (panel.behind or {}).items()}
            for series, bars in {**panel.series, **behind}.items():
                for group, bar in zip(panel.groups, bars, strict=True):
                    found.setdefault(f"{panel.title} {group}".strip(), {})[series] = bar
        names = [*dict.fromkeys(series for bars in found.values() for series in bars)]
        header = ["index", "name", *(re.sub(r"[^A-Za-z0-9_-]+", "-", n).strip("-") for n in names)]
        lines = [(n, name, *map(bars.get, names)) for n, (name, bars) in enumerate(found.items())]
    return "".join(f"{' '.join(line)}\n" for line in (header, *(map(cell, each) for each in lines)))
