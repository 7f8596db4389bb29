"""Keys and signatures of any family, as the library takes them.

A key's set is told by its type code, or else must be named. A signature's is told by its length.
"""

from collections.abc import Sequence

from hbsm4.catalog import Scheme, families
from hbsm4.catalog.names import listed_schemes, standard_schemes
from hbsm4.catalog.trees import PRIVATE_USE
from hbsm4.keys.contents import Contents, PublicKey, Signature, key_start
from hbsm4.keys.formats import hss
from hbsm4.keys.formats.hss import WORD, word
from hbsm4.keys.problems import Malformed, Unnamed, Unrecognised, wrong_length

RANK = 1000  # it answers for every key that is left


def read_key(contents: Contents) -> PublicKey:
    raw, named = contents.data, contents.named
    if scheme := contents.stated:
        if scheme.mark and named is None:
            cure = f"to allow it, add --scheme {scheme.name}"
            raise Unnamed(f"no standard defines its set; {cure}", raw)
        if len(raw) != scheme.public_key_bytes:
            raise Malformed(wrong_length(len(raw), scheme.public_key_bytes, f"a {scheme.name} key"))
        return PublicKey(raw, (scheme,))
    typed = [
        scheme
        for scheme in dict.fromkeys([*standard_schemes(), *([named] if named else [])])
        if len(key_start(scheme)) >= WORD
    ]
    matches = [
        scheme
        for scheme in typed
        if contents.family in (None, scheme.family) and raw.startswith(key_start(scheme))
    ]
    if fitting := tuple(scheme for scheme in matches if scheme.public_key_bytes == len(raw)):
        return PublicKey(raw, fitting)
    sizes = {scheme.public_key_bytes for scheme in typed}
    sizes |= {scheme.public_key_bytes - WORD for scheme in typed if hss.is_lms(scheme)}
    raise _diagnosis(raw, len(raw) in sizes, matches, named)


def untyped_set(key_bytes: int) -> Scheme | None:
    """The first set whose keys have this size and no type code."""
    sized = (s for s in listed_schemes().values() if s.public_key_bytes == key_bytes)
    return next((scheme for scheme in sized if not key_start(scheme)), None)


def _diagnosis(
    raw: bytes, has_typed_size: bool, matches: Sequence[Scheme], named: Scheme | None
) -> Malformed:
    """The likeliest reason why no set fits."""
    code = word(raw, WORD if hss.has_levels(raw) else 0)
    if len(raw) < min(scheme.public_key_bytes for scheme in listed_schemes().values()):
        return Malformed(f"it has {len(raw)} bytes, fewer than any key: it is cut short")
    if (example := untyped_set(len(raw))) and not raw.startswith(bytes(3)):
        cure = f"add --scheme, such as {example.name}"
        return Unnamed(f"a raw key like this has no type code; {cure}", raw)
    if has_typed_size and code >= PRIVATE_USE:
        cure = f"is not that of {named.name}" if named else "needs --scheme to name its set"
        return Unnamed(f"its type code {code:#010x} is unknown to the standards, and {cure}", raw)
    if has_typed_size and (hss.has_levels(raw) or not matches):
        codes = " ".join(f"{word(raw, WORD * i):08x}" for i in range(3))
        return Malformed(f"its type code is unknown (it begins {codes}); see 'hbsm4 list'")
    if matches and len(raw) < 2 * (size := matches[0].public_key_bytes):
        title = families.of(matches[0]).titles[matches[0].family]
        return Malformed(wrong_length(len(raw), size, f"a key of {title} with its type code"))
    return Unrecognised(f"it is no public key that hbsm4 knows ({len(raw)} bytes)")


def read_signature(contents: Contents) -> Signature | None:
    keys = contents.key.schemes if contents.key else ()
    candidates = [contents.named] if contents.named else [*listed_schemes().values(), *keys]
    sized = [s for s in candidates if s.signature_bytes == len(contents.data) and not hss.is_lms(s)]
    return Signature(contents.data, tuple(dict.fromkeys(sized)), by_length=True) if sized else None
