"""Writes a small self-contained C library for just these sets: sources, one header, a CMake file, a
Zephyr module file and a guide. An earlier export in the folder is replaced if it is unedited."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from hbsm4 import catalog, export, paths
from hbsm4.catalog import Scheme, hashes
from hbsm4.catalog.trees import WORD_BYTES
from hbsm4.cli import _embedded_keys, _sets
from hbsm4.cli.arguments import add_force, add_research
from hbsm4.errors import UsageError
from hbsm4.export import kernels
from hbsm4.export.names import PREFIX
from hbsm4.files import shown
from hbsm4.native import library


def _prefix(word: str) -> str:
    if not PREFIX.fullmatch(word):
        raise argparse.ArgumentTypeError(
            f"{word!r} is not a letter and up to 31 more letters, digits or underscores"
        )
    return word.rstrip("_")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemes", nargs="+", metavar="SCHEME", help="a name or a pattern")
    parser.add_argument(
        "--out", type=paths.expanded, required=True, metavar="DIR", help="where it goes"
    )
    parser.add_argument("--verify-only", action="store_true", help="leave the signer out")
    parser.add_argument(
        "-o",
        "--opt",
        choices=("speed", "looped", "size"),
        default="speed",
        help="unrolled kernels, SHA-256 looped for high clocks, or compact code; default: speed",
    )
    parser.add_argument(
        "--core",
        choices=kernels.OF_CORE,
        help="use this core's kernels, and refuse to compile where they cannot run; default: "
        "those of whichever core it is compiled for",
    )
    fpu = parser.add_mutually_exclusive_group()
    fpu.add_argument("--fpu", action="store_true", help="let it use the FPU's registers")
    fpu.add_argument("--no-fpu", action="store_true", help="it uses none; this is the default")
    parser.add_argument(
        "--key",
        type=paths.expanded,
        action="append",
        default=[],
        metavar="FILE",
        help=f"a public key to embed; repeat it for up to {export.MAX_KEYS} keys",
    )
    parser.add_argument(
        "--prefix",
        type=_prefix,
        metavar="NAME",
        help="for several exports in one program: hbs_verify becomes NAME_hbs_verify, and so on",
    )
    parser.add_argument(
        "--hardened",
        action="store_true",
        help="have hbs_verify_hardened, which withstands a skipped instruction, also with -o size",
    )
    parser.add_argument(
        "--bare", action="store_true", help="verify LMS without HSS's prefix, as MCUboot has it"
    )
    _sets.add_tier_height(parser)
    add_research(parser)
    add_force(parser)


def _is_hardened(args: argparse.Namespace, keys: Sequence[export.Key]) -> bool:
    """Only the compact export has to ask for it."""
    unfit = [key.scheme.name for key in keys if not export.can_be_hardened(key.scheme)]
    if args.hardened and not keys:
        raise UsageError("--hardened verifies under embedded keys; add --key FILE")
    if args.hardened and unfit:
        raise UsageError(f"--hardened is for LMS, XMSS and SLH-DSA, and not {unfit[0]}; drop one")
    return bool(keys) and not unfit and (args.hardened or args.opt != "size")


def _bare(scheme: Scheme, args: argparse.Namespace) -> Scheme:
    if scheme.family != "lms":
        raise UsageError(f"--bare is for LMS with one tree, and not {scheme.name}; drop one")
    if not args.verify_only:
        raise UsageError("--bare is for a verifier alone; add --verify-only")
    return replace(
        scheme,
        public_key_bytes=scheme.public_key_bytes - WORD_BYTES,
        signature_bytes=scheme.signature_bytes - WORD_BYTES,
    )


def run(args: argparse.Namespace) -> int:
    if args.core not in (None, "m4") and (args.opt == "looped" or args.fpu):
        flag = "--fpu" if args.fpu else "-o looped"
        raise UsageError(f"{flag} needs a Cortex-M4; leave it out for --core {args.core}")
    schemes = catalog.select(_sets.expanded(args.schemes), catalog.directories())
    _sets.require_standard(schemes, args)
    for scheme in schemes:
        if scheme.binding.hash_folder and (hash_ := hashes.hash_named(scheme.hash)).is_users:
            library.with_hash(hash_)  # which checks its known answers
    keys, warnings = _embedded_keys.read(args.key, schemes)
    hardened = _is_hardened(args, keys)
    if args.bare:
        schemes = [_bare(scheme, args) for scheme in schemes]
        keys = tuple(export.Key(_bare(scheme, args), raw[WORD_BYTES:]) for scheme, raw in keys)
    request = export.Request(
        tuple(_sets.with_tiers(scheme, args) for scheme in schemes),
        args.verify_only,
        args.opt,
        keys,
        args.prefix or "",
        args.core or "",
        args.fpu,
        hardened,
        args.bare,
    )
    written = export.write(request, args.out, force=args.force)
    for number, (path, key) in enumerate(zip(args.key, keys, strict=True)):
        print(f"Key {number} is {shown(path)}: {key.scheme.name}")
    for warning in warnings:
        print(f"warning: {warning}", file=sys.stderr)
    for scheme in schemes:
        if scheme.mark:
            print(f"Marked {scheme.mark}: {_sets.standing(scheme)}.")
    print(f"Wrote {len(written)} files; {args.out / 'README.md'} says how to use them.")
    return 0
