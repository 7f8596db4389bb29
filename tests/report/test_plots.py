"""Plots as they are printed: their size, their labels, and one look for each scheme."""

import io
import random
from itertools import combinations

import pytest
from matplotlib.colors import to_hex

from hbsm4 import results
from hbsm4.report import looks, plots, publications, tradeoffs
from hbsm4.report.charts import WIDTHS, Bars, Panel, Point, Scatter
from hbsm4.results import shipped

pytestmark = pytest.mark.once


@pytest.fixture
def drawn(monkeypatch):
    """The figure of a chart, as `draw` has laid it out."""
    made, figure_of = [], plots.figure_of
    monkeypatch.setattr(plots, "figure_of", lambda chart: made.append(figure_of(chart)) or made[-1])

    def draw(chart):
        plots.draw(chart, "pdf")
        made[-1].savefig(io.BytesIO(), format="raw")
        return made[-1]

    return draw


def assert_legible(figure):
    for axes in figure.axes:
        boxes = [text.get_window_extent() for text in axes.texts]
        assert not [(a, b) for a, b in combinations(boxes, 2) if a.overlaps(b)]
        assert all(text.get_size() >= 7 for text in axes.texts)
        for box in [*boxes, *(legend.get_window_extent() for legend in figure.legends)]:
            assert box.x0 >= 0 and box.x1 <= figure.bbox.x1 and box.y1 <= figure.bbox.y1


def test_the_shipped_plots_are_legible_and_their_fronts_are_told_apart(drawn):
    rows = results.load(shipped.RESULTS)
    sections = [tradeoffs.section(rows), *publications.sections(rows)]
    for chart in (chart for section in sections for chart in section.drawable.values()):
        assert_legible(drawn(chart))
    titles = [table.title for table in sections[0].tables.values()]
    assert len(set(titles)) == len(titles) > 2


@pytest.mark.parametrize(("width", "count"), [("column", 8), ("page", 30)])
def test_crowded_points_all_get_their_names(width, count, drawn):
    chance = random.Random(0)
    points = [
        Point(f"lms-sha256-h{n}-w4", "LMS", chance.uniform(9, 11), chance.uniform(9, 11))
        for n in range(count - 2)
    ]
    points += [Point("low", "LMS", 1, 1), Point("high", "LMS", 100, 100)]
    figure = drawn(Scatter("", "x", "y", points, named=points, width=width))
    assert figure.get_figwidth() == WIDTHS[width]
    assert [text.get_text() for text in figure.axes[0].texts] == [point.name for point in points]
    assert_legible(figure)


def test_a_look_does_not_depend_on_what_else_is_plotted(drawn):
    ascon, gimli = Point("a", "XMSS", 1, 2, "ascon"), Point("g", "LMS", 2, 1, "gimli")
    for points in ([ascon], [gimli, ascon]):
        line = drawn(Scatter("", "x", "y", points)).axes[0].lines[0]
        assert (line.get_marker(), line.get_color()) == (
            looks.marker("XMSS"),
            looks.colour("ascon"),
        )
    panel = Panel("", ["a"], {"one": [1], "two": [2]}, hashes=["ascon"])
    bars = drawn(Bars("", "cycles", [panel], sideways=True, width="column")).axes[0].patches
    assert {to_hex(bar.get_facecolor()).upper() for bar in bars} == {looks.colour("ascon")}
    assert len({bar.get_hatch() for bar in bars}) == 2
