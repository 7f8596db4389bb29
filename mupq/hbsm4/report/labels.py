"""Names the points of a plot, so that no name covers a point, a line or another name."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from hbsm4.report.charts import Point, Scatter
from hbsm4.report.tables import show

FONT_SIZE = 7
# In points of 1/72 inch.
_MARKER_RADIUS, _GAP, _GRID, _BESIDE = 3.5, 1.0, 2.0, 5.5

Boxes = NDArray[np.float64]
"""A row for each: its left, bottom, right and top."""


def _overlapping(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    found = np.zeros(len(boxes), bool)
    for left, bottom, right, top in others:
        beside = (boxes[:, 0] >= right) | (boxes[:, 2] <= left)
        found |= ~(beside | (boxes[:, 1] >= top) | (boxes[:, 3] <= bottom))
    return found


def _crossing(
    start: NDArray[np.float64], ends: NDArray[np.float64], boxes: Boxes
) -> NDArray[np.int_]:
    """How many of the boxes the line to each end passes through."""
    count, spans = np.zeros(len(ends), int), ends - start
    spans[spans == 0] = 1e-9
    for box in boxes:
        near, far = (box[:2] - start) / spans, (box[2:] - start) / spans
        enters, leaves = np.minimum(near, far).max(1), np.maximum(near, far).min(1)
        count += np.maximum(enters, 0) < np.minimum(leaves, 1)
    return count


def _dots(centres: NDArray[np.float64], radius: float) -> Boxes:
    return np.hstack([centres - radius, centres + radius]).reshape(-1, 4)


def place(axes: Axes, chart: Scatter) -> None:
    """The figure's layout must be final, at 72 dots to the inch.

    Each name takes the nearest free place that its point can see. A line leads to it, unless it
    lies beside that point and nearer to no other. A name for which there is no room is left out.
    """

    def at(points: Sequence[Point]) -> NDArray[np.float64]:
        return axes.transData.transform(np.array([(p.x, p.y) for p in points]).reshape(-1, 2))

    centres, frame = at(chart.points), axes.get_window_extent()
    steps = [
        corners
        for (x0, y0), (x1, y1) in pairwise(at(chart.front))
        for corners in ((x0, y0 - _GAP, x1, y0 + _GAP), (x1 - _GAP, y1, x1 + _GAP, y0))
    ]
    taken = np.vstack([_dots(centres, _MARKER_RADIUS), np.array(steps).reshape(-1, 4)])
    names = np.empty((0, 4))
    xs, ys = np.arange(frame.x0 + _GRID, frame.x1, _GRID), np.arange(frame.y0, frame.y1, _GRID)
    grid = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    for point, centre in zip(chart.named, at(chart.named), strict=True):
        text = axes.text(0, 0, show(point.name), size=FONT_SIZE, ha="center", va="center")
        boxes = np.hstack([grid, grid + text.get_window_extent().size + 2 * _GAP])
        boxes = boxes[(boxes[:, 2] <= frame.x1) & (boxes[:, 3] <= frame.y1)]
        boxes = boxes[~_overlapping(boxes, taken)]
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2
        ends = np.clip(centre, boxes[:, :2], boxes[:, 2:])
        distances = np.hypot(*(ends - centre).T)
        if not len(boxes):
            text.remove()
            continue
        crossings = _crossing(centre, ends, names) * frame.width
        best = np.argmin(crossings + distances + abs(middles[:, 1] - centre[1]) / 4)
        line = _dots(np.linspace(centre, ends[best], int(distances[best] / _GRID) + 2), _GAP)
        to_data = axes.transData.inverted().transform
        text.set_position(tuple(to_data(middles[best])))
        others = np.hypot(*(np.clip(centres, boxes[best, :2], boxes[best, 2:]) - centres).T)
        if distances[best] > min(_BESIDE, others.min()):
            ends_of_line = to_data([centre, ends[best]]).T
            axes.plot(*ends_of_line, color="black", lw=0.4, zorder=1, scalex=False, scaley=False)
        names = np.vstack([names, boxes[best]])
        taken = np.vstack([taken, boxes[best], line])
