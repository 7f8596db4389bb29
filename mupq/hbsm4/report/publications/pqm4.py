"""pqm4's implementations as we measure them, beside pqm4's own table."""

from collections.abc import Sequence

from hbsm4.paths import DATA
from hbsm4.report import summary
from hbsm4.report.section import Section, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import OPERATIONS, Row
from hbsm4.text import csv_records

PUBLISHED = {
    (line["scheme"], line["implementation"]): line
    for line in csv_records(DATA / "pqm4-published.csv")
}
_NOTES = (
    "pqm4's figures are from its benchmarks.csv at commit cc2c1b9, by Kannwischer, Petri, "
    "Rijneveld, Schwabe and Stoffelen. They were measured on the NUCLEO-L4R5ZI, on pqm4's own "
    "hashes, and each with the compiler and the source of the day on which it was added.",
    "A ratio is our figure divided by pqm4's. Unless a note names other hashes, ours are on "
    "hbsm4's, so a ratio is not the simulator's error. Where signing or key generation takes a "
    "random number of attempts, a mean over a few calls is a rough one.",
)
_KEM_NOTE = "For a KEM, sign is encapsulation and verify is decapsulation."


def section(rows: Sequence[Row]) -> Section:
    """It has no tables unless some of those implementations were measured."""
    theirs = [
        row
        for row in rows
        if (row.scheme, row.implementation) in PUBLISHED and row.mhz and not row.is_ours
    ]
    places = {name: place for place, name in enumerate(PUBLISHED)}
    theirs.sort(key=lambda row: places[row.scheme, row.implementation])
    tables = {
        "pqm4-cycles": _table("Mean cycles", theirs, "cycles_mean", "cycles"),
        "pqm4-stack": _table("Stack in bytes", theirs, "stack_bytes", "stack"),
    }
    return Section("pqm4", "pqm4's implementations", _NOTES, tables if theirs else {})


def _table(title: str, rows: Sequence[Row], figure: str, published: str) -> Table:
    """Each line names its platform, and the note that says the rest of how it was measured."""
    numbers, notes = summary.numbered_settings(rows)
    has_runs, lines = figure == "cycles_mean", []
    for line in summary.lines_of(rows):
        first = next(iter(line.values()))
        theirs = PUBLISHED[first.scheme, first.implementation]
        cells: list[Cell] = [summary.name_of(first)]
        cells.append(f"{first.platform} [{numbers[summary.setting(first)]}]")
        cells += [first.runs] * has_runs
        for operation in OPERATIONS:
            own = getattr(line.get(operation), figure, None)
            other = theirs[f"{operation}_{published}"]
            cells += [own, other, ratio(own, other)]
        lines.append(cells)
    header = ["implementation", "platform", *["runs"] * has_runs]
    header += (name for op in OPERATIONS for name in (op, f"pqm4's {op}", f"{op} ratio"))
    return Table(title, header, lines, [*notes, _KEM_NOTE], text_columns=2)
