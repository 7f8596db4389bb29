"""Encrypts a private key, or changes its passphrase. It overwrites the file in place.

Earlier copies of the file, as in backups and snapshots, stay as readable as they were.
"""

import argparse
from pathlib import Path

from hbsm4.cli import _secrets
from hbsm4.cli._terminal import Terminal
from hbsm4.keys import files
from hbsm4.keys.key import encrypt, opened


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    _secrets.add_passphrase(parser)
    parser.add_argument(
        "--new-passphrase-file",
        type=Path,
        metavar="FILE",
        help=f"default: {_secrets.NEW_PASSPHRASE}, or else a prompt. For a key that has no "
        "passphrase yet, --passphrase-file and its default serve too",
    )


def run(args: argparse.Namespace) -> int:
    terminal, name = Terminal(args.passphrase_file), files.shown(args.key)
    with opened(args.key, terminal) as (file, key):
        file.require_writable()
        had_one = bool(key.record.cipher)
        new = _secrets.given(args.new_passphrase_file, _secrets.NEW_PASSPHRASE)
        if new is None and had_one:
            new = _secrets.new_passphrase(name, None, _secrets.NEW_PASSPHRASE)
        encrypt(file, key, new or terminal.new_passphrase(name), terminal)
    print(f"changed the passphrase of {name}" if had_one else f"encrypted {name}")
    print("Earlier copies of it, as in backups and snapshots, stay as readable as they were.")
    return 0
