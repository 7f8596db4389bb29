"""Gives the library's files their names in an export, and points each #include at those.

No C is parsed here: the manifest lists the headers, and their exact #include lines are replaced.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from hbsm4.catalog import hashes, manifest
from hbsm4.export.request import Request

_PUBLIC = manifest.COMMON / "include"
_LIMITS = _PUBLIC / "hbs" / "limits.h"
_ONE_HEADER = '#include "hbs.h"'

IN_OWN_SOURCE = f"#define HBS_OWN_SOURCE\n{_ONE_HEADER}"


def flat(path: Path) -> str:
    """One folder holds every source, and the prefix keeps them apart from a project's own."""
    return "hbs_" + "_".join(manifest.name_of(path).parts).removeprefix("include_hbs_")


def as_header(path: Path) -> str:
    """A C file that another includes gets a copy for that, which is not compiled by itself."""
    return flat(path).replace(".c", "_c.h")


def _line(header: Path) -> str:
    name = (
        header.relative_to(_PUBLIC) if header.is_relative_to(_PUBLIC) else manifest.name_of(header)
    )
    return f'#include "{name}"'


def of(sources: Iterable[manifest.Source]) -> set[Path]:
    headers = {manifest.path_of(name) for source in sources for name in source.includes}
    if gone := sorted(path for path in headers if not path.exists()):
        raise manifest.stale(f"the manifest lists {gone[0]}, which does not exist")
    return headers


def merged(request: Request, headers: set[Path]) -> dict[Path, str]:
    """The public headers that make up hbs.h, each after those that it includes.

    Each is whole, but for the lines that include the others. hbs.h has its own limits.
    """
    texts = {_LIMITS: ""}

    def take(header: Path) -> None:
        text = header.read_text()
        for other in sorted(headers):
            if _line(other) in text and other not in texts:
                take(other)
            text = text.replace(_line(other) + "\n", "")
        texts[header] = _complete(header, text, [])

    take(_PUBLIC / "hbs" / "verify.h")
    if not request.verify_only:
        take(_PUBLIC / "hbs" / "sign.h")
        take(_PUBLIC / "hbs" / "flash_store.h")
    return texts


def redirected(name: Path, text: str, headers: set[Path], in_one: Mapping[Path, str]) -> str:
    """in_one holds the headers that hbs.h stands for."""
    lines = {
        _line(h): _ONE_HEADER if h in in_one else f'#include "{as_header(h)}"' for h in headers
    }
    for folder in (folder for folder in hashes.folders().values() if name.is_relative_to(folder)):
        own = (header for header in headers if header.is_relative_to(folder))
        lines |= {f'#include "{os.path.relpath(h, name.parent)}"': lines[_line(h)] for h in own}
    for old, new in lines.items():
        text = text.replace(old, new)
    while (twice := f"{_ONE_HEADER}\n{_ONE_HEADER}") in text:
        text = text.replace(twice, _ONE_HEADER)
    return _complete(name, text, set(lines.values())).replace(_ONE_HEADER, IN_OWN_SOURCE)


def _complete(name: Path, text: str, lines: Iterable[str]) -> str:
    """Refuses a text that includes a file by any other line than these."""
    if text.count('#include "') > sum(map(text.count, lines)):
        raise manifest.stale(
            f"{name} includes a header that the manifest does not list by that path under common/"
        )
    return text
