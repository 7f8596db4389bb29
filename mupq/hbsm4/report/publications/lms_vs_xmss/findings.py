"""What the tables show: the narrowest margins, the gap between the schemes, and the best hash."""

import math
from collections.abc import Callable, Sequence

from hbsm4.report.charts import Bars, Panel
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import MILLION, Measured, decimal, quotient, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results import OPERATIONS

KEYGEN_GOALS = {
    "sha256": 2.0,
    "shake256": 1.4,
    "gimli": 1.4,
    "keccak800r22": 1.3,
    "keccak800r12": 1.3,
}
TALL_SIGNING_GOAL = 100.0

_FORMS = {
    "LMS": "lms-{}-h10-w4",
    **{f"XMSS {name}": f"xmss-{{}}-h10{end}" for name, end in published.XMSS_SUFFIXES.items()},
}
"""Height 10 and chains of length 16, with a place for the hash."""
_TITLES = {"keygen": "Key generation", "sign": "Signing", "verify": "Verification"}


def margins(ours: Measured) -> Table:
    """For each goal, the row that comes closest to missing it."""

    def speed(operation: str, **cells: str) -> dict[str, float | None]:
        return {
            scheme: quotient(published.cycles(scheme, operation), ours.figure(scheme, operation))
            for scheme in published.having(**cells)
        }

    stacks = {
        f"{s} {op}": quotient(published.stack(s, op), ours.figure(s, op, "stack_bytes"))
        for s in published.ROWS
        for op in OPERATIONS
    }
    rows = [
        *(
            _margin(f"keygen, {published.HASHES[name]}", speed("keygen", hash=name), goal)
            for name, goal in KEYGEN_GOALS.items()
        ),
        _margin("sign", speed("sign")),
        _margin(
            "sign, one tree of height 10", speed("sign", height="10", layers="1"), TALL_SIGNING_GOAL
        ),
        _margin("verify", speed("verify")),
        _margin("stack", stacks),
    ]
    return Table(
        "The narrowest margins over the paper",
        [
            "figure",
            "verdict",
            "narrowest in",
            "least ratio",
            "goal",
            "cells",
            "measured",
            "reached",
        ],
        rows,
        [
            "A ratio is the paper's figure over ours, and the least is rounded down. The goal is "
            "the ratio that this project aims at. Of the paper's cells for a figure, so many have "
            "been measured here, and so many of those reached the goal.",
            *ours.provenance,
        ],
        text_columns=3,
    )


def _margin(title: str, cells: dict[str, float | None], goal: float | None = None) -> list[Cell]:
    """With no goal, a cell has to win: a tie is not enough."""
    known = {name: value for name, value in cells.items() if value is not None}
    reached = sum(value >= goal if goal else value > 1 for value in known.values())
    verdict = "MISSED" if reached < len(known) else "met" if reached == len(cells) else "incomplete"
    narrowest = min(known, key=known.__getitem__, default=None)
    least = decimal(math.floor(100 * known[narrowest]) / 100) if narrowest else None
    aim = decimal(goal) if goal else "over 1"
    return [title, verdict, narrowest, least, aim, len(cells), len(known), reached]


def gap(ours: Measured) -> Table:
    lms, *others = _FORMS.values()

    def over_lms(cycles: Callable[[str, str], int | None], form: str, name: str, op: str) -> Cell:
        return ratio(cycles(form.format(name), op), cycles(lms.format(name), op))

    sides = {"paper": published.cycles, "ours": ours.figure}
    return Table(
        "How far apart are LMS and XMSS? Cycles of XMSS over those of LMS with the same hash",
        ["scheme", *(f"{operation} {side}" for operation in OPERATIONS for side in sides)],
        [
            [
                form.format(name),
                *(over_lms(side, form, name, op) for op in OPERATIONS for side in sides.values()),
            ]
            for name in published.HASHES
            for form in others
            if form.format(name) in published.ROWS
        ],
        ["One tree of height 10, and chains of length 16.", *ours.provenance],
    )


def best_hash(ours: Measured) -> Table:
    def fastest(cycles: Sequence[int | None], complete: int) -> Cell:
        known = [
            (count, name)
            for count, name in zip(cycles, published.HASHES.values(), strict=True)
            if count
        ]
        return min(known)[1] if len(known) == complete else None

    rows: list[list[Cell]] = []
    for operation in ("keygen", "verify"):
        for title, form in _FORMS.items():
            schemes = [form.format(name) for name in published.HASHES]
            theirs = [published.cycles(scheme, operation) for scheme in schemes]
            own = [ours.figure(scheme, operation) for scheme in schemes]
            complete = sum(scheme in published.ROWS for scheme in schemes)
            winners = (fastest(own, complete), fastest(theirs, complete))
            rows.append([title, operation, *winners, *(ratio(count, own[0]) for count in own)])
    return Table(
        "Which hash wins? Our cycles over those with SHA-256",
        ["scheme", "operation", "fastest here", "fastest in the paper", *published.HASHES.values()],
        rows,
        ["One tree of height 10, and chains of length 16.", *ours.provenance],
        text_columns=4,
    )


def chart(ours: Measured, operation: str) -> Bars:
    def series(cycles: Callable[[str, str], int | None]) -> dict[str, list[float | None]]:
        return {
            title: [
                quotient(cycles(form.format(name), operation), MILLION) for name in published.HASHES
            ]
            for title, form in _FORMS.items()
        }

    # The paper's signer builds the whole tree each time, which no linear axis can show beside ours.
    theirs = None if operation == "sign" else series(published.cycles)
    return Bars(
        f"{_TITLES[operation]} by variant and hash, at height 10 ({ours.source})",
        "millions of cycles",
        [Panel("", list(published.HASHES.values()), series(ours.figure), theirs)],
        behind_label="the paper (silicon)",
    )
