"""Makes a key pair: NAME.prv, and NAME.pub in the standard's raw encoding. It overwrites nothing.

It enters the key in the ledger, which is under HBSM4_STATE if that is set. Of two copies of a
stateful NAME.prv only one signs, so make its backup with 'hbsm4 split'.

If NAME is a pkcs11: URI, that token makes and keeps the key, and no file is written.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from hbsm4 import catalog
from hbsm4.catalog import Scheme, families
from hbsm4.cli import _on_token, _secrets, _sets
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_research, add_threads, new_key_file
from hbsm4.errors import UsageError
from hbsm4.keys import files, new_files, options
from hbsm4.keys.formats import der, pem
from hbsm4.keys.pkcs11.uri import Uri, key_named


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scheme", metavar="SCHEME", help="see 'hbsm4 list'")
    parser.add_argument("name", metavar="NAME", help="the files' name without .prv, or a URI")
    parser.add_argument("--pem", action="store_true", help="also write the public key as NAME.pem")
    parser.add_argument(
        "--prehash",
        action="store_true",
        help=f"make a key of {options.takers()} for pre-hashed signatures, and its NAME.pem",
    )
    _secrets.add_passphrase(parser, for_new_key=True)
    add_research(parser)
    add_threads(parser)


def _pem_encoder(scheme: Scheme, hash_name: str | None) -> Callable[[bytes], bytes]:
    oid = der.oid_of(scheme, hash_name)
    if oid is None:
        flag = "--prehash" if hash_name else "--pem"
        raise UsageError(f"no standard gives {scheme.name} a PEM form; drop {flag}")
    return lambda public_key: pem.write("PUBLIC KEY", der.write_key(oid, public_key))


def public_files(
    path: Path, scheme: Scheme, with_pem: bool, hash_name: str | None
) -> dict[Path, Callable[[bytes], bytes]]:
    """Those beside a new private key. Only the PEM form can say that a key is for a pre-hash."""
    name = str(path).removesuffix(".prv")
    encoders: dict[Path, Callable[[bytes], bytes]] = {Path(f"{name}.pub"): bytes}
    if with_pem or hash_name:
        encoders[Path(f"{name}.pem")] = _pem_encoder(scheme, hash_name)
    return encoders


def _on_a_token(scheme: Scheme, uri: Uri, args: argparse.Namespace) -> int:
    for flag in ("pem", "prehash", "encrypt", "passphrase_file"):
        if getattr(args, flag):
            raise UsageError(f"--{flag.replace('_', '-')} is for key files, not a token; drop it")
    with _on_token.opened(uri, for_private_key=True) as token:
        pair = token.generate(scheme)
        about = pair.scheme.name + ("" if pair.left is None else f", {pair.left} signatures")
    print(f"made {uri}: {about}")
    print("'hbsm4 pubkey' with the same URI prints its public key.")
    return 0


def run(args: argparse.Namespace) -> int:
    scheme = catalog.parse(args.scheme)
    _sets.require_standard([scheme], args)
    if isinstance(uri := key_named(args.name), Uri):
        return _on_a_token(scheme, uri, args)
    family = families.of(scheme)
    hash_name = family.standard_prehash(scheme) if args.prehash else None
    if args.prehash and not hash_name:
        raise UsageError(f"--prehash is for {options.takers()}, not for {scheme.name}; drop it")
    path = new_key_file(args.name)
    others, terminal = (
        public_files(path, scheme, args.pem, hash_name),
        Terminal(args.passphrase_file),
    )
    encrypt = bool(args.encrypt or args.passphrase_file)

    key = new_files.generate(scheme, path, others, terminal, args.jobs, hash_name, encrypt=encrypt)
    limit = key.left or scheme.signature_limit
    about = scheme.marked_name + (f", {limit} signatures" if limit else "")
    about += f", pre-hash {hash_name}" if hash_name else ""
    about += ", encrypted" * encrypt
    print(f"wrote {', '.join(map(files.shown, [path, *others]))}: {about}")
    if scheme.stateful:
        print(f"A copy of {files.shown(path)} is no backup; 'hbsm4 split' makes one.")
    if scheme.research or not family.key_start(scheme):
        flags = f"--scheme {scheme.name}" + (f" --prehash {hash_name}" if hash_name else "")
        print(f"The raw public key needs {flags} to verify.")
    return 0
