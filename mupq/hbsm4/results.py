"""results.csv: one row for each scheme, operation and configuration.

The file is read as people leave it, a spreadsheet's changes included, and columns that they have
added are kept. It is written under a lock and replaced in one step.
"""

import codecs
import csv
import dataclasses
import errno
import io
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from filelock import FileLock

from hbsm4.catalog.selection import natural_order
from hbsm4.errors import UsageError
from hbsm4.files import make_folder, replace_file

FILE_NAME = "results.csv"
FOLDER = Path("benchmarks")
"""Where it is unless a flag says otherwise."""
OPERATIONS = ("keygen", "sign", "verify")
KEM_OPERATIONS = ("keygen", "encaps", "decaps")
_ALL_OPERATIONS = tuple(dict.fromkeys(OPERATIONS + KEM_OPERATIONS))
SOURCES = ("simulated", "board", "instructions", "projected")
WITH_LINE = "+uart"
"""Ends the platform of a row that includes the serial line's time, and an image's sizes."""
FIXED_SEED = {"rng": "none: fixed seed"}
"""The extra cell of a row from a part with no random generator."""
_MAX_FILE_BYTES = 32 << 20  # about 200,000 rows


@dataclass(frozen=True, kw_only=True)
class Row:
    """docs/benchmarks.md defines the columns. None is a figure that the platform cannot give."""

    scheme: str
    implementation: str
    operation: str
    runs: int
    cycles_mean: int
    cycles_min: int
    cycles_max: int
    stack_bytes: int | None
    static_bytes: int | None
    code_bytes: int | None
    hash_calls: int | None
    hashing_percent: float | None
    public_key_bytes: int
    secret_key_bytes: int
    signature_bytes: int
    message_bytes: int
    source: str
    mhz: float | None
    milliseconds: float | None
    platform: str
    compiler: str
    opt: str
    version: str
    extra: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Cells of further columns: FIXED_SEED, and those that the user has added."""

    @property
    def configuration(self) -> tuple[str, str, str, str, float, int]:
        """How a row was measured."""
        return (
            self.platform,
            self.compiler,
            self.opt,
            self.implementation,
            self.mhz or 0,
            self.message_bytes,
        )

    @property
    def has_fixed_seed(self) -> bool:
        return FIXED_SEED.items() <= self.extra.items()

    @property
    def key(self) -> tuple[object, ...]:
        """A new row replaces the one with the same key."""
        return (self.scheme, self.operation, self.configuration)


_TYPES = {column.name: column.type for column in dataclasses.fields(Row) if column.name != "extra"}
COLUMNS = tuple(_TYPES)
_FRACTIONAL = [column for column, kind in _TYPES.items() if kind == float | None]
_CHOICES = {"operation": _ALL_OPERATIONS, "source": SOURCES}
_NO_NUMBER = ("na", "n/a", "#n/a", "nan")  # how R, Excel and NumPy write an empty cell
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def locate(path: Path) -> Path:
    """The results file that a path names: itself, or the one inside it."""
    return path / FILE_NAME if path.is_dir() else path


def load(path: str | Path) -> list[Row]:
    """The rows of a results file, or of a folder's."""
    path = locate(Path(path))
    if not path.exists():
        raise UsageError(f"{path} does not exist; 'hbsm4 bench' writes results")
    with path.open("rb") as file:
        content = file.read(_MAX_FILE_BYTES + 1)
    if len(content) > _MAX_FILE_BYTES:
        raise UsageError(f"{path} is over {_MAX_FILE_BYTES >> 20} MB, and so is no results file")
    try:
        return _parse(_decode(content))
    except (ValueError, csv.Error) as error:
        raise UsageError(f"{path}: {error}; mend the file, or move it away") from None


def prepare(folder: Path) -> Path:
    """Makes sure, before any long run, that its rows can be merged. Returns the file's path."""
    make_folder(folder)
    path = folder / FILE_NAME
    if not os.access(folder, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))
    if path.is_dir():
        raise UsageError(f"{path} is a folder; move it away, or choose another --out")
    if path.exists():
        load(path)
    return path


