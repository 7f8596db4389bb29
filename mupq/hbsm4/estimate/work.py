"""What a verification consists of, on average and at worst, counted from the parameters alone."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate

from hbsm4.catalog import Scheme, families
from hbsm4.catalog.family import Work
from hbsm4.catalog.trees import chain_count, digest_digits


def _checksum_steps(n: int, width: int, checksum: int) -> list[int]:
    last = (1 << width) - 1
    digits = chain_count(n, width) - digest_digits(n, width)
    return [last - (checksum >> place * width & last) for place in range(digits)]


def chains_of_digest(digest: bytes, width: int) -> Work:
    """RFC 8554, algorithm 4b: a verifier runs each chain from its digit to its end."""
    last, number = (1 << width) - 1, int.from_bytes(digest, "big") << (-8 * len(digest) % width)
    steps = [last - (number >> shift & last) for shift in range(0, 8 * len(digest), width)]
    steps += _checksum_steps(len(digest), width, sum(steps))
    return Work(chain=len(steps), start=sum(map(bool, steps)), step=sum(steps))


def _digests_by_checksum(n: int, width: int) -> list[int]:
    """How many digests have each checksum: the convolution of their uniform digits."""
    values, digests = 1 << width, [1]
    if spare := -8 * n % width:  # the last digit ends in so many zeros
        digests = [int((values - 1 - steps) % (1 << spare) == 0) for steps in range(values)]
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
    digest_starts = digits * last / (last + 1) + bool(8 * n % width)
    return Work(
        chain=chain_count(n, width), start=digest_starts + starts / total, step=steps / total
    )


@cache
def _worst_chains(n: int, width: int) -> Work:
    """The digest of zeros: a step more on the digest saves at most one on the checksum."""
    chains = chains_of_digest(bytes(n), width)
    return chains._replace(start=min(chains.chain, chains.step))


def _all_levels(scheme: Scheme, chains: Callable[[int, int], Work]) -> Work:
    """A chain that is spared would take one step for every digest but one."""
    every = Work(*map(sum, zip(*(chains(scheme.n, w) for w in scheme.widths), strict=True)))
    spared = scheme.chains_spared * len(scheme.widths)
    return Work(chain=every.chain - spared, start=every.start - spared, step=every.step - spared)


def mean_chains(scheme: Scheme) -> Work:
    """The Winternitz chains of all its levels, on average over all messages and keys."""
    return _all_levels(scheme, _mean_chains)


def mean_verification(scheme: Scheme, message_bytes: int) -> Work:
    return families.of(scheme).verification(scheme, mean_chains(scheme), message_bytes)


def worst_verification(scheme: Scheme, message_bytes: int) -> Work:
    chains = _all_levels(scheme, _worst_chains)
    return families.of(scheme).verification(scheme, chains, message_bytes)
