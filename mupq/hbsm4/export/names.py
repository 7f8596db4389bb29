"""Keeps the names of two exports from being taken for each other."""

import hashlib
import re
from collections.abc import Mapping

IDENTITY = "$identity"
"""Stands in an export's code until `identified` has seen all of that code."""

PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,31}")


def identified(code: Mapping[str, str]) -> dict[str, str]:
    """Exports that differ in any key, set, size or source get different identities."""
    identity = hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()[:16]
    return {name: text.replace(IDENTITY, identity) for name, text in code.items()}


def prefixed(files: Mapping[str, str], prefix: str) -> dict[str, str]:
    """Every symbol, type, macro and file of an export begins with hbs_ or HBS_, but for hbs.h.

    So the text needs no parsing: those letters are replaced alike wherever they stand.
    """
    start = f"{prefix}_" if prefix else ""

    def renamed(text: str) -> str:
        text = text.replace("HBS_", f"{start.upper()}HBS_").replace("hbs_", f"{start}hbs_")
        return text.replace("hbs.h", f"{start}hbs.h").replace("$library", f"{start}hbs")

    return {renamed(name): renamed(text) for name, text in files.items()}
