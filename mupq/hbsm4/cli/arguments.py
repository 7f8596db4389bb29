"""The kinds of argument that several commands take. It imports nothing slow."""

import argparse
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hbsm4 import paths
from hbsm4.cli import quantities
from hbsm4.errors import UsageError

Value = TypeVar("Value")
_MAX_THREADS = 1024


def typed(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """An argparse type that keeps the words of the parser's ValueError."""

    def convert(text: str) -> Value:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """An argparse type."""

    def parse(text: str) -> int:
        with suppress(ValueError):
            if least <= (number := quantities.index(text)) <= most:
                return number
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from {least} to {most:,}")

    return parse


timeout_seconds = whole_number(1, 1_000_000)


def add_out(group: argparse._ActionsContainer, default: Path, what: str, *aliases: str) -> None:
    """The folder that a command writes to, or with --results as an alias, reads from."""
    text = f"{what}; default: %(default)s"
    group.add_argument(
        *aliases, "--out", type=paths.expanded, default=default, metavar="DIR", help=text
    )


def add_scheme(parser: argparse.ArgumentParser) -> None:
    text = "for a raw key with no type code, or a research set"
    parser.add_argument("--scheme", metavar="NAME", help=text)


def add_research(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--research", action="store_true", help="allow a research or draft set")


def add_threads(parser: argparse.ArgumentParser) -> None:
    text = "threads (default: one for each core)"
    parser.add_argument("-j", "--jobs", type=whole_number(1, _MAX_THREADS), help=text)


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace files that were edited or that hbsm4 did not write, but never a private key",
    )


def add_mhz(group: argparse._ActionsContainer) -> None:
    """The part judges the range. Results keep three decimals."""
    megahertz = typed(lambda text: round(quantities.megahertz(text), 3))
    group.add_argument(
        "--mhz", type=megahertz, metavar="N", help="model the flash wait states at this clock"
    )


def require_clock_for_ram(opt: str, mhz: float | None) -> None:
    """Without a clock the simulator fetches from RAM for nothing, and would halve the cycles."""
    if opt == "ram" and mhz is None:
        raise UsageError(
            "the simulator charges for code in RAM only with --mhz; add --mhz 24, "
            "or choose another -o"
        )


def new_key_file(word: str) -> Path:
    """NAME or NAME.prv."""
    name = word.removesuffix(".prv")
    if not name or name.endswith("/"):
        raise UsageError(f"the new key needs a file's name, such as {name}release.prv")
    return Path(f"{name}.prv")


def add_operation_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=timeout_seconds,
        default=600,
        metavar="SECONDS",
        help="how long one operation may take; default: %(default)s",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, on failure too")


def print_json(*, ok: bool = True, **fields: object) -> None:
    """docs/reference/json.md has each command's fields."""
    print(json.dumps({"ok": ok, **fields}, indent=2))
