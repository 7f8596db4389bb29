"""The generated parts of the docs."""

import dataclasses

import pytest

import refresh
from hbsm4.errors import UsageError
from hbsm4.report import regions
from hbsm4.report.publications import lms_vs_xmss, peers

pytestmark = pytest.mark.once

PAGE = """Before.
<!-- generated: headline, bare -->
old
<!-- end -->
Between.
<!-- generated: headline-plot -->
<!-- end -->
After.
"""


def stale(root, rows):
    return regions.stale_files(root, [peers.section(rows)], refresh.transcript)


def test_the_docs_show_the_shipped_results():
    refresh.write_docs(check=True)


def test_a_changed_figure_makes_table_and_plot_stale(tmp_path, row):
    readme, plot = tmp_path / "README.md", tmp_path / "docs" / "plots" / "headline-plot.svg"
    readme.write_text(PAGE)
    plot.parent.mkdir(parents=True)
    measured = row("lms-sha256-h10-w4", "verify", cycles_mean=770_000)
    for path, content in stale(tmp_path, [measured]).items():
        path.write_bytes(content)

    text = readme.read_text()
    assert text.startswith("Before.\n") and "\nBetween.\n" in text and text.endswith("\nAfter.\n")
    assert "0.77 |" in text and "2.00 |" in text and "(docs/plots/headline-plot.svg)" in text
    assert "old" not in text and "###" not in text
    assert not stale(tmp_path, [measured])
    assert set(stale(tmp_path, [dataclasses.replace(measured, cycles_mean=800_000)])) == {
        readme,
        plot,
    }


@pytest.mark.parametrize(("above", "times"), [([], 3), (["shared notes"], 1)])
def test_a_page_prints_a_shared_note_once_and_keeps_one_that_differs(
    tmp_path, all_rows, row, above, times
):
    rows = [*all_rows, row("lms-sha256-h10-w4", "verify", opt="size")]
    names = [*above, "lms-vs-xmss", "table-04", "table-06", "table-09", "peers-size"]
    readme = tmp_path / "README.md"
    readme.write_text("".join(f"<!-- generated: {name} -->\n<!-- end -->\n" for name in names))
    sections = [peers.section(rows), lms_vs_xmss.section(rows)]
    text = regions.stale_files(tmp_path, sections, refresh.transcript)[readme].decode()
    assert text.count("-o speed") == times
    assert text.count("Each ratio is the paper's") == 1
    assert "Ours: Simulated" in text.partition("The smallest verifiers")[2]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (PAGE.replace("headline, bare", "headlin"), "did you mean 'headline'"),
        (PAGE.replace("<!-- end -->\n", "", 1), "lacks its line"),
    ],
)
def test_a_broken_region_is_refused(tmp_path, page, cause):
    (tmp_path / "README.md").write_text(page)
    with pytest.raises(UsageError, match=cause):
        stale(tmp_path, [])
