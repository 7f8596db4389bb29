"""Prints what the ledger has for a key: the file that holds each range, and every signature.

KEY is a private or a public key, or a URI. The digests are SHA-256, as sha256sum prints them.
"""

import argparse
from pathlib import Path

from hbsm4 import catalog, paths
from hbsm4.cli import _on_token
from hbsm4.cli.arguments import add_json, print_json
from hbsm4.keys import files, ledger, private, public
from hbsm4.keys.pkcs11.uri import Uri, key_named
from hbsm4.keys.problems import Malformed, Unnamed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=key_named, metavar="KEY")
    add_json(parser)


def _public_key(key: Path | Uri) -> bytes:
    if isinstance(key, Uri):
        return _on_token.public_key(key).raw
    saved = files.read_small(key)
    if private.is_key_file(saved):
        return private.decode(saved).public_key
    if ledger.set_of(saved):
        return saved
    try:
        return public.read(saved).raw
    except Unnamed as unnamed:  # the ledger knows the set
        return unnamed.raw


def _as_json(
    scheme: str, public_key: bytes, ranges: list[ledger.Range], signatures: list[ledger.Signed]
) -> dict[str, object]:
    return {
        "scheme": scheme,
        "public_key": public_key.hex(),
        "ranges": [
            {"first": each.first, "next": each.next, "end": each.end, "file": str(each.path)}
            for each in ranges
        ],
        "signatures": [
            {
                "time": each.time,
                "index": each.key_index,
                "message_sha256": each.message_sha256.hex(),
                "signature_sha256": each.signature_sha256.hex(),
            }
            for each in signatures
        ],
    }


def run(args: argparse.Namespace) -> int:
    with files.blaming(args.key):
        public_key = _public_key(args.key)
        with ledger.reading(public_key) as entry:
            scheme, ranges, signatures = entry.scheme, entry.ranges(), entry.signatures()
        if scheme is None:
            raise Malformed(
                f"the ledger in {files.shown(paths.ledger_dir())} does not know this key; "
                "set HBSM4_STATE as it was when the key was used"
            )
    if args.json:
        print_json(ok=True, **_as_json(scheme, public_key, ranges, signatures))
        return 0
    print(f"{catalog.parse(scheme).marked_name}, signatures recorded: {len(signatures)}")
    for each in ranges:
        spent, where = each.next - each.first, files.shown(each.path)
        print(f"indices {each.first} to {each.end - 1}, {spent} spent: {where}")
    for time, index, message, signature in signatures:
        place = "" if index is None else f"  index {index}"
        print(f"{time}{place}  message {message.hex()}  signature {signature.hex()}")
    return 0
