"""results.csv: merging, and reading it as people leave it."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hbsm4 import results
from hbsm4.errors import UsageError
from support.rigs import row

ROWS = [
    row(operation="keygen", cycles_mean=123_000_000_000, milliseconds=5125.125),
    row(milliseconds=1.234),
    row(scheme="xmss-sha256-h10", hash_calls=None, hashing_percent=None, milliseconds=2000.0),
]


@pytest.fixture
def path(tmp_path):
    results.merge(tmp_path / "results.csv", ROWS)
    return tmp_path / "results.csv"


def rewritten(text, cell=str, line=list, **dialect):
    out = io.StringIO()
    lines = csv.reader(io.StringIO(text))
    csv.writer(out, **dialect).writerows(line([cell(each) for each in cells]) for cells in lines)
    return out.getvalue()


def grouped(cell, thousands=",", point="."):
    if not re.fullmatch(r"\d+(\.\d+)?", cell):
        return cell
    whole, _, fraction = cell.partition(".")
    return f"{int(whole):,}".replace(",", thousands) + (point + fraction if fraction else "")


SAVES = {
    "crlf and a mark": lambda text: rewritten(text).encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "unicode text": lambda text: rewritten(text, delimiter="\t").encode("utf-16"),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL).encode(),
    "thousands": lambda text: rewritten(text, grouped).encode(),
    "german": lambda text: rewritten(text, lambda c: grouped(c, ".", ","), delimiter=";").encode(),
    "french": lambda text: rewritten(text, lambda c: grouped(c, "\xa0", ","), delimiter=";").encode(
        "cp1252"
    ),
    "sep line": lambda text: ("sep=;\r\n" + rewritten(text, delimiter=";")).encode(),
    "scientific": lambda text: text.replace("123000000000", "1.23E+11").encode(),
    "columns moved": lambda text: rewritten(text, line=lambda cells: cells[::-1]).encode(),
    "empty cells": lambda text: ("\n,,,\n" + text.replace("\n", ",,\n,,,\n")).encode(),
    "from R": lambda text: rewritten(text, lambda cell: cell or "NA").encode(),
    "two files joined": lambda text: (text.partition("\n")[0] + "\n" + text).encode(),
    "title": lambda text: ("My results,,\n\n" + text).encode(),
    "spaces and capitals": lambda text: text.replace(",", " , ").replace("sch", "Sch").encode(),
}


@pytest.mark.parametrize("save", SAVES)
def test_a_file_saved_by_a_spreadsheet_reads_the_same(path, save):
    clean = path.read_bytes()
    path.write_bytes(SAVES[save](clean.decode()))
    assert results.load(str(path)) == ROWS
    results.merge(path, [])
    assert path.read_bytes() == clean


@pytest.mark.parametrize(
    "other",
    [
        {"opt": "size"},
        {"implementation": "portable"},
        {"compiler": "clang 22.1.8"},
        {"platform": "sim-stm32l100c"},
        {"mhz": 168.0},
        {"message_bytes": 0},
    ],
)
def test_a_new_row_replaces_only_the_one_it_measures_again(path, other):
    again, apart = row(cycles_mean=7, runs=2, version="9"), row(**other)
    results.merge(path, [again, apart])
    rows = results.load(path)
    assert len(rows) == 4
    assert all(each in rows for each in (ROWS[0], again, ROWS[2], apart))


def test_a_column_that_the_user_added_survives(path):
    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([f"{header},Notes", *(f'{line},"a, b"' for line in lines)]))
    results.merge(path, [row(cycles_mean=7)])
    assert [each.extra for each in results.load(path)] == [{"Notes": "a, b"}] * 3


def test_a_name_is_never_a_formula(path):
    results.merge(path, [row(scheme="=1+1")])
    assert "\n'=1+1," in path.read_text()
    assert row(scheme="=1+1") in results.load(path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.replace(b"1234567", b"many"), "line 3: cycles_mean is 'many'"),
        (lambda data: data.replace(b"1234567", b"1.5"), "not a whole number"),
        (lambda data: data.replace(b"1234567", b"1,234,567"), "line 3: it has 25 cells"),
        (lambda data: data[:-30], "line 4: .* is empty"),
        (lambda data: data.replace(b"opt,", b"", 1), "one column 'opt'"),
        (lambda data: b"PK\x03\x04" + data, "workbook"),
        (lambda data: b"a shopping list\n", "one column 'scheme'"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone(path, damage, cause):
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(UsageError, match=f"results.csv: .*{cause}"):
        results.merge(path, [row(opt="size")])
    assert path.read_bytes() == damaged


def test_an_interrupt_while_writing_leaves_the_old_file(path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        results.merge(path, [row(opt="size")])
    assert results.load(path) == ROWS
    assert {each.name for each in path.parent.iterdir()} <= {path.name, f".{path.name}.lock"}


def test_writers_at_once_lose_nothing(path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda size: results.merge(path, [row(message_bytes=size)]), range(24)))
    assert len(results.load(path)) == len(ROWS) + 24
