"""What is known about one parameter set."""

from dataclasses import dataclass, replace
from pathlib import Path

from hbsm4.catalog import manifest, trees

MAX_SIGNATURES = 2**64 - 1
"""A key's range of indices is kept in 64 bits."""
MAX_LISTED_LEVELS = 8
"""HBS_MAX_HSS_LEVELS of hbs/set.h."""
_FORS_CALLS_PER_LEAF = 3  # its secret, the leaf and one node
_MOST_CALLS_ON_TARGET = 1 << 23  # for a stateless signature: twice FIPS 205's slowest


@dataclass(frozen=True)
class Binding:
    """The parts of the C library that implement a set. Symbols lack their hbs_ prefix."""

    folder: str
    family: str
    signing: str
    hash: str
    suite: str | None = None
    kernel: str | None = None
    """The fused kernel that the set uses if the build has it."""
    hash_bytes: int = 0
    prefix_bytes: int = 0
    prepared_bytes: int = 0
    """These three are the set's values for hbs/limits.h. The last is for a kernel that the
    manifest does not list yet."""
    hash_folder: Path | None = None
    listed_levels: int = 1
    """For how many levels its hbs_set has a height and a width. The others are like the first."""
    only_width: int = 0
    """HBS_ONLY_W, if the C has a compact form for an image with this set alone."""


@dataclass(frozen=True)
class Scheme:
    name: str
    family: str
    """One of the `titles` of its Family, such as lms or hss."""
    hash: str
    n: int
    public_key_bytes: int
    secret_key_bytes: int
    signature_bytes: int
    seed_bytes: int
    binding: Binding
    standard_name: str | None = None
    draft: bool = False
    """Its standard_name is from a draft, which may change."""
    nist_approved: bool = False
    cnsa2: bool = False
    """CNSA 2.0 allows it for signing firmware."""
    baseline: bool = False
    """It is a classical scheme, here for comparison."""
    stateful: bool = False
    lifetime: int = 0
    """The number of signatures for which a stateless key is designed, if there is one."""
    variant: str = ""
    heights: tuple[int, ...] = ()
    """Of each level's trees, top first."""
    widths: tuple[int, ...] = ()
    """Bits per Winternitz digit at each level, if its chains are those of common/core/tree.c."""
    type_code: int = 0
    ots_type_code: int = 0
    fors_height: int = 0
    fors_trees: int = 0
    chains_spared: int = 0
    """Of the checksum of each one-time key: slh_chains_spared of common/slhdsa/slhdsa.h."""
    digest_bytes: int = 0
    """SLH-DSA's m."""
    tier_height: int = 0
    """Of the signer's traversal, if that is common/core/fractal.c."""
    strength: int = 0
    """Bits of security against a classical attacker, but for what reusing FORS keys takes away."""
    calls_per_step: int = 1
    """Roughly, the hash calls in one step of a chain."""

    kind = "crypto_sign"
    """This, `label` and `place` are what a hand-written Directory has too."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def place(self) -> str:
        """Its folder, as in pqm4."""
        return f"crypto_sign/{self.name}/m4"

    @property
    def research(self) -> bool:
        """Neither a standard nor a draft defines this set."""
        return self.standard_name is None

    @property
    def mark(self) -> str:
        """What is shown beside a set of no final standard. Empty for the others."""
        return "research" if self.research else "draft" if self.draft else ""

    @property
    def marked_name(self) -> str:
        return f"{self.name} ({self.mark})" if self.mark else self.name

    def with_tiers(self, height: int) -> "Scheme":
        """The same keys and signatures, from a signer with another traversal."""
        new, old = (trees.fractal_nodes(self.heights, h) for h in (height, self.tier_height))
        secret_key_bytes = self.secret_key_bytes + self.n * (new - old)
        return replace(self, tier_height=height, secret_key_bytes=secret_key_bytes)

    @property
    def signatures(self) -> int | None:
        """How many a key gives, or None if it has no state."""
        return min(1 << sum(self.heights), MAX_SIGNATURES) if self.stateful else None

    @property
    def signature_limit(self) -> int | None:
        """The lifetime of an SLH-DSA key, if that is less than FIPS 205's."""
        return self.lifetime if self.fors_trees and self.lifetime <= MAX_SIGNATURES else None

    def leaf_calls(self, level: int) -> int:
        """Roughly, the hash calls of one leaf. FORS is one level below the lowest."""
        if level == len(self.heights):
            return _FORS_CALLS_PER_LEAF
        width = self.widths[level]
        return self.calls_per_step * trees.chain_count(self.n, width) << width

    def building_calls(self, tallest: int = 64) -> int:
        """The same for a key and its first signature, with each level's tree cut to a height."""
        fors = _FORS_CALLS_PER_LEAF * self.fors_trees << self.fors_height
        levels = enumerate(self.heights[: len(self.widths)])
        return fors + sum(self.leaf_calls(level) << min(h, tallest) for level, h in levels)

    @property
    def signs_on_host_only(self) -> bool:
        """Every signature takes trees too tall for a microcontroller."""
        return bool(self.fors_trees) and self.building_calls() > _MOST_CALLS_ON_TARGET

    @property
    def set_members(self) -> dict[str, int | tuple[int, ...]]:
        """The numbers in the C library's hbs_set."""
        listed = self.binding.listed_levels
        return {
            "type": self.type_code,
            "ots_type": self.ots_type_code,
            "n": self.n,
            "levels": len(self.heights),
            "fors_height": self.fors_height,
            "fors_trees": self.fors_trees,
            "height": self.heights[:listed],
            "w": self.widths[:listed],
            "tier_height": self.tier_height if self.tier_height != trees.TIER_HEIGHT else 0,
        }

    @property
    def limits(self) -> dict[str, int]:
        """The values for hbs/limits.h in an image that has this set alone."""
        only = {"HBS_ONLY_W": self.binding.only_width} if self.binding.only_width else {}
        prepared = manifest.prepared_bytes(self.binding.kernel or "")
        return only | {
            "HBS_MAX_N": self.n,
            "HBS_MAX_HEIGHT": max(1, self.fors_height, *self.heights),
            "HBS_MAX_CHAINS": max((trees.chain_count(self.n, w) for w in self.widths), default=0),
            "HBS_MAX_ODD_W": max((w for w in self.widths if 8 % w), default=0),
            "HBS_MAX_DIGEST_BYTES": max(1, self.digest_bytes),
            "HBS_MAX_TIER_HEIGHT": self.tier_height or trees.TIER_HEIGHT,
            "HBS_MAX_SEED_BYTES": self.seed_bytes,
            "HBS_MAX_HASH_BYTES": self.binding.hash_bytes,
            "HBS_MAX_PREFIX_BYTES": self.binding.prefix_bytes,
            "HBS_MAX_PREPARED_BYTES": self.binding.prepared_bytes if prepared is None else prepared,
        }
