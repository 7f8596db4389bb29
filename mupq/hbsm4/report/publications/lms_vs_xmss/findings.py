"""What the tables show: the narrowest margins, the gap between the schemes, and the best hash."""

import math
from collections.abc import Callable, Sequence

from hbsm4.report.charts import Bars, Panel
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import MILLION, Measured, decimal, quotient, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import OPERATIONS

_FORMS = {
    "LMS": "lms-{}-h10-w4",
    **{f"XMSS {name}": f"xmss-{{}}-h10{end}" for name, end in published.XMSS_SUFFIXES.items()},
}
"""Height 10 and chains of length 16, with braces for the hash's name."""
_SHAPE = "Each key is one tree of height 10, with chains of length 16."
_TITLES = {"keygen": "Key generation", "sign": "Signing", "verify": "Verification"}


def margins(ours: Measured) -> Table:
    def line(
        title: str, theirs: Callable[[str, str], int | None], op: str, column: str
    ) -> list[Cell]:
        ratios = {
            scheme: value
            for scheme in published.ROWS
            if (value := quotient(theirs(scheme, op), ours.figure(scheme, op, column)))
        }
        scheme = min(ratios, key=ratios.__getitem__, default=None)
        least = decimal(math.floor(100 * ratios[scheme]) / 100) if scheme else None
        return [f"{op} {title}", scheme, least, len(ratios)]

    return Table(
        "The narrowest margins over the paper",
        ["figure", "narrowest in", "least ratio", "schemes measured"],
        [
            *(line("cycles", published.cycles, op, "cycles") for op in OPERATIONS),
            *(line("stack", published.stack, op, "stack_bytes") for op in OPERATIONS),
        ],
        [
            "A ratio is the paper's figure divided by ours, rounded down. The paper has "
            f"{len(published.ROWS)} schemes.",
            *ours.provenance,
        ],
        text_columns=2,
    )


def gap(ours: Measured) -> Table:
    lms, *others = _FORMS.values()

    def over_lms(cycles: Callable[[str, str], int | None], form: str, name: str, op: str) -> Cell:
        return ratio(cycles(form.format(name), op), cycles(lms.format(name), op))

    sides = {"paper": published.cycles, "ours": ours.figure}
    return Table(
        "Cycles of XMSS divided by those of LMS with the same hash",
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
        [_SHAPE, *ours.provenance],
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
        "Our cycles with each hash, divided by those with SHA-256",
        ["scheme", "operation", "fastest here", "fastest in the paper", *published.HASHES.values()],
        rows,
        [_SHAPE, *ours.provenance],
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
