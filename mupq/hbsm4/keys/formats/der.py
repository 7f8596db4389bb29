"""ASN.1: SubjectPublicKeyInfo with its variants, certificates, and ECDSA signatures."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hbsm4 import catalog
from hbsm4.catalog import Scheme
from hbsm4.catalog.families import ecdsa, slhdsa
from hbsm4.errors import UsageError
from hbsm4.keys.contents import Contents, PublicKey, Signature, key_start
from hbsm4.keys.formats.raw import untyped_set
from hbsm4.keys.problems import Malformed, Mismatch, Private, misfit

RANK = 100

HSS = "1.2.840.113549.1.9.16.3.17"  # RFC 9708
XMSS, XMSSMT = "1.3.6.1.5.5.7.6.34", "1.3.6.1.5.5.7.6.35"  # RFC 9802
EC, P256 = "1.2.840.10045.2.1", "1.2.840.10045.3.1.7"  # RFC 5480
FAMILIES = {
    HSS: "lms",
    XMSS: "xmss",
    XMSSMT: "xmssmt",
    "0.4.0.127.0.15.1.1.13.0": "xmss",  # the draft's, in Botan and older Bouncy Castle
    "0.4.0.127.0.15.1.1.14.0": "xmssmt",
}
BOUNCY_CASTLE = {"1.3.6.1.4.1.22554.2.2": "xmss", "1.3.6.1.4.1.22554.2.3": "xmssmt"}

_NIST = "2.16.840.1.101.3.4"
_TREE_DIGESTS = {
    f"{_NIST}.2.1": "sha256",
    f"{_NIST}.2.3": "sha512",
    f"{_NIST}.2.11": "shake128",
    f"{_NIST}.2.12": "shake256_512",
}

# RFC 9909: each set has an OID for its pure form, and one further on for its own pre-hash.
_PREHASH_ARCS_ON = 15
SLH_DSA: dict[str, tuple[Scheme, str | None]] = {
    f"{_NIST}.3.{scheme.type_code + arcs}": (scheme, prehash)
    for scheme in slhdsa.SETS
    for arcs, prehash in ((0, None), (_PREHASH_ARCS_ON, slhdsa.FAMILY.standard_prehash(scheme)))
}
_OTHER_ALGORITHMS = {
    "1.2.840.113549.1.1.1": "RSA",
    "1.3.101.112": "Ed25519",
    **{f"{_NIST}.3.{arc}": "ML-DSA" for arc in (17, 18, 19)},
}
_INTEGER, _BIT_STRING, _OCTET_STRING, _OID, SEQUENCE = b"\x02\x03\x04\x06\x30"  # X.690's tags
_KEY_INFO = [SEQUENCE, _BIT_STRING]
_MAX_BYTES = 1 << 18  # several times a certificate that SLH-DSA's largest set has signed
_LONG_LENGTH = 0x80  # X.690, section 8.1.3: the rest of this byte counts the length's bytes
_SCALAR_BYTES = 32
_MAX_ECDSA_BYTES = 72  # three tags and lengths, and two integers of 32 bytes and a sign byte


def _asn1() -> Any:
    """pyasn1, which is slow to import, and which raw files do not need."""
    import pyasn1.codec.der.decoder
    import pyasn1.codec.der.encoder

    return pyasn1


def _is_whole_sequence(data: bytes) -> bool:
    """Whether the data begins as a SEQUENCE of just its own length would."""
    if len(data) < 2 or data[0] != SEQUENCE:
        return False
    if data[1] < _LONG_LENGTH:
        return len(data) == 2 + data[1]
    header = 2 + data[1] - _LONG_LENGTH
    return len(data) == header + int.from_bytes(data[2:header])


@contextmanager
def _parsing(what: str, data: bytes) -> Iterator[None]:
    """Whatever has an unexpected shape ends in one of these exceptions."""
    if len(data) > _MAX_BYTES:
        raise Malformed(f"it is too long for {what}")
    try:
        yield
    except (_asn1().error.PyAsn1Error, ValueError, IndexError, OverflowError, RecursionError):
        raise Malformed(f"it begins like {what} in DER, but is damaged or cut short") from None


def _load(data: bytes, kind: str, **options: Any) -> Any:
    spec = getattr(_asn1().type.univ, kind)(**options)
    value, rest = _asn1().codec.der.decoder.decode(data, asn1Spec=spec)
    if rest:
        raise Malformed(f"{len(rest)} stray bytes follow its DER")
    return value


def _members(sequence: bytes) -> list[bytes]:
    """Each member stays encoded, so a certificate's other fields may hold anything."""
    return list(map(bytes, _load(sequence, "SequenceOf", componentType=_asn1().type.univ.Any())))


def _tags(sequence: bytes) -> list[int]:
    return [member[0] for member in _members(sequence)] if sequence[0] == SEQUENCE else []


def _oid(data: bytes) -> str:
    return str(_load(data, "ObjectIdentifier"))


def _integer(data: bytes) -> int:
    return int(_load(data, "Integer"))


def _octets(data: bytes) -> bytes:
    return bytes(_load(data, "OctetString"))


