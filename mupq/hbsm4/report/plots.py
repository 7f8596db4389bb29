"""Draws charts with Matplotlib, as SVG or PDF. The same chart always gives the same bytes."""

import hashlib
import io
import re
import textwrap
import warnings
from html import escape
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from hbsm4.report import labels, looks
from hbsm4.report.charts import WIDTHS, Bars, Chart, Panel, Scatter
from hbsm4.report.tables import show

_TITLE_COLUMNS_PER_INCH = 15
_NAME_COLUMNS_PER_INCH = 9
_PALE = "#d9d9d9"
_PANEL_INCHES, _BAR_INCHES = 2.1, 0.135
_DOTS_PER_INCH = 72
_MOST_LEVEL_LABELS = 12
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": labels.FONT_SIZE,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "hatch.linewidth": 0.7,
    "text.parse_math": False,  # a dollar in a name is a dollar
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}


def fingerprint(chart: Chart) -> str:
    """Stands in a drawing's metadata, and tells whether it still shows this chart."""
    return hashlib.sha256(repr(chart).encode()).hexdigest()[:16]


def draw(chart: Chart, file_format: str) -> bytes:
    mark = fingerprint(chart)
    metadata = {"Title": chart.title, "Creator": None}
    metadata |= (
        {"Date": None, "Identifier": mark}
        if file_format == "svg"
        else {"CreationDate": None, "Subject": mark}
    )
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a browser has fonts that Matplotlib lacks
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": mark})  # type: ignore[arg-type]
        content = io.BytesIO()
        figure_of(chart).savefig(content, format=file_format, metadata=metadata)
    if isinstance(chart, Scatter) and file_format == "svg":
        return _with_names(content.getvalue().decode(), chart).encode()
    return content.getvalue()


def figure_of(chart: Chart) -> Figure:
    return _bars(chart) if isinstance(chart, Bars) else _scatter(chart)


def _with_names(svg: str, chart: Scatter) -> str:
    """A browser shows a point's title when the pointer rests on it."""

    def titled(group: re.Match[str]) -> str:
        point = chart.points[int(group[1])]
        kind = show(point.kind or point.series)
        title = f"{show(point.name)} ({kind}): {_plain(point.x)}; {_plain(point.y)}"
        return f'<g class="point"><title>{escape(title)}</title>'

    return re.sub(r'<g id="point-(\d+)">', titled, svg)


def _plain(value: float, _position: object = None) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _blank(chart: Chart, height: float) -> Figure:
    width = WIDTHS[chart.width]
    figure = Figure((width, height), dpi=_DOTS_PER_INCH, layout="constrained")
    if not chart.label:
        columns = int(width * _TITLE_COLUMNS_PER_INCH)
        lines = (textwrap.fill(line, columns) for line in chart.title.splitlines())
        figure.suptitle("\n".join(lines), fontsize=8)
    return figure


