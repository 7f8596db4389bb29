"""The parameter sets of LMS, HSS, XMSS and XMSS^MT."""

from collections.abc import Sequence

from hbsm4.catalog.hashes import Hash
from hbsm4.catalog.scheme import Binding, Scheme

LMS_HEIGHTS = (5, 10, 15, 20, 25)
LMS_WIDTHS = (1, 2, 4, 8)
MAX_HSS_LEVELS = 8
LMS_HASHES = {
    # RFC 8554 and RFC 9858: the name's part, and the type codes of H5 and of W1.
    "sha256": ("SHA256", 0x05, 0x01),
    "sha256_192": ("SHA256_M24", 0x0A, 0x05),
    "shake256": ("SHAKE", 0x0F, 0x09),
    "shake256_192": ("SHAKE_M24", 0x14, 0x0D),
}

XMSS_HASHES = {
    # RFC 8391 and SP 800-208, in the order of their OIDs: the name's part, and NIST's approval.
    "sha256": ("SHA2", True),
    "sha512": ("SHA2", False),
    "shake128": ("SHAKE", False),
    "shake256_512": ("SHAKE", False),
    "sha256_192": ("SHA2", True),
    "shake256": ("SHAKE256", True),
    "shake256_192": ("SHAKE256", True),
}
XMSS_SHAPES = ((10, 1), (16, 1), (20, 1))
XMSSMT_SHAPES = ((20, 2), (20, 4), (40, 2), (40, 4), (40, 8), (60, 3), (60, 6), (60, 12))
"""Total height and layers, in the order of their OIDs."""
XMSS_VARIANTS = ("robust", "simple", "simplepre")
XMSS_WIDTH = 4

PRIVATE_USE = 0xE000_0000
"""Both RFCs leave the type codes from 0xDDDDDDDD up to private use."""

WORD_BYTES = 4
"""Of a type code, an OID, a leaf's number and a count of levels, in both RFCs."""
IDENTIFIER_BYTES = 16
"""LMS's I."""

KEY_OVERHEAD_BYTES = 20 + 16 + 16
"""common/core/key.h: the header and two checksums."""
POSITION_BYTES = 8
"""common/core/stateful.c: of each level's place in its trees."""
TIER_HEIGHT = 5


