"""XMSS and XMSS^MT: RFC 8391 and SP 800-208, and the research variants of two papers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import ClassVar

from hbsm4.catalog import trees
from hbsm4.catalog.family import Family, RatePlan, Work, require, require_in, require_width
from hbsm4.catalog.hashes import CHACHA12_NUMBER, HASHES, Hash, hash_named
from hbsm4.catalog.scheme import Binding, Scheme
from hbsm4.catalog.trees import (
    PRIVATE_USE,
    WORD_BYTES,
    chain_count,
    fractal_nodes,
    secret_key_bytes,
)

STANDARD_HASHES = {
    # In the order of their OIDs: the standard name's part, and NIST's approval.
    "sha256": ("SHA2", True),
    "sha512": ("SHA2", False),
    "shake128": ("SHAKE", False),
    "shake256_512": ("SHAKE", False),
    "sha256_192": ("SHA2", True),
    "shake256": ("SHAKE256", True),
    "shake256_192": ("SHAKE256", True),
}
SHAPES = ((10, 1), (16, 1), (20, 1))
MT_SHAPES = ((20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12))
"""Total height and layers, in the order of their OIDs."""
VARIANTS = ("robust", "simple", "simplepre")
WIDTH = 4
LAYERS = range(2, 33)
MAX_HEIGHT = 63
"""So that a key's range of indices fits 64 bits."""
BDS_RETAINED_HEIGHT = 6
_ROBUST_CALLS_PER_STEP = 3  # a key, a mask and the step itself: RFC 8391, algorithm 2

_NUMBER = r"([0-9]{1,3})"
_NAME = re.compile(
    rf"(xmss|xmssmt)-([a-z0-9_]+)-h{_NUMBER}(?:-d{_NUMBER})?(?:-w{_NUMBER})?"
    r"(?:-(simple|simplepre))?"
)


def _identity(
    hash_: Hash, height: int, layers: int, variant: str, width: int
) -> tuple[str | None, int]:
    """The standard's name, if there is one, and the OID."""
    shapes = SHAPES if layers == 1 else MT_SHAPES
    is_plain = (variant, width) == ("robust", WIDTH)
    if not is_plain or hash_.name not in STANDARD_HASHES or (height, layers) not in shapes:
        form = (width - WIDTH) % len(trees.WIDTHS) << 2 | VARIANTS.index(variant)
        code = form << 24 | hash_.number << 16 | layers << 8 | height
        return None, PRIVATE_USE | code
    oid = 1 + list(STANDARD_HASHES).index(hash_.name) * len(shapes) + shapes.index((height, layers))
    prefix, shape = ("XMSS", f"{height}") if layers == 1 else ("XMSSMT", f"{height}/{layers}")
    return f"{prefix}-{STANDARD_HASHES[hash_.name][0]}_{shape}_{8 * hash_.n}", oid


