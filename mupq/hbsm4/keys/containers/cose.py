"""COSE_Sign1 and COSE_Sign (RFC 9052, section 4) with HSS-LMS (RFC 8778) or ECDSA on P-256."""

from collections.abc import Mapping
from typing import Any

from hbsm4.keys.containers.base import Container, Signed, limit, of_families
from hbsm4.keys.formats.cose import decoded
from hbsm4.keys.problems import Malformed
from hbsm4.native.callbacks import Data, pieces_of

# The tags 18 and 98 before an array of four; and with no tag, that before a short protected header.
STARTS = (
    b"\xd2\x84",
    b"\xd8\x62\x84",
    *(bytes([0x84, 0x40 + n, m]) for n in range(3, 24) for m in range(0xA1, 0xA6)),
)
_ALGORITHM, _CRITICAL = 1, 2
_FAMILIES = {-46: ("lms", "hss"), -7: ("ecdsa",), -9: ("ecdsa",)}
_MAX_DETACHED_BYTES = 1 << 28
_DAMAGED = "it begins like COSE, but has not its fields"


def read(data: bytes) -> Container | None:
    if not data.startswith(STARTS):
        return None
    found = decoded(data, "COSE")
    match getattr(found, "value", found):
        case [bytes(protected), Mapping() as others, bytes() | None as payload, bytes(signature)]:
            return Container("COSE_Sign1", [_signed([protected], others, signature)], payload)
        case [bytes(protected), Mapping(), bytes() | None as payload, [*signers]] if signers:
            limit(len(signers))
            _header(protected)
            return Container("COSE_Sign", [_signer(protected, each) for each in signers], payload)
    raise Malformed(_DAMAGED)


def _signer(outer: bytes, signer: Any) -> Signed:
    match signer:
        case [bytes(protected), Mapping() as others, bytes(signature)]:
            return _signed([outer, protected], others, signature)
    raise Malformed(_DAMAGED)


def _header(protected: bytes) -> Mapping[Any, Any]:
    header = decoded(protected, "COSE") if protected else {}
    if not isinstance(header, Mapping):
        raise Malformed(_DAMAGED)
    if _CRITICAL in header:
        raise Malformed("it has critical headers, which hbsm4 cannot judge")
    return header


def _signed(protected: list[bytes], others: Mapping[Any, Any], signature: bytes) -> Signed:
    algorithm = _header(protected[-1]).get(_ALGORITHM, others.get(_ALGORITHM))
    if type(algorithm) is not int or algorithm not in _FAMILIES:
        name = ascii(algorithm)[:40]
        raise Malformed(f"its COSE algorithm is {name}, and hbsm4 has HSS-LMS (-46) and ES256 (-7)")
    context = "Signature1" if len(protected) == 1 else "Signature"

    def message(content: Data) -> Data:
        """Sig_structure: section 4.4."""
        import cbor2  # slow to import

        payload = bytearray()
        for piece in pieces_of(content):
            payload += piece
            if len(payload) > _MAX_DETACHED_BYTES:
                raise Malformed(f"COSE's content may have up to {_MAX_DETACHED_BYTES >> 20} MB")
        return cbor2.dumps([context, *protected, b"", payload])

    checked = "COSE, the payload and the protected headers, with no external data"
    return Signed(signature, of_families(*_FAMILIES[algorithm]), message, checked)
