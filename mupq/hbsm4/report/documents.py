"""Writes sections as files: each table in each format, each chart, and two whole documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hbsm4.files import make_folder, replace_file
from hbsm4.report import plots
from hbsm4.report.section import Section
from hbsm4.report.tables import FORMATS, as_latex, as_markdown, escape_latex, escape_markdown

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


def write_charts(sections: Sequence[Section], folder: Path) -> dict[str, bytes]:
    """Returns each SVG. A chart with nothing to show has no file, not even an earlier one."""
    drawings = {}
    for section in sections:
        for name, chart in section.charts.items():
            svg, pdf = folder / f"{name}.svg", folder / f"{name}.pdf"
            if name in section.drawable:
                drawings[name] = plots.draw(chart, "svg")
                replace_file(svg, drawings[name])
                replace_file(pdf, plots.draw(chart, "pdf"))
            else:
                svg.unlink(missing_ok=True)
                pdf.unlink(missing_ok=True)
    return drawings


def write_paper(sections: Sequence[Section], folder: Path) -> None:
    make_folder(folder)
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
    for name, text in texts.items():
        replace_file(folder / name, text.encode())
    write_charts(sections, folder)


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
