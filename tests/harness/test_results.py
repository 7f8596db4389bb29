"""results.csv: merging, and reading it as people leave it."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import pytest

from hbsm4 import results
from hbsm4.cli import main
from hbsm4.errors import UsageError
from hbsm4.results.row import FIXED_SEED, order
from hbsm4.results.text import dumps
from support.rigs import row

pytestmark = pytest.mark.once

RELEASED = Path(__file__).with_name("format1") / "results.csv"
"""Written by version 0.1.0, with the 23 required columns and rng."""
BUILT = {"kernels": "armv7em/fused_lms_sha256 armv7em/sha256_blocks", "image_sha256": "1e" * 32}
ROWS = [
    row(operation="keygen", cycles_mean=123_000_000_000, **BUILT),
    row(cycles_expected=1_200_000, **BUILT),
    row(
        scheme="xmss-sha256-h10",
        hash_calls=None,
        hashing_percent=None,
        cycles_mean=51_319_009,
        **BUILT,
    ),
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
    "the same file twice": lambda text: text.encode("utf-8-sig") * 2,
    "joined across locales": lambda text: (text + rewritten(text, delimiter=";")).encode(),
    "a title with a column's name": lambda text: ("Sorted by cycles_mean\n" + text).encode(),
    "decimal commas in quotes": lambda text: rewritten(
        text, lambda c: grouped(c, "", ",")
    ).encode(),
    "a point taken for thousands": lambda text: text.replace("2138.292", "2.138.292").encode(),
    "three decimals": lambda text: rewritten(text, lambda c: c + ".000" * c.isdigit()).encode(),
    "three decimal commas": lambda text: rewritten(
        text, lambda c: grouped(c + ".000" * c.isdigit(), ".", ","), delimiter=";"
    ).encode(),
    "a clock with decimals": lambda text: text.replace(",24,", ',"24,000",').encode(),
    "times rounded": lambda text: (
        text.replace("51.44,", "51,").replace("2138.292", "2.14E+03").encode()
    ),
    "a digest in capitals": lambda text: text.replace("1e", "1E").encode(),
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
        {"core": "m3"},
        {"core": "toy"},
        {"mode": "streamed"},
        {"origin": "directory"},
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("note", ["é", "Zoë\u2019s: 5 µs, 3 €", "½¾§©®™" * 200, "\x1b[32mgrün"])
def test_a_note_keeps_its_letters_in_every_encoding(path, encoding, note):
    for padding in ("", "\n"):  # an even number of bytes could also be UTF-16
        path.write_bytes((dumps([row(extra={"Notes": note})]) + padding).encode(encoding))
        results.merge(path, [])
        assert results.load(path)[0].extra == {"Notes": note}


def test_a_name_is_never_a_formula(path):
    results.merge(path, [row(scheme="=1+1")])
    assert "\n'=1+1," in path.read_text()
    assert row(scheme="=1+1") in results.load(path)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.replace(b"1234567", b"many"), "line 3: cycles_mean is 'many'"),
        (lambda data: data.replace(b"1234567", b"1.5"), "not a whole number"),
        (lambda data: data.replace(b"1234567", b"1,234,567"), "line 3: it has 40 cells"),
        (lambda data: data[: data.rindex(b"speed")], "line 4: opt is empty"),
        (lambda data: data[: data.index(b"1200000") + 3], "line 3: it is cut short"),
        (lambda data: data.replace(b",0.1.0", b',"0.1.0', 1), "line 2: a quotation mark"),
        (lambda data: data.replace(b"buffered", b"fast", 1), "line 2: mode is 'fast'"),
        (lambda data: data.replace(b"0.1.0,m4,", b"0.1.0,m 4,", 1), "line 2: core is 'm 4'"),
        (lambda data: data.replace(b"51.44,", b"51440,"), "line 3: .*'51440'.* takes 51.440"),
        (lambda data: data.replace(b"51.44,", b"51.45,"), "line 3: milliseconds is '51.45'"),
        (lambda data: data.replace(b"1234567", b"1300000"), "line 3: .* takes 54.167"),
        (lambda data: data.replace(b",24,", b",168,"), "line 2: .* at 168 MHz"),
        (lambda data: data.replace(b",24,", b",,"), "line 2: .* mhz is empty"),
        (lambda data: data.replace(b",24,", b",24000,"), "line 2: mhz is 24000"),
        (lambda data: data.replace(b",24,", b",0,"), "line 2: mhz is 0"),
        (lambda data: data.replace(b",32,", b",0,"), "line 2: runs is 0"),
        (lambda data: data.replace(b"1500000", b"1100000"), "line 3: .* above its cycles_max"),
        (lambda data: data.replace(b"1000000", b"1300000"), "line 3: .* above its cycles_mean"),
        (lambda data: data + data.replace(b"1004", b"1008"), "lines 2 and 6 .* stack_bytes; del"),
        (lambda data: data + b"x" * 200_000, r"line 5: .* limit \(131072\)"),
        (lambda data: data + b"\n" * (1 << 20), "over 1,048,576 lines"),
        (lambda data: data + b"," * 8_000_000, "over 8,000,000 cells"),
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


@pytest.mark.parametrize("command", ["table --results", "paper --results", "compare results.csv"])
def test_every_command_names_a_conflict(path, command, monkeypatch, capsys):
    monkeypatch.chdir(path.parent)
    Path("joined.csv").write_text(path.read_text() + dumps([row(cycles_mean=1_400_000)]))
    assert main([*command.split(), "joined.csv"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert "joined.csv: lines 3 and 6" in err


def test_a_row_that_contradicts_itself_is_not_saved(path):
    with pytest.raises(UsageError, match=r"a new row .* milliseconds"):
        results.merge(path, [replace(row(), milliseconds=1.0)])
    assert results.load(path) == ROWS


def test_a_shortened_count_still_agrees_with_its_time_after_a_merge(path):
    path.write_text(path.read_text().replace("51319009", "5.13E+07"))
    results.merge(path, [])
    shortened = results.load(path)[2]
    assert (shortened.cycles_mean, shortened.milliseconds) == (51_300_000, 2138.292)


@pytest.mark.parametrize(
    ("saved", "measured", "kept"),
    [
        ("1e" * 32, "1e" * 32, True),
        ("1e" * 32, "2e" * 32, False),
        ("", "", False),
        ("1.23E+63", "1e" * 32, False),
    ],
)
def test_a_figure_that_was_left_out_is_kept_from_the_same_image_alone(path, saved, measured, kept):
    figures = ("stack_bytes", "static_bytes", "code_bytes", "hash_calls", "hashing_percent")
    path.write_text(dumps([row(image_sha256=saved)]))
    again = row(runs=2, image_sha256=measured, **dict.fromkeys(figures))
    expected = [row(runs=2, image_sha256=measured) if kept else again]
    assert results.merge(path, [again]) == expected == results.load(path)


def test_a_fixed_seed_is_not_passed_on_to_a_run_without_one(path):
    results.merge(path, [row(extra={**FIXED_SEED, "who": "me"})])
    assert results.merge(path, [row()])[0].extra == {"who": "me"}


def test_a_fixed_seed_is_known_after_a_change_of_case_and_spaces(path):
    path.write_text(dumps([row(extra={"RNG": "None:\xa0fixed seed "})]), encoding="utf-8")
    assert results.load(path)[0].extra == FIXED_SEED


@pytest.fixture
def released(tmp_path):
    path = tmp_path / "released.csv"
    path.write_bytes(RELEASED.read_bytes())
    return path


def cells(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


def test_a_released_file_keeps_every_cell_and_gains_what_it_proves(released):
    before = cells(released)
    results.merge(released, [])
    after = cells(released)
    assert sorted([each[name] for name in before[0]] for each in after) == sorted(
        [*each.values()] for each in before
    )
    assert {
        (each.scheme, each.platform, each.core, each.mode, each.origin, each.is_ours)
        for each in results.load(released)
    } == {
        ("lms-sha256-h5-w4", "sim", "m4", "", "library", True),
        ("lms-sha256-h10-w4", "sim", "m4", "buffered", "directory", False),
        ("xmss-sha256-h2", "mps2-an386", "m4", "buffered", "", True),
        ("lms-sha256-h10-w4", "mps2-an386", "m4", "buffered", "", False),
        ("xmss-sha256-h2", "sim-stm32l100c", "m3", "streamed", "library", True),
        ("xmss-sha256-h2", "sim-stm32l100c+uart", "m3", "streamed", "library", True),
    }
    assert results.load(released) == sorted(results.load(RELEASED), key=order)


@pytest.mark.parametrize(
    ("scheme", "platform", "new", "replaces"),
    [
        ("lms-sha256-h5-w4", "sim", {}, True),
        ("lms-sha256-h5-w4", "sim", {"mode": "streamed"}, False),
        ("lms-sha256-h5-w4", "sim", {"origin": "directory"}, False),
        ("lms-sha256-h10-w4", "sim", {}, False),
        ("lms-sha256-h10-w4", "sim", {"origin": "directory"}, True),
        ("xmss-sha256-h2", "sim-stm32l100c", {}, False),
        ("xmss-sha256-h2", "sim-stm32l100c", {"mode": "streamed"}, True),
        ("xmss-sha256-h2", "mps2-an386", {}, True),
        ("xmss-sha256-h2", "mps2-an386", {"origin": "directory"}, False),
        ("lms-sha256-h10-w4", "mps2-an386", {}, False),
        ("lms-sha256-h10-w4", "mps2-an386", {"origin": "directory"}, True),
    ],
)
def test_which_new_row_replaces_a_released_one(released, scheme, platform, new, replaces):
    rows = results.load(released)
    (old,) = (
        r for r in rows if (r.scheme, r.platform, r.operation) == (scheme, platform, "verify")
    )
    measured = replace(old, **{"mode": "buffered", "origin": "library", **BUILT, **new})
    results.merge(released, [measured])
    assert set(results.load(released)) == {*rows, measured} - ({old} if replaces else set())


def test_a_users_board_gains_its_core_when_it_is_measured_again(path):
    path.write_text(dumps([row(platform="mine", core="")]))
    assert results.load(path)[0].core == ""
    results.merge(path, [row(platform="mine", core="m3")])
    assert results.load(path) == [row(platform="mine", core="m3")]


USERS = {
    "core": "STM32F407",
    "Mode": "fast",
    "origin": "Alice",
    "kernels": "none",
    "cycles_expected": "900000",
    "image_sha256": "to do",
}


@pytest.mark.parametrize("titles", [*([title] for title in USERS), [*USERS]], ids=str)
def test_a_users_column_with_one_of_our_names_stays_theirs(released, titles):
    header, *lines = released.read_text().splitlines()
    added = ",".join(USERS[title] for title in titles)
    released.write_text("\n".join([",".join([header, *titles]), *(f"{x},{added}" for x in lines)]))
    for _ in range(2):
        rows = results.load(released)
        assert set(rows) == set(results.load(RELEASED))
        assert all(each.extra[f"{t} (added)"] == USERS[t] for each in rows for t in titles)
        results.merge(released, [])


def test_a_users_column_before_ours_of_the_same_name(path):
    header, *lines = path.read_text().splitlines()
    path.write_text("\n".join([f"mode,{header}", *(f"fast,{line}" for line in lines)]))
    assert results.load(path) == ROWS
    assert results.load(path)[0].extra == {"mode (added)": "fast"}


def test_a_released_file_and_a_new_one_may_be_joined(path):
    path.write_text(RELEASED.read_text() + dumps([row(mode="streamed")]))
    assert results.load(path) == [*results.load(RELEASED), row(mode="streamed")]
