"""What the manual names exists. test_commands.py and test_examples.py run what it shows."""

import re

import pytest

from hbsm4 import catalog
from hbsm4.paths import TREE
from support.pages import FENCE, commands, each_page_with, spans

pytestmark = pytest.mark.once

IN_TREE = re.compile(
    r"(\.ci|common|crypto_sign|docs|examples|ldscripts|mk|mupq|requirements|tests|tools)/[\w./*-]*"
)
SCHEME = re.compile(r"((lms|hss|xmss|xmssmt)-\w+-h\d|slh-dsa-\w+-\d|(LMS|XMSS)[\w-]*_\d)[\w*-]*")


def links(page):
    return re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text())


def anchors(page):
    """Of each heading, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def paths(page):
    words = " ".join([*spans(page), *(command.line for command in commands(page))]).split()
    return {*filter(IN_TREE.fullmatch, words)} - {"mupq/pqclean/"}  # that one is in pqm4


@each_page_with(links)
def test_links_lead_to_a_file_and_a_heading(page, found):
    for name, anchor in found:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_links_to_every_page():
    linked = {TREE / name for name, _ in links(TREE / "README.md")}
    assert {*TREE.glob("docs/**/*.md")} - linked == set()


@each_page_with(paths)
def test_paths_exist(page, found):
    assert [path for path in found if not any(TREE.glob(path))] == []


@each_page_with(lambda page: [*filter(SCHEME.fullmatch, spans(page))])
def test_scheme_names_are_valid(page, found):
    assert catalog.select(found, catalog.directories())
