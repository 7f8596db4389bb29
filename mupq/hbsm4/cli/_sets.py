"""What the commands that take parameter sets share. It imports nothing slow."""

import argparse
import sys
from collections.abc import Iterable, Sequence

from hbsm4.catalog import Scheme, security, trees
from hbsm4.catalog.selection import swept
from hbsm4.cli.arguments import whole_number
from hbsm4.errors import UsageError


def expanded(words: Sequence[str]) -> list[str]:
    """Puts each sweep's names in its place, and says how many those are."""
    if size := len(swept([word for word in words if "{" in word])):
        print(f"The sweep has {size:,} set{'s' * (size != 1)}.", file=sys.stderr)
    return swept(words)


def standing(scheme: Scheme) -> str:
    """Of a research or draft set."""
    name, bits = scheme.name, security.bits(scheme)
    source = f"no standard defines {name}" if scheme.research else f"{name} is only a draft"
    return source if bits == 8 * scheme.n else f"{source}, and it has {bits} bits of security"


def require_standard(schemes: Iterable[Scheme], args: argparse.Namespace) -> None:
    for scheme in schemes:
        if scheme.mark and not args.research:
            raise UsageError(f"{standing(scheme)}; add --research to use it anyway")


def add_tier_height(group: argparse._ActionsContainer) -> None:
    least, most = trees.TIER_HEIGHTS[0], trees.TIER_HEIGHTS[-1]
    group.add_argument(
        "--tier-height",
        type=whole_number(least, most),
        default=trees.TIER_HEIGHT,
        metavar="N",
        help=f"of LMS's and XMSS's traversal, from {least} to {most}: higher tiers take a larger "
        "secret key and fewer leaves a signature; default: %(default)s",
    )


def with_tiers(scheme: Scheme, args: argparse.Namespace) -> Scheme:
    return scheme.with_tiers(args.tier_height) if scheme.tier_height else scheme
