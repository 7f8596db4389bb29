"""Signs FILE, and writes the raw detached signature to FILE.sig.

A stateful key records the index on disk before the signature is made. FILE is taken byte for byte;
- reads it from standard input.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from hbsm4.cli._terminal import Terminal
from hbsm4.errors import UsageError
from hbsm4.files import real
from hbsm4.keys import files, options, private, public, signing

FEW_LEFT = 100
FEW_LEFT_SHARE = 4
"""The warning comes at FEW_LEFT signatures, or in the last quarter of a key too small for that."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--out", type=Path, metavar="SIG", help="default: FILE.sig")
    options.add_flags(parser)


def _rereadable(path: Path, stack: ExitStack) -> BinaryIO:
    """A signer reads the message more than once, so a pipe's goes into a temporary file."""
    file = stack.enter_context(files.open_input(path))
    if file.seekable() and file.tell() == 0:
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.flush()
    return copy


def _destination(args: argparse.Namespace) -> Path:
    if args.out == files.STANDARD_INPUT or (args.out is None and args.file == files.STANDARD_INPUT):
        raise UsageError("name the signature's file with -o")
    out: Path = args.out or Path(f"{args.file}.sig")
    private.require_replaceable(out)
    if out.suffix in (".prv", ".pub"):
        raise UsageError(f"{files.shown(out)} is a name for a key; choose another with -o")
    if out.suffix != ".sig" and files.holds(out, public.read):
        raise UsageError(f"{files.shown(out)} is a public key; choose another name with -o")
    if out.exists() and args.file.exists() and out.samefile(args.file):
        raise UsageError(f"{files.shown(out)} is the file to sign; choose another name with -o")
    return out


def run(args: argparse.Namespace) -> int:
    terminal = Terminal()
    chosen = options.Options(args.context, args.prehash)
    with ExitStack() as stack:
        with files.blaming(args.file):
            signed = _rereadable(args.file, stack)

        def message() -> Iterator[bytes]:
            with files.blaming(args.file):
                signed.seek(0)
                yield from files.pieces(signed)

        out = _destination(args)
        file, key = stack.enter_context(signing.opened(args.key, terminal))
        scheme = key.scheme
        chosen.check(scheme)
        place = real(out) if out.is_symlink() else out
        draft = stack.enter_context(files.Draft(place, scheme.signature_bytes, files.PUBLIC_MODE))
        draft.publish(signing.sign(file, key, message, chosen, terminal), replace=True)

    about = scheme.marked_name
    if scheme.signatures:
        left = key.left - 1
        about += f", index {key.unused.start}, {left} signatures left"
        if left <= min(FEW_LEFT, scheme.signatures // FEW_LEFT_SHARE):
            terminal.note(f"warning: {files.shown(args.key)} has only {left} signatures left")
    print(f"wrote {files.shown(out)}: {about}")
    return 0
