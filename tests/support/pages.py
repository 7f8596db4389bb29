"""The manual's pages, and what they set as code."""

import re
from typing import NamedTuple

import pytest

from hbsm4.paths import TREE

PAGES = sorted(
    {*TREE.glob("*.md"), *TREE.glob("docs/**/*.md"), *TREE.glob("examples/*/README.md")}
    - {TREE / "CHANGELOG.md"}  # which speaks of what is gone
)

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_GENERATED = re.compile(r"^<!-- generated: .*?^<!-- end -->$", re.MULTILINE | re.DOTALL)


class Command(NamedTuple):
    line: str
    shown: str = ""
    """The output that the page shows."""


def each_page_with(find):
    """A case for each page on which something is found, with what is found."""
    cases = (pytest.param(page, find(page), id=str(page.relative_to(TREE))) for page in PAGES)
    return pytest.mark.parametrize(("page", "found"), [case for case in cases if case.values[1]])


def _written(page):
    """The page without its generated regions, which have a test of their own."""
    return _GENERATED.sub("", page.read_text())


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(_written(page)) if language in languages]


def spans(page):
    """What the prose and the tables set as code."""
    found = re.findall(r"`([^`]+)`", FENCE.sub("", _written(page)))
    return [" ".join(span.replace("\\|", "|").split()) for span in found]


def commands(page):
    """Those of the page's `sh` and `console` blocks, in order."""
    found = []
    for language, text in FENCE.findall(_written(page).replace("\\\n", "")):
        if language == "sh":
            found += [Command(line) for line in text.splitlines() if line[:1] not in ("", "#")]
        elif language == "console":
            pieces = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]
            found += [Command(*piece.split("\n", 1)) for piece in pieces]
    return found