def read_key(contents: Contents) -> Contents | None:
    """From a SubjectPublicKeyInfo, or a certificate or request that holds one."""
    data = contents.data
    if contents.has_key_size or not data.startswith(bytes([SEQUENCE])):
        return None  # a raw key can begin with anything
    if not _is_whole_sequence(data) and (contents.is_text or untyped_set(len(data))):
        return None
    with _parsing("a public key", data):
        tags = _tags(data)
        if tags == [_INTEGER, _INTEGER]:
            raise Malformed("this is an ECDSA signature, not a public key")
        if tags[0] == _INTEGER or tags == [SEQUENCE, _OCTET_STRING]:
            raise Private  # SEC 1, or PKCS #8 plain or encrypted
        layer = "SubjectPublicKeyInfo"
        if tags == [SEQUENCE, SEQUENCE, _BIT_STRING]:
            (data,) = [m for m in _members(_members(data)[0]) if _tags(m) == _KEY_INFO]
            layer = "certificate"
        key, said = _key_info(data)
        return contents.inner(key, layer, has_oid=True, **said)


def _key_info(info: bytes) -> tuple[bytes, dict[str, object]]:
    """The key, and what its algorithm says about it."""
    algorithm, bit_string = _members(info)
    identifier, *parameters = _members(algorithm)
    bits = _load(bit_string, "BitString")
    if len(bits) % 8:
        raise ValueError
    oid, key = _oid(identifier), bits.asOctets()
    if oid in FAMILIES:
        wrapped = key[0] == _OCTET_STRING  # no type code begins so
        return _octets(key) if wrapped else key, {"family": FAMILIES[oid]}
    if oid in SLH_DSA:
        scheme, prehash = SLH_DSA[oid]
        # A raw key has 32, 48 or 64 bytes and can begin with anything; a wrapper adds two.
        wrapped = len(key) % 16 == 2
        return _octets(key) if wrapped else key, {"scheme": scheme, "prehash": prehash}
    if oid in BOUNCY_CASTLE:
        scheme = _bouncy_castle_set(BOUNCY_CASTLE[oid], parameters[0])
        _, seed, root = _members(key)  # the first is a version
        return key_start(scheme) + _octets(root) + _octets(seed), {"scheme": scheme}
    if oid == EC:
        if parameters[0][0] != _OID or _oid(parameters[0]) != P256:
            raise Malformed("its curve is not P-256 by name, and hbsm4 has no other")
        return key, {"scheme": ecdsa.P256}
    name = _OTHER_ALGORITHMS.get(oid, f"the algorithm {oid[:60]}")
    raise Malformed(f"this key is for {name}, which hbsm4 does not have; see 'hbsm4 list'")


def _bouncy_castle_set(family: str, parameters: bytes) -> Scheme:
    """From a version, the height, the layers (XMSS^MT only) and the digest."""
    _, *numbers, digest = _members(parameters)
    letters = "hd" if family == "xmssmt" else "h"
    shape = "".join(f"-{x}{_integer(number)}" for x, number in zip(letters, numbers, strict=True))
    hash_name = _TREE_DIGESTS.get(_oid(_members(digest)[0]))
    if hash_name is None:
        raise Malformed("its tree digest is none of SHA-256, SHA-512, SHAKE128 and SHAKE256")
    try:
        return catalog.parse(f"{family}-{hash_name}{shape}")
    except UsageError as error:
        raise Malformed(str(error)) from None


def _sequence(*members: Any) -> Any:
    sequence = _asn1().type.univ.SequenceOf()
    sequence.extend(members)
    return sequence


def _encode(*members: Any) -> bytes:
    return bytes(_asn1().codec.der.encoder.encode(_sequence(*members)))


def oid_of(scheme: Scheme, prehash: str | None = None) -> str | None:
    """None for a set that no standard gives one."""
    if scheme.mark:
        return None
    slh_dsa = {kind: oid for oid, kind in SLH_DSA.items()}
    families = {"lms": HSS, "hss": HSS, "xmss": XMSS, "xmssmt": XMSSMT, "ecdsa": EC}
    return slh_dsa.get((scheme, prehash)) or families.get(scheme.family)


def write_key(oid: str, key: bytes) -> bytes:
    """SubjectPublicKeyInfo, in the RFCs' form."""
    univ = _asn1().type.univ
    algorithm = _sequence(*map(univ.ObjectIdentifier, [oid, P256] if oid == EC else [oid]))
    return _encode(algorithm, univ.BitString.fromOctetString(key))


def read_signature(contents: Contents) -> Signature | None:
    """ECDSA's r and s, from the one encoding of them that DER allows (RFC 3279, 2.2.3)."""
    data = contents.data
    if _is_whole_sequence(data) and len(data) <= _MAX_ECDSA_BYTES:
        with suppress(Malformed), _parsing("an ECDSA signature", data):
            r, s = (_integer(member).to_bytes(_SCALAR_BYTES) for member in _members(data))
            if write_ecdsa_signature(r + s) == data:
                return Signature(r + s, (ecdsa.P256,), form="DER")
    return None


def explain_signature(data: bytes, key: PublicKey) -> Malformed | None:
    if key.schemes != (ecdsa.P256,) or len(data) <= 2 or data[0] != SEQUENCE:
        return None
    want = 2 + data[1]
    if want == len(data):
        return Mismatch("it is not two numbers below 2^256 in strict DER")
    return misfit(len(data), want, "its DER") if want <= _MAX_ECDSA_BYTES else None


def write_ecdsa_signature(raw: bytes) -> bytes:
    numbers = (int.from_bytes(half) for half in (raw[:_SCALAR_BYTES], raw[_SCALAR_BYTES:]))
    return _encode(*map(_asn1().type.univ.Integer, numbers))
