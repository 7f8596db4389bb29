"""A table, and its text in each format. Whatever is in a cell stays text in all of them."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

from hbsm4.results.spreadsheet import as_text_cell
from hbsm4.text import csv_text

Cell = str | int | float | None
"""Numbers get thousands separators, except in CSV. None is an empty cell."""

FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
"""LaTeX that shrinks its argument to the line, and never enlarges it."""

_WIDEST_PADDING = 200  # one huge cell must not make every line as long
_LATEX_ROWS_PER_PAGE = 40
_LATEX_SPECIALS = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # would be arguments of \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    text_columns: int = 1
    """So many columns are aligned left, and the rest right."""
    legend: Sequence[str] = ()
    """Further notes, which are too many to repeat on each page."""
    groups: Sequence[str] = ()
    """A heading above each column's own. Neighbours with the same one share it."""
    best: Collection[tuple[int, int]] = ()
    """The row and the column of each cell that is marked."""
    source: str = ""
    """How its figures were got, such as "simulated", for CSV, which has no notes."""
    label: str = ""
    """For LaTeX's \\ref. Such a table is set for a paper: see as_latex."""

    @property
    def titles(self) -> list[str]:
        """Of the columns, each with its group."""
        pairs = zip_longest(self.groups, self.header, fillvalue="")
        return [f"{group}: {title}" if group else title for group, title in pairs]


def show(cell: Cell) -> str:
    """A cell as people read it, on one line."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return re.sub(r"[\x00-\x1f\x7f]", " ", cell)
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"


def escape_markdown(text: str) -> str:
    # An underscore inside a word, as in sha256_192, has no meaning.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def escape_latex(text: str) -> str:
    escaped = "".join(_LATEX_SPECIALS.get(character, character) for character in text)
    return re.sub("-(?=-)", "-{}", escaped)  # two hyphens would become a dash


def _aligned(table: Table, escape: Callable[[str], str], bold: str = "%s") -> list[list[str]]:
    """The header and the rows, with each column's cells padded to one width."""
    lines = [[escape(show(cell)) for cell in line] for line in (table.titles, *table.rows)]
    for row, column in table.best:
        lines[row + 1][column] = bold % lines[row + 1][column]
    widths = [min(max(3, *map(len, cells)), _WIDEST_PADDING) for cells in zip(*lines, strict=True)]
    return [
        [
            cell.ljust(width) if place < table.text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        for line in lines
    ]


def as_text(table: Table) -> str:
    header, *rows = _aligned(table, str)
    rule = ["-" * len(title) for title in header]
    body = ["  ".join(line).rstrip() for line in (header, rule, *rows)]
    return "\n".join([show(table.title), "", *body, *map(show, (*table.notes, *table.legend)), ""])


def as_markdown(table: Table) -> str:
    header, *rows = _aligned(table, escape_markdown, "**%s**")
    rule = [
        "-" * (len(title) - 1) + ("-" if place < table.text_columns else ":")
        for place, title in enumerate(header)
    ]
    body = "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *rows))
    notes = [escape_markdown(show(note)) for note in (*table.notes, *table.legend)]
    return "\n\n".join([f"### {escape_markdown(show(table.title))}", body, *notes]) + "\n"


def _latex_groups(groups: Sequence[str]) -> Iterator[str]:
    cells, rules, first = [], [], 1
    for group, columns in groupby(groups):
        count = len([*columns])
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escape_latex(show(group))}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + count - 1}}}"] * bool(group)
        first += count
    if rules:
        yield " & ".join(cells) + r" \\"
        yield " ".join(rules)


def as_latex(table: Table) -> str:
    """Floats that need the booktabs package; a long table becomes several.

    One with a label needs graphicx too. It has its notes below it, and shrinks if it is too wide.
    """
    cells = _aligned(replace(table, groups=()), escape_latex, r"\textbf{%s}")
    header, *rows = [" & ".join(line) + r" \\" for line in cells]
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    lines = []
    for first in range(0, max(len(rows), 1), _LATEX_ROWS_PER_PAGE):
        title = table.title.removesuffix(".") + (" (continued)." if first else ".")
        title, *notes = (
            escape_latex(show(text))
            for text in (title, *table.notes, *(() if first else table.legend))
        )
        tabular = [
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", *_latex_groups(table.groups)),
            *(header, r"\midrule", *rows[first : first + _LATEX_ROWS_PER_PAGE]),
            *(r"\bottomrule", r"\end{tabular}"),
        ]
        lines += [r"\begin{table}[htbp]", r"\centering\scriptsize"]
        if table.label:
            lines += [rf"\caption{{{title}}}", *[rf"\label{{{table.label}}}"] * (not first)]
            lines += [r"\footnotesize\setlength{\tabcolsep}{4pt}", f"{FIT}{{%", *tabular, "}"]
            lines.append(rf"\par\smallskip{{\scriptsize\raggedright {' '.join(notes)}\par}}")
        else:
            lines += [rf"\caption{{{' '.join([title, *notes])}}}", *tabular]
        lines += [r"\end{table}", ""]
    return "\n".join(lines)


def as_csv(table: Table) -> str:
    """The header and rows alone: what a title or a note says must also be in a column."""
    titles = table.titles
    lines: list[list[Cell]] = [[*titles], *map(list, table.rows)]
    for number, line in enumerate(lines, -1):
        if table.best:
            won = (title for place, title in enumerate(titles) if (number, place) in table.best)
            line.append("best in" if number < 0 else "; ".join(won))
        if table.source:
            line.append("source" if number < 0 else table.source)
    return csv_text(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
    )


FORMATS: dict[str, Callable[[Table], str]] = {
    "text": as_text,
    "md": as_markdown,
    "latex": as_latex,
    "csv": as_csv,
}
