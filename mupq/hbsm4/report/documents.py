"""Writes sections as files: each table in each format, each chart, and two whole documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hbsm4.outputs import Folder
from hbsm4.report import page, plots
from hbsm4.report.section import Section
from hbsm4.report.tables import FORMATS, as_latex, as_markdown, escape_latex, escape_markdown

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


def _draw(sections: Sequence[Section]) -> dict[str, bytes]:
    return {
        f"{name}.{suffix}": plots.draw(chart, suffix)
        for section in sections
        for name, chart in section.drawable.items()
        for suffix in _CHART_FORMATS
    }


def _write(files: dict[str, bytes], sections: Sequence[Section], folder: Folder) -> None:
    """A chart with nothing to show has no file, not even an earlier one."""
    charts = (name for section in sections for name in section.charts)
    folder.write(files, [f"{name}.{suffix}" for name in charts for suffix in _CHART_FORMATS])


def write_report(sections: Sequence[Section], origin: str, path: Path, *, force: bool) -> None:
    files = _draw(sections)
    files[path.name] = page.render(sections, files, origin).encode(errors="replace")
    _write(files, sections, Folder(path.parent, MANIFEST, force=force))


def write_paper(sections: Sequence[Section], path: Path, *, force: bool) -> None:
    texts = {
        f"{name}.{suffix}": FORMATS[kind](table)
        for section in sections
        for name, table in section.tables.items()
        for kind, suffix in _SUFFIXES.items()
    }
    texts["paper.md"] = (
        "\n\n".join(["# hbsm4 beside the publications", *_markdown(sections)]) + "\n"
    )
    texts["paper.tex"] = "\n\n".join([_PREAMBLE, *_latex(sections), "\\end{document}\n"])
    files = {name: text.encode() for name, text in texts.items()}
    folder = Folder(path, MANIFEST, force=force)
    folder.check(files)  # drawing takes some seconds
    _write(files | _draw(sections), sections, folder)


def _markdown(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        yield f"## {escape_markdown(section.title)}"
        yield from map(escape_markdown, section.paragraphs)
        for name, chart in section.drawable.items():
            yield f"![{escape_markdown(chart.title)}]({name}.svg)"
        yield from (as_markdown(table).rstrip() for table in section.tables.values())


def _latex(sections: Sequence[Section]) -> Iterator[str]:
    for section in sections:
        yield rf"\section*{{{escape_latex(section.title)}}}"
        yield from map(escape_latex, section.paragraphs)
        for name in section.drawable:
            yield rf"\begin{{center}}\includegraphics{{{name}.pdf}}\end{{center}}"
        yield from map(as_latex, section.tables.values())
        yield r"\clearpage"
