"""Says what a key or a signature is, and how many signatures a private key has left."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hbsm4 import catalog
from hbsm4.catalog import Scheme, security
from hbsm4.cli import _on_token
from hbsm4.cli._terminal import Terminal
from hbsm4.cli.arguments import add_json, add_scheme, print_json
from hbsm4.errors import UsageError
from hbsm4.keys import cache, claims, containers, files, ledger, private, public, signature
from hbsm4.keys.contents import PublicKey, Signature
from hbsm4.keys.formats.raw import untyped_set
from hbsm4.keys.key import Key, cache_of, counted
from hbsm4.keys.pkcs11.uri import Uri, key_named
from hbsm4.keys.problems import Malformed, Private, Unrecognised

Facts = dict[str, object]
"""By their labels. In JSON a label has underscores for its spaces."""


class _Worded(NamedTuple):
    """A fact that is a phrase to read, and other fields in JSON."""

    text: str | None
    fields: dict[str, object]


_MAY_SIGN = "lets this file sign"
_NO_LIMIT = _Worded("no limit: it has no state", {"signatures_left": None})


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=key_named, metavar="FILE", help="or a pkcs11: URI")
    add_scheme(parser)
    add_json(parser)


def _standing(scheme: Scheme) -> str:
    if scheme.mark:
        return scheme.mark
    approval = "NIST-approved" if scheme.nist_approved else "not NIST-approved"
    return f"{scheme.standard_name}, {approval}" + (", baseline" if scheme.baseline else "")


def _names(schemes: Sequence[Scheme], field: str = "scheme") -> _Worded:
    names = [scheme.name for scheme in schemes]
    return _Worded(
        "\nor ".join(f"{scheme.name} ({_standing(scheme)})" for scheme in schemes),
        {field: names[0] if len(names) == 1 else None, f"{field}s": names},
    )


def _either(field: str, numbers: Sequence[int | None]) -> _Worded:
    one = numbers[0] if len(set(numbers)) == 1 else None
    return _Worded(" or ".join(map(str, numbers)), {field: one})


def _identity(prehash: str | None, public_key: bytes) -> Facts:
    return {"pre-hash": _Worded(prehash, {"prehash": prehash}), "public key": public_key.hex()}


def _private(record: private.Record) -> Facts:
    key = Key(record)
    facts: Facts = {"kind": "private key", "scheme": _names([key.scheme])}
    facts["signatures left"] = key.left if key.scheme.stateful else _NO_LIMIT
    if limit := key.scheme.signature_limit:
        with ledger.reading(record.public_key) as entry:
            facts["signatures left"] = max(0, limit - counted(entry, record))
    if key.left:
        first, end = key.unused.start, key.unused.stop
        facts["unused indices"] = _Worded(f"{first} to {end - 1}", {"next": first, "end": end})
    facts["encrypted"] = _Worded(
        "yes" if record.is_sealed else None, {"encrypted": record.is_sealed}
    )
    facts["security"] = security.in_words(key.scheme)
    return facts | _identity(key.prehash, record.public_key)


def _public(key: PublicKey) -> Facts:
    facts: Facts = {"kind": "public key", "saved as": key.form}
    if key.lower_levels:
        levels = key.lower_levels + 1
        said = f"HSS of {levels} levels; a signature names the lower ones"
        facts["scheme"] = _Worded(said, {"scheme": None, "levels": levels})
        facts["top tree"] = _names(key.schemes, "top_tree")
    else:
        facts["scheme"] = _names(key.schemes)
        facts["signature bytes"] = _either(
            "signature_bytes", [s.signature_bytes for s in key.schemes]
        )
        if key.schemes[0].stateful:
            facts["signatures in all"] = _either(
                "signatures_in_all", [s.signatures for s in key.schemes]
            )
    return facts | _identity(key.prehash, key.raw)


def _signature(found: Signature) -> Facts:
    return {
        "kind": _Worded(
            "signature" + ", going by its length" * found.by_length,
            {"kind": "signature", "by_length": found.by_length},
        ),
        "saved as": found.form,
        "scheme": _names(found.schemes),
        "signature bytes": len(found.raw),
        "index": found.index,
    }


def describe(saved: bytes, named: Scheme | None) -> Facts:
    if private.is_key_file(saved):
        return _private(private.decode(saved))
    if saved.startswith(cache.MAGIC):
        said = "a private key's node cache, which only saves time and may be deleted"
        return {"kind": _Worded(said, {"kind": "node cache"})}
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
    return _MAY_SIGN


def _of_file(path: Path, named: Scheme | None) -> Facts:
    with files.blaming(path):
        saved = files.read_small(path)
        facts = describe(saved, named)
        if private.is_key_file(saved) and path.is_file():
            said = _standing_in_ledger(path)
            may_sign = facts["signatures left"] != 0 and said in (None, _MAY_SIGN)
            facts["ledger"] = _Worded(said, {"ledger": said, "may_sign": may_sign})
    return facts


def _of_token(uri: Uri) -> Facts:
    with _on_token.opened(uri) as token:
        pair = token.pair()
        facts = _public(pair.public) | {"kind": "key on a token", "saved as": None}
        untold = _Worded("the token does not tell", {"signatures_left": None})
        left = untold if pair.left is None else pair.left
        return facts | {"signatures left": left if pair.public.schemes[0].stateful else _NO_LIMIT}


def run(args: argparse.Namespace) -> int:
    named = None if args.scheme is None else catalog.parse(args.scheme)
    facts = _of_token(args.file) if isinstance(args.file, Uri) else _of_file(args.file, named)
    lines: dict[str, str | None] = {}
    fields: dict[str, object] = {}
    for label, fact in facts.items():
        if not isinstance(fact, _Worded):
            fact = _Worded(None if fact is None else str(fact), {label.replace(" ", "_"): fact})
        lines[label] = fact.text
        fields |= fact.fields
    if args.json:
        print_json(ok=True, **fields)
        return 0
    width = max(map(len, lines)) + 2
    for label, text in lines.items():
        if text is not None:
            print(f"{label + ':':<{width}}" + text.replace("\n", "\n" + " " * width))
    return 0
