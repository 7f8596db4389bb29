"""What can be wrong with a file's content. `files.blaming` adds the file's name."""

from collections.abc import Sequence
from typing import Any


class Malformed(Exception):
    """The bytes are not what they should be. The message completes "FILE: ..."."""


class Unrecognised(Malformed):
    """The bytes do not even resemble what they should be."""


class Unnamed(Malformed):
    """The bytes may be a key, of a set that the user has to name."""

    def __init__(self, message: str, raw: bytes) -> None:
        super().__init__(message)
        self.raw = raw


class Private(Malformed):
    """The bytes are a private key."""

    def __init__(self, kind: str = "a private key") -> None:
        super().__init__(f"this is {kind}; give the public key instead")
        self.kind = kind


class Encrypted(Malformed):
    """The bytes are a private key that another tool has encrypted."""

    def __init__(self) -> None:
        super().__init__(
            "it is encrypted; run 'openssl pkey -in FILE | hbsm4 import - NAME --encrypt'"
        )


class Several(Malformed):
    """The bytes hold more than one key."""

    def __init__(self, contents: Sequence[Any]) -> None:
        super().__init__(
            f"it holds {len(contents)} keys; give a file with only the one that you mean"
        )
        self.contents = contents


class Mismatch(Malformed):
    """The bytes are a signature, but cannot be one under the key at hand."""


def wrong_length(have: int, want: int, what: str) -> str:
    cause = "it is cut short" if have < want else f"{have - want} too many"
    return f"it has {have} bytes where {what} has {want}: {cause}"


def misfit(have: int, want: int, what: str) -> Malformed:
    """A signature that is too short is unusable. The standards call a longer one invalid."""
    return (Malformed if have < want else Mismatch)(wrong_length(have, want, what))
