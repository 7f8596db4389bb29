"""SLH-DSA: FIPS 205."""

from collections.abc import Iterable
from itertools import product
from typing import ClassVar

from hbsm4.catalog.family import Family, RatePlan, Work
from hbsm4.catalog.hashes import HASHES
from hbsm4.catalog.scheme import Binding, Scheme
from hbsm4.catalog.trees import chain_count

SHAPES = {
    # FIPS 205, table 2: n, d, h', a, k.
    "128s": (16, 7, 9, 12, 14),
    "128f": (16, 22, 3, 6, 33),
    "192s": (24, 7, 9, 14, 17),
    "192f": (24, 22, 3, 8, 33),
    "256s": (32, 8, 8, 14, 22),
    "256f": (32, 17, 4, 9, 35),
}
FIRST_ARC = {"sha2": 20, "shake": 26}
"""RFC 9909: the OIDs are 2.16.840.1.101.3.4.3.x, in the order above."""
WIDTH = 4
_LIFETIME = 2**64  # FIPS 205, section 1
_BLOCK_BYTES = {"sha256": 64, "sha512": 128, "shake256": 136}
"""Of the hashes that it uses for messages and other long inputs."""


def _scheme(kind: str, shape: str) -> Scheme:
    n, layers, height, fors_height, fors_trees = SHAPES[shape]
    hash_ = HASHES["shake256" if kind == "shake" else "sha256" if n == 16 else "sha512"]
    prefixes = {HASHES["sha256"], hash_} if kind == "sha2" else set()
    nodes = 1 + fors_trees * (1 + fors_height) + layers * (chain_count(n, WIDTH) + height)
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
        lifetime=_LIFETIME,
        heights=(height,) * layers,
        widths=(WIDTH,) * layers,
        type_code=FIRST_ARC[kind] + list(SHAPES).index(shape),
        fors_height=fors_height,
        fors_trees=fors_trees,
    )


SETS = tuple(_scheme(kind, shape) for kind, shape in product(FIRST_ARC, SHAPES))


def _blocks(scheme: Scheme, values: float) -> float:
    """A block of a long hash counts as a node."""
    return values * scheme.n / _BLOCK_BYTES[scheme.binding.hash]


class SlhDsa(Family):
    titles: ClassVar = {"slhdsa": "SLH-DSA"}
    rank = 3
    takes_context = True

    def sets(self) -> Iterable[Scheme]:
        return SETS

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

    def rate_group(self, scheme: Scheme) -> str:
        return f"{super().rate_group(scheme)}-{8 * scheme.n}"

    def verification(self, scheme: Scheme, chains: Work, message_bytes: int) -> Work:
        """Algorithm 20, in hash calls. A FORS leaf is the same call as a chain's step."""
        blocks = _blocks(scheme, scheme.fors_trees + chains.chain) + len(scheme.heights)
        nodes = scheme.fors_trees * scheme.fors_height + sum(scheme.heights)
        return Work(step=chains.step + scheme.fors_trees, node=nodes + blocks, byte=message_bytes)

    def key_generation(self, scheme: Scheme) -> Work:
        tree = super().key_generation(scheme)
        return Work(step=tree.step, node=_blocks(scheme, tree.chain) + tree.node)

    def separable(self, scheme: Scheme, work: Work, hash_calls: int) -> Work:
        calls = hash_calls - work.byte // _BLOCK_BYTES[scheme.binding.hash]
        nodes = 0 if scheme.hash == "shake" else work.node
        return Work(step=calls - nodes, node=nodes, byte=work.byte)


FAMILY = SlhDsa()
