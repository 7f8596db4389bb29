"""SLH-DSA: the sets of FIPS 205, those of draft SP 800-230, and any other of the same form."""

import re
from collections.abc import Iterable
from itertools import product
from typing import ClassVar, NamedTuple

from hbsm4.catalog import security
from hbsm4.catalog.family import Family, RatePlan, Work, require, require_in, require_width
from hbsm4.catalog.hashes import HASHES, Hash, hash_named
from hbsm4.catalog.scheme import Binding, Scheme
from hbsm4.catalog.trees import PRIVATE_USE, TREE_HEIGHTS, chain_count


class Shape(NamedTuple):
    """In FIPS 205's letters, where w is its lg w."""

    n: int
    h: int
    d: int
    a: int
    k: int
    w: int

    @property
    def m(self) -> int:
        """The bytes of a message's digest: section 9."""
        fields = (self.k * self.a, self.h - self.h // self.d, self.h // self.d)
        return sum(-(-bits // 8) for bits in fields)


SHAPES = {
    # FIPS 205, table 2.
    "128s": Shape(16, 63, 7, 12, 14, 4),
    "128f": Shape(16, 66, 22, 6, 33, 4),
    "192s": Shape(24, 63, 7, 14, 17, 4),
    "192f": Shape(24, 66, 22, 8, 33, 4),
    "256s": Shape(32, 64, 8, 14, 22, 4),
    "256f": Shape(32, 68, 17, 9, 35, 4),
}
DRAFT_SHAPES = {
    # SP 800-230, initial public draft of April 2026.
    "128-24": Shape(16, 22, 1, 24, 6, 2),
    "192-24": Shape(24, 21, 1, 25, 9, 3),
    "256-24": Shape(32, 21, 1, 25, 12, 2),
}
_NAMED_SHAPES = SHAPES | DRAFT_SHAPES
_LIFETIMES = dict.fromkeys(SHAPES, 2**64) | dict.fromkeys(DRAFT_SHAPES, 2**24)
FIRST_ARC = {"sha2": 20, "shake": 26}
"""RFC 9909: the OIDs are 2.16.840.1.101.3.4.3.x, in the order of SHAPES."""

_NODE_BYTES = (16, 24, 32)
_FORS_TREES = range(1, 256)
_MAX_DIGEST_BYTES = 128  # the default of hbs/limits.h
_TREE_BITS, _INDEX_BITS = 64, 32  # of the compressed address: section 11.2
_NUMBERS = "-".join(f"{letter}([0-9]{{1,3}})" for letter in Shape._fields)
_NAME = re.compile(rf"slh-dsa-([a-z0-9_]+)-(?:({'|'.join(_NAMED_SHAPES)})|{_NUMBERS})")


def _hash(kind: str, n: int) -> Hash:
    """Any other hash takes the place of SHAKE256."""
    standard = {"shake": "shake256", "sha2": "sha256" if n == 16 else "sha512"}
    return hash_named(standard.get(kind, kind))


def _scheme(kind: str, shape: Shape) -> Scheme:
    n, h, d, a, k, w = shape
    hash_ = _hash(kind, n)
    prefixes = {HASHES["sha256"], hash_} if kind == "sha2" else set()
    numbers = "-".join(f"{letter}{number}" for letter, number in shape._asdict().items())
    label = next((label for label, named in _NAMED_SHAPES.items() if named == shape), numbers)
    is_named = label in _NAMED_SHAPES and kind in FIRST_ARC
    spared = int(w == 1 and n.bit_count() == 1)
    is_final = is_named and label in SHAPES
    return Scheme(
        name=f"slh-dsa-{kind}-{label}",
        family="slhdsa",
        hash=kind,
        n=n,
        public_key_bytes=2 * n,
        secret_key_bytes=4 * n,
        signature_bytes=n * (1 + k * (1 + a) + h + d * (chain_count(n, w) - spared)),
        seed_bytes=3 * n,
        binding=Binding(
            folder="slhdsa",
            family="slhdsa",
            signing="slhdsa_signing",
            hash=hash_.function,
            suite="slhdsa_sha2_suite" if kind == "sha2" else "slhdsa_shake_suite",
            kernel=f"fused_slhdsa_{kind}_{8 * n}",
            hash_bytes=hash_.state_bytes,
            prefix_bytes=max(8, sum(prefix.state_bytes for prefix in prefixes)),
            prepared_bytes=hash_.prepared_bytes or 2 * hash_.state_bytes,
            hash_folder=hash_.folder,
        ),
        standard_name=f"SLH-DSA-{kind.upper()}-{label}" if is_named else None,
        draft=is_named and not is_final,
        nist_approved=is_final,
        lifetime=_LIFETIMES.get(label) or security.lifetime(8 * n, h, a, k),
        heights=(h // d,) * d,
        widths=(w,) * d,
        type_code=FIRST_ARC[kind] + [*SHAPES].index(label)
        if is_final
        else PRIVATE_USE | hash_.number << 16,
        fors_height=a,
        fors_trees=k,
        chains_spared=spared,
        digest_bytes=shape.m,
        strength=min(8 * n, hash_.strength),
    )


SETS = tuple(_scheme(*pair) for pair in product(FIRST_ARC, SHAPES.values()))
DRAFT_SETS = tuple(_scheme(*pair) for pair in product(FIRST_ARC, DRAFT_SHAPES.values()))


def _require_valid(shape: Shape, name: str) -> None:
    n, h, d, a, k, w = shape
    require(n in _NODE_BYTES, name, "n is 16, 24 or 32 bytes, for which FIPS 205 has hashes")
    require(d > 0 and h % d == 0, name, "the layers d must divide the total height h")
    require_in(h // d, TREE_HEIGHTS, name, "each tree's height h/d")
    rule = f"h - h/d is at most {_TREE_BITS}, the bits of a tree's address"
    require(h - h // d <= _TREE_BITS, name, rule)
    require_in(a, TREE_HEIGHTS, name, "a FORS tree's height a")
    require_in(k, _FORS_TREES, name, "the number of FORS trees k")
    rule = f"k * 2^a is at most 2^{_INDEX_BITS}, as a FORS leaf's address is one word"
    require(k << a <= 1 << _INDEX_BITS, name, rule)
    rule = f"its digest m has {shape.m} bytes, and the most is {_MAX_DIGEST_BYTES}; lower k or a"
    require(shape.m <= _MAX_DIGEST_BYTES, name, rule)
    require_width(w, name)


def _blocks(scheme: Scheme, values: float) -> float:
    """A block of a long hash counts as a node."""
    return values * scheme.n / _hash(scheme.hash, scheme.n).block_bytes


class SlhDsa(Family):
    titles: ClassVar = {"slhdsa": "SLH-DSA"}
    rank = 3
    takes_context = True

    def sets(self) -> Iterable[Scheme]:
        return SETS + DRAFT_SETS

    def parse(self, name: str) -> Scheme | None:
        if not (match := _NAME.fullmatch(name)):
            return None
        kind, label, *numbers = match.groups()
        if kind not in FIRST_ARC:
            theirs = {"sha256": "sha2", "sha512": "sha2", "shake128": "shake", "shake256": "shake"}
            ours = theirs.get(hash_named(kind, name).function)
            require(not ours, name, f"did you mean '{name.replace(kind, ours or '', 1)}'?")
        shape = _NAMED_SHAPES[label] if label else Shape(*map(int, numbers))
        _require_valid(shape, name)
        most = _hash(kind, shape.n).digest_bytes or shape.m
        require(shape.m <= most, name, f"its digest m has {shape.m} bytes, and {kind} gives {most}")
        return _scheme(kind, shape)

    def smallest_sets(self, hash_: Hash) -> Iterable[Scheme]:
        kinds = [hash_.name] if hash_.folder else FIRST_ARC
        return (_scheme(kind, Shape(n, 4, 2, 3, 3, 4)) for kind in kinds for n in _NODE_BYTES)

    def standard_prehash(self, scheme: Scheme) -> str:
        """The one that RFC 9909 gives the set an OID for."""
        small, large = ("sha256", "sha512") if scheme.hash == "sha2" else ("shake128", "shake256")
        return small if scheme.n == 16 else large

    def rate_plans(self) -> Iterable[RatePlan]:
        for bits in (128, 192, 256):
            yield RatePlan(singles=(f"slh-dsa-sha2-{bits}s", f"slh-dsa-sha2-{bits}f"))
        # Here a node is the same permutation as a step, so no second set need tell them apart.
        for bits in (128, 192, 256):
            yield RatePlan(singles=(f"slh-dsa-shake-{bits}s",))
        # A draft set makes so few calls that what lies between them counts, so each has its own.
        for draft in DRAFT_SETS:
            names = (draft.name,)
            yield RatePlan(singles=names) if draft.hash == "shake" else RatePlan(pairs=names)

    def rate_group(self, scheme: Scheme) -> str:
        return f"{super().rate_group(scheme)}-{8 * scheme.n}{'-24' * scheme.draft}"

    def verification(self, scheme: Scheme, chains: Work, message_bytes: int) -> Work:
        """Algorithm 20, in hash calls. A FORS leaf is the same call as a chain's step."""
        blocks = _blocks(scheme, scheme.fors_trees + chains.chain) + len(scheme.heights)
        nodes = scheme.fors_trees * scheme.fors_height + sum(scheme.heights)
        return Work(step=chains.step + scheme.fors_trees, node=nodes + blocks, byte=message_bytes)

    def key_generation(self, scheme: Scheme) -> Work:
        tree = super().key_generation(scheme)
        return Work(step=tree.step, node=_blocks(scheme, tree.chain) + tree.node)

    def separable(self, scheme: Scheme, work: Work, hash_calls: int) -> Work:
        calls = hash_calls - work.byte // _hash(scheme.hash, scheme.n).block_bytes
        nodes = 0 if scheme.hash == "shake" else work.node
        return Work(step=calls - nodes, node=nodes, byte=work.byte)


FAMILY = SlhDsa()
