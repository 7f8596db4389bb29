"""The schemes that a command line picks."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from hbsm4 import paths
from hbsm4.catalog import wolfssl
from hbsm4.catalog.header import is_generated
from hbsm4.catalog.names import MAX_NAME_LENGTH, listed_schemes, no_match, parse, standard_schemes
from hbsm4.catalog.scheme import Scheme
from hbsm4.errors import UsageError
from hbsm4.text import csv_records

MAX_SWEEP = 1000


def _rows_of(table: str) -> tuple[str, ...]:
    """The schemes of a published table, in its order. data/README.md names the publications."""
    return tuple(line["scheme"] for line in csv_records(paths.DATA / f"{table}.csv"))


# Hülsing, Rijneveld and Schwabe, ARMed SPHINCS (2016), and today's counterparts of its two schemes.
_ARMED = (
    *("sphincs256", "xmssmt-chacha12-h20-d2"),
    *("slh-dsa-sha2-128s", "slh-dsa-sha2-256s", "slh-dsa-sha2-256f", "hss-sha256-h10-w4-h10-w4"),
)

PUBLISHED_SETS = {
    "paper": _rows_of("lms-vs-xmss-2020"),
    "standards": _rows_of("shbs-benchmark-data"),
    "armed": _ARMED,
    "draft": tuple(scheme.name for scheme in listed_schemes().values() if scheme.draft),
    "wolfssl": wolfssl.SCHEMES,
}
"""The rows of the publications that hbsm4 reproduces. Each has a directory."""
SETS = PUBLISHED_SETS | {"pareto": tuple(scheme.name for scheme in standard_schemes())}
"""What --set takes. The report's Pareto front is drawn over the last: every standard set."""


def directories(root: Path = paths.TREE) -> list[str]:
    """The names under crypto_sign/ that have a generated api.h, numbers in their order."""
    headers = filter(is_generated, filter(Path.is_file, root.glob("crypto_sign/*/m4/api.h")))
    return sorted((header.parts[-3] for header in headers), key=natural_order)


def natural_order(name: str) -> list[str]:
    return [part.zfill(4) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def swept(words: Sequence[str]) -> list[str]:
    """Expands braces as a shell does: h{8..12} and w{2,4}. Other words stay as they are."""
    if not any("{" in word or "}" in word for word in words):
        return [*words]
    import bracex  # slow to import

    names: list[str] = []
    for word in words:
        if len(word) > MAX_NAME_LENGTH:
            raise UsageError(f"a sweep has at most {MAX_NAME_LENGTH} characters")
        try:
            names += bracex.expand(re.sub(r"\s*(,|\.\.)\s*", r"\1", word), limit=MAX_SWEEP)
        except bracex.ExpansionLimitException:
            names += [word] * (MAX_SWEEP + 1)
        if len(names) > MAX_SWEEP:
            raise UsageError(f"a sweep has at most {MAX_SWEEP:,} sets; narrow {word!r}")
        if any("{" in name or "}" in name for name in names):
            raise UsageError(
                f"{word!r} is no sweep; braces hold a range or a list: h{{8..12}}-w{{2,4}}"
            )
    return [*dict.fromkeys(names)]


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
    for word in swept(words):
        if _is_pattern(word):
            found = [scheme for scheme in map(parse, among) if _matches(scheme, word)]
        else:
            found = [parse(word)]
        if not found:
            raise no_match(word, among)
        chosen |= {scheme.name: scheme for scheme in found}
    return list(chosen.values())
