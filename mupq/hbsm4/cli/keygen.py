"""Makes a key pair: NAME.prv, and NAME.pub in the standard's raw encoding. It overwrites nothing.

Never copy or restore a stateful NAME.prv: 'hbsm4 split' makes a safe backup.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from hbsm4 import catalog
from hbsm4.catalog import Scheme
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import new_key_file, whole_number
from hbsm4.errors import UsageError
from hbsm4.keys import files, signing, text

MAX_JOBS = 1024


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scheme", metavar="SCHEME", help="see 'hbsm4 list'")
    parser.add_argument("name", metavar="NAME", help="the files' name, without .prv")
    parser.add_argument("--pem", action="store_true", help="also write the public key as NAME.pem")
    parser.add_argument("--research", action="store_true", help="allow a set of no standard")
    parser.add_argument(
        "-j", "--jobs", type=whole_number(1, MAX_JOBS), help="threads (default: one for each core)"
    )


def _pem_encoder(scheme: Scheme) -> Callable[[bytes], bytes]:
    from hbsm4.keys import der  # slow to import

    oid = der.oid_of(scheme)
    if oid is None:
        raise UsageError(f"no standard gives {scheme.name} a PEM form; drop --pem")
    return lambda public_key: text.pem("PUBLIC KEY", der.write_key(oid, public_key))


def run(args: argparse.Namespace) -> int:
    scheme = catalog.parse(args.scheme)
    if scheme.research and not args.research:
        raise UsageError(f"no standard defines {scheme.name}; add --research to use it anyway")
    path = new_key_file(args.name)
    name = str(path).removesuffix(".prv")
    public_files: dict[Path, Callable[[bytes], bytes]] = {Path(f"{name}.pub"): bytes}
    if args.pem:
        public_files[Path(f"{name}.pem")] = _pem_encoder(scheme)

    key = signing.generate(scheme, path, public_files, Terminal(), args.jobs)
    about = scheme.marked_name + (f", {key.left} signatures" if scheme.stateful else "")
    print(f"wrote {', '.join(map(files.shown, [path, *public_files]))}: {about}")
    if scheme.stateful:
        print(f"Never copy or restore {files.shown(path)}; 'hbsm4 split' makes a safe backup.")
    if scheme.research or not (scheme.stateful or scheme.baseline):
        print(f"The raw public key needs --scheme {scheme.name} to verify.")
    return 0
