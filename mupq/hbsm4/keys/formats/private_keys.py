"""Private keys in binary formats of their own, ours and other tools', to refuse them by name."""

from hbsm4.keys import private
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import wolfboot
from hbsm4.keys.formats.hss import WORD, has_levels, word
from hbsm4.keys.problems import Private

RANK = 10

_HASH_SIGS_BYTES = 64  # a counter of 8 bytes, a byte for each of 8 levels, the seed and I
LEVELS = slice(8, 16)
_HASH_SIGS_PARAMETERS = bytes(lms << 4 | ots for lms in range(5, 10) for ots in range(1, 5))
_PYHSSLMS_MARK = 0x11111111
_XMSS_NODE_BYTES = (24, 32, 64)


def hash_sigs_levels(data: bytes) -> bytes:
    """For each level, a byte with its two type codes. Empty if it is no key of hash-sigs."""
    levels = data[LEVELS].rstrip(b"\xff")
    return levels if data[:1] == b"\0" and not levels.strip(_HASH_SIGS_PARAMETERS) else b""


def read_key(contents: Contents) -> None:
    data = contents.data
    if private.is_key_file(data):
        raise Private
    if hash_sigs_levels(data):
        if len(data) == _HASH_SIGS_BYTES:
            raise Private("a private key of hash-sigs")
        if len(data) - _HASH_SIGS_BYTES in wolfboot.KEY_BYTES:
            raise Private("a private key of wolfBoot")
    if has_levels(data) and word(data, WORD) == _PYHSSLMS_MARK:
        raise Private("a private key of pyhsslms")
    for n in _XMSS_NODE_BYTES:  # the public key, then a secret key of four nodes that repeats it
        nodes, secret = data[WORD : WORD + 2 * n], data[WORD + 2 * n :]
        if data.startswith(bytes(3)) and len(secret) > 4 * n and any(nodes) and nodes in secret:
            raise Private("a private key of xmss-reference")


def read_signature(contents: Contents) -> None:
    if private.is_key_file(contents.data):
        raise Private
