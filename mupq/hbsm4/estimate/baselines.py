"""What today's signatures cost on the same job, for `hbsm4 choose` to set beside its answer."""

from collections.abc import Sequence
from typing import NamedTuple

from hbsm4 import catalog
from hbsm4.catalog.baselines import BASELINES
from hbsm4.estimate import rates
from hbsm4.estimate.budget import Budget
from hbsm4.estimate.rates import Rates

NAMES = ("rsa2048-pss", "rsa3072-pss", "ecdsa-p256")
"""Each is a group of rates.csv, whose one rate, `tree`, is for an empty message."""
_SAME_HASH = "lms-sha256"
"""They hash a message with the same code as this group does."""


class Classical(NamedTuple):
    """As in an Option."""

    name: str
    opt: str
    mean: float
    signature: int
    public_key: int
    ram: int
    flash: int
    is_tuned: bool
    """Its arithmetic is in assembly. Plain C is several times slower than it need be."""


def best_builds(budget: Budget, measured: Sequence[Rates], order: str) -> list[Classical]:
    """Each in the build that is first in the order, whatever the budget's limits."""

    def rates_of(group: str, opt: str) -> Rates:
        own = [r for r in measured if (r.group, r.core, r.opt) == (group, budget.core, opt)]
        return rates.at(own, budget.wait_states)

    def built(name: str, opt: str) -> Classical:
        own, sizes = rates_of(name, opt), BASELINES.get(name) or catalog.parse(name)
        cycles = own.each.tree + budget.image_bytes * rates_of(_SAME_HASH, opt).each.byte
        is_tuned = budget.core == "m4" and opt != "size"
        lengths = sizes.signature_bytes, sizes.public_key_bytes
        return Classical(
            name, opt, cycles / budget.mhz / 1e6, *lengths, own.ram_bytes, own.code_bytes, is_tuned
        )

    def rank(each: Classical) -> tuple[float, ...]:
        return getattr(each, order, each.mean), each.mean

    builds = rates.PARTS[budget.core].builds
    return [min((built(name, opt) for opt in builds), key=rank) for name in NAMES]
