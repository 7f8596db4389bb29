"""The report as one HTML file that needs nothing else. Whatever is in a cell stays text."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

from hbsm4 import __version__
from hbsm4.report.section import Section
from hbsm4.report.tables import Cell, Table, show


def render(sections: Sequence[Section], drawings: Mapping[str, bytes], origin: str) -> str:
    """drawings are the charts' files, by their names."""
    frame, style, script = (
        files(__name__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    return Template(frame).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        origin=_text(origin),
        version=__version__,
        links="\n".join(f'<a href="#{s.name}">{_text(s.title)}</a>' for s in sections),
        sections="\n".join(piece for section in sections for piece in _section(section, drawings)),
    )


def _text(cell: Cell) -> str:
    return escape(show(cell))


def _section(section: Section, drawings: Mapping[str, bytes]) -> Iterator[str]:
    yield f'<section id="{section.name}"><h2>{_text(section.title)}</h2>'
    if section.missing:
        yield f'<p class="missing">{_text(section.missing)}</p>'
    yield from (f"<p>{_text(note)}</p>" for note in section.notes)
    for name in section.drawable:
        svg = drawings[f"{name}.svg"].decode()
        yield f'<figure id="{name}">{_inline(svg)}</figure>'
    for name, table in section.tables.items():
        yield from _table(name, table)
    yield "</section>"


def _inline(svg: str) -> str:
    """Without its XML prologue, and without the numbered ids that every drawing has."""
    return re.sub(r'<g id="[\w.]+_\d+">', "<g>", svg[svg.index("<svg") :])


def _table(name: str, table: Table) -> Iterator[str]:
    def line(cells: Sequence[Cell], form: str) -> str:
        sides = (' class="text"' * (place < table.text_columns) for place in range(len(cells)))
        return f"<tr>{''.join(map(form.format, sides, map(_text, cells)))}</tr>"

    yield f'<article id="{name}"><h3>{_text(table.title)} <small></small></h3>'
    yield '<div class="scroll"><table><thead>'
    yield line(table.header, '<th scope="col"{}><button type="button">{}</button></th>')
    yield "</thead><tbody>"
    yield from (line(cells, "<td{}>{}</td>") for cells in table.rows)
    yield "</tbody></table></div>"
    yield f'<p class="note">{" ".join(map(_text, table.notes))}</p></article>'
