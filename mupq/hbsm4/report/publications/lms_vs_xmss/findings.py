"""What the tables show: the narrowest margins, the gap between the schemes, and the best hash."""

import math
from collections.abc import Callable

from hbsm4.report.charts import Bars, Panel
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import MILLION, Line, Measured, decimal, quotient, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import OPERATIONS

Figure = Callable[[str, str], int | None]
"""The paper's or ours, by scheme and operation."""

_FORMS = {
    "LMS": "lms-{}-h10-w4",
    **{f"XMSS {name}": f"xmss-{{}}-h10{end}" for name, end in published.XMSS_SUFFIXES.items()},
}
"""Height 10 and chains of length 16, with braces for the hash's name."""
_SHAPE = "Each key is one tree of height 10, with chains of length 16."
_TITLES = {"keygen": "Key generation", "sign": "Signing", "verify": "Verification"}


def margins(ours: Measured) -> Table:
    def line(title: str, theirs: Figure, op: str, column: str) -> Line:
        ratios = {
            scheme: value
            for scheme in published.ROWS
            if (value := quotient(theirs(scheme, op), ours.figure(scheme, op, column)))
        }
        scheme = min(ratios, key=ratios.__getitem__, default=None)
        least = decimal(math.floor(100 * ratios[scheme]) / 100) if scheme else None
        return {
            "figure": f"{op} {title}",
            "narrowest in": scheme,
            "least ratio": least,
            "schemes measured": len(ratios),
        }

    return ours.table(
        "The narrowest margins over the paper",
        [line("cycles", published.cycles, op, "cycles") for op in OPERATIONS]
        + [line("stack", published.stack, op, "stack_bytes") for op in OPERATIONS],
        "A ratio is the paper's figure divided by ours, rounded down. The paper has "
        f"{len(published.ROWS)} schemes.",
        text_columns=2,
    )


def gap(ours: Measured) -> Table:
    def line(xmss: str, lms: str) -> Line:
        ratios = {
            f"{operation} {side}": ratio(cycles(xmss, operation), cycles(lms, operation))
            for operation in OPERATIONS
            for side, cycles in (("paper", published.cycles), ("ours", ours.figure))
        }
        return {"scheme": xmss, **ratios}

    lines = []
    for name in published.HASHES:
        lms, *others = (form.format(name) for form in _FORMS.values())
        lines += [line(xmss, lms) for xmss in others if xmss in published.ROWS]
    return ours.table("Cycles of XMSS divided by those of LMS with the same hash", lines, _SHAPE)


def best_hash(ours: Measured) -> Table:
    def line(title: str, operation: str) -> Line:
        schemes = {shown: _FORMS[title].format(name) for name, shown in published.HASHES.items()}
        complete = sum(scheme in published.ROWS for scheme in schemes.values())

        def fastest(cycles: Figure) -> Cell:
            known = [(n, name) for name, s in schemes.items() if (n := cycles(s, operation))]
            return min(known)[1] if len(known) == complete else None

        own = {name: ours.figure(scheme, operation) for name, scheme in schemes.items()}
        return {
            "scheme": title,
            "operation": operation,
            "fastest here": fastest(ours.figure),
            "fastest in the paper": fastest(published.cycles),
            **{name: ratio(count, own["SHA-256"]) for name, count in own.items()},
        }

    lines = [line(title, operation) for operation in ("keygen", "verify") for title in _FORMS]
    title = "Our cycles with each hash, divided by those with SHA-256"
    return ours.table(title, lines, _SHAPE, text_columns=4)


def chart(ours: Measured, operation: str) -> Bars:
    def series(cycles: Figure) -> dict[str, list[float | None]]:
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
        [
            Panel(
                "",
                list(published.HASHES.values()),
                series(ours.figure),
                theirs,
                [*published.HASHES],
            )
        ],
        behind_label="the paper (silicon)",
    )
