"""Prints the results of bench as tables."""

import argparse
from fnmatch import fnmatchcase

from hbsm4 import results
from hbsm4.catalog.names import find, no_match, our_name
from hbsm4.catalog.selection import swept
from hbsm4.cli.arguments import add_out
from hbsm4.cli.sources import some_rows
from hbsm4.errors import UsageError
from hbsm4.report import summary
from hbsm4.report.tables import FORMATS, Table
from hbsm4.results.row import COLUMNS, Row


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemes", nargs="*", metavar="SCHEME", help="names or patterns to keep")
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: %(default)s")
    parser.add_argument(
        "--kind",
        action="append",
        choices=summary.KINDS,
        help="only this table; CSV is always one table, with every column",
    )
    add_out(
        parser, results.FOLDER, "a results file, or the folder that bench wrote to", "--results"
    )


def run(args: argparse.Namespace) -> int:
    rows = some_rows(results.locate(args.results))
    if args.schemes:
        kept = {name for word in swept(args.schemes) for name in _matching(word, rows)}
        rows = [row for row in rows if {row.scheme, f"{row.scheme}/{row.implementation}"} & kept]

    if args.format == "csv":
        tables = [_flat(rows)]
    else:
        tables = summary.tables(rows, args.kind or list(summary.KINDS))
    if not tables:
        raise UsageError("these results have no figure of that kind; leave out --kind")
    print("\n".join(map(FORMATS[args.format], tables)), end="")
    return 0


def _matching(word: str, rows: list[Row]) -> set[str]:
    names = {f"{row.scheme}/{row.implementation}" if "/" in word else row.scheme for row in rows}
    pattern = scheme.name if (scheme := find(word)) else our_name(word)
    found = {name for name in names if name == word or fnmatchcase(name.lower(), pattern)}
    if not found:
        raise no_match(word, names)
    return found


def _note(row: Row) -> str:
    notes = (summary.mark_of(summary.name_of(row)), "fixed seed" if row.has_fixed_seed else "")
    return "; ".join(filter(None, notes))


def _flat(rows: list[Row]) -> Table:
    cells = [
        [*(getattr(row, column) for column in (*COLUMNS, "security_bits")), _note(row)]
        for row in rows
    ]
    return Table("Results", [*COLUMNS, "security_bits", "note"], cells)
