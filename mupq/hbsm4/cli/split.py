"""Moves the last unused indices of a stateful key into a second key file: the safe backup.

Both files sign for the same public key, and no index is in both.
"""

import argparse
from pathlib import Path

from hbsm4.cli import _secrets, quantities
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import new_key_file, typed
from hbsm4.errors import UsageError
from hbsm4.keys import files, new_files
from hbsm4.keys.key import opened


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    parser.add_argument("new", metavar="NEW.prv", help="a file that does not exist yet")
    parser.add_argument(
        "-n",
        "--count",
        type=typed(quantities.count),
        help="signatures to move (default: half of those left)",
    )
    _secrets.add_passphrase(parser)


def run(args: argparse.Namespace) -> int:
    terminal = Terminal(args.passphrase_file)
    new = new_key_file(args.new)
    with opened(args.key, terminal) as (file, key):
        if not key.scheme.stateful:
            raise UsageError(f"{key.scheme.name} has no state to split; a copy is a safe backup")
        count = max(1, key.left // 2) if args.count is None else args.count
        moved = new_files.split(file, key, new, count, terminal)
    print(f"wrote {files.shown(new)}: {count} signatures, indices {moved.start} to {moved[-1]}")
    print(f"{files.shown(args.key)} keeps {key.left - count} signatures")
    return 0
