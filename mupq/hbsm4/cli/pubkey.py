"""Prints a public key in another form. KEY is any public key, a private key file or a URI."""

import argparse
import hashlib
import sys
from pathlib import Path

from hbsm4 import catalog
from hbsm4.catalog import Scheme
from hbsm4.catalog.trees import WORD_BYTES
from hbsm4.cli import _on_token
from hbsm4.cli.arguments import add_scheme
from hbsm4.errors import UsageError
from hbsm4.export.embedded import array
from hbsm4.keys import files, ledger, private, public
from hbsm4.keys.contents import PublicKey
from hbsm4.keys.formats import der, pem
from hbsm4.keys.key import Key
from hbsm4.keys.pkcs11.uri import Uri, key_named
from hbsm4.keys.problems import Malformed

_BINARY = ("raw", "bare", "der")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=key_named, metavar="KEY")
    parser.add_argument(
        "--format",
        choices=(*_BINARY, "pem", "mcuboot", "c", "sha256"),
        default="pem",
        help="bare is LMS without HSS's prefix, mcuboot the PEM that imgtool loads, and sha256 the "
        "digest of the raw key; default: %(default)s",
    )
    add_scheme(parser)


def _read(source: Path | Uri, named: Scheme | None) -> PublicKey:
    if isinstance(source, Uri):
        return _on_token.public_key(source)
    saved = files.read_small(source)
    if not private.is_key_file(saved):
        return public.read(saved, named)
    key = Key(private.decode(saved))
    if named not in (None, key.scheme):
        raise Malformed(f"this key is {key.scheme.name}; correct or drop --scheme")
    return PublicKey(key.record.public_key, (key.scheme,), prehash=key.prehash)


def _bare(key: PublicKey) -> bytes:
    if key.lower_levels or key.schemes[0].family != "lms":
        raise Malformed(f"only LMS with one tree has this form, and this key is {key.name}")
    return key.raw[WORD_BYTES:]


def _der(key: PublicKey) -> bytes:
    schemes = key.schemes
    if len(schemes) > 1 and (known := ledger.set_of(key.raw)):
        schemes = (catalog.parse(known),)
    oids = {der.oid_of(scheme, key.prehash) for scheme in schemes}
    if len(oids) > 1:
        raise Malformed(f"this key is {key.name}, whose OIDs differ; add --scheme")
    if (oid := oids.pop()) is None:
        raise Malformed(f"no standard gives {key.name} this form; choose --format raw")
    return der.write_key(oid, key.raw)


def _encoded(key: PublicKey, form: str) -> bytes:
    match form:
        case "raw":
            return key.raw
        case "bare":
            return _bare(key)
        case "der":
            return _der(key)
        case "pem":
            return pem.write("PUBLIC KEY", _der(key))
        case "mcuboot":
            return pem.write("MCUBOOT LMS PUBLIC KEY", _bare(key))
        case "c":
            return f"/* {key.name} */\n{array('const unsigned char public_key', key.raw)}".encode()
    return f"{hashlib.sha256(key.raw).hexdigest()}\n".encode()


def run(args: argparse.Namespace) -> int:
    if args.format in _BINARY and sys.stdout.isatty():
        raise UsageError(f"--format {args.format} is binary; send it to a file with >")
    named = None if args.scheme is None else catalog.parse(args.scheme)
    with files.blaming(args.key):
        encoded = _encoded(_read(args.key, named), args.format)
    sys.stdout.buffer.write(encoded)
    return 0
