"""Checks a signature. Exit code 0 means valid, 1 invalid, 2 unusable.

KEY and SIG may be raw, DER, PEM, hex, base64 or a C array. KEY may also be a certificate, a COSE
key, a JWK or wolfBoot's key store, and SIG may be CMS or COSE. FILE is taken byte for byte; - reads
it from standard input.

With no SIG and no FILE.sig, FILE carries its own signature: it is CMS, COSE, a certificate, an
image of MCUboot or wolfBoot, or a signed message of xmss-reference.
"""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from hbsm4 import catalog
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_json, add_scheme, print_json
from hbsm4.errors import Error, UsageError
from hbsm4.keys import containers, files, options, prehash, public, signature, verifying
from hbsm4.keys.containers import Container, appended
from hbsm4.keys.contents import RAW, PublicKey
from hbsm4.keys.problems import Malformed, Mismatch, Private, Unrecognised
from hbsm4.keys.verifying import Claim
from hbsm4.native.callbacks import Data

ORDER = "the order is KEY FILE [SIG]"
_SLH_DSA_HINT = (
    "Its size is right, so check how it was made: with a context (--context), a pre-hash "
    "(--prehash), FIPS 205's internal interface (--internal), or by SPHINCS+ 3.1, which is not "
    "SLH-DSA."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="the public key")
    parser.add_argument("file", type=Path, metavar="FILE", help="what was signed")
    parser.add_argument("sig", type=Path, metavar="SIG", nargs="?", help="default: FILE.sig")
    add_scheme(parser)
    options.add_flags(parser)
    add_json(parser)
    parser.add_argument("--internal", action="store_true", help="FIPS 205's internal interface")
    parser.add_argument(
        "--image", action="store_true", help="FILE is a signed image of MCUboot or wolfBoot"
    )
    parser.add_argument(
        "-p", "--platform", help="verify on this Cortex-M target, such as sim, and print the cost"
    )
    parser.add_argument("-u", "--uart", metavar="PORT", help="a real board's serial port")
    parser.add_argument("--flasher", help="st-flash or openocd; default: pqm4's for the board")


def _read_keys(args: argparse.Namespace) -> list[PublicKey]:
    named = None if args.scheme is None else catalog.parse(args.scheme)
    with files.blaming(args.key):
        try:
            return public.read_all(files.read_small(args.key), named)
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


def _options(args: argparse.Namespace, key: PublicKey) -> options.Options:
    chosen = options.Options(args.context, args.prehash, args.digest, args.internal)
    chosen.check(key.schemes[0])
    if key.prehash and chosen.internal:
        raise UsageError(
            f"{files.shown(args.key)}: it is for pre-hashed signatures; drop --internal"
        )
    if key.prehash and chosen.prehash not in (None, key.prehash):
        raise UsageError(f"{files.shown(args.key)}: its pre-hash is {key.prehash}; drop --prehash")
    if key.has_oid and chosen.prehash and not key.prehash:
        raise UsageError(
            f"{files.shown(args.key)}: its OID is for pure signatures only (RFC 9909); "
            "drop --prehash, or give the raw key"
        )
    return replace(chosen, prehash=key.prehash or chosen.prehash)


def _refuse_options(args: argparse.Namespace, container: Container) -> None:
    for flag in ("context", "prehash", "digest", "internal"):
        if getattr(args, flag):
            raise Malformed(f"it is {container.kind}, which says how it was signed; drop --{flag}")


def _carried(args: argparse.Namespace, keys: Sequence[PublicKey], signed: BinaryIO) -> list[Claim]:
    """Empty if FILE is no container."""
    if os.fstat(signed.fileno()).st_size > files.MAX_BYTES:
        start = os.pread(signed.fileno(), files.PIECE_BYTES, 0)
        if not (containers.may_begin(start) or appended.read(start, keys)):
            return []
    data = files.read_up_to(signed, containers.MAX_MEGABYTES, "a file with its signature inside")
    container = containers.read_image(data) if args.image else containers.read(data)
    found = [container] if container else [] if args.image else appended.read(data, keys)
    if found:
        _refuse_options(args, found[0])
    return verifying.claims_of(found, keys, None) if found else []


def _beside(
    args: argparse.Namespace,
    keys: Sequence[PublicKey],
    signed: BinaryIO,
    path: Path,
    stack: ExitStack,
) -> list[Claim]:
    """For a signature or a container in a file of its own."""
    chosen = {key: _options(args, key) for key in keys}
    saved = files.read_small(path)

    def once() -> Iterator[bytes]:
        with files.blaming(args.file):
            yield from files.pieces(signed)

    @cache
    def often() -> Data:
        with files.blaming(args.file):
            return partial(files.from_the_start, files.rereadable(signed, stack), args.file)

    message = once if len(keys) == 1 or args.digest else often()
    if args.digest:
        with files.blaming(args.file):
            message = chosen[keys[0]].read_digest(keys[0].schemes[0], signed.read(files.MAX_BYTES))

    def raw(key: PublicKey) -> Claim:
        return Claim(key, signature.read(saved, key), message, chosen[key])

    try:
        return verifying.gathered(partial(raw, key) for key in keys)
    except Malformed:
        if container := containers.read(saved):
            _refuse_options(args, container)
            return verifying.claims_of([container], keys, often())
        if not args.digest and (found := appended.read(saved, keys)):
            with suppress(Mismatch):  # it is then a signature with bytes too many
                return verifying.claims_of(found, keys, often())
        raise


