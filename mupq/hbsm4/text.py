"""Text as people save it, numbers as they type them, and CSV as we write it."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
"""UTF-16 and UTF-32 count only after a byte-order mark. Latin-1 fits any bytes."""

MAX_NUMBER_LENGTH = 60
_NUMBER = re.compile(r"(\d+[.,]?\d*|\.\d+)([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,_'\u2019 ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def decode(content: bytes) -> str:
    """In the first of the encodings that fits."""
    from charset_normalizer import from_bytes  # slow to import

    # With an empty sample the library does not judge how much the text looks like prose. Hex, a
    # terminal's colours and tables of numbers do not, and it would take some of them for Chinese.
    return str(from_bytes(content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS).best())


def readings(number: str) -> list[Decimal]:
    """What 1234, 1.234,5, 1 234 or 1.23E+11 can mean in one locale or another, the least first.

    1,234 and 1.234 can mean two things. So can 2.138.292, which is also what becomes of 2138.292
    where points part the thousands. The caller knows which of them can be meant.
    """
    if len(number) > MAX_NUMBER_LENGTH:
        return []
    forms = [number]
    if grouped := _GROUPED.fullmatch(number):
        head, mark, tail = number.rpartition(grouped[1])
        forms = [head.replace(mark, "") + mark + tail, number.replace(mark, "")]
    return [Decimal(form.replace(",", ".")) for form in forms if _NUMBER.fullmatch(form)]


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def csv_records(path: Path) -> list[dict[str, Any]]:
    """The lines of a file that we ship. A whole number is an int, and an empty cell is None."""
    return [
        {title: int(cell) if cell.isdecimal() else cell or None for title, cell in line.items()}
        for line in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    ]
