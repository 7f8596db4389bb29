"""The flags that paper and report share: which results they read, and where they write."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hbsm4 import paths, results
from hbsm4.cli.arguments import add_force, add_out
from hbsm4.errors import UsageError
from hbsm4.report.section import Section
from hbsm4.results import shipped
from hbsm4.results.row import Row

_SHIPPED = "the results that ship with hbsm4"


def add_flags(parser: argparse.ArgumentParser, folder: str) -> None:
    add_out(parser, results.FOLDER / folder, "the folder to write to")
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--results",
        type=paths.expanded,
        metavar="PATH",
        help="a results file or its folder; default: the one in DIR, or else in "
        f"{results.FOLDER}, or else the shipped one",
    )
    group.add_argument("--shipped", action="store_true", help="the results that come with hbsm4")
    add_force(parser)


def some_rows(path: Path, cure: str = "'hbsm4 bench' writes them") -> list[Row]:
    if rows := results.load(path):
        return rows
    raise UsageError(f"{path} has no results; {cure}")


def chosen_rows(args: argparse.Namespace) -> tuple[list[Row], str]:
    """The rows, and where they are from in words."""
    usual = (folder / results.FILE_NAME for folder in (args.out, results.FOLDER))
    path = args.results or next((path for path in usual if path.exists()), None)
    if args.shipped or path is None:
        return results.load(shipped.RESULTS), _SHIPPED
    return some_rows(path, "run 'hbsm4 bench', or add --shipped"), str(results.locate(path))


def tell(sections: Sequence[Section], origin: str) -> None:
    """Says which results were read, and what they lack."""
    print(f"Read {origin}.")
    for section in sections:
        if section.missing:
            print(f"{section.title}: {section.missing}")
    if origin != _SHIPPED and any(section.missing for section in sections):
        print(f"Or add --shipped, for {_SHIPPED}.")
