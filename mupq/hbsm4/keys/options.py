"""What signing and verification take beside the message: a context string and a pre-hash."""

import argparse
from dataclasses import dataclass, replace

from hbsm4.catalog import Scheme, families
from hbsm4.errors import UsageError
from hbsm4.keys import prehash
from hbsm4.keys.formats import hexadecimal
from hbsm4.keys.problems import Malformed
from hbsm4.native.callbacks import Data, pieces_of

MAX_CONTEXT_BYTES = 255  # FIPS 205, section 10.2


def takers() -> str:
    """The families that take these options, in words."""
    takes = (family for family in families.every() if family.takes_context)
    return " and ".join(title for family in takes for title in family.titles.values())


@dataclass(frozen=True)
class Options:
    context: bytes = b""
    prehash: str | None = None

    def check(self, scheme: Scheme) -> None:
        if not families.of(scheme).takes_context and self != Options():
            flag = "--context" if self.context else "--prehash"
            raise UsageError(f"{flag} is for {takers()}, and this key is {scheme.name}; drop it")

    def for_signing(self, scheme: Scheme, keys_prehash: str | None) -> "Options":
        """A key from `keygen --prehash` makes only its own kind of signature."""
        self.check(scheme)
        if keys_prehash and self.prehash not in (None, keys_prehash):
            raise UsageError(f"this key was made for the pre-hash {keys_prehash}; drop --prehash")
        if self.prehash and prehash.is_too_weak(self.prehash, scheme):
            stronger = families.of(scheme).standard_prehash(scheme) or "a longer one"
            raise UsageError(f"{self.weakness(scheme)}; use {stronger}")
        return replace(self, prehash=keys_prehash or self.prehash)

    def weakness(self, scheme: Scheme) -> str:
        return f"the pre-hash {self.prehash} is weaker than {scheme.name} (FIPS 205, section 10.2)"

    def apply(self, message: Data) -> tuple[Data, bytes, bytes | None]:
        """The message, the context and the OID, as the library takes them."""
        if self.prehash is None:
            return message, self.context, None
        digest = prehash.digest(self.prehash, pieces_of(message))
        return digest, self.context, prehash.oid(self.prehash)


def _context(given: str) -> bytes:
    try:
        context = hexadecimal.decode(given) if given else b""
    except Malformed:
        context = None
    if context is None:
        raise argparse.ArgumentTypeError("give whole bytes in hex, such as 6677 for 'fw'")
    if len(context) > MAX_CONTEXT_BYTES:
        raise argparse.ArgumentTypeError(f"a context has at most {MAX_CONTEXT_BYTES} bytes")
    return context


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--context",
        type=_context,
        default=b"",
        metavar="HEX",
        help=f"a context string, for {takers()}",
    )
    parser.add_argument(
        "--prehash",
        type=str.lower,
        choices=list(prehash.HASHES),
        metavar="HASH",
        help=f"sign or verify the digest, for {takers()}: {', '.join(prehash.HASHES)}",
    )
