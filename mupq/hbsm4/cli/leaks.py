"""Finds each branch, address and variable-time instruction that depends on a secret."""

import argparse
import functools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from hbsm4 import build, catalog, platform_names, targets
from hbsm4.catalog import Scheme
from hbsm4.cli import _sets, arguments, selection
from hbsm4.errors import Error, UsageError
from hbsm4.measure import effort, leaks, room
from hbsm4.measure.programs import Rig
from hbsm4.simulator import Machine
from hbsm4.simulator.listing import text_of
from hbsm4.simulator.source import Place, Source
from hbsm4.simulator.taint.effects import Found
from hbsm4.targets.simulated import Simulated, explaining_faults, simulator_names

_MAX_TIMES = 1 << 20
_MOST_LISTED = 3
_KINDS = {
    Found.BRANCH: "branch",
    Found.ADDRESS: "address",
    Found.TIMING: "variable-time instruction",
    Found.OUTPUT: "write to a peripheral or special register",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scheme", metavar="SCHEME", help="a name, or scheme/implementation")
    selection.add_scheme_dir(parser)
    parser.add_argument(
        "-i",
        "--iterations",
        type=arguments.whole_number(1, _MAX_TIMES),
        metavar="N",
        help="signatures or key exchanges with the one key; default: 1, or "
        f"{leaks.STATEFUL_SIGNATURES} if signing changes the key",
    )
    selection.add_platform_name(parser, simulator_names())
    selection.add_build(parser)
    parser.add_argument("-l", "--lto", action="store_true", help="link-time optimisation")
    parser.set_defaults(stream=False, sets=[])
    arguments.add_operation_timeout(parser)


def run(args: argparse.Namespace) -> int:
    found = selection.directories_named(args.scheme, args.scheme_dirs)
    named = found or selection.select(_sets.expanded([args.scheme]), catalog.directories(), ())
    schemes = [selection.as_built(scheme, args) for scheme in named]
    selection.require_directory_for_common(args, schemes)
    target = Simulated(targets.Request(args.platform or platform_names.DEFAULT))
    rig = Rig(target, selection.chosen_config(args, target.board), finds_room=not args.platform)
    for scheme in schemes:
        if isinstance(scheme, Scheme) and effort.is_too_tall(scheme, target):
            raise UsageError(
                f"a tree of {scheme.name} takes too long to build; check one of height"
                f" {target.tallest_tree} or less, which runs the same code"
            )
    status = 0
    for scheme in schemes:
        try:
            status = max(status, _check(args, scheme, rig))
        except UsageError:
            raise
        except Error as error:
            print(f"hbsm4: {scheme.label}: {error}", file=sys.stderr)
            status = max(status, error.exit_code)
    return status


def _check(args: argparse.Namespace, scheme: build.Entry, asked: Rig) -> int:
    def attempt(rig: Rig) -> tuple[leaks.Checked, dict[tuple[Place, Found], "_Leak"]]:
        assert isinstance(rig.target, Simulated)
        image, length = build.image(scheme, "leaks", rig.config), rig.config.message_bytes
        with closing(rig.target.machine(image)) as machine, explaining_faults():
            checked = leaks.check(machine, scheme, length, args.iterations, args.timeout)
            return checked, _places(machine, checked)

    rig, (checked, places) = room.attempt_with_room(asked, scheme, attempt)
    where = f"simulated {platform_names.core_title(rig.target.core)}, {rig.target.name}"
    print(f"{selection.title(scheme, rig.config)}: {where}; {rig.config.summary}.")
    print(*_basis(checked), sep="\n")
    for (place, kind), leak in places.items():
        print(*leak.lines(place, kind), sep="\n")
    verdict = f"{len(places)} {'place depends' if len(places) == 1 else 'places depend'}"
    print(f"\n{verdict} on a secret." if places else "No leak found.", flush=True)
    return 1 if places else 0


def _basis(checked: leaks.Checked) -> Iterator[str]:
    runs = (
        f"{len(calls)} {operation} ({sum(call.cycles for call in calls):,} cycles)"
        for operation, calls in checked.calls.items()
    )
    yield f"Ran {', '.join(runs)}."
    if parts := [f"{part[0]} to {part[-1]}" for part in checked.public_parts]:
        yield f"Taken as public in the secret key: bytes {_some(parts)}."
    if checked.has_declassified:
        yield "It declassifies data; functions that do so differ slightly from the measured ones."


def _some(texts: Iterable[str]) -> str:
    listed = list(texts)
    more = f" and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
    return ", ".join(listed[:_MOST_LISTED]) + more


@dataclass
class _Leak:
    """All the findings of one kind at one line."""

    times: Counter[str] = field(default_factory=Counter)
    instructions: dict[int, str] = field(default_factory=dict)
    callers: dict[str, None] = field(default_factory=dict)

    def lines(self, place: Place, kind: Found) -> Iterator[str]:
        times = ", ".join(f"{count:,} in {operation}" for operation, count in self.times.items())
        yield f"\n{_KINDS[kind]} in {place}: {times}"
        yield f"    {_some(f'{text!r} at {at:#010x}' for at, text in self.instructions.items())}"
        if self.callers:
            yield f"    from {_some(self.callers)}"


def _places(machine: Machine, checked: leaks.Checked) -> dict[tuple[Place, Found], _Leak]:
    places_at = functools.cache(Source(machine.image).places)
    addresses = {finding.address for findings in checked.findings.values() for finding in findings}
    texts = {
        unit.base + step.offset: text_of(unit, step)
        for unit in machine.code.units.values()
        if not addresses.isdisjoint(range(unit.base, unit.base + len(unit.code)))
        for step in unit.steps
    }
    found: dict[tuple[Place, Found], _Leak] = defaultdict(_Leak)
    for operation, findings in checked.findings.items():
        for kind, address, return_to, times in findings:
            place, *callers = places_at(address)
            leak = found[place, kind]
            leak.times[operation] += times
            leak.instructions[address] = texts[address]
            if return_to and not callers:
                calling = places_at(return_to - 2)  # within the call
                callers = [] if calling[-1].function.startswith("leaks_") else calling
            leak.callers |= dict.fromkeys(map(str, callers[:1]))
    return found
