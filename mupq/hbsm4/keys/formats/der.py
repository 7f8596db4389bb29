"""ASN.1: SubjectPublicKeyInfo with its variants, certificates, and ECDSA signatures."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from hbsm4 import catalog
from hbsm4.catalog import Scheme
from hbsm4.catalog.families import ecdsa, slhdsa
from hbsm4.errors import UsageError
from hbsm4.keys.contents import Contents, PublicKey, Signature, key_start
from hbsm4.keys.formats.raw import untyped_set
from hbsm4.keys.problems import Encrypted, Malformed, Mismatch, Private, misfit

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
    "1.2.840.113549.1.1": "RSA",
    "1.2.840.10045.4": "ECDSA with another hash than SHA-256",
    "1.3.9999.6": "SPHINCS+ from before FIPS 205",
    "1.3.6.1.4.1.22554.2.5": "SPHINCS+ from before FIPS 205",
    "1.3.101.112": "Ed25519",
    **{f"{_NIST}.3.{arc}": "ML-DSA" for arc in (17, 18, 19)},
}
_INTEGER, _BIT_STRING, _OCTET_STRING, _OID, SEQUENCE = b"\x02\x03\x04\x06\x30"  # X.690's tags
_FIRST_FIELD = 0xA0  # [0], constructed
_KEY_INFO = [SEQUENCE, _BIT_STRING]
_MAX_BYTES = 1 << 18  # several times a certificate that SLH-DSA's largest set has signed
_MAX_MEMBERS, _MAX_OID_BYTES = 32, 64
_LONG_LENGTH = 0x80  # X.690, section 8.1.3: the rest of this byte counts the length's bytes
_SCALAR_BYTES = 32
_MAX_ECDSA_BYTES = 72  # three tags and lengths, and two integers of 32 bytes and a sign byte


@cache
def _asn1() -> Any:
    """asn1crypto's types, which raw files do not need."""
    from asn1crypto import core

    return core


def _is_whole_sequence(data: bytes) -> bool:
    """Whether the data begins as a SEQUENCE of just its own length would."""
    if len(data) < 2 or data[0] != SEQUENCE:
        return False
    if data[1] < _LONG_LENGTH:
        return len(data) == 2 + data[1]
    header = 2 + data[1] - _LONG_LENGTH
    return len(data) == header + int.from_bytes(data[2:header])


@contextmanager
def parsing(what: str, data: bytes, max_bytes: int = _MAX_BYTES) -> Iterator[None]:
    """Whatever has an unexpected shape ends in one of these exceptions."""
    if len(data) > max_bytes:
        raise Malformed(f"it is too long for {what}")
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise Malformed(f"it begins like {what} in DER, but is damaged or cut short") from None


def load(data: bytes, kind: Any) -> Any:
    """kind is one of asn1crypto's classes, or the name of one in its core."""
    spec = getattr(_asn1(), kind) if isinstance(kind, str) else kind
    from asn1crypto import parser

    if stray := len(data) - parser.peek(data):
        raise Malformed(f"{stray} stray bytes follow its DER")
    return spec.load(data)


def _members(sequence: bytes) -> list[bytes]:
    """Each member stays encoded, so a certificate's other fields may hold anything."""
    from asn1crypto import parser

    rest = load(sequence, "Sequence").contents
    members: list[bytes] = []
    while rest and len(members) < _MAX_MEMBERS:
        length = parser.peek(rest)
        members.append(rest[:length])
        rest = rest[length:]
    if rest:
        raise ValueError
    return members


def _tags(sequence: bytes) -> list[int]:
    return [member[0] for member in _members(sequence)] if sequence[0] == SEQUENCE else []


def dotted(identifier: Any) -> str:
    """Of an OID. Reading a huge one would take minutes."""
    if not 0 < len(identifier.contents) <= _MAX_OID_BYTES:
        raise ValueError
    return str(identifier.dotted)


def _oid(data: bytes) -> str:
    return dotted(load(data, "ObjectIdentifier"))


def _integer(data: bytes) -> int:
    return int(load(data, "Integer").native)


def _octets(data: bytes) -> bytes:
    return bytes(load(data, "OctetString").native)


def _bits(data: bytes) -> bytes:
    """A BIT STRING of whole bytes."""
    contents = bytes(load(data, "BitString").contents)
    if contents[0] or data[0] != _BIT_STRING:
        raise ValueError
    return contents[1:]


def is_signed(data: bytes) -> bool:
    """Whether it has the shape of a certificate or a request: content, algorithm and signature."""
    return _tags(data) == [SEQUENCE, SEQUENCE, _BIT_STRING]


