"""The schemes that a command line picks."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog.families import lms, slhdsa, xmss
from hbsm4.catalog.hashes import HASHES
from hbsm4.catalog.header import is_generated
from hbsm4.catalog.names import no_match, parse, standard_schemes
from hbsm4.catalog.scheme import Scheme


def _paper() -> Iterable[str]:
    """Campos, Kohlstadt, Reith and Stöttinger, LMS vs XMSS (2020), tables 9 to 11."""
    hashes = ("gimli", "keccak800r22", "keccak800r12", "shake256", "sha256")
    for shape, name in product(("h5", "h10", "h10-d2"), hashes):
        multi = shape == "h10-d2"
        for suffix in ("", "-simple", "-simplepre")[: 3 if HASHES[name].simplepre_function else 2]:
            yield f"{'xmssmt' if multi else 'xmss'}-{name}-{shape}{suffix}"
        for w in ("w4", "w8"):
            yield f"hss-{name}-h5-{w}-h5-{w}" if multi else f"lms-{name}-{shape}-{w}"


def _standards() -> Iterable[str]:
    """Stateful Hash-Based Signature Benchmark Data for XMSS and LMS."""
    for name in (
        "sha256",
        "shake128",
        "sha512",
        "shake256_512",
        "sha256_192",
        "shake256_192",
        "shake256",
    ):
        yield from (f"xmss-{name}-h{height}" for height, _ in xmss.SHAPES)
    for name, (height, layers) in product(("sha256", "shake128"), xmss.MT_SHAPES):
        yield f"xmssmt-{name}-h{height}-d{layers}"
    for height, width in product(lms.HEIGHTS, lms.WIDTHS):
        yield f"lms-sha256-h{height}-w{width}"
    yield from ("hss-sha256-h10-w4-h5-w8", "hss-sha256-h10-w2-h10-w2", "hss-sha256-h10-w4-h10-w4")
    for top in (5, 10, 15, 20):
        yield from (f"hss-sha256-h{top}-w8-h{bottom}-w8" for bottom in range(5, top + 1, 5))
    yield "ecdsa-p256"
    yield from (scheme.name for scheme in slhdsa.SETS)


# Hülsing, Rijneveld and Schwabe, ARMed SPHINCS (2016), and today's counterparts of its two schemes.
_ARMED = (
    *("sphincs256", "xmssmt-chacha12-h20-d2"),
    *("slh-dsa-sha2-128s", "slh-dsa-sha2-256s", "slh-dsa-sha2-256f", "hss-sha256-h10-w4-h10-w4"),
)

PUBLISHED_SETS = {"paper": tuple(_paper()), "standards": tuple(_standards()), "armed": _ARMED}
"""The rows of the publications that hbsm4 reproduces. Each has a directory under crypto_sign/."""
SETS = PUBLISHED_SETS | {"pareto": tuple(scheme.name for scheme in standard_schemes())}
"""What --set takes. The report's Pareto front is drawn over the last: every standard set."""


def directories(root: Path = paths.TREE) -> list[str]:
    """The names under crypto_sign/ that have a generated api.h, numbers in their order."""
    headers = filter(is_generated, filter(Path.is_file, root.glob("crypto_sign/*/m4/api.h")))
    return sorted((header.parts[-3] for header in headers), key=natural_order)


def natural_order(name: str) -> list[str]:
    return [part.zfill(4) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _is_pattern(word: str) -> bool:
    return any(character in word for character in "*?[")


def _matches(scheme: Scheme, pattern: str) -> bool:
    names = (scheme.name, (scheme.standard_name or "").lower())
    return any(name and fnmatchcase(name, pattern.lower()) for name in names)


def select(words: Sequence[str], among: Sequence[str]) -> list[Scheme]:
    """The schemes that the words name, once each, in the words' order.

    A shell-style pattern picks from among; a name may be any valid one. A word that picks nothing
    is an error.
    """
    chosen: dict[str, Scheme] = {}
    for word in words:
        if _is_pattern(word):
            found = [scheme for scheme in map(parse, among) if _matches(scheme, word)]
        else:
            found = [parse(word)]
        if not found:
            raise no_match(word, among)
        chosen |= {scheme.name: scheme for scheme in found}
    return list(chosen.values())
