"""Keeps generated tables and plots in Markdown pages current.

A region lies between a line `<!-- generated: NAME -->` and a line `<!-- end -->`. NAME is that of a
table or a chart, or a section's name for its notes. `NAME, bare` leaves out a table's heading.
`hbsm4 WORDS` holds the transcript of that command.

A table does not repeat a note that its page already has: one of a section's, or one in the region
`shared notes`, which holds the notes that most of the page's tables have in common.
"""

import difflib
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hbsm4.errors import UsageError
from hbsm4.report import plots
from hbsm4.report.charts import Chart, is_empty
from hbsm4.report.section import Section
from hbsm4.report.tables import as_markdown, escape_markdown

_OPENING = "<!-- generated:"
_REGION = re.compile(
    rf"^({_OPENING} ([^\n]+?) -->\n)(?:(?!{_OPENING}).)*?^(<!-- end -->)$", re.MULTILINE | re.DOTALL
)
_SHARED = "shared notes"
_PLOTS = Path("docs", "plots")


def stale_files(
    root: Path, sections: Sequence[Section], transcript: Callable[[str], str]
) -> dict[Path, bytes]:
    """The pages and plots under root that are out of date, with what they should hold."""
    charts = {name: chart for section in sections for name, chart in section.charts.items()}
    stale: dict[Path, bytes] = {}

    def plot(page: Path, name: str, chart: Chart) -> str:
        if is_empty(chart):
            return f"{escape_markdown(chart.title)}: not measured."
        path = root / _PLOTS / f"{name}.svg"
        # Another Matplotlib draws other bytes, so a plot is judged by the figures behind it.
        if not path.exists() or plots.fingerprint(chart).encode() not in path.read_bytes():
            stale[path] = plots.draw(chart, "svg")
        title = escape_markdown(chart.title.splitlines()[0])
        return f"![{title}]({os.path.relpath(path, page.parent)})"

    def content(page: Path, name: str, texts: Mapping[str, str]) -> str:
        if name.startswith("hbsm4 "):
            return transcript(name.removeprefix("hbsm4 "))
        if name in charts:
            return plot(page, name, charts[name])
        if name not in texts:
            close = difflib.get_close_matches(name, [*texts, *charts], n=1, cutoff=0)
            raise UsageError(f"{page}: no region is named {name!r}; did you mean {close[0]!r}?")
        return texts[name]

    def refreshed(page: Path, text: str) -> str:
        texts = _texts(sections, [region[2] for region in _REGION.finditer(text)])

        def filled(region: re.Match[str]) -> str:
            return f"{region[1]}\n{content(page, region[2], texts).strip()}\n\n{region[3]}"

        new, count = _REGION.subn(filled, text)
        if count != len(re.findall(f"^{_OPENING}", text, re.MULTILINE)):
            raise UsageError(f"{page}: a generated region lacks its line '<!-- end -->'")
        return new

    for page in (root / "README.md", *sorted(root.glob("docs/**/*.md"))):
        old = page.read_text(encoding="utf-8")
        if (new := refreshed(page, old)) != old:
            stale[page] = new.encode()
    return stale


def _texts(sections: Sequence[Section], on_page: Sequence[str]) -> dict[str, str]:
    """By the regions' names, as they read on a page that has those regions."""
    tables = {name: table for section in sections for name, table in section.tables.items()}
    shown = [tables[name] for name in on_page if name in tables]
    counts = Counter(note for table in shown for note in table.notes)
    notes = {section.name: section.paragraphs for section in sections}
    said = {note for name in on_page for note in notes.get(name, ())}
    notes[_SHARED] = [n for n, count in counts.items() if 2 * count > len(shown) and n not in said]
    if _SHARED in on_page:
        said.update(notes[_SHARED])
    texts = {name: "\n\n".join(map(escape_markdown, each)) for name, each in notes.items()}
    for name, table in tables.items():
        texts[name] = as_markdown(replace(table, notes=[n for n in table.notes if n not in said]))
        texts[f"{name}, bare"] = texts[name].partition("\n\n")[2]
    return texts
