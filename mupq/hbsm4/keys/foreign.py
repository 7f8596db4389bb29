"""Files of other tools: their private keys, to refuse by name, and wolfBoot's key store."""

from hbsm4.keys.contents import Contents
from hbsm4.keys.hss import WORD, word

_HASH_SIGS_BYTES = 64  # a counter of 8 bytes, a byte for each of 8 levels, the seed and I
_HASH_SIGS_LEVELS = slice(8, 16)
_HASH_SIGS_PARAMETERS = bytes(lms << 4 | ots for lms in range(5, 10) for ots in range(1, 5))
_WOLFBOOT_PUBLIC_BYTES = (60, 68)  # HSS's key and XMSS's, with n = 32
_PYHSSLMS_MARK = 0x11111111
_XMSS_NODE_BYTES = (24, 32, 64)
_KEYSTORE_HEADER_BYTES = 16  # four little-endian words, of which the last is the key's length


def private_key_kind(data: bytes) -> str | None:
    """A guess, for the wording of a refusal alone."""
    levels = data[_HASH_SIGS_LEVELS].rstrip(b"\xff")
    if levels and not levels.strip(_HASH_SIGS_PARAMETERS) and data[0] == 0:
        if len(data) == _HASH_SIGS_BYTES:
            return "a private key of hash-sigs"
        if len(data) - _HASH_SIGS_BYTES in _WOLFBOOT_PUBLIC_BYTES:
            return "a private key of wolfBoot"
    if word(data, WORD) == _PYHSSLMS_MARK:
        return "a private key of pyhsslms"
    for n in _XMSS_NODE_BYTES:  # the public key, then a secret key that holds it again
        public = WORD + 2 * n
        if len(data) > 2 * public and data[WORD:public] in data[public:] and any(data[WORD:public]):
            return "a private key of xmss-reference" if data[:3] == bytes(3) else None
    return None


def from_keystore(data: bytes) -> Contents | None:
    header, key = data[:_KEYSTORE_HEADER_BYTES], data[_KEYSTORE_HEADER_BYTES:]
    if len(key) in _WOLFBOOT_PUBLIC_BYTES and int.from_bytes(header[-WORD:], "little") == len(key):
        return Contents(key, container="wolfBoot key store")
    return None
