"""hbsm4 compare."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import pytest

from hbsm4 import results
from hbsm4.cli import main

pytestmark = pytest.mark.once

LMS, XMSS = "lms-sha256-h10-w4", "xmss-sha256-h10"


@pytest.fixture
def compare(saved, capsys):
    def run(old, new, *flags):
        assert main(["compare", saved(old, "a.csv"), saved(new, "b.csv"), *flags]) == 0
        output = capsys.readouterr().out
        return list(csv.reader(io.StringIO(output)))[1:] if "csv" in flags else output

    return run


def test_changes_and_lone_rows(compare, row):
    spread = {"cycles_min": 500, "cycles_max": 2000}
    old = [row(LMS, "verify", cycles_mean=1000, **spread), row(LMS, "sign"), row(XMSS, "verify")]
    new = [
        row(XMSS, "keygen"),
        row(LMS, "sign"),
        row(LMS, "verify", cycles_mean=750, stack_bytes=804, **spread),
    ]
    assert compare(old, new, "--format", "csv") == [
        [LMS, "verify", "cycles_mean", "1000", "750", "-25.0"],
        [LMS, "verify", "stack_bytes", "800", "804", "0.5"],
        [XMSS, "verify", "only in A", "", "", ""],
        [XMSS, "keygen", "only in B", "", "", ""],
    ]
    text = compare(old, new, "--threshold", "1%")
    assert "stack_bytes" not in text
    assert "1 changed, 1 unchanged, 1 only in A, 1 only in B" in text and "-13.4%" in text


def test_rows_pair_across_compilers_but_keep_their_builds(compare, row):
    def rows(compiler, size):
        return [
            row(LMS, "verify", compiler=compiler),
            row(LMS, "verify", compiler=compiler, opt="size", code_bytes=size),
        ]

    old, new = rows("gcc 12.2.1", 2000), rows("gcc 14.1.0", 1800)[::-1]
    assert compare(old, new, "--format", "csv") == [
        [LMS, "verify", "size", "code_bytes", "2000", "1800", "-10.0"]
    ]
    assert "in 2 of them: A has compiler gcc 12.2.1 and B has compiler gcc 14.1.0" in compare(
        old, new
    )


@pytest.mark.parametrize(
    ("separator", "encoding", "number"),
    [
        (",", "utf-8-sig", lambda text: f"{float(text):.5E}" if len(text) > 11 else text),
        (",", "utf-8", lambda text: f"{int(text):,}" if text.isdigit() else text),
        (";", "cp1252", lambda text: text.replace(".", ",")),
        ("\t", "utf-16", str),
    ],
)
def test_a_spreadsheet_changes_nothing(saved, row, tmp_path, capsys, separator, encoding, number):
    original = saved([row(LMS, "keygen", cycles_mean=124_246_229_161), row(XMSS, "verify")])
    header, *lines = csv.reader(io.StringIO(Path(original).read_text()))
    copy = tmp_path / "copy.csv"
    with copy.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow([*header, "remark"])
        for cells in reversed(lines):
            cells = [cell.replace(" ", "\N{NO-BREAK SPACE}") for cell in cells]
            writer.writerow(
                [*(number(c) if c[:1].isdigit() and c != "0.1.0" else c for c in cells), "ok"]
            )
    assert main(["compare", original, str(copy)]) == 0
    assert capsys.readouterr().out == "Rows: 0 changed, 2 unchanged.\n"


def test_one_cycle_in_a_long_count_is_a_change(compare, row):
    old, new = ([row(LMS, "keygen", cycles_mean=124_246_229_161 + more)] for more in (0, 1))
    assert "1 changed" in compare(old, new)


def test_a_kem_s_operations(compare, row):
    old = replace(row(LMS, "verify"), scheme="ml-kem-512", operation="encaps")
    assert "1 changed" in compare([old], [replace(old, stack_bytes=1)])


def test_a_name_stays_text(compare, row):
    old = [row(LMS, "verify")]
    new = [row(LMS, "verify", scheme=r"=cmd|'a'!A1 \input{x}")]
    assert compare(old, new, "--format", "csv")[1][0].startswith("'=cmd")
    assert r"\input" not in compare(old, new, "--format", "latex")


def test_unusable_files_get_one_line(saved, row, capsys):
    good = saved([row(LMS, "verify")])
    twice = saved([row(LMS, "verify"), row(LMS, "verify", runs=1)], "twice.csv")
    for path, cause in ((twice, "two different rows"), (saved([], "none.csv"), "has no results")):
        assert main(["compare", good, path]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert path in line and cause in line


def test_rows_pair_with_their_own_mode_and_origin(compare, row):
    def rows(compiler):
        return [
            row(LMS, "verify", compiler=compiler, stack_bytes=1),
            row(LMS, "verify", compiler=compiler, stack_bytes=2, mode="streamed"),
            row(LMS, "verify", compiler=compiler, stack_bytes=3, origin="directory"),
        ]

    old, new = rows("gcc 12.2.1"), rows("gcc 14.1.0")
    assert "0 changed, 3 unchanged." in compare(old, new[::-1])
    assert "A has mode buffered and B has mode streamed" in compare(old[:1], old[1:2])
    assert "A has origin library and B has origin directory" in compare(old[:1], old[2:])
    assert "A has core m4 and B has core m3" in compare(old[:1], [replace(old[0], core="m3")])


def test_other_kernels_and_another_image_are_reported(compare, row):
    old = [row(LMS, "verify", kernels="armv7em/sha256_blocks", image_sha256="a" * 64)]
    new = [row(LMS, "verify", kernels="none", image_sha256="b" * 64)]
    assert compare(old, new, "--format", "csv") == [
        [LMS, "verify", "kernels", "armv7em/sha256_blocks", "none", ""]
    ]
    assert "The image differs in 1 " in compare(old, new)
    mangled = [replace(old[0], image_sha256="1.23E+63")]
    assert compare(old, mangled) == "Rows: 0 changed, 1 unchanged.\n"


def test_the_overall_ratio_takes_expected_cycles_where_both_rows_have_them(compare, row):
    old = [row(LMS, "verify", cycles_mean=1000, cycles_expected=1000)]
    new = [row(LMS, "verify", cycles_mean=1030, cycles_expected=900)]
    assert "changed by -10.0%" in compare(old, new)
    assert "changed by +3.0%" in compare([replace(old[0], cycles_expected=None)], new)


def test_a_released_file_pairs_with_a_new_one(saved, capsys):
    released = Path(__file__).parents[1] / "harness" / "format1"
    recorded = {"kernels": "none", "cycles_expected": 1, "image_sha256": "a" * 64}
    new = [
        replace(old, mode=old.configuration.mode, origin=old.configuration.origin, **recorded)
        for old in results.load(released)
    ]
    assert main(["compare", str(released), saved(new)]) == 0
    assert capsys.readouterr().out == f"Rows: 0 changed, {len(new)} unchanged.\n"


@pytest.fixture
def gate(saved, capsys):
    def run(old, new, percent, *flags):
        files = saved(old, "a.csv"), saved(new, "b.csv")
        status = main(["compare", *files, "--fail-above", percent, *flags])
        complaints = capsys.readouterr().err.splitlines()
        assert status == bool(complaints)
        return [line.removeprefix(f"hbsm4: {LMS} verify") for line in complaints]

    return run


@pytest.mark.parametrize(
    "figure", ["cycles_max", "stack_bytes", "code_bytes", "static_bytes", "heap_bytes"]
)
def test_the_gate_fails_only_above_its_limit(gate, row, figure):
    def rows(value):
        return [row(LMS, "verify", cycles_mean=9, cycles_min=9, **{figure: value})]

    assert gate(rows(1000), rows(1007), "0.7") == gate(rows(1000), rows(10), "0") == []
    grew = [f": {figure} grew from 1,000 to 1,008, by 0.8%"]
    assert gate(rows(1000), rows(1008), "0,7%", "--threshold", "5") == grew
    assert gate(rows(10**8 + 1), rows(10**8 + 2), "0")


def test_the_gate_notices_what_is_gone_and_what_grew_from_nothing(gate, row):
    def rows(**cells):
        return [row(LMS, "verify", **{"heap_bytes": 0, **cells})]

    assert gate(rows(), rows(heap_bytes=8), "500") == [": heap_bytes grew from 0 to 8"]
    assert gate(rows(), rows(stack_bytes=None), "1") == [": stack_bytes is gone"]
    assert gate(rows(), [row(LMS, "sign")], "1") == [": the row is gone"]
    assert gate(rows(), rows(platform="sim-nucleo-l4r5zi"), "1") == [
        ": the row of sim is gone, and B has one of sim-nucleo-l4r5zi"
    ]
    harmless = rows(runs=999, hashing_percent=99.9, label="after", platform="sim-stm32f4discovery")
    assert gate(rows(), [*harmless, row(XMSS, "sign")], "0") == []


def test_flags_and_seeds_that_differ_are_named(compare, row):
    text = compare([row(LMS, "verify")], [row(LMS, "verify", cflags="-O1", seed=3)])
    assert "A has cflags none, seed 0 and B has cflags -O1, seed 3" in text
