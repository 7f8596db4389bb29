"""Makes NAME.prv and NAME.pub from another tool's private key, and enters it in the ledger.

FILE is a key of hash-sigs or xmss-reference, or one of SLH-DSA or ECDSA in PKCS #8; - reads it from
standard input. It must be the key's latest state, and the other tool must never sign with it again.
"""

import argparse
from pathlib import Path

from hbsm4.cli import _secrets
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_threads, new_key_file
from hbsm4.cli.keygen import public_files
from hbsm4.keys import files, foreign, new_files, public
from hbsm4.keys.problems import Malformed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("name", metavar="NAME", help="the new files' name, without .prv")
    parser.add_argument(
        "--public",
        type=Path,
        metavar="KEY",
        help="the public key that must come out; for hash-sigs, by default the .pub beside FILE",
    )
    parser.add_argument("--pem", action="store_true", help="also write the public key as NAME.pem")
    _secrets.add_passphrase(parser, for_new_key=True)
    add_threads(parser)


def _read(args: argparse.Namespace) -> foreign.Foreign:
    def beside() -> bytes:
        path = args.public or args.file.with_suffix(".pub")
        if not path.exists():
            raise Malformed(f"its public key is not at {files.shown(path)}; name it with --public")
        with files.blaming(path):
            return public.read(files.read_small(path)).raw

    found = foreign.read(files.read_small(args.file), beside)
    if args.public:
        with files.blaming(args.public):
            if public.read(files.read_small(args.public), found.scheme).raw != found.public_key:
                raise Malformed(f"it is not the public key of {files.shown(args.file)}")
    return found


def run(args: argparse.Namespace) -> int:
    path = new_key_file(args.name)
    with files.blaming(args.file):
        found = _read(args)
        scheme = found.scheme
        others = public_files(path, scheme, args.pem, found.prehash)
        key = new_files.generate(
            scheme,
            path,
            others,
            Terminal(args.passphrase_file),
            args.jobs,
            found.prehash,
            encrypt=bool(args.encrypt or args.passphrase_file),
            origin=found,
        )
    about = f"{scheme.name} from {found.tool}, with the same public key"
    about += f", next index {found.next}, {key.left} signatures" * scheme.stateful
    print(f"wrote {', '.join(map(files.shown, [path, *others]))}: {about}")
    if found.next != found.counter:
        skipped = f"Indices {found.counter} to {found.next - 1} are skipped"
        print(f"{skipped}: they lie in a lower tree that only {found.tool} derives.")
    original = "the original" if args.file == files.STANDARD_INPUT else files.shown(args.file)
    danger = (
        "one more signature with it would let others forge" if scheme.stateful else "it signs too"
    )
    print(f"Now destroy {original} and every copy of it, since {danger}.")
    return 0
