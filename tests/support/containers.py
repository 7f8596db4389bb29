"""Signed files as other tools lay them out, written from their specifications.

Each takes a function that signs a message, and gives the file.
"""

import hashlib
import struct

import cbor2

from support.saved import integer, key_info, oid, sequence, tlv

HSS, SHA256 = "1.2.840.113549.1.9.16.3.17", "2.16.840.1.101.3.4.2.1"
DATA, SIGNED_DATA = "1.2.840.113549.1.7.1", "1.2.840.113549.1.7.2"
NAME = sequence(tlv(0x31, sequence(oid("2.5.4.3"), tlv(0x0C, b"a signer"))))


def sha256(data):
    return hashlib.sha256(data).digest()


def attributes_of(content):
    pairs = {"3": oid(DATA), "4": tlv(0x04, sha256(content))}
    return [sequence(oid(f"1.2.840.113549.1.9.{n}"), tlv(0x31, v)) for n, v in pairs.items()]


def cms(sign, content, *, attached=True, attributes=True, algorithm=HSS):
    signed = [tlv(0xA0, *attributes_of(content))] * attributes
    signature = sign(tlv(0x31, *attributes_of(content)) if attributes else content)
    digest, issuer = sequence(oid(SHA256)), sequence(NAME, integer(1))
    signer = sequence(
        integer(1), issuer, digest, *signed, sequence(oid(algorithm)), tlv(0x04, signature)
    )
    inside = sequence(oid(DATA), *[tlv(0xA0, tlv(0x04, content))] * attached)
    body = sequence(integer(1), tlv(0x31, digest), inside, tlv(0x31, signer))
    return sequence(oid(SIGNED_DATA), tlv(0xA0, body))


def certificate(sign, content, last=b"20991231000000Z"):
    algorithm = sequence(oid(HSS))
    dates = sequence(tlv(0x17, b"200101000000Z"), tlv(0x18, last))
    signed = sequence(
        tlv(0xA0, integer(2)), integer(1), algorithm, NAME, dates, NAME, key_info(HSS, content)
    )
    return sequence(signed, algorithm, tlv(0x03, b"\0", sign(signed)))


def cose(sign, content, *, attached=True, header=None):
    protected = cbor2.dumps(header or {1: -46})
    signature = sign(cbor2.dumps(["Signature1", protected, b"", content]))
    return cbor2.dumps(cbor2.CBORTag(18, [protected, {}, content if attached else None, signature]))


def _tag(kind, value):
    return struct.pack("<HH", kind, len(value)) + value


def _area(magic, *tags):
    return struct.pack("<HH", magic, 4 + sum(map(len, tags))) + b"".join(tags)


def mcuboot(sign, content, key, kind=0x26):
    """With a security counter among the protected TLVs. With no key, it has only its digest."""
    protected = _area(0x6908, _tag(0x50, bytes(4)))
    sizes = struct.pack("<IIHHII", 0x96F3B83D, 0, 32, len(protected), len(content), 0)
    signed = sizes + struct.pack("<BBHII", 1, 2, 3, 4, 0) + content + protected
    tags = [_tag(0x10, sha256(signed))]
    tags += [_tag(0x01, sha256(key[4:])), _tag(kind, sign(sha256(signed))[4:])] if key else []
    return signed + _area(0x6907, *tags)


def wolfboot(sign, content, key, header_bytes=None):
    tags = _tag(0x01, struct.pack("<I", 7)) + b"\xff" * 4 + _tag(0x04, b"\x01\x09") + b"\xff" * 2
    start = b"WOLF" + struct.pack("<I", len(content)) + tags + _tag(0x10, sha256(key))
    digest = sha256(start + content)
    signature = sign(digest)
    header = start + _tag(0x03, digest) + _tag(0x20, signature)
    return header.ljust(header_bytes or 2 * len(signature), b"\xff") + content


def key_store(*keys, room=0, partitions=2**32 - 1):
    slots = (
        struct.pack("<4I", n, 9, partitions, len(key)) + key.ljust(room, b"\0")
        for n, key in enumerate(keys)
    )
    return b"".join(slots)


def of_every_kind(sign, content, key):
    """Those that carry their content."""
    return {
        "CMS": cms(sign, content),
        "CMS without attributes": cms(sign, content, attributes=False),
        "COSE": cose(sign, content),
        "certificate": certificate(sign, content),
        "MCUboot": mcuboot(sign, content, key),
        "wolfBoot": wolfboot(sign, content, key),
    }
