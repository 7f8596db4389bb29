"""Measures what a TOML file names and is still missing, and writes a paper's tables, macros and
plots, with what is needed to repeat them. examples/ascon.toml is such a file."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from hbsm4 import paths, results
from hbsm4.cli import _study_file, arguments
from hbsm4.errors import Error
from hbsm4.files import shown
from hbsm4.outputs import Folder, same_as
from hbsm4.report import changes, documents, plots
from hbsm4.report.section import Section
from hbsm4.report.tables import as_text
from hbsm4.results.row import Row, order
from hbsm4.results.text import dumps
from hbsm4.study import record
from hbsm4.study.exhibits import Exhibits
from hbsm4.study.measuring import Findings, measure
from hbsm4.study.plan import Study
from hbsm4.toolchain.processors import available_processors

_MANIFEST, _MACROS = ".hbsm4-study", "macros.tex"
_PREAMBLE = r"""\documentclass{article}
\usepackage{booktabs}
\usepackage{graphicx}
\input{macros}
\begin{document}"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=paths.expanded, metavar="FILE.toml")
    parser.add_argument(
        "--out",
        type=paths.expanded,
        metavar="DIR",
        help=f"the folder to write to; default: {results.FOLDER / 'FILE'}",
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="measure everything again, write nothing, and exit 1 on any difference from DIR",
    )
    arguments.add_threads(parser)
    arguments.add_force(parser)


def run(args: argparse.Namespace) -> int:
    with _study_file.opened(args.file) as study:
        is_parallel = all(setting.rig.target.parallel for setting in study.settings.values())
        workers = (args.jobs or available_processors()) if is_parallel else 1
        path = args.out or results.FOLDER / study.name
        if args.check:
            _check(study, path, workers)
        else:
            _write(study, Folder(path, _MANIFEST, force=args.force), workers)
    return 0


def _texts(study: Study, found: Findings) -> tuple[Section, dict[str, bytes]]:
    exhibits = Exhibits(study, found)
    section = exhibits.section()
    files = documents.texts([section], "study", "A study with hbsm4", _PREAMBLE)
    return section, files | {_MACROS: exhibits.macros().encode()}


def _results(rows: list[Row]) -> dict[str, bytes]:
    return {results.FILE_NAME: dumps(sorted(rows, key=order)).encode()}


def _write(study: Study, folder: Folder, workers: int) -> None:
    names = [results.FILE_NAME, record.FILE_NAME, _MACROS, "study.tex", "study.md"]
    names += [f"{name}.tex" for name in (*study.tables, *study.plots)]
    folder.check(dict.fromkeys([*names, *folder.recorded()]))
    stored = folder.path / results.FILE_NAME
    earlier = results.load(stored) if stored.exists() else []
    found = measure(study, earlier, workers, lambda rows: folder.write(_results(rows)))
    section, files = _texts(study, found)
    files |= _results(found.all_rows) | documents.drawings([section]) | record.files(study, found)
    folder.write(files, obsolete=folder.recorded())
    for table in section.tables.values():
        print(as_text(table))
    total = len(found.rows)
    print(f"Made {total - found.reused} of {total} measurements, and kept {found.reused}.")
    print(f"Wrote {folder.path / 'study.tex'}, {_MACROS}, and files for each table and plot.")


def _stale(path: Path, section: Section, texts: Mapping[str, bytes]) -> Iterator[str]:
    """Another Matplotlib draws other bytes, so a plot is judged by the figures behind it."""
    marks = {
        f"{name}.{suffix}": plots.fingerprint(chart).encode()
        for name, chart in section.drawable.items()
        for suffix in ("pdf", "svg")
    }
    for name in (*texts, *marks):
        if not (path / name).is_file():
            yield f"{name} is missing"
            continue
        content = (path / name).read_bytes()
        if not (same_as(texts[name])(content) if name in texts else marks[name] in content):
            yield f"{name} is not what these figures give"


def _check(study: Study, path: Path, workers: int) -> None:
    recorded, stored = record.read(path), results.load(path)
    found = measure(study, [], workers, lambda _: None)
    differences = [*record.differences(recorded, study, found)]
    if changes.table(stored, found.all_rows, 0).rows:
        differences.append(f"{results.FILE_NAME} has other figures")
    differences += _stale(path, *_texts(study, found))
    for difference in differences:
        print(difference, file=sys.stderr)
    if count := len(differences):
        raise Error(f"{count:,} difference{'s' * (count > 1)} from {shown(path)}")
    print(f"All {len(found.values):,} figures and {len(found.images):,} images are as in {path}.")
