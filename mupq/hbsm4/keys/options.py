"""What signing and verification take beside the message, such as a context and a pre-hash."""

import argparse
import re
from dataclasses import dataclass, replace

from hbsm4 import native
from hbsm4.catalog import Scheme, families
from hbsm4.catalog.families.ecdsa import P256
from hbsm4.errors import UsageError
from hbsm4.keys import prehash
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import hexadecimal
from hbsm4.keys.problems import Malformed
from hbsm4.native.callbacks import Data, pieces_of
from hbsm4.native.calls import on_digest

MAX_CONTEXT_BYTES = 255  # FIPS 205, section 10.2
_HEX = "((?:[0-9a-fA-F]{2}){20,64})"
_DIGEST_LINE = re.compile(rf"^\\?(?:sha\d+:)?{_HEX}(?:\s|$)|= ?{_HEX}$")


def takers() -> str:
    """The families that take these options, in words."""
    takes = (family for family in families.every() if family.takes_context)
    return " and ".join(title for family in takes for title in family.titles.values())


@dataclass(frozen=True)
class Options:
    context: bytes = b""
    prehash: str | None = None
    digest: bool = False
    """The message is already a digest."""
    internal: bool = False
    deterministic: bool = False

    def check(self, scheme: Scheme) -> None:
        given = {"--context": self.context, "--prehash": self.prehash, "--internal": self.internal}
        flags = [flag for flag, value in given.items() if value]
        if flags and not families.of(scheme).takes_context:
            raise UsageError(
                f"{flags[0]} is for {takers()}, and this key is {scheme.name}; drop it"
            )
        if self.internal and (len(flags) > 1 or self.digest):
            raise UsageError("--internal takes no context, pre-hash or digest; drop one")

    def read_digest(self, scheme: Scheme, saved: bytes) -> bytes:
        """From its bytes, or from a line of sha256sum or `openssl dgst`."""
        if self.prehash:
            sizes = [len(prehash.digest(self.prehash, []))]
        elif families.of(scheme).takes_context:
            example = families.of(scheme).standard_prehash(scheme)
            raise UsageError(f"--digest must know its hash; add one such as --prehash {example}")
        else:
            sizes = [32] if scheme.baseline else [32, 48, 64]
        text = Contents(saved).text or ""
        words = _DIGEST_LINE.findall(text.strip()) if "\n" not in text.strip() else []
        digest = bytes.fromhex("".join(words[0])) if words else saved
        if len(digest) not in sizes:
            raise Malformed(
                f"it is no digest of {' or '.join(map(str, sizes))} bytes, as they are or in hex"
            )
        return digest

    def scheme_for(self, scheme: Scheme) -> Scheme:
        """LMS and XMSS have no form for a digest, and take it for the message."""
        return on_digest(scheme) if self.digest and scheme == P256 else scheme

    def verifies(self, scheme: Scheme, key: bytes, message: Data, signature: bytes) -> bool:
        data, context, oid = self.apply(message)
        scheme = self.scheme_for(scheme)
        status = native.verify(scheme, key, data, signature, context, oid, internal=self.internal)
        return status == native.Status.OK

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
        digest = message if self.digest else prehash.digest(self.prehash, pieces_of(message))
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
        "--digest", action="store_true", help="FILE holds only a digest: its bytes, or hex"
    )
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
