"""Writes crypto_sign/NAME/m4/api.h for any valid name, so that make and --all know the scheme."""

import argparse
from pathlib import Path

from hbsm4 import catalog, paths
from hbsm4.catalog.header import is_generated
from hbsm4.errors import UsageError
from hbsm4.files import make_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as hss-sha256-h10-w8-h5-w4")
    parser.add_argument(
        "--out",
        type=paths.expanded,
        default=Path() if paths.INSTALLED else paths.TREE,
        metavar="DIR",
        help="the folder that holds crypto_sign/; default: the checkout, or else this folder",
    )


def run(args: argparse.Namespace) -> int:
    scheme = catalog.parse(args.name)
    header = args.out / "crypto_sign" / scheme.name / "m4" / "api.h"
    if header.exists() and not is_generated(header):
        raise UsageError(f"{header} exists and was not generated; move it away first")
    make_folder(args.out)
    catalog.write_directory(scheme, args.out)
    print(f"Wrote {header}" + (" (research: no standard defines this set)" * scheme.research))
    return 0