def chain_count(n: int, width: int) -> int:
    """RFC 8554, appendix B."""
    digits = 8 * n // width
    return digits + -(-(digits * ((1 << width) - 1)).bit_length() // width)


def tiers(height: int) -> list[range]:
    """The heights that each tier of a tree's traversal covers (common/core/fractal.c)."""
    lows = list(range(0, height - 1, TIER_HEIGHT))
    return [range(low, top) for low, top in zip(lows, [*lows[1:], height], strict=True)]


def fractal_nodes(heights: Sequence[int]) -> int:
    return sum(h + sum(2 ** len(tier) + tier.start for tier in tiers(h)) for h in heights)


def secret_key_bytes(n: int, heights: Sequence[int], other_bytes: int) -> int:
    """other_bytes are the seed, the public key and the links between levels."""
    nodes = fractal_nodes(heights)
    return KEY_OVERHEAD_BYTES + other_bytes + POSITION_BYTES * len(heights) + n * nodes


def lms(hash_: Hash, levels: Sequence[tuple[int, int]]) -> Scheme:
    """levels are the height and width of each, top first."""
    n = hash_.n
    family = "lms" if len(levels) == 1 else "hss"
    heights, widths = zip(*levels, strict=True)
    private_code = PRIVATE_USE | hash_.number << 16
    standard, type_code, ots_type_code = LMS_HASHES.get(
        hash_.name, (None, private_code + 1, private_code + 1)
    )
    shape = "-".join(f"h{height}-w{width}" for height, width in levels)
    # RFC 8554, sections 5.3, 5.4 and 6: a tree's key has two type codes, and its signature has them
    # and the leaf's number. HSS puts a count of levels before each.
    tree_key = 2 * WORD_BYTES + IDENTIFIER_BYTES + n
    *upper, bottom = (3 * WORD_BYTES + n * (1 + chain_count(n, w) + h) for h, w in levels)
    links = sum(signature + tree_key for signature in upper)
    public_key, seed = WORD_BYTES + tree_key, n + IDENTIFIER_BYTES
    return Scheme(
        name=f"{family}-{hash_.name}-{shape}",
        family=family,
        hash=hash_.name,
        n=n,
        public_key_bytes=public_key,
        secret_key_bytes=secret_key_bytes(n, heights, seed + public_key + links),
        signature_bytes=WORD_BYTES + links + bottom,
        seed_bytes=seed,
        binding=Binding(
            folder="lms",
            family=family,
            signing="lms_signing",
            hash=hash_.function,
            kernel=f"fused_lms_{hash_.name}",
            hash_bytes=hash_.state_bytes,
            prepared_bytes=hash_.state_bytes,
        ),
        standard_name=standard and f"LMS_{standard}_{shape.upper().replace('-', '_')}",
        nist_approved=standard is not None,
        heights=heights,
        widths=widths,
        type_code=type_code,
        ots_type_code=ots_type_code,
    )


def _xmss_identity(hash_: Hash, height: int, layers: int, variant: str) -> tuple[str | None, int]:
    """The standard's name, if there is one, and the OID."""
    shapes = XMSS_SHAPES if layers == 1 else XMSSMT_SHAPES
    if variant != "robust" or hash_.name not in XMSS_HASHES or (height, layers) not in shapes:
        code = XMSS_VARIANTS.index(variant) << 24 | hash_.number << 16 | layers << 8 | height
        return None, PRIVATE_USE | code
    oid = 1 + list(XMSS_HASHES).index(hash_.name) * len(shapes) + shapes.index((height, layers))
    prefix, shape = ("XMSS", f"{height}") if layers == 1 else ("XMSSMT", f"{height}/{layers}")
    return f"{prefix}-{XMSS_HASHES[hash_.name][0]}_{shape}_{8 * hash_.n}", oid


def xmss_index_bytes(heights: Sequence[int]) -> int:
    """RFC 8391, sections 4.1.8 and 4.2.3."""
    return WORD_BYTES if len(heights) == 1 else -(-sum(heights) // 8)


def _xmss_binding(hash_: Hash, variant: str) -> Binding:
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
        prepared_bytes=2 * hash_.state_bytes,
    )


def xmss(hash_: Hash, height: int, layers: int = 1, variant: str = "robust") -> Scheme:
    """height is the total."""
    n = hash_.n
    family = "xmss" if layers == 1 else "xmssmt"
    heights = (height // layers,) * layers
    standard_name, oid = _xmss_identity(hash_, height, layers, variant)
    suffix = (f"-d{layers}" if layers > 1 else "") + (f"-{variant}" if variant != "robust" else "")
    link = n * (chain_count(n, XMSS_WIDTH) + heights[0])
    public_key, seed = WORD_BYTES + 2 * n, 3 * n  # OID, root and SEED; SK_SEED, SK_PRF and SEED
    return Scheme(
        name=f"{family}-{hash_.name}-h{height}{suffix}",
        family=family,
        hash=hash_.name,
        n=n,
        public_key_bytes=public_key,
        secret_key_bytes=secret_key_bytes(n, heights, seed + public_key + (layers - 1) * link),
        signature_bytes=xmss_index_bytes(heights) + n + layers * link,
        seed_bytes=seed,
        binding=_xmss_binding(hash_, variant),
        standard_name=standard_name,
        nist_approved=standard_name is not None and XMSS_HASHES[hash_.name][1],
        variant=variant,
        heights=heights,
        widths=(XMSS_WIDTH,) * layers,
        type_code=oid,
    )
