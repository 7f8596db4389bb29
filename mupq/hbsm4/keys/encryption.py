"""A private key's secret under a passphrase. docs/reference/signing.md gives the format."""

import os
import struct
import unicodedata
from dataclasses import dataclass, field
from typing import Self

from hbsm4.keys.problems import Malformed

_SALT_BYTES, _NONCE_BYTES, _KEY_BYTES = 16, 12, 32
_HEADER = struct.Struct(f">{_SALT_BYTES}s{_NONCE_BYTES}sB")  # and the length of the clear part
_KIBIBYTES, _PASSES, _LANES = 64 << 10, 3, 4  # RFC 9106, section 4
RANGE = struct.Struct(">4xQQ")
"""How a stateful secret key begins: its format, its first unused index, and its end."""


@dataclass(frozen=True)
class Cipher:
    salt: bytes
    key: bytes = field(repr=False)
    clear_bytes: int
    """So many leading bytes of the core are no secret, and stay readable."""

    @classmethod
    def new(cls, passphrase: str, stateful: bool) -> Self:
        return cls.derived(passphrase, os.urandom(_SALT_BYTES), RANGE.size * stateful)

    @classmethod
    def derived(cls, passphrase: str, salt: bytes, clear_bytes: int) -> Self:
        from cryptography.hazmat.primitives.kdf.argon2 import Argon2id  # slow to import

        typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
        argon2 = Argon2id(
            salt=salt, length=_KEY_BYTES, memory_cost=_KIBIBYTES, iterations=_PASSES, lanes=_LANES
        )
        return cls(salt, argon2.derive(typed), clear_bytes)

    def seal(self, core: bytes, beside: bytes) -> bytes:
        """The tag also covers `beside`. The nonce is random, since copies of a file count alike."""
        from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

        nonce = os.urandom(_NONCE_BYTES)
        clear = _HEADER.pack(self.salt, nonce, self.clear_bytes) + core[: self.clear_bytes]
        secret = core[self.clear_bytes :]
        return clear + ChaCha20Poly1305(self.key).encrypt(nonce, secret, beside + clear)


def clear_part(sealed: bytes) -> bytes:
    if len(sealed) < _HEADER.size:
        raise Malformed("its encrypted part is damaged")
    return sealed[_HEADER.size :][: _HEADER.unpack_from(sealed)[-1]]


def unseal(sealed: bytes, beside: bytes, passphrase: str) -> tuple[bytes, Cipher]:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    clear = clear_part(sealed)
    salt, nonce, _ = _HEADER.unpack_from(sealed)
    cipher, at = Cipher.derived(passphrase, salt, len(clear)), _HEADER.size + len(clear)
    try:
        secret = ChaCha20Poly1305(cipher.key).decrypt(nonce, sealed[at:], beside + sealed[:at])
    except InvalidTag:
        raise Malformed("the passphrase is wrong, or the file was tampered with") from None
    return clear + secret, cipher
