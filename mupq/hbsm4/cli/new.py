"""Writes crypto_sign/NAME/m4/api.h for any valid name, so that make, --all and sets.h know it.
With --hash, it writes the folder NAME, which holds a working hash to start from."""

import argparse
from pathlib import Path

from hbsm4 import catalog, paths
from hbsm4.catalog import hashes, named, starter
from hbsm4.catalog.header import api_header
from hbsm4.cli import _sets
from hbsm4.cli.arguments import add_force
from hbsm4.files import make_folder, shown
from hbsm4.outputs import Draft, check, same_as


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="such as hss-sha256-h10-w8-h5-w4")
    parser.add_argument("--hash", action="store_true", help="NAME is that of a new hash")
    text = "the folder to write in; default: the clone for a scheme, and else the current one"
    parser.add_argument("--out", type=paths.expanded, metavar="DIR", help=text)
    add_force(parser)


def run(args: argparse.Namespace) -> int:
    args.out = args.out or (Path() if args.hash or paths.INSTALLED else paths.TREE)
    if args.hash:
        _write_hash(args.out / paths.expanded(args.name), args.force)
        return 0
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


def _write_hash(folder: Path, force: bool) -> None:
    hashes.require_free(folder)
    files = {folder / name: text.encode() for name, text in starter.files(folder.name).items()}
    foreign = "is not a new hash's; choose another name, or add --force to replace it"
    for path, content in files.items():
        check(path, same_as(content), force=force, foreign=foreign)
    for path, content in files.items():
        make_folder(path.parent)
        with Draft(path, same_as(content), force=force, foreign=foreign) as draft:
            draft.fill(content)
            draft.publish()
    print(f"Wrote {shown(folder)}. Its README.md says what to change.")