def merge(path: Path, new: Iterable[Row]) -> None:
    """Adds rows to a file, each in place of the one that it measures again."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        rows = load(path) if path.exists() else []
        places = {row.key: place for place, row in enumerate(rows)}
        for row in new:
            place = places.setdefault(row.key, len(rows))
            if place == len(rows):
                rows.append(row)
            else:
                rows[place] = dataclasses.replace(row, extra={**rows[place].extra, **row.extra})
        replace_file(path, dumps(sorted(rows, key=order)).encode())


def dumps(rows: list[Row]) -> str:
    """The text of a results file."""
    added = list(dict.fromkeys(column for row in rows for column in row.extra))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*COLUMNS, *added])
    for row in rows:
        own = [_format(getattr(row, column)) for column in COLUMNS]
        writer.writerow(own + [row.extra.get(column, "") for column in added])
    return text.getvalue()


def order(row: Row) -> tuple[object, ...]:
    return (row.configuration, natural_order(row.scheme), _ALL_OPERATIONS.index(row.operation))


def _format(value: object) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    if isinstance(value, float):
        return f"{value:.3f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value)


def _decode(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("this is a workbook, which must be saved as CSV")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _parse(text: str) -> list[Row]:
    text = text.rstrip("\x1a")  # old DOS tools end a file with Ctrl-Z
    if not re.search(r"\w", text):
        return []
    # Whatever stands above the header, such as a title or Excel's "sep=;", is no part of the table.
    lines = io.StringIO(text, newline="").readlines()
    above = next((at for at, line in enumerate(lines) if "cycles_mean" in line.lower()), 0)
    separator = max(",;\t|", key=lines[above].count)
    reader = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True)
    titles = next(reader)
    header = _parse_header(titles)

    records = {}
    for cells in reader:
        number = above + reader.line_num
        if any(map(str.strip, cells[len(header) :])):
            raise ValueError(f"line {number}: it has {len(cells)} cells for {len(header)} columns")
        if any(map(str.strip, cells)) and cells != titles:  # joined files repeat their header
            records[number] = dict(zip(header, cells, strict=False))

    point = _decimal_mark(records.values(), separator)
    rows = []
    for number, record in records.items():
        try:
            rows.append(_parse_row(record, point))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return rows


def _parse_header(titles: list[str]) -> list[str]:
    titles = [title.strip() for title in titles]
    header = [title.lower() if title.lower() in _TYPES else title for title in titles]
    for column in COLUMNS:
        if header.count(column) != 1:
            raise ValueError(f"it must have one column {column!r}, and has {header.count(column)}")
    return [
        name if name and name not in header[:place] else f"column {place + 1}"
        for place, name in enumerate(header)
    ]


def _decimal_mark(records: Iterable[dict[str, str]], separator: str) -> str:
    """1,234 and 1.234 can mean two things; a cell such as 96,5 or 5.125,125 tells which."""
    cells = [record.get(column, "").strip() for record in records for column in _FRACTIONAL]
    for mark, other in (".,", ",."):
        certain = rf"[{mark}](\d\d?|\d{{4,}})%?$|([{other}]\d+|\d{{4}}|^0)[{mark}]"
        if any(re.search(certain, cell) for cell in cells):
            return mark
    return "," if separator == ";" and any("," in cell for cell in cells) else "."


def _parse_row(record: dict[str, str], point: str) -> Row:
    values = {
        column: _parse_cell(column, record.pop(column, "").strip(), point) for column in COLUMNS
    }
    extra = {column: cell for column, cell in record.items() if cell}
    return Row(**values, extra=extra)  # type: ignore[arg-type]


def _parse_cell(column: str, cell: str, point: str) -> str | int | float | None:
    kind = _TYPES[column]
    if not cell or (kind not in (str, int) and cell.lower() in _NO_NUMBER):
        if kind in (str, int):
            raise ValueError(f"{column} is empty")
        return None
    if column in _CHOICES:
        if cell.lower() not in _CHOICES[column]:
            raise ValueError(f"{column} is {cell!r}, not one of {', '.join(_CHOICES[column])}")
        return cell.lower()
    if kind is str:
        cell = cell.replace("\N{NO-BREAK SPACE}", " ")  # left by a paste from a web page
        return cell[1:] if cell[0] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
    whole = column not in _FRACTIONAL
    number = _parse_number(cell, whole, point)
    if number is None or (whole and number != int(number)):
        raise ValueError(f"{column} is {cell!r}, not a {'whole ' if whole else ''}number")
    return int(number) if whole else float(number)


def _parse_number(cell: str, whole: bool, point: str) -> Decimal | None:
    """Reads 1234, 1,234, 1.234,5, 1 234 and 1.23E+11, as one locale or another shows them."""
    cell = re.sub(r"[\s'\u2019_]", "", cell).removesuffix("%")
    grouped = re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*([.,]\d+)?", cell)
    if grouped and grouped[1] != (grouped[2] or " ")[0]:
        lone = cell.count(grouped[1]) == 1 and not grouped[2]
        if whole or not lone or grouped[1] != point:
            cell = cell.replace(grouped[1], "")
    cell = cell.replace(",", ".")
    return Decimal(cell) if re.fullmatch(r"\d{1,30}(\.\d*)?([eE][+-]?\d{1,2})?", cell) else None
