"""Signs FILE, and writes the raw detached signature to FILE.sig.

A stateful key records the index on disk, and the ledger the signature, before that is written.
If the signature in place is already valid, it stays and no index is used. FILE is taken byte for
byte; - reads it from standard input.
"""

import argparse
import os
import re
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from hbsm4.catalog.trees import WORD_BYTES
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_force, add_threads, whole_number
from hbsm4.errors import UsageError
from hbsm4.files import real
from hbsm4.keys import containers, files, options, signing
from hbsm4.keys.containers import mcuboot, wolfboot
from hbsm4.keys.key import Key, opened
from hbsm4.keys.problems import Malformed
from hbsm4.native.callbacks import Data
from hbsm4.outputs.streams import is_stream

_HEADER_BYTES, _MAX_HEADER_BYTES = 512, 0xFFFF
FEW_LEFT = 100
FEW_LEFT_SHARE = 4
"""The warning comes at FEW_LEFT signatures, or in the last quarter of a key too small for that."""


def _version(text: str) -> mcuboot.Version:
    parts = re.fullmatch(r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,5}))?(?:\+(\d{1,10}))?", text)
    numbers = [int(part) for part in parts.groups("0")] if parts else []
    if not numbers or any(n >> bits for n, bits in zip(numbers, (8, 8, 16, 32), strict=True)):
        raise argparse.ArgumentTypeError("write it as 1.2.3 or 1.2.3+4, up to 255.255.65535")
    return mcuboot.Version(*numbers)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="NAME.prv")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--out", type=Path, metavar="SIG", help="default: FILE.sig")
    add_force(parser)
    add_threads(parser)
    options.add_flags(parser)
    add = parser.add_argument
    add("--deterministic", action="store_true", help="draw no randomness; an index is still used")
    add("--bare", action="store_true", help="write LMS without HSS's prefix")
    add = parser.add_argument_group("MCUboot").add_argument
    add(
        "--image",
        action="store_true",
        help="write an image signed with LMS, by default to NAME.signed.EXT. FILE is an image, or "
        "firmware that is to get a header",
    )
    add("--image-version", type=_version, metavar="X.Y.Z+B", help="for firmware; default: 0.0.0")
    add(
        "--header-size",
        type=whole_number(mcuboot.HEADER.size, _MAX_HEADER_BYTES),
        metavar="N",
        help=f"for firmware, which must be linked to start after it; default: {_HEADER_BYTES}",
    )


def _destination(args: argparse.Namespace, signed: BinaryIO) -> Path:
    """Refuses the names that not even --force may take."""
    if args.out == files.STANDARD_INPUT or (args.out is None and args.file == files.STANDARD_INPUT):
        raise UsageError("name the signature's file with -o")
    out: Path = args.out or Path(f"{args.file}.sig")
    if args.image and not args.out:
        out = args.file.with_name(f"{args.file.stem}.signed{args.file.suffix}")
    with files.blaming(out):
        target = real(out)
        if is_stream(out):
            raise Malformed("it is not a plain file; name one with -o")
        if target.name.endswith((".prv", ".pub", ".prv.cache")):
            raise Malformed("it is a name for a key's file; choose another with -o")
        if out.exists() and os.path.samestat(out.stat(), os.fstat(signed.fileno())):
            raise Malformed("it is the file to sign; choose another name with -o")
    return out


def _image(args: argparse.Namespace, signed: BinaryIO) -> mcuboot.Image:
    signed.seek(0)
    data = files.read_up_to(signed, containers.MAX_MEGABYTES, "an image")
    if data.startswith(wolfboot.MAGIC):
        raise Malformed("it is a wolfBoot image, and --image writes MCUboot's; use --digest")
    if not data.startswith(mcuboot.MAGIC):
        version = args.image_version or mcuboot.Version()
        return mcuboot.Image.around(data, version, args.header_size or _HEADER_BYTES)
    if args.image_version or args.header_size:
        raise Malformed("it has a header already; drop --image-version and --header-size")
    return mcuboot.Image.parse(data)


def _plan(
    args: argparse.Namespace, key: Key, chosen: options.Options, signed: BinaryIO, out: Path
) -> tuple[Data, signing.Output, str]:
    """The message, the output, and a few words on them."""
    scheme = key.scheme
    if (args.bare or args.image) and scheme.family != "lms":
        flag = "--image" if args.image else "--bare"
        raise UsageError(f"{flag} is for LMS with one tree, and this key is {scheme.name}; drop it")
    if args.image:
        image = _image(args, signed)
        wrap = partial(image.with_signature, key.record.public_key)
        wrap(bytes(scheme.signature_bytes))  # it may not fit
        about = f", MCUboot image of version {image.version}"
        return image.digest, signing.Output(out, wrap, mcuboot.lms_signature), about
    output, about = signing.Output(out), ""
    if args.bare:
        output = signing.Output(
            out, lambda raw: raw[WORD_BYTES:], lambda bare: bytes(WORD_BYTES) + bare
        )
        about = ", bare"
    if not args.digest:
        return partial(files.from_the_start, signed, args.file), output, about
    signed.seek(0)
    digest = chosen.read_digest(scheme, signed.read(files.MAX_BYTES))
    return digest, output, about + ", with the digest as its message" * scheme.stateful


def run(args: argparse.Namespace) -> int:
    if (args.image_version or args.header_size) and not args.image:
        raise UsageError("--image-version and --header-size are for --image; add it")
    if args.image and args.digest:
        raise UsageError("--image needs the whole image; drop --digest")
    terminal = Terminal()
    with ExitStack() as stack:
        with files.blaming(args.file):
            given = stack.enter_context(files.open_input(args.file))
            out = _destination(args, given)
            signed = files.rereadable(given, stack)
            if (args.file == files.STANDARD_INPUT or is_stream(args.file)) and not signed.read(1):
                raise Malformed(
                    "the input is empty, as after a failed pipe; "
                    "to sign the empty message, name an empty file"
                )
        file, key = stack.enter_context(opened(args.key, terminal))
        chosen = options.Options(args.context, args.prehash, args.digest)
        chosen = replace(chosen, deterministic=args.deterministic).for_signing(
            key.scheme, key.prehash
        )
        with files.blaming(args.file):
            message, output, form = _plan(args, key, chosen, signed, out)
        made = signing.sign(
            file, key, message, chosen, output, terminal, force=args.force, jobs=args.jobs
        )

    about = key.scheme.marked_name + form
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
