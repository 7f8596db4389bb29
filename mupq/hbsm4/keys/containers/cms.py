"""CMS SignedData (RFC 5652) with the signatures of RFC 9708 and 9814, also inside S/MIME."""

import base64
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hbsm4.keys import prehash
from hbsm4.keys.containers.base import Container, Signed, limit, of_algorithm
from hbsm4.keys.formats import der
from hbsm4.keys.problems import Malformed, Mismatch
from hbsm4.native.callbacks import Data, pieces_of

_CONTENT_TYPES = bytes.fromhex("06092a864886f70d0107")  # 1.2.840.113549.1.7, one arc short
SIGNED_DATA = _CONTENT_TYPES + b"\x02"
_MESSAGE_DIGEST = bytes.fromhex("06092a864886f70d010904")
_DATA = "1.2.840.113549.1.7.1"
_SET = b"\x31"
_LONGEST_HEADER, _MAX_SIGNER_BYTES, _MAX_MIME_HEADER_BYTES = 8, 1 << 21, 1 << 12
_ENDLESS_NUMBER = re.compile(rb"[\x80-\xff]{256}")
"""asn1crypto reads an OID or a tag in time that grows with the square of its length."""


def read(data: bytes) -> Container | None:
    head = data[: _LONGEST_HEADER + len(SIGNED_DATA)]
    if not data.startswith(bytes([der.SEQUENCE])) or _CONTENT_TYPES not in head:
        return None
    if SIGNED_DATA not in head:
        raise Malformed("it is CMS, but holds no SignedData; give a signed file")
    from asn1crypto import cms  # slow to import

    with der.parsing("CMS", data, len(data)):
        signed = der.load(data, cms.ContentInfo)["content"]
        inside, signers = signed["encap_content_info"], signed["signer_infos"]
        if len(signers.contents) > _MAX_SIGNER_BYTES or _ENDLESS_NUMBER.search(signers.contents):
            raise Malformed("its list of signers is too large")
        limit(len(signers))
        kind, content = _encapsulated(inside.contents)
        found, problems = [], [Malformed("it has no signer; give a signed file")]
        for signer in signers:
            try:
                found.append(_signed(signer, kind))
            except Malformed as problem:
                problems.append(problem)
    if not found:
        raise problems[-1]
    return Container("CMS", found, content)


def _encapsulated(fields: bytes) -> tuple[str, bytes | None]:
    """The content's type and its bytes, which `openssl cms -stream` writes in pieces."""
    from asn1crypto import core, parser

    class Pieces(core.SequenceOf):  # type: ignore[misc]
        _child_spec = core.OctetString

    end = parser.peek(fields)
    kind = der.dotted(core.ObjectIdentifier.load(fields[:end]))
    if end == len(fields):
        return kind, None
    _, is_constructed, tag, _, content, _ = parser.parse(parser.parse(fields[end:])[4], strict=True)
    if tag != core.OctetString.tag:
        raise ValueError
    return kind, b"".join(map(bytes, Pieces(contents=content))) if is_constructed else content


def _signed(signer: Any, kind: str) -> Signed:
    algorithm = der.dotted(signer["signature_algorithm"]["algorithm"])
    admit, attributes = of_algorithm(algorithm), signer["signed_attrs"]
    if attributes:
        digest = der.dotted(signer["digest_algorithm"]["algorithm"])
        message = _through_attributes(attributes, kind, digest, algorithm)
    elif kind == _DATA:
        message = _directly
    else:
        raise Malformed("its content is not plain data, and so needs signed attributes (RFC 5652)")
    what = "the content and its signed attributes" if attributes else "the content"
    return Signed(signer["signature"].native, admit, message, f"CMS, {what}; not its certificates")


def _directly(content: Data) -> Data:
    """Anyone can move a file's signed attributes into its content, and keep the signature."""
    first = next(iter(pieces_of(content)), b"")
    if first.startswith(_SET) and _MESSAGE_DIGEST in first:
        raise Mismatch("its content is the signed attributes of another CMS file")
    return content


def _through_attributes(
    attributes: Any, kind: str, digest_oid: str, algorithm: str
) -> Callable[[Data], Data]:
    """RFC 5652, sections 5.4 and 11; and RFC 6211."""
    hash_name = prehash.BY_OID.get(digest_oid)
    if hash_name is None:
        raise Malformed(f"its digest, {digest_oid}, is none of {', '.join(prehash.HASHES)}")
    encoded: bytes = _SET + attributes.dump()[1:]

    def values(name: str) -> list[Any]:
        return [
            value for each in attributes if each["type"].native == name for value in each["values"]
        ]

    kinds = [der.dotted(value) for value in values("content_type")]
    digests = [value.native for value in values("message_digest")]
    protected = [
        [der.dotted(value[f"{part}_algorithm"]["algorithm"]) for part in ("digest", "signature")]
        for value in values("cms_algorithm_protection")
    ]

    def message(content: Data) -> Data:
        if kinds != [kind] or protected not in ([], [[digest_oid, algorithm]]):
            raise Mismatch("its content's type or its algorithms are not those that were signed")
        if digests != [prehash.digest(hash_name, pieces_of(content))]:
            raise Mismatch("the content has another digest than the one that was signed")
        return encoded

    return message


def read_mime(saved: bytes) -> Container | None:
    """RFC 8551, section 3.5. The first of two parts is signed byte for byte."""
    if not saved.startswith((b"MIME-Version:", b"Content-Type:", b"To:", b"From:", b"Subject:")):
        return None
    from email.parser import BytesHeaderParser  # slow to import

    headers = BytesHeaderParser().parsebytes(saved[:_MAX_MIME_HEADER_BYTES])
    if not re.search("pkcs7-mime|multipart/signed", headers.get_content_type()):
        return None
    content = None
    try:
        if boundary := headers.get_boundary():
            line_end = b"\r\n" if saved.partition(b"\n")[0].endswith(b"\r") else b"\n"
            _, content, saved, _ = saved.split(line_end + b"--" + boundary.encode())
            content = content.removeprefix(line_end)
        found = read(base64.b64decode(re.split(rb"\n\r?\n", saved, maxsplit=1)[1]))
    except (ValueError, IndexError):
        found = None
    if found is None:
        raise Malformed("it begins like S/MIME, but is damaged or cut short")
    return found if content is None else replace(found, content=content)
