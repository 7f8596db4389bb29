"""A JSON Web Key (RFC 7517), alone or as the only one of a set: SLH-DSA's, or P-256's."""

import json

from hbsm4.catalog import names
from hbsm4.catalog.families.ecdsa import P256
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import base_64
from hbsm4.keys.problems import Malformed, Private

RANK = 25  # after PEM, which JSON may hold


def read_key(contents: Contents) -> Contents | None:
    text = "\n".join(contents.lines)
    if '"kty"' not in text:
        return None
    try:
        key = json.loads(text)
        keys = key.get("keys", [key])
        if len(keys) != 1:
            raise Malformed(f"it holds {len(keys)} JSON Web Keys; keep only the one that you mean")
        (key,) = keys
        if {"priv", "d", "k"} & key.keys():
            raise Private
        kind = str(key.get("alg" if key["kty"] == "AKP" else "crv", key["kty"]))
        scheme = P256 if (key["kty"], kind) == ("EC", "P-256") else names.find(kind)
        if scheme is None or not (scheme.fors_trees or key["kty"] == "EC"):
            raise Malformed(f"this JSON Web Key is for {kind[:40]!r}, which hbsm4 does not have")
        parts = [base_64.decode(key[name]) for name in (("x", "y") if scheme is P256 else ("pub",))]
        if not all(parts):
            raise ValueError
        raw = b"\x04" * (scheme is P256) + b"".join(filter(None, parts))
        return contents.inner(raw, "JWK", scheme=scheme)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise Malformed("it begins like a JSON Web Key, but is damaged or cut short") from None
