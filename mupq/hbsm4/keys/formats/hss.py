"""HSS keys and signatures (RFC 8554, sections 5 and 6), and bare LMS ones, which lack the count of
levels. Both name their set by type codes."""

from collections.abc import Iterable
from contextlib import suppress

from hbsm4.catalog import Scheme, trees
from hbsm4.catalog.families import lms
from hbsm4.catalog.hashes import hash_named
from hbsm4.catalog.scheme import MAX_LISTED_LEVELS
from hbsm4.keys.contents import RAW, Contents, PublicKey, Signature, key_start
from hbsm4.keys.problems import Malformed, Mismatch, Unrecognised, misfit, wrong_length

RANK = 200

WORD = trees.WORD_BYTES
_ONE_LEVEL_KEY, _ONE_LEVEL_SIGNATURE = (1).to_bytes(WORD), bytes(WORD)
"""What makes a bare LMS key or signature an HSS one."""
_BARE = "bare LMS"


class _UnknownCode(Malformed):
    """A type code, or a count of levels, that no known set has."""


def word(data: bytes, at: int) -> int:
    return int.from_bytes(data[at : at + WORD])


def has_levels(key: bytes) -> bool:
    return 1 <= word(key, 0) <= MAX_LISTED_LEVELS


def is_lms(scheme: Scheme | None) -> bool:
    return scheme is not None and scheme.family in lms.FAMILY.titles


class _Codes:
    """The standard's type codes, and those of one more set if it is named."""

    def __init__(self, named: Scheme | None) -> None:
        heights: dict[str, tuple[int, ...]] = dict.fromkeys(lms.STANDARD_HASHES, lms.HEIGHTS)
        if named and is_lms(named):
            heights[named.hash] = (*lms.HEIGHTS, *named.heights)
        self._heights: dict[int, tuple[str, int]] = {}
        self._widths: dict[int, tuple[str, int]] = {}
        for name in heights:
            base = lms.scheme(hash_named(name), [(lms.HEIGHTS[0], lms.WIDTHS[0])])
            for height in heights[name]:
                self._heights[lms.tree_type(base.type_code, height)] = name, height
            for code, width in enumerate(lms.WIDTHS, base.ots_type_code):
                self._widths[code] = name, width

    def tree(self, lms_type: int, ots_type: int) -> Scheme:
        """The one-level set with these codes."""
        name, width = self._width(ots_type)
        if lms_type not in self._heights:
            raise _UnknownCode(f"its LMS type code {lms_type:#010x} is unknown")
        if self._heights[lms_type][0] != name:
            raise _UnknownCode(f"its type codes {lms_type:#x} and {ots_type:#x} name two hashes")
        return lms.scheme(hash_named(name), [(self._heights[lms_type][1], width)])

    def ots_bytes(self, ots_type: int) -> int:
        name, width = self._width(ots_type)
        n = hash_named(name).n
        return WORD + n * (1 + trees.chain_count(n, width))

    def _width(self, ots_type: int) -> tuple[str, int]:
        if ots_type not in self._widths:
            raise _UnknownCode(f"its LM-OTS type code {ots_type:#010x} is unknown")
        return self._widths[ots_type]


def read_key(contents: Contents) -> PublicKey | None:
    if contents.stated or contents.family not in (None, "lms"):
        return None
    saved, codes = contents.data, _Codes(contents.named)
    for raw, form in ((saved, RAW), (_ONE_LEVEL_KEY + saved, _BARE)):
        with suppress(_UnknownCode):
            top = codes.tree(word(raw, WORD), word(raw, 2 * WORD))
            if not has_levels(raw):
                raise Malformed(f"it claims {word(raw, 0)} HSS levels, where 1 to 8 are allowed")
            want = top.public_key_bytes - (len(raw) - len(saved))
            if len(saved) != want:
                raise Malformed(wrong_length(len(saved), want, f"a {top.name} key"))
            return PublicKey(raw, (top,), lower_levels=word(raw, 0) - 1, form=form)
    return None


def read_signature(contents: Contents) -> Signature | None:
    saved, codes = contents.data, _Codes(contents.named)
    for raw, form in ((saved, RAW), (_ONE_LEVEL_SIGNATURE + saved, _BARE)):
        with suppress(Malformed):
            scheme, index = _layout(raw, codes)
            if scheme.signature_bytes == len(raw):
                return Signature(raw, (scheme,), index, form)
    return None


def explain_signature(data: bytes, key: PublicKey) -> Malformed | None:
    scheme = key.schemes[0]
    if not is_lms(scheme):
        return None
    levels = len(scheme.heights) + key.lower_levels
    ots_type = key.raw[2 * WORD : 3 * WORD]
    bare = levels == 1 and not data.startswith(ots_type, 2 * WORD)
    raw = _ONE_LEVEL_SIGNATURE + data if bare and data.startswith(ots_type, WORD) else data
    whole = not key.lower_levels and len(raw) == scheme.signature_bytes
    try:
        found, _ = _layout(raw, _Codes(scheme))
    except _UnknownCode as problem:
        begins_well = word(raw, 0) == levels - 1 or raw.startswith(ots_type, 2 * WORD)
        if whole or begins_well:
            return Mismatch(str(problem))
        return Unrecognised(f"it is no LMS or HSS signature: {problem}")
    except Malformed as problem:
        return Mismatch("its type codes are not the key's") if whole else problem
    if whole:
        return Mismatch("its type codes are not the key's")
    want = found.signature_bytes - (len(raw) - len(data))
    return misfit(len(data), want, f"a {found.name} signature")


def _layout(signature: bytes, codes: _Codes) -> tuple[Scheme, int]:
    """The set and the index that an HSS signature claims. The caller checks its length."""

    def need(at: int) -> int:
        if at + WORD > len(signature):
            raise Malformed(f"it ends after {len(signature)} bytes: it is cut short")
        return word(signature, at)

    levels = need(0) + 1
    if levels > MAX_LISTED_LEVELS:
        raise _UnknownCode(f"it claims {levels} HSS levels, and the most is 8")
    trees: list[Scheme] = []
    at, index = WORD, 0
    for _ in range(levels):
        ots_type = need(at + WORD)
        tree = codes.tree(need(at + WORD + codes.ots_bytes(ots_type)), ots_type)
        trees.append(tree)
        index = (index << tree.heights[0]) + need(at)
        # Its signature and its child's key, each without the count of levels that HSS adds.
        at += tree.signature_bytes + tree.public_key_bytes - 2 * WORD
    return _joined(trees), index


def _joined(trees: list[Scheme]) -> Scheme:
    if len({tree.hash for tree in trees}) > 1:
        raise Malformed("its levels use different hashes, which SP 800-208 and hbsm4 do not allow")
    shape = [(tree.heights[0], tree.widths[0]) for tree in trees]
    return lms.scheme(hash_named(trees[0].hash), shape)


def set_of(codes: Iterable[tuple[int, int]]) -> Scheme:
    """From each level's LMS and LM-OTS type codes, top first."""
    return _joined([_Codes(None).tree(*pair) for pair in codes])


def codes_of(scheme: Scheme) -> list[tuple[int, int]]:
    """The other way round."""
    levels = zip(scheme.heights, scheme.widths, strict=True)
    starts = (key_start(lms.scheme(hash_named(scheme.hash), [level])) for level in levels)
    return [(word(start, WORD), word(start, 2 * WORD)) for start in starts]
