"""Passphrases and PINs. They come from a file, the environment or a prompt: no argument."""

import argparse
import getpass
import os
import sys
from pathlib import Path

from hbsm4 import text
from hbsm4.errors import UsageError
from hbsm4.keys import files
from hbsm4.keys.problems import Malformed

PASSPHRASE, NEW_PASSPHRASE, PIN = "HBSM4_PASSPHRASE", "HBSM4_NEW_PASSPHRASE", "HBSM4_PIN"
_MAX_CHARACTERS = 1024


def add_passphrase(parser: argparse.ArgumentParser, *, for_new_key: bool = False) -> None:
    if for_new_key:
        parser.add_argument("--encrypt", action="store_true", help="encrypt the private key")
    parser.add_argument(
        "--passphrase-file",
        type=Path,
        metavar="FILE",
        help=f"its one line is the passphrase; default: {PASSPHRASE}, or else a prompt",
    )


def given(file: Path | None, variable: str) -> str | None:
    """Without the white space around it, which a file or a CI secret often has."""
    if file is None:
        return os.environ.get(variable, "").strip() or None
    with files.blaming(file):
        secret = text.decode(files.read_small(file)).strip()
        if not 0 < len(secret) <= _MAX_CHARACTERS or len(secret.splitlines()) > 1:
            raise Malformed(
                f"it must hold the secret as one line of 1 to {_MAX_CHARACTERS} characters"
            )
    return secret


def asked(prompt: str) -> str | None:
    """None where nobody is there to ask."""
    if not sys.stderr.isatty():
        return None
    try:
        return getpass.getpass(prompt).strip() or None
    except EOFError:
        return None


def passphrase(name: str, file: Path | None) -> str:
    if secret := given(file, PASSPHRASE) or asked(f"Passphrase of {name}: "):
        return secret
    raise UsageError(f"{name} is encrypted; give --passphrase-file, or set {PASSPHRASE}")


def new_passphrase(name: str, file: Path | None, variable: str) -> str:
    if secret := given(file, variable):
        return secret
    if not (secret := asked(f"New passphrase for {name}: ")):
        flag = "--new-passphrase-file" if variable == NEW_PASSPHRASE else "--passphrase-file"
        raise UsageError(f"there is no new passphrase for {name}; give {flag}, or set {variable}")
    if asked("The same again: ") != secret:
        raise UsageError("the two passphrases differ; try again")
    return secret
