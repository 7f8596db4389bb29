"""Says what a key or a signature is, and how many signatures a private key has left."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hbsm4 import catalog
from hbsm4.catalog import Scheme, security
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_scheme
from hbsm4.errors import UsageError
from hbsm4.keys import cache, claims, containers, files, ledger, private, public, signature
from hbsm4.keys.contents import PublicKey, Signature
from hbsm4.keys.formats.raw import untyped_set
from hbsm4.keys.key import Key, cache_of, counted
from hbsm4.keys.problems import Malformed, Private, Unrecognised

Facts = dict[str, object]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    add_scheme(parser)


def _standing(scheme: Scheme) -> str:
    if scheme.mark:
        return scheme.mark
    approval = "NIST-approved" if scheme.nist_approved else "not NIST-approved"
    return f"{scheme.standard_name}, {approval}" + (", baseline" if scheme.baseline else "")


def _names(schemes: Sequence[Scheme]) -> str:
    return "\nor ".join(f"{scheme.name} ({_standing(scheme)})" for scheme in schemes)


def _private(record: private.Record) -> Facts:
    key = Key(record)
    facts: Facts = {"kind": "private key", "scheme": _names([key.scheme])}
    facts["signatures left"] = key.left if key.scheme.stateful else "no limit: it has no state"
    if limit := key.scheme.signature_limit:
        with ledger.reading(record.public_key) as entry:
            facts["signatures left"] = max(0, limit - counted(entry, record))
    if key.left:
        facts["unused indices"] = f"{key.unused.start} to {key.unused.stop - 1}"
    facts["security"] = security.in_words(key.scheme)
    return facts | {"pre-hash": key.prehash, "public key": record.public_key.hex()}


def _public(key: PublicKey) -> Facts:
    facts: Facts = {"kind": "public key", "saved as": key.form}
    if key.lower_levels:
        facts["scheme"] = f"HSS of {key.lower_levels + 1} levels; a signature names the lower ones"
        facts["top tree"] = _names(key.schemes)
    else:
        facts["scheme"] = _names(key.schemes)
        facts["signature bytes"] = " or ".join(str(s.signature_bytes) for s in key.schemes)
        if key.schemes[0].stateful:
            facts["signatures in all"] = " or ".join(str(s.signatures) for s in key.schemes)
    return facts | {"pre-hash": key.prehash, "public key": key.raw.hex()}


def _signature(found: Signature) -> Facts:
    return {
        "kind": "signature, going by its length" if found.by_length else "signature",
        "saved as": found.form,
        "scheme": _names(found.schemes),
        "signature bytes": len(found.raw),
        "index": found.index,
    }


def describe(saved: bytes, named: Scheme | None) -> Facts:
    if private.is_key_file(saved):
        return _private(private.decode(saved))
    if saved.startswith(cache.MAGIC):
        return {"kind": "a private key's node cache, which only saves time and may be deleted"}
    try:
        first, *others = public.read_all(saved, named)
        more = "\n".join(f"{key.name}: {key.raw.hex()}" for key in others)
        return _public(first) | ({"further keys": more} if others else {})
    except Private as problem:
        raise Malformed(f"this is {problem.kind} in a form that hbsm4 does not use") from None
    except Malformed as problem:
        try:
            found = signature.identify(saved, named)
        except Unrecognised:
            if container := containers.read(saved):
                carried = "detached" if container.content is None else "inside"
                return {
                    "kind": container.kind,
                    "signatures": len(container.signatures),
                    "content": carried,
                }
            if isinstance(problem, Unrecognised):
                raise Malformed(f"{problem}, and no whole signature either") from None
            raise problem from None
        facts = _signature(found)
        if found.by_length and not named and (other := untyped_set(len(found.raw))):
            facts["or else"] = f"a raw public key, which needs a --scheme such as {other.name}"
        return facts


def _standing_in_ledger(path: Path) -> str | None:
    """The signatures that a file has left are worth nothing if it is a stale copy."""
    with private.locked(path, lambda: Terminal().note("the key is in use; waiting")) as file:
        key = Key(file.record)
        if not key.left:
            return None
        try:
            with ledger.reading(key.record.public_key) as entry:
                claims.granted(entry.ranges(), file, key.unused, cache_of(file, key).next)
        except claims.Refused as refusal:
            return f"refuses this file: {refusal.cause}"
        except UsageError as error:
            return str(error)
    return "lets this file sign"


def run(args: argparse.Namespace) -> int:
    named = None if args.scheme is None else catalog.parse(args.scheme)
    with files.blaming(args.file):
        saved = files.read_small(args.file)
        facts = describe(saved, named)
        if private.is_key_file(saved) and args.file.is_file():
            facts["ledger"] = _standing_in_ledger(args.file)
    width = max(map(len, facts)) + 2
    for label, value in facts.items():
        if value is not None:
            print(f"{label + ':':<{width}}" + str(value).replace("\n", "\n" + " " * width))
    return 0
