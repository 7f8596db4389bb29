"""What a verification or a key generation consists of, counted from the parameters alone."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from hbsm4.catalog import Scheme
from hbsm4.catalog.stateful import chain_count

BLOCK_BYTES = {"sha256": 64, "sha512": 128, "shake256": 136}
"""Of the hashes that SLH-DSA uses for messages and other long inputs."""


class Work(NamedTuple):
    """A count of each part; or, in rates.py, the cycles of one."""

    tree: float = 0
    """What each level does once."""
    chain: float = 0
    start: float = 0
    """A chain that has at least one step."""
    step: float = 0
    node: float = 0
    """For SLH-DSA, also a block of a long hash."""
    byte: float = 0


def _checksum_steps(n: int, width: int, checksum: int) -> list[int]:
    last = (1 << width) - 1
    digits = chain_count(n, width) - 8 * n // width
    return [last - (checksum >> place * width & last) for place in range(digits)]


def chains_of_digest(digest: bytes, width: int) -> Work:
    """RFC 8554, algorithm 4b: a verifier runs each chain from its digit to its end."""
    last, number = (1 << width) - 1, int.from_bytes(digest, "big")
    steps = [last - (number >> shift & last) for shift in range(0, 8 * len(digest), width)]
    steps += _checksum_steps(len(digest), width, sum(steps))
    return Work(chain=len(steps), start=sum(map(bool, steps)), step=sum(steps))


def _digests_by_checksum(n: int, width: int) -> list[int]:
    """How many digests have each checksum: the convolution of their uniform digits."""
    values, digests = 1 << width, [1]
    for _ in range(8 * n // width):
        below = [0] * values + list(accumulate(digests + [0] * (values - 1)))
        digests = [high - low for high, low in zip(below[values:], below, strict=False)]
    return digests


@cache
def _mean_chains(n: int, width: int) -> Work:
    """Exactly, over all digests. A checksum is the number of steps on the digest's own chains."""
    digits, last, total = 8 * n // width, (1 << width) - 1, 1 << 8 * n
    starts = steps = 0
    for checksum, digests in enumerate(_digests_by_checksum(n, width)):
        chains = _checksum_steps(n, width, checksum)
        starts += digests * sum(map(bool, chains))
        steps += digests * (checksum + sum(chains))
    digest_starts = digits * last / (last + 1)
    return Work(
        chain=chain_count(n, width), start=digest_starts + starts / total, step=steps / total
    )


@cache
def _worst_chains(n: int, width: int) -> Work:
    """The digest of zeros: a step more on the digest saves at most one on the checksum."""
    chains = chains_of_digest(bytes(n), width)
    return chains._replace(start=min(chains.chain, chains.step))


def slhdsa_work(scheme: Scheme, steps: float, message_bytes: int) -> Work:
    """FIPS 205, algorithm 20, in hash calls. A FORS leaf is the same call as a chain's step."""
    layers = len(scheme.heights)
    values = scheme.fors_trees + layers * chain_count(scheme.n, scheme.widths[0])
    blocks = values * scheme.n / BLOCK_BYTES[scheme.binding.hash] + layers
    nodes = scheme.fors_trees * scheme.fors_height + sum(scheme.heights)
    return Work(step=steps + scheme.fors_trees, node=nodes + blocks, byte=message_bytes)


def _all_levels(scheme: Scheme, chains: Callable[[int, int], Work]) -> Work:
    return Work(*map(sum, zip(*(chains(scheme.n, w) for w in scheme.widths), strict=True)))


def mean_chains(scheme: Scheme) -> Work:
    """The Winternitz chains of all its levels, on average over all messages and keys."""
    return _all_levels(scheme, _mean_chains)


def _verification(scheme: Scheme, chains: Callable[[int, int], Work], message_bytes: int) -> Work:
    levels = _all_levels(scheme, chains)
    if not scheme.stateful:
        return slhdsa_work(scheme, levels.step, message_bytes)
    return levels._replace(tree=len(scheme.heights), node=sum(scheme.heights), byte=message_bytes)


def mean_verification(scheme: Scheme, message_bytes: int) -> Work:
    return _verification(scheme, _mean_chains, message_bytes)


def worst_verification(scheme: Scheme, message_bytes: int) -> Work:
    return _verification(scheme, _worst_chains, message_bytes)


def key_generation(scheme: Scheme) -> Work:
    """The top tree. Deriving a chain's secret counts as one more step."""
    leaves, width = 1 << scheme.heights[0], scheme.widths[0]
    chains = leaves * chain_count(scheme.n, width)
    if scheme.stateful:
        return Work(chain=chains, start=chains, step=chains << width, node=2 * leaves)
    blocks = chains * scheme.n / BLOCK_BYTES[scheme.binding.hash]
    return Work(step=chains << width, node=blocks + 2 * leaves)
