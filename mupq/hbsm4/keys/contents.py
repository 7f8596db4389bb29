"""A key or signature file while it is being read, and what it turns out to be."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from hbsm4.catalog import Scheme, families
from hbsm4.keys.problems import Unrecognised
from hbsm4.text import decode

RAW = "raw"
SMALLEST_KEY_BYTES = 32
_SMALLEST_KEY_IN_BASE64 = 43
# The largest signature has 104,520 bytes, and a C array takes over six characters for each.
_MAX_CHARACTERS, _MAX_LINES = 1_000_000, 50_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# Without a byte-order mark, UTF-16 comes as text in which every other character is NUL.
_ALTERNATE_NUL = re.compile(r"(?<=\0[^\0])\0(?!\0)|(?<!\0)\0(?=[^\0]\0)")
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]|\x1b\\[[0-9;]*[mK]")  # and a terminal's colours


def key_start(scheme: Scheme) -> bytes:
    return families.of(scheme).key_start(scheme)


@dataclass(frozen=True)
class PublicKey:
    raw: bytes
    """As the library takes it."""
    schemes: tuple[Scheme, ...]
    """Sets may share a type code, so there may be two. Of a key with lower_levels, it is the top
    tree alone."""
    lower_levels: int = 0
    """How many HSS levels only a signature can tell."""
    prehash: str | None = None
    form: str = RAW
    has_oid: bool = False
    """A key with an OID serves only its own kind of signature, pure or pre-hashed."""
    partitions: int = -1
    """A bit for each of wolfBoot's partitions that it may sign for."""

    @property
    def name(self) -> str:
        if self.lower_levels:
            return f"HSS of {self.lower_levels + 1} levels under {self.schemes[0].name}"
        return " or ".join(scheme.name for scheme in self.schemes)

    def fits(self, scheme: Scheme) -> bool:
        if not self.lower_levels:
            return scheme in self.schemes
        is_kin = families.of(scheme) is families.of(self.schemes[0])
        return is_kin and self.raw.startswith(key_start(scheme))


@dataclass(frozen=True)
class Signature:
    raw: bytes
    """As the library takes it."""
    schemes: tuple[Scheme, ...]
    """With a key there is one."""
    index: int | None = None
    form: str = RAW
    by_length: bool = False
    """Nothing but its length says that it is a signature of these sets."""


@dataclass(frozen=True)
class Contents:
    """A file's bytes, or those inside the layers that formats have taken off so far."""

    data: bytes
    named: Scheme | None = None
    """The set that the user says it is of."""
    key: PublicKey | None = None
    """For a signature, the key that it is to be checked with, if there is one."""
    layers: tuple[str, ...] = ()
    """Their names, from the inside out."""
    scheme: Scheme | None = None
    family: str | None = None
    prehash: str | None = None
    has_oid: bool = False
    partitions: int = -1
    """These five are what a layer said about the key inside it."""

    def inner(self, data: bytes, layer: str, **said: Any) -> Self:
        """The bytes inside one more layer. `info` shows its name."""
        return replace(self, data=data, layers=(layer, *self.layers), **said)

    def form(self, innermost: str) -> str:
        """How it was saved, in words."""
        return ", ".join(name for name in (innermost, *self.layers) if name != RAW) or RAW

    @property
    def stated(self) -> Scheme | None:
        """The key's set, if that is not to be read from its type code."""
        has_no_code = self.named and not self.family and not key_start(self.named)
        return self.scheme or (self.named if has_no_code else None)

    @property
    def has_key_size(self) -> bool:
        """Whether it is as long as a raw key of a set that the user or a layer has named."""
        return any(s.public_key_bytes == len(self.data) for s in (self.scheme, self.named) if s)

    @cached_property
    def text(self) -> str | None:
        """None if it has control characters. Random bytes lack them now and then."""
        if self.data.startswith(bytes(3)):  # as type codes do
            return None
        text = decode(self.data).rstrip("\0\x1a")  # C's and DOS's ends of text
        text = _INVISIBLE.sub("", _ALTERNATE_NUL.sub("", text))
        return None if _CONTROL.search(text) else text

    @property
    def is_text(self) -> bool:
        """Three quarters of it are ASCII."""
        return self.text is not None and 4 * _ascii(self.text) >= 3 * len(self.text) > 0

    @cached_property
    def lines(self) -> list[str]:
        """Empty unless it is text that may spell out bytes.

        A raw key that begins with "ab#" would otherwise be one byte in hex, and a comment.
        """
        text = self.text or ""
        if not text.isascii() and _ascii(text) < _SMALLEST_KEY_IN_BASE64:
            return []
        lines = text.splitlines()
        if len(text) > _MAX_CHARACTERS or len(lines) > _MAX_LINES:
            raise Unrecognised("it is text, and longer than any key or signature written out")
        return lines

    @cached_property
    def uncommented_lines(self) -> list[str]:
        return [re.split(r"#|(?:^|\s)//(?:\s|$)", line, maxsplit=1)[0] for line in self.lines]


def _ascii(text: str) -> int:
    return len(text.encode("ascii", "ignore"))
