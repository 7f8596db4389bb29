"""Writes crypto_sign/NAME/m4/api.h for any valid name, so that make, --all and sets.h know it."""

import argparse
from pathlib import Path

from hbsm4 import catalog, paths
from hbsm4.catalog import named
from hbsm4.catalog.header import api_header
from hbsm4.cli import _sets
from hbsm4.cli.arguments import add_force, add_out
from hbsm4.files import make_folder
from hbsm4.outputs import Draft, same_as


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as hss-sha256-h10-w8-h5-w4")
    add_out(parser, Path() if paths.INSTALLED else paths.TREE, "the folder of crypto_sign/")
    add_force(parser)


def run(args: argparse.Namespace) -> int:
    for scheme in [*map(catalog.parse, _sets.expanded([args.name]))]:
        _write(scheme, args)
    if args.out.resolve() == paths.TREE and not paths.INSTALLED:
        named.write_files(paths.TREE)
    return 0


def _write(scheme: catalog.Scheme, args: argparse.Namespace) -> None:
    header = args.out / "crypto_sign" / scheme.name / "m4" / "api.h"
    content = api_header(scheme).encode()
    make_folder(args.out)
    make_folder(header.parent)
    foreign = "is not what this hbsm4 generates; move it away, or add --force to replace it"
    with Draft(header, same_as(content), force=args.force, foreign=foreign) as draft:
        draft.fill(content)
        draft.publish()
    print(f"Wrote {header}" + f" ({scheme.mark}: {_sets.standing(scheme)})" * bool(scheme.mark))
