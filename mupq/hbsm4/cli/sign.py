"""Signs FILE, and writes the raw detached signature to FILE.sig.

A stateful key records the index on disk, and the ledger the signature, before that is written.
If the signature in place is already valid, it stays and no index is used. FILE is taken byte for
byte; - reads it from standard input.
"""

import argparse
import os
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hbsm4.catalog import Scheme
from hbsm4.catalog.trees import WORD_BYTES
from hbsm4.cli import _on_token, _secrets
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_force, add_json, add_threads, print_json, whole_number
from hbsm4.errors import UsageError
from hbsm4.files import real
from hbsm4.keys import containers, files, options, signing
from hbsm4.keys.containers import mcuboot, wolfboot
from hbsm4.keys.key import opened
from hbsm4.keys.pkcs11.uri import Uri, key_named
from hbsm4.keys.problems import Malformed
from hbsm4.native.callbacks import Data
from hbsm4.outputs.streams import is_stream

_HEADER_BYTES, _MAX_HEADER_BYTES = 512, 0xFFFF
FEW_LEFT = 100
FEW_LEFT_SHARE = 4
"""The warning comes at FEW_LEFT signatures, or in the last quarter of a key too small for that."""


class _Key(NamedTuple):
    """In a file or on a token."""

    scheme: Scheme
    public_key: bytes
    prehash: str | None
    sign: Callable[[signing.Job, Terminal], signing.Signed | None]


def _open(source: Path | Uri, terminal: Terminal, stack: ExitStack) -> _Key:
    if isinstance(source, Uri):
        pair = stack.enter_context(_on_token.opened(source, for_private_key=True)).pair()
        return _Key(pair.scheme, pair.public.raw, None, pair.sign)
    file, key = stack.enter_context(opened(source, terminal))
    return _Key(key.scheme, key.record.public_key, key.prehash, partial(signing.sign, file, key))


def _version(text: str) -> mcuboot.Version:
    parts = re.fullmatch(r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,5}))?(?:\+(\d{1,10}))?", text)
    numbers = [int(part) for part in parts.groups("0")] if parts else []
    if not numbers or any(n >> bits for n, bits in zip(numbers, (8, 8, 16, 32), strict=True)):
        raise argparse.ArgumentTypeError("write it as 1.2.3 or 1.2.3+4, up to 255.255.65535")
    return mcuboot.Version(*numbers)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=key_named, metavar="KEY", help="NAME.prv, or a pkcs11: URI")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--out", type=Path, metavar="SIG", help="default: FILE.sig")
    add_force(parser)
    add_threads(parser)
    options.add_flags(parser)
    _secrets.add_passphrase(parser)
    add_json(parser)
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
    args: argparse.Namespace, key: _Key, chosen: options.Options, signed: BinaryIO, out: Path
) -> tuple[Data, signing.Output, str]:
    """The message, the output, and a few words on them."""
    scheme = key.scheme
    if (args.bare or args.image) and scheme.family != "lms":
        flag = "--image" if args.image else "--bare"
        raise UsageError(f"{flag} is for LMS with one tree, and this key is {scheme.name}; drop it")
    if args.image:
        image = _image(args, signed)
        wrap = partial(image.with_signature, key.public_key)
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
    terminal = Terminal(args.passphrase_file)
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
        key = _open(args.key, terminal, stack)
        chosen = options.Options(
            args.context, args.prehash, args.digest, deterministic=args.deterministic
        ).for_signing(key.scheme, key.prehash)
        with files.blaming(args.file):
            message, output, form = _plan(args, key, chosen, signed, out)
        job = signing.Job(
            key.scheme, key.public_key, message, chosen, output, args.force, args.jobs
        )
        made = key.sign(job, terminal)

    index, left = made or (None, None)
    few = min(FEW_LEFT, (key.scheme.signatures or key.scheme.lifetime) // FEW_LEFT_SHARE)
    if left is not None and left <= few:
        terminal.note(f"warning: {files.shown(args.key)} has only {left} signatures left")
    if args.json:
        print_json(
            file=str(args.file),
            signature=str(out),
            written=made is not None,
            scheme=key.scheme.name,
            public_key=key.public_key.hex(),
            prehash=chosen.prehash,
            index=index if made else job.verified_index,
            signatures_left=left,
        )
        return 0
    about = key.scheme.marked_name + form
    about += f", pre-hash {chosen.prehash}" * bool(chosen.prehash)
    about += f", index {index}" * (index is not None) + f", {left} signatures left" * (
        left is not None
    )
    name = files.shown(out)
    print(f"wrote {name}: {about}" if made else f"kept {name}, which is already valid: {about}")
    return 0
