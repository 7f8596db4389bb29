"""Brings a stateful key file into use: one from an earlier release or another machine, or a backup.

Say where the key stands with the last signature that was made in its range, or with the first index
that is sure to be unused. If in doubt, go well beyond it: an index that is skipped costs one
signature, and one that is used twice lets anyone forge. Adopt once and by hand, never in a script.
"""

import argparse
from pathlib import Path

from hbsm4.cli import _secrets, quantities
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import typed
from hbsm4.errors import UsageError
from hbsm4.keys import adoption, files
from hbsm4.keys.key import opened


def configure(parser: argparse.ArgumentParser) -> None:
    index = typed(quantities.index)
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("--next", type=index, metavar="INDEX", help="the first unused index")
    place.add_argument("--after", type=Path, metavar="SIG", help="the last signature made")
    parser.add_argument(
        "--end",
        type=index,
        metavar="INDEX",
        help="give up this index and all later ones, such as those that were split off",
    )
    _secrets.add_passphrase(parser)


def run(args: argparse.Namespace) -> int:
    terminal = Terminal(args.passphrase_file)
    with opened(args.key, terminal) as (file, key):
        if not key.scheme.stateful:
            raise UsageError(f"{key.scheme.name} has no state, so its keys sign without adoption")
        first = args.next
        if args.after is not None:
            with files.blaming(args.after):
                first = adoption.index_of(files.read_small(args.after), key) + 1
        end = key.unused.stop if args.end is None else args.end
        old = adoption.adopt(file, key, range(first, end), terminal)
    about = f"{end - first} signatures, indices {first} to {end - 1}"
    print(f"adopted {files.shown(args.key)}: {key.scheme.marked_name}, {about}")
    if old and old.path != args.key.resolve():
        print(f"It takes over from {files.shown(old.path)}.")
    print("The ledger cannot know of signatures or copies elsewhere; destroy every other copy.")
    return 0
