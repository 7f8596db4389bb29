"""ASN.1: SubjectPublicKeyInfo with its variants, certificates, and ECDSA signatures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pyasn1.codec.der import decoder, encoder
from pyasn1.error import PyAsn1Error
from pyasn1.type import univ

from hbsm4.catalog import Scheme
from hbsm4.catalog.families import slhdsa
from hbsm4.keys.contents import Contents
from hbsm4.keys.prehash import standard_for
from hbsm4.keys.problems import Malformed, Private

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
SLH_DSA: dict[str, tuple[str, str | None]] = {
    f"{_NIST}.3.{scheme.type_code + arcs}": (scheme.name, prehash)
    for scheme in slhdsa.SETS
    for arcs, prehash in ((0, None), (_PREHASH_ARCS_ON, standard_for(scheme)))
}
_OTHER_ALGORITHMS = {
    "1.2.840.113549.1.1.1": "RSA",
    "1.3.101.112": "Ed25519",
    **{f"{_NIST}.3.{arc}": "ML-DSA" for arc in (17, 18, 19)},
}
_INTEGER, _BIT_STRING, _OCTET_STRING, _OID, _SEQUENCE = b"\x02\x03\x04\x06\x30"  # X.690's tags
_KEY_INFO = [_SEQUENCE, _BIT_STRING]
_MAX_BYTES = 1 << 18  # several times a certificate that SLH-DSA's largest set has signed
_SCALAR_BYTES = 32


@contextmanager
def _parsing(what: str, data: bytes) -> Iterator[None]:
    """Whatever has an unexpected shape ends in one of these exceptions."""
    if len(data) > _MAX_BYTES:
        raise Malformed(f"it is too long for {what}")
    try:
        yield
    except (PyAsn1Error, ValueError, IndexError, OverflowError, RecursionError):
        raise Malformed(f"it begins like {what} in DER, but is damaged or cut short") from None


def _load(data: bytes, kind: Any) -> Any:
    value, rest = decoder.decode(data, asn1Spec=kind)
    if rest:
        raise Malformed(f"{len(rest)} stray bytes follow its DER")
    return value


def _members(sequence: bytes) -> list[bytes]:
    """Each member stays encoded, so a certificate's other fields may hold anything."""
    return [bytes(member) for member in _load(sequence, univ.SequenceOf(componentType=univ.Any()))]


def _tags(sequence: bytes) -> list[int]:
    return [member[0] for member in _members(sequence)] if sequence[0] == _SEQUENCE else []


def _oid(data: bytes) -> str:
    return str(_load(data, univ.ObjectIdentifier()))


def _integer(data: bytes) -> int:
    return int(_load(data, univ.Integer()))


def _octets(data: bytes) -> bytes:
    return bytes(_load(data, univ.OctetString()))


def read_key(data: bytes) -> Contents:
    """From a SubjectPublicKeyInfo, or a certificate or request that holds one."""
    with _parsing("a public key", data):
        tags = _tags(data)
        if tags == [_INTEGER, _INTEGER]:
            raise Malformed("this is an ECDSA signature, not a public key")
        if tags[0] == _INTEGER or tags == [_SEQUENCE, _OCTET_STRING]:
            raise Private  # SEC 1, or PKCS #8 plain or encrypted
        if tags == [_SEQUENCE, _SEQUENCE, _BIT_STRING]:
            (info,) = [m for m in _members(_members(data)[0]) if _tags(m) == _KEY_INFO]
            return replace(_key_info(info), container="certificate")
        return replace(_key_info(data), container="SubjectPublicKeyInfo")


def _key_info(info: bytes) -> Contents:
    algorithm, bit_string = _members(info)
    identifier, *parameters = _members(algorithm)
    bits = _load(bit_string, univ.BitString())
    if len(bits) % 8:
        raise ValueError
    return _contents(_oid(identifier), parameters, bits.asOctets())


def _contents(oid: str, parameters: list[bytes], key: bytes) -> Contents:
    if oid in FAMILIES:
        wrapped = key[0] == _OCTET_STRING  # no type code begins so
        return Contents(_octets(key) if wrapped else key, family=FAMILIES[oid])
    if oid in SLH_DSA:
        name, prehash = SLH_DSA[oid]
        # A raw key has 32, 48 or 64 bytes and can begin with anything; a wrapper adds two.
        wrapped = len(key) % 16 == 2
        return Contents(_octets(key) if wrapped else key, scheme=name, prehash=prehash)
    if oid in BOUNCY_CASTLE:
        return _bouncy_castle(BOUNCY_CASTLE[oid], parameters[0], key)
    if oid == EC:
        if parameters[0][0] != _OID or _oid(parameters[0]) != P256:
            raise Malformed("its curve is not P-256 by name, and hbsm4 has no other")
        return Contents(key, scheme="ecdsa-p256")
    algorithm = _OTHER_ALGORITHMS.get(oid, f"the algorithm {oid[:60]}")
    raise Malformed(f"this key is for {algorithm}, which hbsm4 does not have; see 'hbsm4 list'")


def _bouncy_castle(family: str, parameters: bytes, key: bytes) -> Contents:
    """Parameters: version, height, layers (XMSS^MT only), digest. Key: version, seed, root."""
    _, *numbers, digest = _members(parameters)
    letters = "hd" if family == "xmssmt" else "h"
    shape = "".join(f"-{x}{_integer(number)}" for x, number in zip(letters, numbers, strict=True))
    hash_name = _TREE_DIGESTS.get(_oid(_members(digest)[0]))
    if hash_name is None:
        raise Malformed("its tree digest is none of SHA-256, SHA-512, SHAKE128 and SHAKE256")
    _, seed, root = _members(key)
    name = f"{family}-{hash_name}{shape}"
    return Contents(_octets(root) + _octets(seed), scheme=name, lacks_type_code=True)


def _sequence(*members: Any) -> Any:
    sequence = univ.SequenceOf()
    sequence.extend(members)
    return sequence


def oid_of(scheme: Scheme, prehash: str | None = None) -> str | None:
    """None for a research set."""
    if scheme.research:
        return None
    slh_dsa = {kind: oid for oid, kind in SLH_DSA.items()}
    families = {"lms": HSS, "hss": HSS, "xmss": XMSS, "xmssmt": XMSSMT, "ecdsa": EC}
    return slh_dsa.get((scheme.name, prehash)) or families.get(scheme.family)


def write_key(oid: str, key: bytes) -> bytes:
    """SubjectPublicKeyInfo, in the RFCs' form."""
    algorithm = _sequence(*map(univ.ObjectIdentifier, [oid, P256] if oid == EC else [oid]))
    return bytes(encoder.encode(_sequence(algorithm, univ.BitString.fromOctetString(key))))


def read_ecdsa_signature(data: bytes) -> bytes:
    """r and s side by side, from the one encoding of them that DER allows (RFC 3279, 2.2.3)."""
    with _parsing("an ECDSA signature", data):
        r, s = (_integer(member).to_bytes(_SCALAR_BYTES) for member in _members(data))
        if write_ecdsa_signature(r + s) != data:
            raise ValueError
        return r + s


def write_ecdsa_signature(raw: bytes) -> bytes:
    numbers = (int.from_bytes(half) for half in (raw[:_SCALAR_BYTES], raw[_SCALAR_BYTES:]))
    return bytes(encoder.encode(_sequence(*map(univ.Integer, numbers))))