def _claims(
    args: argparse.Namespace, keys: Sequence[PublicKey], signed: BinaryIO, stack: ExitStack
) -> tuple[list[Claim], Path]:
    """And the file that holds the signature."""
    path = args.sig or Path(f"{args.file}.sig")
    is_alone = args.image or (
        args.sig is None and (args.file == files.STANDARD_INPUT or not path.exists())
    )
    blamed = args.file if is_alone else path
    with files.blaming(blamed):
        try:
            if not is_alone:
                return _beside(args, keys, signed, path, stack), path
            if claims := _carried(args, keys, signed):
                return claims, args.file
        except (Malformed, FileNotFoundError) as problem:
            if not is_alone:
                _check_order(args.file, path, keys[0])
            if isinstance(problem, Mismatch):
                raise Error(f"INVALID: {files.shown(blamed)}: {problem}") from None
            if isinstance(problem, FileNotFoundError):
                raise Malformed(f"{problem.strerror}; name the signature after FILE") from None
            raise
        if args.image:
            raise Malformed("it is no image of MCUboot or wolfBoot; drop --image")
    if args.file == files.STANDARD_INPUT:
        raise UsageError("name SIG when FILE is standard input, and carries no signature")
    _check_order(args.file, path, keys[0])
    raise UsageError(
        f"{files.shown(path)}: No such file or directory; name the signature after FILE"
    )


def _check_order(signed: Path, path: Path, key: PublicKey) -> None:
    if files.holds(signed, lambda saved: signature.read(saved, key)):
        raise UsageError(f"{files.shown(signed)}: this is the signature; {ORDER}")
    if files.holds(path, public.read):
        raise UsageError(f"{files.shown(path)}: this is a public key, not a signature; {ORDER}")


def _unlike_an_export(claim: Claim, on_target: bool) -> Iterator[str]:
    """What was done for the library here, and what an export does not do by itself.

    `export --key` reads a key as this command does, so the key matters only beside the firmware.
    """
    key, found, chosen = claim.key, claim.signature, claim.options
    if found.form != RAW and not claim.checked:
        yield f"the signature as its {len(found.raw)} raw bytes, and this one is {found.form}"
    if not on_target:
        return
    if key.form != RAW:
        yield f"the key from --key or as its {len(key.raw)} raw bytes, and this one is {key.form}"
    if key.lower_levels or len(key.schemes) > 1:
        yield f"only the set that it was made for, which must be {claim.scheme.name}"
    if chosen.context:
        yield "the context only in an hbs_context for hbs_verify_begin, and not with a --key"
    if chosen.prehash:
        yield f"the file's {chosen.prehash} digest and its OID in an hbs_context, not the file"
    if claim.checked:
        yield "only the signature and the bytes that it signs, which were taken out here"


def _judge(args: argparse.Namespace, claim: Claim) -> tuple[bool, str | None]:
    """The verdict, and on a target its cost."""
    if not (args.platform or args.uart or args.flasher):
        return claim.holds(), None
    from hbsm4.cli import _on_target  # slow to import

    scheme, chosen = claim.scheme, claim.options
    if chosen.internal or chosen.scheme_for(scheme) != scheme:
        raise UsageError(
            "the firmware has no internal interface, and no ECDSA on a digest; drop -p"
        )
    message, context, oid = chosen.apply(claim.message)
    return _on_target.verify(
        args, scheme, claim.key.raw, message, claim.signature.raw, context, oid
    )


def _about(claim: Claim) -> str:
    index, chosen = claim.signature.index, claim.options
    about = claim.scheme.marked_name + ("" if index is None else f", index {index}")
    about += f", pre-hash {chosen.prehash}" if chosen.prehash else ""
    return about + ", internal interface" * chosen.internal


def run(args: argparse.Namespace) -> int:
    if [args.key, args.file, args.sig].count(files.STANDARD_INPUT) > 1:
        raise UsageError("only one of KEY, FILE and SIG can be standard input")
    if args.image and args.sig:
        raise UsageError("an image carries its signature; leave out SIG, or --image")
    keys = _read_keys(args)
    with files.blaming(args.file):
        signed = files.open_input(args.file)
    with signed, ExitStack() as stack:
        claims, path = _claims(args, keys, signed, stack)
        for claim in claims:
            valid, cost = _judge(args, claim)
            if valid:
                break

    chosen = claim.options
    if valid and args.json:
        print_json(
            valid=True,
            file=str(args.file),
            signature=str(path),
            scheme=claim.scheme.name,
            public_key=claim.key.raw.hex(),
            prehash=chosen.prehash,
            index=claim.signature.index,
            checked=claim.checked or None,
            cost=cost,
        )
    elif valid:
        print(f"valid: {_about(claim)}" + f"; checked {claim.checked}" * bool(claim.checked))
    if valid:
        if chosen.prehash and prehash.is_too_weak(chosen.prehash, claim.scheme):
            Terminal().note(f"warning: {chosen.weakness(claim.scheme)}")
        if differences := "; and ".join(_unlike_an_export(claim, bool(cost))):
            Terminal().note(f"an exported verifier takes {differences}")
    if cost and not args.json:
        print(cost)
    if valid:
        return 0
    what = (
        "carries no valid signature"
        if path == args.file
        else f"is not a signature of {files.shown(args.file)}"
    )
    line = f"INVALID: {files.shown(path)} {what} under {files.shown(args.key)} ({_about(claim)})"
    raise Error(
        line + f"\n{_SLH_DSA_HINT}" * (claim.scheme.family == "slhdsa" and not claim.checked)
    )
