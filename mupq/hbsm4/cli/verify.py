"""Checks a detached signature. Exit code 0 means valid, 1 invalid, 2 unusable.

KEY and SIG may be raw, DER, PEM, hex, base64 or a C array, and KEY may be a certificate. FILE is
taken byte for byte; - reads it from standard input.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hbsm4 import catalog, native
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_scheme
from hbsm4.errors import Error, UsageError
from hbsm4.keys import files, options, prehash, public, signature
from hbsm4.keys.contents import RAW, PublicKey, Signature
from hbsm4.keys.problems import Malformed, Mismatch, Private, Unrecognised

ORDER = "the order is KEY FILE [SIG]"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="the public key")
    parser.add_argument("file", type=Path, metavar="FILE", help="what was signed")
    parser.add_argument("sig", type=Path, metavar="SIG", nargs="?", help="default: FILE.sig")
    add_scheme(parser)
    options.add_flags(parser)
    parser.add_argument(
        "-p", "--platform", help="verify on this Cortex-M target, such as sim, and print the cost"
    )
    parser.add_argument("-u", "--uart", metavar="PORT", help="a real board's serial port")
    parser.add_argument("--flasher", help="st-flash or openocd; default: pqm4's for the board")


def _read_key(args: argparse.Namespace) -> PublicKey:
    named = None if args.scheme is None else catalog.parse(args.scheme)
    with files.blaming(args.key):
        try:
            return public.read(files.read_small(args.key), named)
        except Private:
            raise
        except Malformed as problem:
            for other in filter(None, (args.file, args.sig)):
                if files.holds(other, lambda saved: public.read(saved, named)):
                    raise Malformed(f"it is no key, but {files.shown(other)} is; {ORDER}") from None
            if not isinstance(problem, Unrecognised):
                raise
            if files.holds(args.key, signature.identify):
                raise Malformed(f"this is a signature, not a public key; {ORDER}") from None
            raise Malformed(f"{problem}; {ORDER}") from None


def _read_signature(path: Path, signed: Path, key: PublicKey) -> Signature:
    with files.blaming(path):
        try:
            return signature.read(files.read_small(path), key)
        except (Malformed, FileNotFoundError) as problem:
            if files.holds(signed, lambda saved: signature.read(saved, key)):
                raise UsageError(f"{files.shown(signed)}: this is the signature; {ORDER}") from None
            if files.holds(path, public.read):
                raise Malformed(f"this is a public key, not a signature; {ORDER}") from None
            if isinstance(problem, Mismatch):
                raise Error(f"INVALID: {files.shown(path)}: {problem}") from None
            if isinstance(problem, FileNotFoundError):
                raise Malformed(f"{problem.strerror}; name the signature after FILE") from None
            raise


def _options(args: argparse.Namespace, key: PublicKey) -> options.Options:
    chosen = options.Options(args.context, args.prehash)
    chosen.check(key.schemes[0])
    if key.prehash and chosen.prehash not in (None, key.prehash):
        raise UsageError(f"{files.shown(args.key)}: its pre-hash is {key.prehash}; drop --prehash")
    if key.has_oid and chosen.prehash and not key.prehash:
        raise UsageError(
            f"{files.shown(args.key)}: its OID is for pure signatures only (RFC 9909); "
            "drop --prehash, or give the raw key"
        )
    return replace(chosen, prehash=key.prehash or chosen.prehash)


def _unlike_an_export(
    key: PublicKey, found: Signature, chosen: options.Options, on_target: bool
) -> Iterator[str]:
    """What was done for the library here, and what an export does not do by itself.

    `export --key` reads a key as this command does, so the key matters only beside the firmware.
    """
    if found.form != RAW:
        yield f"the signature as its {len(found.raw)} raw bytes, and this one is {found.form}"
    if not on_target:
        return
    if key.form != RAW:
        yield f"the key from --key or as its {len(key.raw)} raw bytes, and this one is {key.form}"
    if key.lower_levels or len(key.schemes) > 1:
        yield f"only the set that it was made for, which must be {found.schemes[0].name}"
    if chosen.context:
        yield "the context only in an hbs_context for hbs_verify_begin, and not with a --key"
    if chosen.prehash:
        yield f"the file's {chosen.prehash} digest and its OID in an hbs_context, not the file"


def run(args: argparse.Namespace) -> int:
    if [args.key, args.file, args.sig].count(files.STANDARD_INPUT) > 1:
        raise UsageError("only one of KEY, FILE and SIG can be standard input")
    if args.file == files.STANDARD_INPUT and args.sig is None:
        raise UsageError("name SIG when FILE is standard input")
    key = _read_key(args)
    chosen = _options(args, key)
    with files.blaming(args.file):
        signed = files.open_input(args.file)

    def pieces() -> Iterator[bytes]:
        with files.blaming(args.file):
            yield from files.pieces(signed)

    with signed:
        path = args.sig or Path(f"{args.file}.sig")
        found = _read_signature(path, args.file, key)
        (scheme,) = found.schemes
        message, context, oid = chosen.apply(pieces)
        if args.platform or args.uart or args.flasher:
            from hbsm4.cli import _on_target  # slow to import

            valid, cost = _on_target.verify(args, scheme, key.raw, message, found.raw, context, oid)
        else:
            status = native.verify(scheme, key.raw, message, found.raw, context, oid)
            valid, cost = status == native.Status.OK, None

    about = scheme.marked_name
    about += "" if found.index is None else f", index {found.index}"
    about += f", pre-hash {chosen.prehash}" if chosen.prehash else ""
    if valid:
        print(f"valid: {about}")
        if chosen.prehash and prehash.is_too_weak(chosen.prehash, scheme):
            Terminal().note(f"warning: {chosen.weakness(scheme)}")
        if differences := "; and ".join(_unlike_an_export(key, found, chosen, bool(cost))):
            Terminal().note(f"an exported verifier takes {differences}")
    if cost:
        print(cost)
    if not valid:
        names = files.shown(path), files.shown(args.file), files.shown(args.key)
        raise Error("INVALID: {} is not a signature of {} under {} ({})".format(*names, about))
    return 0
