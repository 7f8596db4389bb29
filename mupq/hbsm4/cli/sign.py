"""Signs FILE, and writes the raw detached signature to FILE.sig.

A stateful key records the index on disk, and the ledger the signature, before that is written.
If the signature in place is already valid, it stays and no index is used. FILE is taken byte for
byte; - reads it from standard input.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_force, add_threads
from hbsm4.errors import UsageError
from hbsm4.files import real
from hbsm4.keys import files, options, signing
from hbsm4.keys.key import opened
from hbsm4.keys.problems import Malformed
from hbsm4.outputs.streams import is_stream

FEW_LEFT = 100
FEW_LEFT_SHARE = 4
"""The warning comes at FEW_LEFT signatures, or in the last quarter of a key too small for that."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--out", type=Path, metavar="SIG", help="default: FILE.sig")
    add_force(parser)
    add_threads(parser)
    options.add_flags(parser)


def _rereadable(file: BinaryIO, stack: ExitStack) -> BinaryIO:
    """A signer reads the message more than once, so a pipe's goes into a temporary file."""
    if file.seekable() and file.tell() == 0:
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def _destination(args: argparse.Namespace, signed: BinaryIO) -> Path:
    """Refuses the names that not even --force may take."""
    if args.out == files.STANDARD_INPUT or (args.out is None and args.file == files.STANDARD_INPUT):
        raise UsageError("name the signature's file with -o")
    out: Path = args.out or Path(f"{args.file}.sig")
    with files.blaming(out):
        target = real(out)
        if is_stream(out):
            raise Malformed("it is not a plain file; name one with -o")
        if target.name.endswith((".prv", ".pub", ".prv.cache")):
            raise Malformed("it is a name for a key's file; choose another with -o")
        if out.exists() and os.path.samestat(out.stat(), os.fstat(signed.fileno())):
            raise Malformed("it is the file to sign; choose another name with -o")
    return out


def run(args: argparse.Namespace) -> int:
    terminal = Terminal()
    with ExitStack() as stack:
        with files.blaming(args.file):
            given = stack.enter_context(files.open_input(args.file))
            out = _destination(args, given)
            signed = _rereadable(given, stack)
            if (args.file == files.STANDARD_INPUT or is_stream(args.file)) and not signed.read(1):
                raise Malformed(
                    "the input is empty, as after a failed pipe; "
                    "to sign the empty message, name an empty file"
                )

        def message() -> Iterator[bytes]:
            with files.blaming(args.file):
                signed.seek(0)
                yield from files.pieces(signed)

        file, key = stack.enter_context(opened(args.key, terminal))
        chosen = options.Options(args.context, args.prehash)
        made = signing.sign(
            file, key, message, chosen, out, terminal, force=args.force, jobs=args.jobs
        )

    about = key.scheme.marked_name
    if hash_name := key.prehash or args.prehash:
        about += f", pre-hash {hash_name}"
    if made is None:
        print(f"kept {files.shown(out)}, which is already valid: {about}")
        return 0
    if made.key_index is not None:
        about += f", index {made.key_index}"
    if (left := made.left) is not None:
        about += f", {left} signatures left"
        if left <= min(FEW_LEFT, (key.scheme.signatures or key.scheme.lifetime) // FEW_LEFT_SHARE):
            terminal.note(f"warning: {files.shown(args.key)} has only {left} signatures left")
    print(f"wrote {files.shown(out)}: {about}")
    return 0
