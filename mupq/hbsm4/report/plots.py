"""Draws charts with Matplotlib, as SVG or PDF. The same chart always gives the same bytes."""

import hashlib
import io
import re
import textwrap
import warnings
from html import escape
from itertools import cycle

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from hbsm4.report.charts import Bars, Chart, Panel, Scatter
from hbsm4.report.tables import show

_TITLE_COLUMNS = 90
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777", "#000000")
_PALE = "#cfcfcf"
_MARKERS = "osD^vP*X"
_WIDTH_INCHES = 7.0  # the text of a two-column page
_PANEL_INCHES = 2.1
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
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
        {"Date": None, "Identifier": mark} if file_format == "svg" else {"CreationDate": None}
    )
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a browser has fonts that Matplotlib lacks
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": mark})  # type: ignore[arg-type]
        figure = _bars(chart) if isinstance(chart, Bars) else _scatter(chart)
        lines = (textwrap.fill(line, _TITLE_COLUMNS) for line in chart.title.splitlines())
        figure.suptitle("\n".join(lines), fontsize=9)
        content = io.BytesIO()
        figure.savefig(content, format=file_format, metadata=metadata)
    if isinstance(chart, Scatter) and file_format == "svg":
        return _with_names(content.getvalue().decode(), chart).encode()
    return content.getvalue()


def _with_names(svg: str, chart: Scatter) -> str:
    """A browser shows a point's title when the pointer rests on it."""

    def titled(group: re.Match[str]) -> str:
        point = chart.points[int(group[1])]
        title = f"{show(point.name)} ({point.series}): {_plain(point.x)}; {_plain(point.y)}"
        return f'<g class="point"><title>{escape(title)}</title>'

    return re.sub(r'<g id="point-(\d+)">', titled, svg)


def _plain(value: float, _position: object = None) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _bars(chart: Bars) -> Figure:
    lines = -(-len(chart.panels) // chart.columns)
    figure = Figure((_WIDTH_INCHES, 0.6 + _PANEL_INCHES * lines), layout="constrained")
    names = dict.fromkeys(name for panel in chart.panels for name in panel.series)
    colours = dict(zip(names, cycle(_COLOURS)))
    legend: dict[str, Artist] = {}
    for place, panel in enumerate(chart.panels):
        axes = figure.add_subplot(lines, chart.columns, place + 1)
        _panel(axes, panel, colours, chart.behind_label)
        if place % chart.columns == 0:
            axes.set_ylabel(chart.unit)
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    labels = sorted(legend, key=lambda label: label == chart.behind_label)
    figure.legend(
        [legend[label] for label in labels], labels, loc="outside lower center", ncols=len(legend)
    )
    return figure


def _panel(axes: Axes, panel: Panel, colours: dict[str, str], behind_label: str) -> None:
    width = 0.84 / len(panel.series)
    for number, (name, values) in enumerate(panel.series.items()):
        shift = (number + 0.5 - len(panel.series) / 2) * width
        if bars := {group + shift: value for group, value in enumerate(values) if value}:
            drawn = axes.bar(
                [*bars], [*bars.values()], width * 0.9, color=colours[name], label=name
            )
            if not panel.behind:
                axes.bar_label(drawn, fmt=_plain, padding=1)
        behind = panel.behind[name] if panel.behind else ()
        if bars := {group + shift: value for group, value in enumerate(behind) if value}:
            axes.bar(
                [*bars], [*bars.values()], width * 0.9, color=_PALE, label=behind_label, zorder=0.9
            )
    axes.set_title(panel.title)
    axes.set_xticks(range(len(panel.groups)), panel.groups)
    axes.tick_params(axis="x", length=0)
    axes.set_xlim(-0.5, len(panel.groups) - 0.5)
    axes.margins(y=0.1)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(FuncFormatter(_plain))
    axes.grid(axis="y")


def _scatter(chart: Scatter) -> Figure:
    figure = Figure((_WIDTH_INCHES, 4.4), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", yscale="log", xlabel=chart.x_label, ylabel=chart.y_label
    )
    names = dict.fromkeys(point.series for point in chart.points)
    looks = dict(zip(names, zip(cycle(_COLOURS), cycle(_MARKERS)), strict=False))
    for number, point in reversed(list(enumerate(chart.points))):  # the first series on top
        colour, marker = looks[point.series]
        axes.plot(
            point.x, point.y, marker, color=colour, ms=4.5, mew=0, alpha=0.8, gid=f"point-{number}"
        )
    for name, (colour, marker) in looks.items():
        axes.plot([], [], marker, color=colour, ms=4.5, mew=0, label=name)
    if chart.front:
        x, y = zip(*((point.x, point.y) for point in chart.front), strict=True)
        axes.step(x, y, where="post", color="black", lw=0.7, zorder=0.9, label="Pareto front")
        for point in chart.front:
            axes.annotate(
                show(point.name),
                (point.x, point.y),
                xytext=(-4, -2),
                textcoords="offset points",
                ha="right",
                va="top",
                fontsize=6.5,
            )
        left, right = axes.get_xlim()
        axes.set_xlim(left=min(left, x[0] / (right / left) ** 0.24))  # room for the first name
    axes.autoscale_view()
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if high > 20 * low else (1, 1.5, 2, 3, 5, 7))
        )
        axis.set_major_formatter(FuncFormatter(_plain))
        axis.set_minor_formatter(NullFormatter())
    axes.grid()
    figure.legend(loc="outside lower center", ncols=4)
    return figure
