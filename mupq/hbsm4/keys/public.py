"""What a public key file holds, and which parameter set it is of."""

from contextlib import suppress
from dataclasses import dataclass, replace

from hbsm4 import catalog
from hbsm4.catalog import Scheme, trees
from hbsm4.catalog.families.ecdsa import P256
from hbsm4.catalog.names import standard_schemes
from hbsm4.catalog.scheme import MAX_LISTED_LEVELS
from hbsm4.errors import UsageError
from hbsm4.keys import foreign, hss, p256, private, text
from hbsm4.keys.contents import DER_SEQUENCE, Contents, is_whole_sequence
from hbsm4.keys.problems import Malformed, Private, Unnamed, Unrecognised, wrong_length

UNTYPED = {
    32: "slh-dsa-sha2-128s",
    48: "slh-dsa-sha2-192s",
    64: "slh-dsa-sha2-256s",
    1056: "sphincs256",
}
"""The sizes of raw keys that have no type code, and one set of each size."""

_OFF_THE_CURVE = "it is not a point of P-256: it is damaged, or for another curve"


@dataclass(frozen=True)
class PublicKey:
    raw: bytes
    """As the library takes it."""
    schemes: tuple[Scheme, ...]
    """XMSS and XMSS^MT share type codes, so there may be two. Of an HSS key with lower_levels, it
    is the top tree alone."""
    lower_levels: int = 0
    """How many HSS levels only a signature can tell."""
    prehash: str | None = None
    form: str = text.RAW
    has_oid: bool = False
    """An SLH-DSA key with an OID serves only its own kind of signature, pure or pre-hashed."""

    @property
    def name(self) -> str:
        if self.lower_levels:
            return f"HSS of {self.lower_levels + 1} levels under {self.schemes[0].name}"
        return " or ".join(scheme.name for scheme in self.schemes)


def read(saved: bytes, named: Scheme | None = None) -> PublicKey:
    """named is the set that the user says it is."""
    if private.is_key_file(saved):
        raise Private
    decoded = text.decode(saved)
    contents = _unwrap(decoded.data, named)
    try:
        key = _identify(contents, named)
    except Malformed:
        if kind := foreign.private_key_kind(decoded.data):
            raise Private(kind) from None
        if decoded.form == text.RAW and text.is_text(saved):
            raise Unrecognised("it is text, but not PEM, hex, base64 or a C array") from None
        raise
    form = f"{contents.container}, {decoded.form}" if contents.container else decoded.form
    if form == text.RAW and key.raw != saved:
        form = "bare LMS" if hss.is_lms(key.schemes[0]) else "a point in another encoding"
    return replace(key, prehash=contents.prehash, form=form, has_oid=bool(contents.scheme))


def _unwrap(data: bytes, named: Scheme | None) -> Contents:
    if named is not None and len(data) == named.public_key_bytes:
        return Contents(data)
    if is_whole_sequence(data) or (
        data[0] == DER_SEQUENCE and len(data) not in UNTYPED and not text.is_text(data)
    ):
        from hbsm4.keys import der  # slow to import, and raw keys do not need it

        return der.read_key(data)
    return foreign.from_keystore(data) or Contents(data)


def _identify(contents: Contents, named: Scheme | None) -> PublicKey:
    raw = contents.key
    if contents.scheme:
        key = _of_scheme(contents, named)
    elif named and not named.stateful and not contents.family:
        key = _fixed(raw, named)
    else:
        key = _by_type_code(raw, contents.family, named)
    if named is None:
        return key
    levels = len(named.heights) - 1 if hss.is_lms(named) else 0
    top = hss.top_tree(named) if hss.is_lms(named) else named
    if top not in key.schemes or levels != key.lower_levels:
        raise Malformed(f"this key is {key.name}, not {named.name}; correct or drop --scheme")
    return PublicKey(key.raw, (named,))


def _of_scheme(contents: Contents, named: Scheme | None) -> PublicKey:
    try:
        scheme = catalog.parse(str(contents.scheme))
    except UsageError as error:
        raise Malformed(str(error)) from None
    if scheme.research and named is None:
        raise Unnamed(f"no standard defines its set; to allow it, add --scheme {scheme.name}")
    code = scheme.type_code.to_bytes(hss.WORD) if contents.lacks_type_code else b""
    return _fixed(code + contents.key, scheme)


