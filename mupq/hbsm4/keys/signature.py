"""What a signature file holds, with or without a key to go by."""

from dataclasses import replace

from hbsm4.catalog import Scheme, families
from hbsm4.keys import formats
from hbsm4.keys.contents import Contents, PublicKey, Signature
from hbsm4.keys.problems import Malformed, Mismatch, Private, Unrecognised, misfit

_TOO_SHORT_TO_TELL = 64
"""A file that was cut to so few bytes may well have the length of some set's signatures."""


def identify(saved: bytes, named: Scheme | None = None) -> Signature:
    """Without a key."""
    _, found = _read(Contents(saved, named))
    if found is None or (named and named not in found.schemes):
        raise Unrecognised(f"it is no signature of {named.name if named else 'a known set'}")
    return _with_index(found)


def read(saved: bytes, key: PublicKey) -> Signature:
    first = key.schemes[0]
    data, found = _read(Contents(saved, first if first.research else None, key))
    if found:
        for scheme in filter(key.fits, found.schemes):
            return _with_index(replace(found, schemes=(scheme,)))
        if not (found.by_length and len(data) <= _TOO_SHORT_TO_TELL < first.signature_bytes):
            other = found.schemes[0].name if len(found.schemes) == 1 else "another parameter set"
            raise Mismatch(f"this is a signature of {other}, and the key is {key.name}")
    for explain in formats.functions("explain_signature"):
        if problem := explain(data, key):
            raise problem
    nearest = min(key.schemes, key=lambda scheme: abs(scheme.signature_bytes - len(data)))
    raise misfit(len(data), nearest.signature_bytes, f"a {nearest.name} signature")


def _read(saved: Contents) -> tuple[bytes, Signature | None]:
    try:
        contents, found = formats.read("read_signature", saved)
    except Private as problem:
        raise Malformed(f"this is {problem.kind}, not a signature") from None
    return contents.data, found and replace(found, form=contents.form(found.form))


def _with_index(found: Signature) -> Signature:
    """If the sets that it may be of agree on it."""
    indices = {families.of(scheme).index_of(scheme, found.raw) for scheme in found.schemes}
    is_told = found.index is None and len(indices) == 1
    return replace(found, index=indices.pop()) if is_told else found
