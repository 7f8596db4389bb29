"""LMS and HSS: RFC 8554 and RFC 9858."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import ClassVar

from hbsm4.catalog import trees
from hbsm4.catalog.family import Family, RatePlan, require, require_in
from hbsm4.catalog.hashes import HASHES, Hash, hash_named
from hbsm4.catalog.scheme import MAX_LISTED_LEVELS, MAX_SIGNATURES, Binding, Scheme
from hbsm4.catalog.trees import PRIVATE_USE, WORD_BYTES, chain_count, secret_key_bytes

HEIGHTS = (5, 10, 15, 20, 25)
WIDTHS = (1, 2, 4, 8)
STANDARD_HASHES = {
    # The standard name's part, and the type codes of H5 and of W1.
    "sha256": ("SHA256", 0x05, 0x01),
    "sha256_192": ("SHA256_M24", 0x0A, 0x05),
    "shake256": ("SHAKE", 0x0F, 0x09),
    "shake256_192": ("SHAKE_M24", 0x14, 0x0D),
}
IDENTIFIER_BYTES = 16
"""Of I."""

_NAME = re.compile(r"(lms|hss)-([a-z0-9_]+)((?:-h[0-9]{1,3}-w[0-9]{1,3})+)")
_STANDARD_NAME = re.compile(r"(?:lms|hss)_(sha256|shake)(?:256)?(_m24|_m32)?((?:_h\d+_w\d+)+)")
_TYPE_NAMES = re.compile(r"lms_(sha256|shake)_m(24|32)_h(\d+)/lmots_\1_n\2_w(\d+)")


def scheme(hash_: Hash, levels: Sequence[tuple[int, int]]) -> Scheme:
    """levels are the height and width of each, top first."""
    n, is_single = hash_.n, len(levels) == 1
    family = "lms" if is_single else "hss"
    heights, widths = zip(*levels, strict=True)
    private_code = PRIVATE_USE | hash_.number << 16
    standard, type_code, ots_type_code = STANDARD_HASHES.get(
        hash_.name, (None, private_code + 1, private_code + 1)
    )
    standard = standard if set(heights) <= set(HEIGHTS) else None
    shape = "-".join(f"h{height}-w{width}" for height, width in levels)
    # RFC 8554, sections 5.3, 5.4 and 6: a tree's key has two type codes, and its signature has them
    # and the leaf's number. HSS puts a count of levels before each.
    tree_key = 2 * WORD_BYTES + IDENTIFIER_BYTES + n
    *upper, bottom = (3 * WORD_BYTES + n * (1 + chain_count(n, w) + h) for h, w in levels)
    signed_keys = sum(signature + tree_key for signature in upper)
    public_key, seed = WORD_BYTES + tree_key, n + IDENTIFIER_BYTES
    return Scheme(
        name=f"{family}-{hash_.name}-{shape}",
        family=family,
        hash=hash_.name,
        n=n,
        public_key_bytes=public_key,
        secret_key_bytes=secret_key_bytes(n, heights, seed + public_key + signed_keys),
        signature_bytes=WORD_BYTES + signed_keys + bottom,
        seed_bytes=seed,
        binding=Binding(
            folder="lms",
            family=family,
            signing="lms_signing",
            hash=hash_.function,
            kernel=f"fused_lms_{hash_.name}",
            hash_bytes=hash_.state_bytes,
            prepared_bytes=hash_.prepared_bytes or hash_.state_bytes,
            hash_folder=hash_.folder,
            listed_levels=len(levels),
            only_width=widths[0] if is_single else 0,
        ),
        standard_name=standard and f"LMS_{standard}_{shape.upper().replace('-', '_')}",
        nist_approved=standard is not None,
        cnsa2=is_single and standard is not None,
        stateful=True,
        heights=heights,
        widths=widths,
        type_code=type_code,
        ots_type_code=ots_type_code,
        tier_height=trees.TIER_HEIGHT,
        strength=min(8 * n, hash_.strength),
    )


def tree_type(first_code: int, height: int) -> int:
    """The type code of a tree, from that of its hash's H5: lms_tree_type of common/lms/lms.h."""
    if height in HEIGHTS:
        return first_code + HEIGHTS.index(height)
    return (first_code | PRIVATE_USE) + (height << 8)


