"""Lists schemes with their sizes: those that have a directory, or the ones named."""

import argparse

from hbsm4 import catalog
from hbsm4.catalog import Scheme, security
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.handwritten import KEM, Directory
from hbsm4.catalog.names import standard_schemes
from hbsm4.catalog.selection import natural_order
from hbsm4.cli import _sets, quantities, selection
from hbsm4.cli.arguments import typed
from hbsm4.report.tables import FORMATS, Cell, Table

_HEADER = (
    *("scheme", "standing", "standard name", "signatures", "public key", "secret key", "signature"),
    *("security bits", "category"),
)
_NOTES = (
    "Sizes are in bytes. A research set is in no standard; a baseline is not post-quantum.",
    "Security is by the generic bounds, against a classical attacker who has seen that many "
    "signatures. The category is NIST's.",
    "Any valid name works wherever a scheme is named, with or without a directory.",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("schemes", nargs="*", metavar="SCHEME", help="names or patterns")
    parser.add_argument(
        "--set", choices=catalog.SETS, help="a publication's rows; pareto is every standard set"
    )
    parser.add_argument(
        "--all", action="store_true", help="also the standard sets that have no directory"
    )
    parser.add_argument(
        "--signatures",
        type=typed(quantities.count),
        metavar="N",
        help="give SLH-DSA's security after so many, such as 2^20; default: each set's own number",
    )
    _sets.add_tier_height(parser)
    selection.add_scheme_dir(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    among = list(catalog.SETS[args.set]) if args.set else catalog.directories()
    among = [name for name in among if name not in BASELINES]
    if args.all:
        among = sorted({*among, *(scheme.name for scheme in standard_schemes())}, key=natural_order)
    given, theirs = selection.handwritten_directories(args.scheme_dirs)
    if args.schemes:
        schemes = selection.select(_sets.expanded(args.schemes), among, theirs)
    elif given and not (args.all or args.set):
        schemes = [*given]
    else:
        others = [*selection.of_set(args.set), *given] if args.set else theirs
        schemes = [*dict.fromkeys([*catalog.select(among, among), *others])]
    rows = [_row(selection.as_built(scheme, args), args.signatures) for scheme in schemes]
    table = Table("Schemes", _HEADER, rows, _NOTES, text_columns=3)
    print(FORMATS[args.format](table), end="")
    return 0


def _standing(scheme: Scheme) -> str:
    if scheme.mark:
        return scheme.mark
    standing = "NIST-approved" if scheme.nist_approved else "RFC only"
    return f"{standing}, baseline" if scheme.baseline else standing


def _row(scheme: Scheme | Directory, signatures: int | None) -> list[Cell]:
    if isinstance(scheme, Directory) and scheme.is_baseline:
        own = BASELINES[scheme.name]
        sizes = own.public_key_bytes, own.secret_key_bytes, own.signature_bytes
        standing = f"baseline{' KEM' * (scheme.kind == KEM)}, only measured"
        return [scheme.name, standing, own.standard_name, None, *sizes, own.strength, None]
    if isinstance(scheme, Directory):  # only a compiler can tell its sizes
        return [scheme.label, "hand-written" + " KEM" * (scheme.kind == KEM), *[None] * 7]
    count = f"{signatures:,}" if signatures and scheme.fors_trees else None
    return [
        scheme.name,
        _standing(scheme),
        scheme.standard_name,
        (count or security.rated_signatures(scheme)) + ", stateless" * (not scheme.stateful),
        scheme.public_key_bytes,
        scheme.secret_key_bytes,
        scheme.signature_bytes,
        security.bits(scheme, signatures),
        security.category(scheme, signatures),
    ]
