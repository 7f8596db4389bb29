"""What a signature file holds, with or without a key to go by."""

from contextlib import suppress
from dataclasses import dataclass, replace

from hbsm4.catalog import Scheme
from hbsm4.catalog.families import xmss
from hbsm4.catalog.families.ecdsa import P256
from hbsm4.catalog.names import listed_schemes
from hbsm4.keys import hss, private, text
from hbsm4.keys.contents import DER_SEQUENCE, is_whole_sequence
from hbsm4.keys.problems import Malformed, Mismatch, Unrecognised, wrong_length
from hbsm4.keys.public import PublicKey

_MAX_DER_ECDSA_BYTES = 72  # three tags and lengths, and two integers of 32 bytes and a sign byte


@dataclass(frozen=True)
class Signature:
    raw: bytes
    """As the library takes it."""
    schemes: tuple[Scheme, ...]
    """Only LMS names its set; the others are told by their length. With a key there is one."""
    index: int | None = None
    form: str = text.RAW


def identify(saved: bytes, named: Scheme | None = None) -> Signature:
    """Without a key."""
    decoded = _decode(saved)
    found = _identify(decoded.data, named)
    if found is None or (named and named not in found.schemes):
        raise Unrecognised(f"it is no signature of {named.name if named else 'a known set'}")
    return _saved_as(found, decoded)


def read(saved: bytes, key: PublicKey) -> Signature:
    decoded = _decode(saved)
    if decoded.form == text.RAW and text.is_text(saved):
        raise Unrecognised("it is text, but not a signature in hex, base64 or a C array")
    data, first = decoded.data, key.schemes[0]
    found = _identify(data, first if first.research else None)
    fitting = [scheme for scheme in found.schemes if _fits(key, scheme)] if found else []
    if found and fitting:
        return _saved_as(_with_index(replace(found, schemes=(fitting[0],))), decoded)
    if found:
        other = found.schemes[0].name if len(found.schemes) == 1 else "another parameter set"
        if not _could_be_cut(data, key):
            raise Mismatch(f"this is a signature of {other}, and the key is {key.name}")
    raise _diagnose_hss(data, key) if hss.is_lms(first) else _diagnose(data, key)


def _could_be_cut(data: bytes, key: PublicKey) -> bool:
    """Any 64 bytes have the length of an ECDSA signature."""
    return len(data) == P256.signature_bytes < key.schemes[0].signature_bytes


def _decode(saved: bytes) -> text.Decoded:
    if private.is_key_file(saved):
        raise Malformed("this is a private key, not a signature")
    return text.decode(saved)


def _saved_as(signature: Signature, decoded: text.Decoded) -> Signature:
    forms = dict.fromkeys([signature.form, decoded.form])
    return replace(signature, form=", ".join(f for f in forms if f != text.RAW) or text.RAW)


def _fits(key: PublicKey, scheme: Scheme) -> bool:
    if key.lower_levels and scheme.family == "hss":
        return (hss.top_tree(scheme), len(scheme.heights)) == (key.schemes[0], key.lower_levels + 1)
    return not key.lower_levels and scheme in key.schemes


def _identify(data: bytes, named: Scheme | None) -> Signature | None:
    codes = hss.Codes(named)
    for raw, form in ((data, text.RAW), (hss.ONE_LEVEL_SIGNATURE + data, "bare LMS")):
        with suppress(Malformed):
            layout = hss.layout(raw, codes)
            if layout.scheme.signature_bytes == len(raw):
                return Signature(raw, (layout.scheme,), layout.index, form)
    if is_whole_sequence(data) and len(data) <= _MAX_DER_ECDSA_BYTES:
        from hbsm4.keys import der  # slow to import, and only ECDSA needs it

        with suppress(Malformed):
            return Signature(der.read_ecdsa_signature(data), (P256,), form="DER")
    untyped = [named] if named else listed_schemes().values()
    sized = [s for s in untyped if s.signature_bytes == len(data) and not hss.is_lms(s)]
    return _with_index(Signature(data, tuple(dict.fromkeys(sized)))) if sized else None


def _with_index(signature: Signature) -> Signature:
    """An XMSS signature begins with it, if the sets that it may be of agree on its width."""
    widths = {
        xmss.index_bytes(scheme.heights) if scheme.family.startswith("xmss") else None
        for scheme in signature.schemes
    }
    width = widths.pop()
    if widths or width is None:
        return signature
    return replace(signature, index=int.from_bytes(signature.raw[:width]))


def _length_problem(have: int, scheme: Scheme, absent: int = 0) -> Malformed:
    """A file that is too short is unusable. The standards call a longer one invalid."""
    want = scheme.signature_bytes - absent
    kind = Malformed if have < want else Mismatch
    return kind(wrong_length(have, want, f"a {scheme.name} signature"))


def _diagnose(data: bytes, key: PublicKey) -> Malformed:
    scheme = min(key.schemes, key=lambda scheme: abs(scheme.signature_bytes - len(data)))
    if scheme == P256 and len(data) > 2 and data[0] == DER_SEQUENCE:
        want = 2 + data[1]
        if want == len(data):
            return Mismatch("it is not two numbers below 2^256 in strict DER")
        if want <= _MAX_DER_ECDSA_BYTES:
            kind = Malformed if len(data) < want else Mismatch
            return kind(wrong_length(len(data), want, "its DER"))
    return _length_problem(len(data), scheme)


def _diagnose_hss(data: bytes, key: PublicKey) -> Malformed:
    scheme = key.schemes[0]
    levels = len(scheme.heights) + key.lower_levels
    ots_type = key.raw[2 * hss.WORD : 3 * hss.WORD]
    bare = levels == 1 and not data.startswith(ots_type, 2 * hss.WORD)
    bare = bare and data.startswith(ots_type, hss.WORD)
    raw = hss.ONE_LEVEL_SIGNATURE + data if bare else data
    whole = not key.lower_levels and len(raw) == scheme.signature_bytes
    try:
        found = hss.layout(raw, hss.Codes(scheme)).scheme
    except hss.UnknownCode as problem:
        begins_well = hss.word(raw, 0) == levels - 1 or raw.startswith(ots_type, 2 * hss.WORD)
        if whole or begins_well:
            return Mismatch(str(problem))
        return Unrecognised(f"it is no LMS or HSS signature: {problem}")
    except Malformed as problem:
        return Mismatch("its type codes are not the key's") if whole else problem
    if whole:
        return Mismatch("its type codes are not the key's")
    return _length_problem(len(data), found, len(raw) - len(data))
