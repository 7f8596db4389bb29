"""Reads the files of plain settings that the Makefile includes, so that each fact stands once."""

import re
from pathlib import Path

from hbsm4.errors import UsageError

_SETTING = re.compile(r"(\w+)\s*:?=([^$]*)")


def settings(path: Path) -> dict[str, str]:
    """Its lines of `NAME := value`. Anything that only make could work out is refused."""
    text = re.sub(r"\\\n", " ", path.read_text(encoding="utf-8-sig", errors="replace"))
    found = {}
    for line in text.splitlines():
        if statement := " ".join(line.partition("#")[0].split()):
            setting = _SETTING.fullmatch(statement)
            if setting is None:
                raise UsageError(f"{path} has {statement!r}; write NAME := value, with no $")
            found[setting[1]] = setting[2].strip()
    return found
