"""CSV as spreadsheets save it, in any locale. Bad input raises ValueError or csv.Error."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

NO_NUMBER = ("na", "n/a", "#n/a", "nan")
"""How R, Excel and NumPy write an empty cell."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Sheet(NamedTuple):
    records: dict[int, dict[str, str]]
    """By the number of its line, each row's cells by column."""
    separator: str


def as_text_cell(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def text_of(cell: str) -> str:
    """Undoes as_text_cell."""
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")  # left by a paste from a web page
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def read(content: bytes, columns: Sequence[str], landmark: str) -> Sheet:
    """The header is the first line with the landmark. It must have each of the columns once."""
    text = _decode(content).rstrip("\x1a")  # old DOS tools end a file with Ctrl-Z
    if not re.search(r"\w", text):
        return Sheet({}, ",")
    # Whatever stands above the header, such as a title or Excel's "sep=;", is no part of the table.
    lines = io.StringIO(text, newline="").readlines()
    above = next((at for at, line in enumerate(lines) if landmark in line.lower()), 0)
    separator = max(",;\t|", key=lines[above].count)
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
    titles = next(reader)
    header = _header(titles, columns)

    records = {}
    for cells in reader:
        number = above + reader.line_num
        if any(map(str.strip, cells[len(header) :])):
            raise ValueError(f"line {number}: it has {len(cells)} cells for {len(header)} columns")
        if any(map(str.strip, cells)) and cells != titles:  # joined files repeat their header
            records[number] = dict(zip(header, cells, strict=False))
    return Sheet(records, separator)


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("this is a workbook, which must be saved as CSV")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _header(titles: list[str], columns: Sequence[str]) -> list[str]:
    titles = [title.strip() for title in titles]
    header = [title.lower() if title.lower() in columns else title for title in titles]
    for column in columns:
        if header.count(column) != 1:
            raise ValueError(f"it must have one column {column!r}, and has {header.count(column)}")
    return [
        name if name and name not in header[:place] else f"column {place + 1}"
        for place, name in enumerate(header)
    ]


def decimal_mark(sheet: Sheet, fractional: Sequence[str]) -> str:
    """1,234 and 1.234 can mean two things; a cell such as 96,5 or 5.125,125 tells which."""
    cells = [
        record.get(column, "").strip() for record in sheet.records.values() for column in fractional
    ]
    for mark, other in (".,", ",."):
        certain = rf"[{mark}](\d\d?|\d{{4,}})%?$|([{other}]\d+|\d{{4}}|^0)[{mark}]"
        if any(re.search(certain, cell) for cell in cells):
            return mark
    return "," if sheet.separator == ";" and any("," in cell for cell in cells) else "."


def number_of(cell: str, whole: bool, point: str) -> Decimal | None:
    """Reads 1234, 1,234, 1.234,5, 1 234 and 1.23E+11, as one locale or another shows them."""
    cell = re.sub(r"[\s'\u2019_]", "", cell).removesuffix("%")
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*([.,]\d+)?", cell)
    if grouped and grouped[1] != (grouped[2] or " ")[0]:
        lone = cell.count(grouped[1]) == 1 and not grouped[2]
        if whole or not lone or grouped[1] != point:
            cell = cell.replace(grouped[1], "")
    cell = cell.replace(",", ".")
    return Decimal(cell) if re.fullmatch(r"\d{1,30}(\.\d*)?([eE][+-]?\d{1,2})?", cell) else None
