"""Sections as files: each table in each format, each chart, and two whole documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hbsm4.outputs import Folder
from hbsm4.report import page, plots
from hbsm4.report.charts import Chart, for_pgfplots
from hbsm4.report.section import Section
from hbsm4.report.tables import (
    FIT,
    FORMATS,
    as_latex,
    as_markdown,
    escape_latex,
    escape_markdown,
    show,
)

MANIFEST = ".hbsm4-documents"
"""One record serves the paper and the report, which share their charts."""

_CHART_FORMATS = ("svg", "pdf")
_SUFFIXES = {"csv": "csv", "md": "md", "latex": "tex"}
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\usepackage[labelformat=empty,font=small]{caption}
\setlength{\tabcolsep}{4pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}"""


def drawings(sections: Sequence[Section]) -> dict[str, bytes]:
    return {
        f"{name}.{suffix}": plots.draw(chart, suffix)
        for section in sections
        for name, chart in section.drawable.items()
        for suffix in _CHART_FORMATS
    }


def _write(files: dict[str, bytes], sections: Sequence[Section], folder: Folder) -> None:
    """A chart with nothing to show has no file, not even an earlier one."""
    charts = (name for section in sections for name in section.charts)
    folder.write(
        files, [f"{name}.{suffix}" for name in charts for suffix in (*_CHART_FORMATS, "dat")]
    )


def write_report(sections: Sequence[Section], origin: str, path: Path, *, force: bool) -> None:
    files = drawings(sections)
    files[path.name] = page.render(sections, files, origin).encode(errors="replace")
    _write(files, sections, Folder(path.parent, MANIFEST, force=force))


def texts(sections: Sequence[Section], stem: str, title: str, preamble: str) -> dict[str, bytes]:
    """All files but the drawings. The stem names the two whole documents."""
    files = {
        f"{name}.{suffix}": FORMATS[kind](table)
        for section in sections
        for name, table in section.tables.items()
        for kind, suffix in _SUFFIXES.items()
    }
    for name, chart in (pair for section in sections for pair in section.drawable.items()):
        files[f"{name}.dat"] = for_pgfplots(chart)
        if chart.label:
            files[f"{name}.tex"] = _figure(name, chart)
    files[f"{stem}.md"] = "\n\n".join([f"# {title}", *_markdown(sections)]) + "\n"
    files[f"{stem}.tex"] = "\n\n".join([preamble, *_latex(sections), "\\end{document}\n"])
    return {name: text.encode() for name, text in files.items()}


def write_paper(sections: Sequence[Section], path: Path, *, force: bool) -> None:
    files = texts(sections, "paper", "hbsm4 beside the publications", _PREAMBLE)
    folder = Folder(path, MANIFEST, force=force)
    folder.check(files)  # drawing takes some seconds
    _write(files | drawings(sections), sections, folder)


def _markdown(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        yield f"## {escape_markdown(show(section.title))}"
        yield from map(escape_markdown, section.paragraphs)
        for name, chart in section.drawable.items():
            yield f"![{escape_markdown(show(chart.title))}]({name}.svg)"
        yield from (as_markdown(table).rstrip() for table in section.tables.values())


def _figure(name: str, chart: Chart) -> str:
    picture = rf"\includegraphics{{{name}.pdf}}"
    if not chart.label:
        return rf"\begin{{center}}{picture}\end{{center}}"
    kind = "figure*" if chart.width == "page" else "figure"
    caption = escape_latex(show(chart.title))
    lines = [rf"\begin{{{kind}}}[tbp]", r"\centering", f"{FIT}{{{picture}}}"]
    lines += [rf"\caption{{{caption}}}", rf"\label{{{chart.label}}}", rf"\end{{{kind}}}", ""]
    return "\n".join(lines)


def _latex(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        yield rf"\section*{{{escape_latex(show(section.title))}}}"
        yield from map(escape_latex, section.paragraphs)
        yield from (_figure(name, chart) for name, chart in section.drawable.items())
        yield from map(as_latex, section.tables.values())
        yield r"\clearpage"