def signed_parts(data: bytes) -> tuple[bytes, bytes, bytes]:
    """The first two of those in DER, and the signature."""
    content, algorithm, signature = _members(data)
    return content, algorithm, _bits(signature)


def is_request(content: bytes) -> bool:
    """Whether the content of something signed is a version, a name, a key and attributes."""
    return _tags(content)[:4] == [_INTEGER, SEQUENCE, SEQUENCE, _FIRST_FIELD]


def algorithm_of(identifier: bytes) -> str:
    return _oid(_members(identifier)[0])


def first_value(data: bytes) -> bytes:
    from asn1crypto import parser

    with parsing("a certificate", data):
        return data[: parser.peek(data)]


def name_of_other(oid: str) -> str:
    """Of an algorithm that hbsm4 does not have."""
    families = (
        name for start, name in _OTHER_ALGORITHMS.items() if f"{oid}.".startswith(f"{start}.")
    )
    return next(families, f"the algorithm {oid[:60]}")


def read_key(contents: Contents) -> Contents | None:
    """From a SubjectPublicKeyInfo, or a certificate or request that holds one."""
    data = contents.data
    if contents.has_key_size or not data.startswith(bytes([SEQUENCE])):
        return None  # a raw key can begin with anything
    if not _is_whole_sequence(data) and (contents.is_text or untyped_set(len(data))):
        return None
    with parsing("a public key", data):
        tags = _tags(data)
        if tags == [_INTEGER, _INTEGER]:
            raise Malformed("this is an ECDSA signature, not a public key")
        if tags[0] == _INTEGER or tags == [SEQUENCE, _OCTET_STRING]:
            raise Private  # SEC 1, or PKCS #8 plain or encrypted
        layer = "SubjectPublicKeyInfo"
        if is_signed(data):
            (data,) = [m for m in _members(_members(data)[0]) if _tags(m) == _KEY_INFO]
            layer = "certificate"
        key, said = _key_info(data)
        return contents.inner(key, layer, has_oid=True, **said)


def _key_info(info: bytes) -> tuple[bytes, dict[str, object]]:
    """The key, and what its algorithm says about it."""
    algorithm, bit_string = _members(info)
    identifier, *parameters = _members(algorithm)
    oid, key = _oid(identifier), _bits(bit_string)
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
    name = name_of_other(oid)
    raise Malformed(f"this key is for {name}, which hbsm4 does not have; see 'hbsm4 list'")


def private_key_info(data: bytes) -> tuple[str, bytes]:
    """The algorithm and the key of PKCS #8 (RFC 5958). SEC 1's form counts as an EC key."""
    with parsing("a private key", data):
        tags, members = _tags(data), _members(data)
        if tags == [SEQUENCE, _OCTET_STRING]:
            raise Encrypted
        if tags[:2] == [_INTEGER, _OCTET_STRING]:
            return EC, data
        if tags[:3] != [_INTEGER, SEQUENCE, _OCTET_STRING]:
            raise Malformed("it is no private key in PKCS #8")
        key = _octets(members[2])
        return algorithm_of(members[1]), _octets(key) if _is_wrapped(key) else key


def _is_wrapped(key: bytes) -> bool:
    """Before RFC 9909, some put SLH-DSA's 64, 96 or 128 bytes in one more OCTET STRING."""
    return key[0] == _OCTET_STRING and len(key) in (66, 98, 131)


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
    return _asn1().Sequence(contents=b"".join(member.dump() for member in members))


def oid_of(scheme: Scheme, prehash: str | None = None) -> str | None:
    """None for a set that no standard gives one."""
    if scheme.mark:
        return None
    slh_dsa = {kind: oid for oid, kind in SLH_DSA.items()}
    families = {"lms": HSS, "hss": HSS, "xmss": XMSS, "xmssmt": XMSSMT, "ecdsa": EC}
    return slh_dsa.get((scheme, prehash)) or families.get(scheme.family)


def write_key(oid: str, key: bytes) -> bytes:
    """SubjectPublicKeyInfo, in the RFCs' form."""
    algorithm = _sequence(*map(_asn1().ObjectIdentifier, [oid, P256] if oid == EC else [oid]))
    return bytes(_sequence(algorithm, _asn1().OctetBitString(key)).dump())


def read_signature(contents: Contents) -> Signature | None:
    """ECDSA's r and s, from the one encoding of them that DER allows (RFC 3279, 2.2.3)."""
    data = contents.data
    if _is_whole_sequence(data) and len(data) <= _MAX_ECDSA_BYTES:
        with suppress(Malformed), parsing("an ECDSA signature", data):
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
    return bytes(_sequence(*map(_asn1().Integer, numbers)).dump())