def _name(function: str, short: bool, levels: Iterable[tuple[str, str]]) -> str:
    shapes = [f"h{height}-w{width}" for height, width in levels]
    hash_name = ("sha256" if function == "sha256" else "shake256") + ("_192" if short else "")
    return "-".join(["lms" if len(shapes) == 1 else "hss", hash_name, *shapes])


class Lms(Family):
    titles: ClassVar = {"lms": "LMS", "hss": "HSS"}
    rank = 1

    def sets(self) -> Iterable[Scheme]:
        """HSS's combinations of these are standard too, but too many to list."""
        for name, height, width in product(STANDARD_HASHES, HEIGHTS, WIDTHS):
            yield scheme(HASHES[name], [(height, width)])

    def parse(self, name: str) -> Scheme | None:
        if not (match := _NAME.fullmatch(name)):
            return None
        hash_ = hash_named(match[2], name)
        levels = [(int(h), int(w)) for h, w in re.findall(r"-h(\d+)-w(\d+)", match[3])]
        require(hash_.n <= 32, name, "LMS has no 512-bit form; use sha256 or shake256")
        for height, width in levels:
            require_in(height, trees.TREE_HEIGHTS, name, "the height")
            require(width in WIDTHS, name, "W is 1, 2, 4 or 8 (w=16 is written w4)")
        require(len(levels) <= MAX_LISTED_LEVELS, name, "HSS has at most 8 levels")
        found = scheme(hash_, levels)
        require(found.family == match[1], name, f"did you mean '{found.name}'?")
        return found

    def our_name(self, word: str) -> str | None:
        if match := _STANDARD_NAME.fullmatch(word):
            return _name(match[1], match[2] == "_m24", re.findall(r"_h(\d+)_w(\d+)", match[3]))
        pairs = [pair for level in word.split(",") if (pair := _TYPE_NAMES.fullmatch(level))]
        if len(pairs) == word.count(",") + 1 and len({pair.group(1, 2) for pair in pairs}) == 1:
            return _name(pairs[0][1], pairs[0][2] == "24", [(p[3], p[4]) for p in pairs])
        return None

    def smallest_sets(self, hash_: Hash) -> Iterable[Scheme]:
        """With W = 8, the chains take every step's number."""
        return (scheme(hash_, [(2, width)]) for width in (1, 8))

    def key_start(self, scheme: Scheme) -> bytes:
        """The count of levels, and the top tree's two type codes."""
        lms_type = tree_type(scheme.type_code, scheme.heights[0])
        ots_type = scheme.ots_type_code + WIDTHS.index(scheme.widths[0])
        return b"".join(n.to_bytes(WORD_BYTES) for n in (len(scheme.heights), lms_type, ots_type))

    def lowest_path_at(self, scheme: Scheme) -> int:
        return scheme.signature_bytes - scheme.heights[-1] * scheme.n

    def rate_plans(self) -> Iterable[RatePlan]:
        for name in STANDARD_HASHES:
            pairs = (f"lms-{name}-h5-w1", f"lms-{name}-h5-w4")
            yield RatePlan(pairs, (f"lms-{name}-h25-w1",), f"hss-{name}-h5-w1-h5-w1")

    def candidates(self) -> Iterable[Scheme]:
        """Of HSS, the sets with one W and a regular shape."""
        yield from self.sets()
        shapes: list[tuple[int, ...]] = [(a, b) for a, b in product(HEIGHTS, HEIGHTS) if a >= b]
        shapes += [(height,) * 3 for height in HEIGHTS if 8**height < MAX_SIGNATURES]
        for name, width, shape in product(STANDARD_HASHES, WIDTHS, shapes):
            yield scheme(HASHES[name], [(height, width) for height in shape])


FAMILY = Lms()