def _add_legend(figure: Figure, entries: dict[str, Artist]) -> None:
    """In as few lines as fit the width."""
    for lines in range(1, len(entries) + 1):
        legend = figure.legend(
            [*entries.values()],
            [*map(show, entries)],
            loc="outside lower center",
            ncols=-(-len(entries) // lines),
        )
        if legend.get_window_extent().width <= figure.bbox.width or lines == len(entries):
            return
        legend.remove()


def _bars(chart: Bars) -> Figure:
    lines, first = -(-len(chart.panels) // chart.columns), chart.panels[0]
    lying = _BAR_INCHES * len(first.groups) * (len(first.series) + 0.6)
    figure = _blank(chart, 0.7 + lines * (lying if chart.sideways else _PANEL_INCHES))
    names = [*dict.fromkeys(name for panel in chart.panels for name in panel.series)]
    hatches = dict(zip(names, cycle(looks.HATCHES)))
    colours = dict.fromkeys(names, looks.NEUTRAL)
    if not first.hashes:
        colours[names[0]] = looks.colour("sha256")
    for place, panel in enumerate(chart.panels):
        axes = figure.add_subplot(lines, chart.columns, place + 1)
        _panel(axes, chart, panel, colours, hatches)
        if place % chart.columns == 0 and not chart.sideways:
            axes.set_ylabel(chart.unit)
        elif chart.sideways:
            axes.set_xlabel(chart.unit, loc="right")
    entries: dict[str, Artist] = {
        name: Patch(facecolor=colours[name], edgecolor="white", hatch=hatches[name], lw=0)
        for name in names
        if len(names) > 1
    }
    if any(panel.behind for panel in chart.panels):
        entries[chart.behind_label] = Patch(color=_PALE)
    _add_legend(figure, entries)
    return figure


def _panel(
    axes: Axes, chart: Bars, panel: Panel, colours: dict[str, str], hatches: dict[str, str]
) -> None:
    add, along, across = (
        (axes.barh, axes.xaxis, axes.yaxis)
        if chart.sideways
        else (axes.bar, axes.yaxis, axes.xaxis)
    )
    width = 0.84 / len(panel.series)
    is_crowded = not chart.sideways and len(panel.groups) * len(panel.series) > _MOST_LEVEL_LABELS
    for number, (name, values) in enumerate(panel.series.items()):
        shift = (number + 0.5 - len(panel.series) / 2) * width
        for group, value in enumerate(values):
            if panel.behind and (theirs := panel.behind[name][group]):
                add(group + shift, theirs, width * 0.9, color=_PALE, zorder=0.9)
            if value:
                colour = looks.colour(panel.hashes[group]) if panel.hashes else colours[name]
                style: dict[str, Any] = {
                    "color": colour,
                    "edgecolor": "white",
                    "hatch": hatches[name],
                    "lw": 0,
                }
                drawn = add(group + shift, value, width * 0.9, **style)
                axes.bar_label(
                    drawn, fmt=_plain, padding=1.5, size=labels.FONT_SIZE, rotation=90 * is_crowded
                )
    axes.set_title(panel.title)
    columns = int(WIDTHS[chart.width] * _NAME_COLUMNS_PER_INCH)
    across.set_ticks(
        range(len(panel.groups)), [textwrap.fill(show(name), columns) for name in panel.groups]
    )
    across.set_tick_params(length=0)
    ends = (-0.5, len(panel.groups) - 0.5)
    if chart.sideways:
        axes.set_ylim(*reversed(ends))
        axes.margins(x=0.25 if chart.width == "column" else 0.12)
    else:
        axes.set_xlim(*ends)
        axes.margins(y=0.25 if is_crowded and not panel.behind else 0.1)
    along.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    along.set_major_formatter(FuncFormatter(_plain))
    along.grid()


def _symbol(marker: str, colour: str, fill: str) -> dict[str, Any]:
    return {"marker": marker, "color": colour, "fillstyle": fill, "ms": 4.5, "mew": 0.7, "ls": ""}


def _scatter(chart: Scatter) -> Figure:
    figure = _blank(chart, 1.3 + 0.5 * WIDTHS[chart.width])
    axes = figure.add_subplot(
        xscale="log", yscale="log", xlabel=chart.x_label, ylabel=chart.y_label
    )
    fills = dict(zip(dict.fromkeys(point.kind for point in chart.points), cycle(looks.FILLS)))
    for number, point in reversed(list(enumerate(chart.points))):  # the first series on top
        style = _symbol(looks.marker(point.series), looks.colour(point.hash), fills[point.kind])
        axes.plot(point.x, point.y, **style, gid=f"point-{number}")
    entries: dict[str, Artist] = {
        point.series: Line2D([], [], **_symbol(looks.marker(point.series), looks.NEUTRAL, "full"))
        for point in chart.points
    }
    for kind, fill in fills.items():
        if kind and len(fills) > 1:
            entries[kind] = Line2D([], [], **_symbol("o", looks.NEUTRAL, fill))
    for name in filter(None, dict.fromkeys(point.hash for point in chart.points)):
        entries[looks.title(name)] = Patch(color=looks.colour(name))
    if chart.front:
        x, y = zip(*((point.x, point.y) for point in chart.front), strict=True)
        [entries["Pareto front"]] = axes.step(x, y, where="post", color="black", lw=0.7, zorder=0.9)
    axes.margins(0.2 if chart.named == chart.points else 0.05, 0.1)
    axes.autoscale_view()
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 5, 7)
        axis.set_major_locator(LogLocator(subs=steps) if high > 2.5 * low else MaxNLocator(4))
        axis.set_major_formatter(FuncFormatter(_plain))
        axis.set_minor_formatter(NullFormatter())
    axes.grid()
    _add_legend(figure, entries)
    if chart.named:
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        labels.place(axes, chart)
    return figure
