"""Files that carry a signature together with what it signs, or with statements about that.

Each kind is a module with `read(data) -> Container | None`, which needs no key. It returns None if
the bytes are not of its kind, and raises Malformed if they are, but are unusable.
"""

import base64
import binascii
from contextlib import suppress

from hbsm4.keys import files
from hbsm4.keys.containers import certificate, cms, cose, mcuboot, wolfboot
from hbsm4.keys.containers.base import Container, Signed
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import base_64, hexadecimal, pem
from hbsm4.keys.problems import Malformed

__all__ = ["MAX_MEGABYTES", "Container", "Signed", "may_begin", "read", "read_image"]

MAX_MEGABYTES = 64
_HEAD_BYTES = 64


def may_begin(head: bytes) -> bool:
    """From a large file's first bytes: whether it is worth reading."""
    marks = (mcuboot.MAGIC, wolfboot.MAGIC, *cose.STARTS, b"-----BEGIN ", b"MIME-Version:")
    return head.startswith(marks) or cms.SIGNED_DATA in head[:_HEAD_BYTES]


def read_image(data: bytes) -> Container | None:
    return mcuboot.read(data) or wolfboot.read(data)


def _binary(data: bytes) -> Container | None:
    return read_image(data) or cms.read(data) or certificate.read(data) or cose.read(data)


def read(saved: bytes) -> Container | None:
    """Also from PEM or S/MIME, and if it is small, from hex or base64."""
    if found := _binary(saved) or cms.read_mime(saved):
        return found
    if len(saved) > files.MAX_BYTES:  # the readers of text are made for small files
        if not saved.startswith(b"-----BEGIN "):
            return None
        try:
            return _binary(base64.b64decode(saved.partition(b"\n")[2].partition(b"-----END ")[0]))
        except binascii.Error:
            raise Malformed("its PEM block is damaged or cut short") from None
    if inner := pem.read_key(Contents(saved)):
        return _binary(inner.data)
    for layer in (hexadecimal, base_64):
        with suppress(Malformed):
            inner = inner or layer.read_signature(Contents(saved))
    return _binary(inner.data) if inner else None