def index_bytes(heights: Sequence[int]) -> int:
    """RFC 8391, sections 4.1.8 and 4.2.3."""
    return WORD_BYTES if len(heights) == 1 else -(-sum(heights) // 8)


def _binding(hash_: Hash, variant: str) -> Binding:
    robust = variant == "robust"
    suite = "xmss" if robust else "xmss_simple"
    function = (variant == "simplepre" and hash_.simplepre_function) or hash_.function
    return Binding(
        folder="xmss",
        family="xmss" if robust else "xmss_variant",
        signing="xmss_signing" if robust else f"xmss_{variant}_signing",
        hash=function,
        suite=None if robust else f"{suite}_suite",
        kernel=f"fused_{suite}_{hash_.name if function == hash_.function else function}",
        hash_bytes=hash_.state_bytes,
        prefix_bytes=hash_.state_bytes,
        prepared_bytes=hash_.prepared_bytes or 2 * hash_.state_bytes,
        hash_folder=hash_.folder,
    )


def scheme(
    hash_: Hash, height: int, layers: int = 1, variant: str = "robust", width: int = WIDTH
) -> Scheme:
    """height is the total."""
    n = hash_.n
    family = "xmss" if layers == 1 else "xmssmt"
    heights = (height // layers,) * layers
    standard_name, oid = _identity(hash_, height, layers, variant, width)
    suffix = f"-d{layers}" * (layers > 1) + f"-w{width}" * (width != WIDTH)
    suffix += f"-{variant}" * (variant != "robust")
    tree_signature = n * (chain_count(n, width) + heights[0])
    public_key, seed = WORD_BYTES + 2 * n, 3 * n  # OID, root and SEED; SK_SEED, SK_PRF and SEED
    is_approved = standard_name is not None and STANDARD_HASHES[hash_.name][1]
    return Scheme(
        name=f"{family}-{hash_.name}-h{height}{suffix}",
        family=family,
        hash=hash_.name,
        n=n,
        public_key_bytes=public_key,
        secret_key_bytes=secret_key_bytes(
            n, heights, seed + public_key + (layers - 1) * tree_signature
        ),
        signature_bytes=index_bytes(heights) + n + layers * tree_signature,
        seed_bytes=seed,
        binding=_binding(hash_, variant),
        standard_name=standard_name,
        nist_approved=is_approved,
        cnsa2=is_approved and layers == 1,
        stateful=True,
        variant=variant,
        heights=heights,
        widths=(width,) * layers,
        tier_height=trees.TIER_HEIGHT,
        strength=min(8 * n, hash_.strength),
        type_code=oid,
        calls_per_step=_ROBUST_CALLS_PER_STEP if variant == "robust" else 1,
    )


def _bds_bytes(n: int, height: int, has_next_tree: bool) -> int:
    """The state of common/xmss/bds.c for one level."""
    low = height - BDS_RETAINED_HEIGHT
    head = height + low + 1
    retained = (1 << BDS_RETAINED_HEIGHT) - BDS_RETAINED_HEIGHT - 1
    nodes = head + (height - 1) + sum(range(low)) + retained + has_next_tree * (head + height)
    return n * nodes + 4 * low


def on_chacha12(height: int = 20) -> Scheme:
    """Hülsing, Rijneveld and Schwabe, ARMed SPHINCS (2016), section 5, where the height is 20.

    Tests use lower trees, down to those that BDS retains whole.
    """
    hash_ = Hash("chacha12", "blake256", 32, 104, CHACHA12_NUMBER, 256, "ChaCha12", 64)
    plain = scheme(hash_, height, layers=2)
    fractal = hash_.n * fractal_nodes(plain.heights)
    bds = sum(_bds_bytes(hash_.n, h, level > 0) for level, h in enumerate(plain.heights))
    binding = replace(
        plain.binding,
        family="xmss_variant",
        suite="xmss_chacha12_suite",
        signing="xmss_chacha12_signing",
        prefix_bytes=8,
        prepared_bytes=0,
    )
    secret_key_bytes = plain.secret_key_bytes - fractal + bds
    return replace(plain, binding=binding, secret_key_bytes=secret_key_bytes, tier_height=0)


class Xmss(Family):
    titles: ClassVar = {"xmss": "XMSS", "xmssmt": "XMSS^MT"}
    rank = 2

    def sets(self) -> Iterable[Scheme]:
        for name, shape in product(STANDARD_HASHES, SHAPES + MT_SHAPES):
            yield scheme(HASHES[name], *shape)
        yield on_chacha12()

    def parse(self, name: str) -> Scheme | None:
        if not (match := _NAME.fullmatch(name)):
            return None
        hash_ = hash_named(match[2], name)
        height, layers, width = int(match[3]), int(match[4] or 1), int(match[5] or WIDTH)
        variant = match[6] or "robust"
        if match[1] == "xmss":
            require(match[4] is None, name, "xmss has one tree; use xmssmt for more layers")
        else:
            require(layers in LAYERS, name, "xmssmt needs from 2 to 32 layers, such as -d2")
            require(height % layers == 0, name, "the layers must divide the total height")
            require(height <= MAX_HEIGHT, name, f"the total height is at most {MAX_HEIGHT}")
        require_in(height // layers, trees.TREE_HEIGHTS, name, "each tree's height")
        require_width(width, name)
        require(variant == "robust" or hash_.n == 32, name, f"{variant} needs a 256-bit hash")
        has_form = variant != "simplepre" or hash_.simplepre_function is not None
        require(has_form, name, f"{hash_.name} has no simplepre form; use -simple")
        return scheme(hash_, height, layers, variant, width)

    def smallest_sets(self, hash_: Hash) -> Iterable[Scheme]:
        variants = VARIANTS if hash_.simplepre_function else VARIANTS[:2]
        return (scheme(hash_, 2, 2, variant) for variant in variants)

    def key_start(self, scheme: Scheme) -> bytes:
        return scheme.type_code.to_bytes(WORD_BYTES)

    def index_of(self, scheme: Scheme, signature: bytes) -> int:
        return int.from_bytes(signature[: index_bytes(scheme.heights)])

    def lowest_path_at(self, scheme: Scheme) -> int:
        """After the index, the randomiser and the lowest tree's one-time signature."""
        return index_bytes(scheme.heights) + scheme.n * (
            1 + chain_count(scheme.n, scheme.widths[0])
        )

    def rate_plans(self) -> Iterable[RatePlan]:
        for name, (_, is_approved) in STANDARD_HASHES.items():
            if is_approved:
                pairs, singles = (f"xmss-{name}-h10",), (f"xmss-{name}-h20",)
                yield RatePlan(pairs, singles, f"xmssmt-{name}-h20-d2")

    def separable(self, scheme: Scheme, work: Work, hash_calls: int) -> Work:
        """Every set has one number of chains, and a chain's start is small beside its steps."""
        return work._replace(tree=0, start=0)


FAMILY = Xmss()
