"""PKCS #11 3.2's numbers, and how its attributes name a parameter set."""

import struct
from collections.abc import Callable
from enum import IntEnum
from itertools import product
from typing import NamedTuple

from hbsm4.catalog import Scheme
from hbsm4.catalog.names import standard_schemes
from hbsm4.catalog.scheme import MAX_LISTED_LEVELS
from hbsm4.keys.formats import hss
from hbsm4.keys.problems import Malformed

Attributes = dict[int, bytes]
YES, NO = b"\1", b"\0"
PUBLIC_KEY, PRIVATE_KEY = 2, 3
ECDSA_SHA256, HASH_SLH_DSA = 0x1044, 0x34
DETERMINISTIC_REQUIRED = 2
LOGIN_REQUIRED, PROTECTED_AUTHENTICATION_PATH = 0x4, 0x100
_P256_OID = bytes.fromhex("06082a8648ce3d030107")
POINT_PREFIX = b"\x04\x41"
"""CKA_EC_POINT is an OCTET STRING in DER."""


class CKA(IntEnum):
    CLASS, TOKEN, PRIVATE, LABEL, VALUE = 0x0, 0x1, 0x2, 0x3, 0x11
    KEY_TYPE, ID, SENSITIVE, ENCRYPT, DECRYPT = 0x100, 0x102, 0x103, 0x104, 0x105
    WRAP, UNWRAP, SIGN, VERIFY, DERIVE = 0x106, 0x107, 0x108, 0x10A, 0x10C
    EXTRACTABLE, MODIFIABLE, COPYABLE, DESTROYABLE = 0x162, 0x170, 0x171, 0x172
    LOCAL, NEVER_EXTRACTABLE, ALWAYS_SENSITIVE = 0x163, 0x164, 0x165
    EC_PARAMS, EC_POINT, ALWAYS_AUTHENTICATE = 0x180, 0x181, 0x202
    HSS_LEVELS, HSS_LMS_TYPE, HSS_LMOTS_TYPE = 0x617, 0x618, 0x619
    HSS_LMS_TYPES, HSS_LMOTS_TYPES, HSS_KEYS_REMAINING = 0x61A, 0x61B, 0x61C
    PARAMETER_SET, ALLOWED_MECHANISMS = 0x61D, 0x40000600


class CKR(IntEnum):
    OK, FUNCTION_FAILED, ATTRIBUTE_VALUE_INVALID = 0x0, 0x6, 0x13
    KEY_HANDLE_INVALID, MECHANISM_INVALID, MECHANISM_PARAM_INVALID = 0x60, 0x70, 0x71
    PIN_INCORRECT, PIN_LEN_RANGE, PIN_LOCKED = 0xA0, 0xA2, 0xA4
    SIGNATURE_INVALID, SIGNATURE_LEN_RANGE, TEMPLATE_INCONSISTENT = 0xC0, 0xC1, 0xD1
    USER_NOT_LOGGED_IN, KEY_EXHAUSTED = 0x101, 0x203


class Kind(NamedTuple):
    name: str
    key_type: int
    generate: int
    sign: int


HSS = Kind("HSS", 0x46, 0x4032, 0x4033)
ECDSA = Kind("ECDSA", 0x3, 0x1040, 0x1041)
SLH_DSA = Kind("SLH_DSA", 0x4B, 0x2D, 0x2E)
KINDS = {
    "lms": HSS,
    "hss": HSS,
    "xmss": Kind("XMSS", 0x47, 0x4034, 0x4036),
    "xmssmt": Kind("XMSSMT", 0x48, 0x4035, 0x4037),
    "slhdsa": SLH_DSA,
    "ecdsa": ECDSA,
}
_SLH_DSA_SETS = [
    f"slh-dsa-{hash_name}-{bits}{size}"
    for bits, size, hash_name in product((128, 192, 256), "sf", ("sha2", "shake"))
]
"""CKP_SLH_DSA_SHA2_128S is 1, and the others follow in this order."""


def ulongs(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}L", *numbers)


def numbers_in(value: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f"{len(value) // len(ulongs(0))}L", value)


def kind_of(scheme: Scheme) -> Kind | None:
    return None if scheme.mark else KINDS.get(scheme.family)


def parameters(scheme: Scheme) -> tuple[Attributes, Attributes]:
    """Those of the public key's template, and of the private key's."""
    kind = kind_of(scheme)
    if kind is HSS:
        lms, ots = zip(*hss.codes_of(scheme), strict=True)
        return {}, {
            CKA.HSS_LEVELS: ulongs(len(lms)),
            CKA.HSS_LMS_TYPES: ulongs(*lms),
            CKA.HSS_LMOTS_TYPES: ulongs(*ots),
        }
    if kind is ECDSA:
        return {CKA.EC_PARAMS: _P256_OID}, {}
    code = _SLH_DSA_SETS.index(scheme.name) + 1 if kind is SLH_DSA else scheme.type_code
    return {CKA.PARAMETER_SET: ulongs(code)}, {}


def scheme_of(kind: Kind, attribute: Callable[[int], bytes | None]) -> Scheme:
    """The other way round."""
    if kind is HSS:
        lms, ots = (
            numbers_in(attribute(a) or b"") for a in (CKA.HSS_LMS_TYPES, CKA.HSS_LMOTS_TYPES)
        )
        if 0 < len(lms) == len(ots) <= MAX_LISTED_LEVELS:
            return hss.set_of(zip(lms, ots, strict=True))
    else:
        naming = CKA.EC_PARAMS if kind is ECDSA else CKA.PARAMETER_SET
        named = {naming: attribute(naming)}
        for scheme in standard_schemes():
            if kind_of(scheme) is kind and parameters(scheme)[0] == named:
                return scheme
    raise Malformed(f"its {kind.name} parameters are missing, or of a set that hbsm4 does not have")
