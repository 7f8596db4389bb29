"""What the catalog asks of a family of signatures. Each module of families/ defines one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

from hbsm4.catalog.hashes import Hash
from hbsm4.catalog.scheme import Scheme
from hbsm4.catalog.trees import WIDTHS, chain_count
from hbsm4.errors import UsageError


class Work(NamedTuple):
    """A count of each part of an operation; or, in estimate/rates.py, the cycles of one."""

    tree: float = 0
    """What each level does once."""
    chain: float = 0
    start: float = 0
    """A chain that has at least one step."""
    step: float = 0
    node: float = 0
    byte: float = 0
    """Of the message."""


class RatePlan(NamedTuple):
    """The sets that are run to measure one group's rates. The first also takes a long message."""

    pairs: tuple[str, ...] = ()
    """Each verifies two messages, one with few chain steps and one with many."""
    singles: tuple[str, ...] = ()
    levels: str | None = None
    """A set with several levels, whose parts cost the same but whose memory does not."""


class Family(ABC):
    """A family must have `titles` and `sets`. The rest has defaults."""

    titles: ClassVar[Mapping[str, str]]
    """Each value of Scheme.family that its sets have, and how plots name it."""
    rank = 100
    """Lists give the families in this order."""

    @abstractmethod
    def sets(self) -> Iterable[Scheme]:
        """The sets that a standard or a draft defines, and any other that `parse` does not give."""

    def parse(self, name: str) -> Scheme | None:
        """For names with numbers to choose. None if the name has not this family's form."""
        return None

    def our_name(self, word: str) -> str | None:
        """For spellings beside a set's name and its standard_name. The word is in lower case."""
        return None

    def smallest_sets(self, hash_: Hash) -> Iterable[Scheme]:
        """Quick ones on any hash, which between them use each fused kernel that it may have."""
        return ()

    def kernels(self, hash_: Hash) -> Iterable[str]:
        return (s.binding.kernel for s in self.smallest_sets(hash_) if s.binding.kernel)

    # What follows is for the commands that read and write keys and signatures.

    takes_context = False
    """Whether it signs with a context string and a pre-hash, as its hbs_family says."""

    def key_start(self, scheme: Scheme) -> bytes:
        """What every public key of the set begins with. Without it, the user must name the set."""
        return b""

    def standard_prehash(self, scheme: Scheme) -> str | None:
        """The one that `hbsm4 keygen --prehash` makes a key for."""
        return None

    def index_of(self, scheme: Scheme, signature: bytes) -> int | None:
        return None

    def lowest_path_at(self, scheme: Scheme) -> int | None:
        """Where a signature has the authentication path of its lowest tree. `hbsm4 adopt --after`
        needs this and the index."""
        return None

    # What follows is for `hbsm4 choose`, which offers only the families that have rate plans.

    def rate_plans(self) -> Iterable[RatePlan]:
        return ()

    def candidates(self) -> Iterable[Scheme]:
        return (scheme for scheme in self.sets() if scheme.nist_approved or scheme.draft)

    def rate_group(self, scheme: Scheme) -> str:
        """The sets of a group run the same code, and differ only in how often."""
        return f"{scheme.family}-{scheme.hash}"

    def verification(self, scheme: Scheme, chains: Work, message_bytes: int) -> Work:
        """Given the work on the Winternitz chains of all its levels."""
        heights = scheme.heights
        return chains._replace(tree=len(heights), node=sum(heights), byte=message_bytes)

    def key_generation(self, scheme: Scheme) -> Work:
        """The top tree. Deriving a chain's secret counts as one more step."""
        leaves, width = 1 << scheme.heights[0], scheme.widths[0]
        chains = leaves * chain_count(scheme.n, width)
        return Work(chain=chains, start=chains, step=chains << width, node=2 * leaves)

    def separable(self, scheme: Scheme, work: Work, hash_calls: int) -> Work:
        """One verification's work, in the parts whose rates its plan's sets can tell apart."""
        return work


def require(condition: bool, name: str, rule: str) -> None:
    if not condition:
        raise UsageError(f"'{name}' is not a valid scheme: {rule}")


def require_in(number: int, allowed: range, name: str, what: str) -> None:
    require(number in allowed, name, f"{what} is from {allowed[0]} to {allowed[-1]}")


def require_width(width: int, name: str) -> None:
    require(width in WIDTHS, name, "W is a digit's bits, from 1 to 8 (w=16 is written w4)")
