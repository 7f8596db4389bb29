"""Which parameter sets fit a budget, and what has to give when none does."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hbsm4.catalog import Scheme, families, security
from hbsm4.catalog.family import Work
from hbsm4.estimate import rates, work
from hbsm4.estimate.rates import Rates

BOUND_MARGIN = 1.02
"""For what the rates leave out, such as alignment and the last block of a message."""


class Option(NamedTuple):
    """A set in one build. Times are in seconds, and sizes in bytes."""

    scheme: Scheme
    opt: str
    mean: float
    """Over all messages."""
    time: float
    """No valid signature takes longer."""
    signature: int
    ram: int
    flash: int
    keygen: float
    signatures: int


LIMITS = ("time", "signature", "ram", "flash")
ORDERS = (*LIMITS, "keygen")


@dataclass(frozen=True)
class Budget:
    signatures: int
    image_bytes: int
    mhz: float
    wait_states: int
    limits: Mapping[str, float] = field(default_factory=dict)
    """The most that each of LIMITS may be."""
    cnsa2: bool = False
    stateless: bool = False
    bits: int = 0
    core: str = "m4"
    approved: bool = False

    def allows(self, scheme: Scheme) -> bool:
        return (
            security.bits(scheme) >= self.bits
            and not (self.approved and scheme.draft)
            and not (self.stateless and scheme.stateful)
            and not (self.cnsa2 and not scheme.cnsa2)
        )

    def breaches(self, option: Option) -> dict[str, float]:
        """By what factor the option misses each demand that it does not meet."""
        over = {
            name: getattr(option, name) / limit if limit else math.inf
            for name, limit in self.limits.items()
            if getattr(option, name) > limit
        }
        if option.signatures < self.signatures:
            over["signatures"] = self.signatures / option.signatures
        return over


def candidates() -> Iterator[Scheme]:
    """The sets that NIST approves or has drafted, of the families whose rates are measured."""
    for family in families.every():
        if any(family.rate_plans()):
            yield from family.candidates()


def options(budget: Budget, measured: Iterable[Rates]) -> list[Option]:
    """Every set that the budget's rules allow, in every build, whether it fits or not."""
    builds: dict[str, dict[str, list[Rates]]] = defaultdict(lambda: defaultdict(list))
    for line in measured:
        if line.core == budget.core:
            builds[line.group][line.opt].append(line)
    return [
        option_of(scheme, rates.at(lines, budget.wait_states), budget)
        for scheme in filter(budget.allows, candidates())
        for lines in builds[rates.group_of(scheme)].values()
    ]


def option_of(scheme: Scheme, costs: Rates, budget: Budget) -> Option:
    def seconds(parts: Work) -> float:
        return costs.cycles(parts) / budget.mhz / 1e6

    return Option(
        scheme,
        costs.opt,
        mean=seconds(work.mean_verification(scheme, budget.image_bytes)),
        time=BOUND_MARGIN * seconds(work.worst_verification(scheme, budget.image_bytes)),
        signature=scheme.signature_bytes,
        ram=costs.ram_bytes,
        flash=costs.code_bytes,
        keygen=seconds(families.of(scheme).key_generation(scheme)),
        signatures=scheme.signatures or scheme.lifetime,
    )


def _rank(order: str) -> Callable[[Option], tuple[float, ...]]:
    """A limit on time applies to the bound, but the order is that of the expected time."""
    first = "mean" if order == "time" else order
    return lambda option: (getattr(option, first), option.mean, option.signature, option.keygen)


def fitting(budget: Budget, among: Iterable[Option], order: str = "time") -> list[Option]:
    return sorted((option for option in among if not budget.breaches(option)), key=_rank(order))


def best_of_each_kind(ranked: Iterable[Option]) -> list[Option]:
    """Leaves out the taller trees and the other builds of a set that is listed already."""
    best: dict[tuple[str, int], Option] = {}
    for option in ranked:
        best.setdefault((rates.group_of(option.scheme), option.scheme.widths[0]), option)
    return list(best.values())


def nearest(budget: Budget, among: Sequence[Option]) -> list[Option]:
    """For each smallest group of demands whose relaxing is enough, the option that needs least."""
    groups: dict[frozenset[str], list[Option]] = defaultdict(list)
    for option in sorted(among, key=_rank("time")):
        groups[frozenset(budget.breaches(option))].append(option)

    def distance(option: Option) -> tuple[float, ...]:
        breaches = budget.breaches(option)
        return (math.prod(breaches.values()), *(getattr(option, name) for name in breaches))

    minimal = (group for group in groups if not any(other < group for other in groups))
    return sorted((min(groups[group], key=distance) for group in minimal), key=distance)
