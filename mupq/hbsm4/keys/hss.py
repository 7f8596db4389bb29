"""The type codes in LMS and HSS keys and signatures (RFC 8554, sections 5 and 6)."""

from dataclasses import dataclass

from hbsm4.catalog import Scheme, trees
from hbsm4.catalog.families import lms
from hbsm4.catalog.hashes import HASHES
from hbsm4.catalog.scheme import MAX_LISTED_LEVELS
from hbsm4.keys.problems import Malformed

WORD = trees.WORD_BYTES
ONE_LEVEL_KEY, ONE_LEVEL_SIGNATURE = (1).to_bytes(WORD), bytes(WORD)
"""What makes a bare LMS key or signature an HSS one."""


class UnknownCode(Malformed):
    """A type code, or a count of levels, that no known set has."""


def word(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + WORD])


class Codes:
    """The standard's type codes, and those of one more set if it is named."""

    def __init__(self, named: Scheme | None) -> None:
        names = [*lms.STANDARD_HASHES, *([named.hash] if is_lms(named) and named else [])]
        self._heights: dict[int, tuple[str, int]] = {}
        self._widths: dict[int, tuple[str, int]] = {}
        for name in names:
            base = lms.scheme(HASHES[name], [(lms.HEIGHTS[0], lms.WIDTHS[0])])
            for code, height in enumerate(lms.HEIGHTS, base.type_code):
                self._heights[code] = name, height
            for code, width in enumerate(lms.WIDTHS, base.ots_type_code):
                self._widths[code] = name, width

    def tree(self, lms_type: int, ots_type: int) -> Scheme:
        """The one-level set with these codes."""
        name, width = self._width(ots_type)
        if lms_type not in self._heights:
            raise UnknownCode(f"its LMS type code {lms_type:#010x} is unknown")
        if self._heights[lms_type][0] != name:
            raise UnknownCode(f"its type codes {lms_type:#x} and {ots_type:#x} name two hashes")
        return lms.scheme(HASHES[name], [(self._heights[lms_type][1], width)])

    def ots_bytes(self, ots_type: int) -> int:
        name, width = self._width(ots_type)
        n = HASHES[name].n
        return WORD + n * (1 + trees.chain_count(n, width))

    def _width(self, ots_type: int) -> tuple[str, int]:
        if ots_type not in self._widths:
            raise UnknownCode(f"its LM-OTS type code {ots_type:#010x} is unknown")
        return self._widths[ots_type]


def is_lms(scheme: Scheme | None) -> bool:
    return scheme is not None and scheme.family in ("lms", "hss")


def top_tree(scheme: Scheme) -> Scheme:
    return lms.scheme(HASHES[scheme.hash], [(scheme.heights[0], scheme.widths[0])])


@dataclass(frozen=True)
class Layout:
    scheme: Scheme
    index: int
    """Counted through the whole key."""


def layout(signature: bytes, codes: Codes) -> Layout:
    """What an HSS signature says of itself. The caller compares its length with the scheme's."""

    def need(at: int) -> int:
        if at + WORD > len(signature):
            raise Malformed(f"it ends after {len(signature)} bytes: it is cut short")
        return word(signature, at)

    levels = need(0) + 1
    if levels > MAX_LISTED_LEVELS:
        raise UnknownCode(f"it claims {levels} HSS levels, and the most is 8")
    trees: list[Scheme] = []
    at, index = WORD, 0
    for _ in range(levels):
        ots_type = need(at + WORD)
        tree = codes.tree(need(at + WORD + codes.ots_bytes(ots_type)), ots_type)
        trees.append(tree)
        index = (index << tree.heights[0]) + need(at)
        # Its signature and its child's key, each without the count of levels that HSS adds.
        at += tree.signature_bytes + tree.public_key_bytes - 2 * WORD
    if len({tree.hash for tree in trees}) > 1:
        raise Malformed("its levels use different hashes, which SP 800-208 and hbsm4 do not allow")
    shape = [(tree.heights[0], tree.widths[0]) for tree in trees]
    return Layout(lms.scheme(HASHES[trees[0].hash], shape), index)