def _fixed(raw: bytes, scheme: Scheme) -> PublicKey:
    if scheme.family == "ecdsa":
        raw = p256.uncompressed(raw)
    if len(raw) != scheme.public_key_bytes:
        raise Malformed(wrong_length(len(raw), scheme.public_key_bytes, f"a {scheme.name} key"))
    if scheme.family == "ecdsa" and not p256.is_on_curve(raw):
        raise Malformed(_OFF_THE_CURVE)
    return PublicKey(raw, (scheme,))


def _by_type_code(raw: bytes, family: str | None, named: Scheme | None) -> PublicKey:
    """LMS goes first: its two codes are firmer evidence than XMSS's one."""
    if family in (None, "lms"):
        for as_hss in (raw, hss.ONE_LEVEL_KEY + raw):
            with suppress(hss.UnknownCode):
                return _hss(as_hss, len(raw), hss.Codes(named))
    matches = [
        scheme
        for scheme in (*standard_schemes(), *([named] if named and named.research else []))
        if scheme.family in ("xmss", "xmssmt")
        and family in (None, scheme.family)
        and scheme.type_code == hss.word(raw, 0)
    ]
    if fitting := tuple(scheme for scheme in matches if scheme.public_key_bytes == len(raw)):
        return PublicKey(raw, fitting)
    if family is None and p256.is_on_curve(p256.uncompressed(raw)):
        return _fixed(p256.uncompressed(raw), P256)
    raise _diagnosis(raw, matches, named)


def _hss(raw: bytes, saved_bytes: int, codes: hss.Codes) -> PublicKey:
    levels, lms_type, ots_type = (hss.word(raw, hss.WORD * i) for i in range(3))
    top = codes.tree(lms_type, ots_type)
    if not 1 <= levels <= MAX_LISTED_LEVELS:
        raise Malformed(f"it claims {levels} HSS levels, where 1 to 8 are allowed")
    if len(raw) != top.public_key_bytes:
        want = top.public_key_bytes - (len(raw) - saved_bytes)
        raise Malformed(wrong_length(saved_bytes, want, f"a {top.name} key"))
    return PublicKey(raw, (top,), lower_levels=levels - 1)


def _diagnosis(raw: bytes, matches: list[Scheme], named: Scheme | None) -> Malformed:
    """The likeliest reason why no set fits."""
    first, second = hss.word(raw, 0), hss.word(raw, hss.WORD)
    has_levels = 1 <= first <= MAX_LISTED_LEVELS
    code = second if has_levels else first
    xmss_sizes = {s.public_key_bytes for s in standard_schemes() if s.family == "xmss"}
    lms_sizes = {s.public_key_bytes for s in standard_schemes() if s.family == "lms"}
    typed_sizes = xmss_sizes | lms_sizes | {size - hss.WORD for size in lms_sizes}
    if len(raw) < min(UNTYPED):
        return Malformed(f"it has {len(raw)} bytes, fewer than any key: it is cut short")
    if len(raw) in UNTYPED and raw[:3] != bytes(3):
        example = UNTYPED[len(raw)]
        return Unnamed(f"a raw key like this has no type code; add --scheme, such as {example}")
    if p256.looks_uncompressed(raw):
        return Malformed(_OFF_THE_CURVE)
    if len(raw) in typed_sizes and code >= trees.PRIVATE_USE:
        cure = f"is not that of {named.name}" if named else "needs --scheme to name its set"
        return Unnamed(f"its type code {code:#010x} is unknown to the standards, and {cure}")
    if len(raw) in typed_sizes and not (matches and not has_levels):
        codes = " ".join(f"{hss.word(raw, hss.WORD * i):08x}" for i in range(3))
        return Malformed(f"its type code is unknown (it begins {codes}); see 'hbsm4 list'")
    if matches and len(raw) < 2 * matches[0].public_key_bytes:
        size = matches[0].public_key_bytes
        return Malformed(wrong_length(len(raw), size, "an XMSS key with its type code"))
    return Unrecognised(f"it is no public key that hbsm4 knows ({len(raw)} bytes)")
