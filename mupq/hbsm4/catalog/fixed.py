"""The parameter sets whose names have no numbers to choose."""

from dataclasses import replace

from hbsm4.catalog import stateful
from hbsm4.catalog.hashes import CHACHA12_NUMBER, HASHES, Hash
from hbsm4.catalog.scheme import Binding, Scheme
from hbsm4.catalog.stateful import chain_count

SLHDSA_SHAPES = {
    # FIPS 205, table 2: n, d, h', a, k.
    "128s": (16, 7, 9, 12, 14),
    "128f": (16, 22, 3, 6, 33),
    "192s": (24, 7, 9, 14, 17),
    "192f": (24, 22, 3, 8, 33),
    "256s": (32, 8, 8, 14, 22),
    "256f": (32, 17, 4, 9, 35),
}
SLHDSA_FIRST_ARC = {"sha2": 20, "shake": 26}
"""RFC 9909: the OIDs are 2.16.840.1.101.3.4.3.x, in the order above."""
SLHDSA_WIDTH = 4


def _slhdsa(kind: str, shape: str) -> Scheme:
    n, layers, height, fors_height, fors_trees = SLHDSA_SHAPES[shape]
    hash_ = HASHES["shake256" if kind == "shake" else "sha256" if n == 16 else "sha512"]
    prefixes = {HASHES["sha256"], hash_} if kind == "sha2" else set()
    nodes = 1 + fors_trees * (1 + fors_height) + layers * (chain_count(n, SLHDSA_WIDTH) + height)
    return Scheme(
        name=f"slh-dsa-{kind}-{shape}",
        family="slhdsa",
        hash=kind,
        n=n,
        public_key_bytes=2 * n,
        secret_key_bytes=4 * n,
        signature_bytes=n * nodes,
        seed_bytes=3 * n,
        binding=Binding(
            folder="slhdsa",
            family="slhdsa",
            signing="slhdsa_signing",
            hash=hash_.function,
            suite=f"slhdsa_{kind}_suite",
            kernel=f"fused_slhdsa_{kind}_{8 * n}",
            hash_bytes=hash_.state_bytes,
            prefix_bytes=max(8, sum(prefix.state_bytes for prefix in prefixes)),
            prepared_bytes=2 * hash_.state_bytes,
        ),
        standard_name=f"SLH-DSA-{kind.upper()}-{shape}",
        nist_approved=True,
        heights=(height,) * layers,
        widths=(SLHDSA_WIDTH,) * layers,
        type_code=SLHDSA_FIRST_ARC[kind] + list(SLHDSA_SHAPES).index(shape),
        fors_height=fors_height,
        fors_trees=fors_trees,
    )


SLHDSA = tuple(_slhdsa(kind, shape) for kind in SLHDSA_FIRST_ARC for shape in SLHDSA_SHAPES)

# An uncompressed point (SEC 1, section 2.3.3); the scalar and that point; r and s; and a seed with
# 64 bits more than the scalar (FIPS 186-5, appendix A.2.1).
ECDSA_P256 = Scheme(
    name="ecdsa-p256",
    family="ecdsa",
    hash="sha256",
    n=32,
    public_key_bytes=65,
    secret_key_bytes=97,
    signature_bytes=64,
    seed_bytes=40,
    binding=Binding(
        folder="ecdsa",
        family="ecdsa",
        signing="ecdsa_signing",
        hash="sha256",
        hash_bytes=HASHES["sha256"].state_bytes,
    ),
    standard_name="ECDSA-P256",
    nist_approved=True,
)

# common/sphincs256/sphincs256.h derives these sizes.
SPHINCS256 = Scheme(
    name="sphincs256",
    family="sphincs256",
    hash="chacha12",
    n=32,
    public_key_bytes=1056,
    secret_key_bytes=1088,
    signature_bytes=41000,
    seed_bytes=1088,
    binding=Binding(
        folder="sphincs256",
        family="sphincs256",
        signing="sphincs256_signing",
        hash="blake512",
        hash_bytes=200,
    ),
    heights=(5,) * 12,
    widths=(4,) * 12,
)

BDS_RETAINED_HEIGHT = 6


def _bds_bytes(n: int, height: int, has_next_tree: bool) -> int:
    """The state of common/xmss/bds.c for one level."""
    low = height - BDS_RETAINED_HEIGHT
    head = height + low + 1
    retained = (1 << BDS_RETAINED_HEIGHT) - BDS_RETAINED_HEIGHT - 1
    nodes = head + (height - 1) + sum(range(low)) + retained + has_next_tree * (head + height)
    return n * nodes + 4 * low


def xmssmt_chacha12(height: int = 20) -> Scheme:
    """Hülsing, Rijneveld and Schwabe, ARMed SPHINCS (2016), section 5, where the height is 20.

    Tests use lower trees, down to those that BDS retains whole.
    """
    hash_ = Hash("chacha12", "blake256", n=32, state_bytes=104, number=CHACHA12_NUMBER)
    plain = stateful.xmss(hash_, height, layers=2)
    fractal = hash_.n * stateful.fractal_nodes(plain.heights)
    bds = sum(_bds_bytes(hash_.n, h, level > 0) for level, h in enumerate(plain.heights))
    binding = replace(
        plain.binding,
        family="xmss_variant",
        suite="xmss_chacha12_suite",
        signing="xmss_chacha12_signing",
        prefix_bytes=8,
        prepared_bytes=0,
    )
    return replace(plain, binding=binding, secret_key_bytes=plain.secret_key_bytes - fractal + bds)


FIXED = {scheme.name: scheme for scheme in (*SLHDSA, ECDSA_P256, SPHINCS256, xmssmt_chacha12())}
