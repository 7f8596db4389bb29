"""Shows where an operation's simulated cycles go: by function, line or instruction."""

import argparse
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from hbsm4 import build, catalog, platform_names, targets
from hbsm4.catalog import Scheme, handwritten
from hbsm4.cli import _views, arguments, selection
from hbsm4.errors import Error, UsageError
from hbsm4.measure import effort, room, verifier
from hbsm4.measure.benchmark import never_measured
from hbsm4.measure.programs import METER_CYCLES, Input, Rig, encode
from hbsm4.outputs import Draft
from hbsm4.report import boards
from hbsm4.results.row import ALL_OPERATIONS, KEM_OPERATIONS, OPERATIONS
from hbsm4.simulator import Machine, counts_hashes
from hbsm4.simulator.image import plain_name
from hbsm4.simulator.profile import Enough, Profiler
from hbsm4.targets.base import METER, Limit
from hbsm4.targets.simulated import (
    NO_CYCLE_LIMIT,
    Simulated,
    last_line,
    run_guarded,
    simulator_names,
)
from hbsm4.toolchain import elf

_FUNCTIONS = {"keygen": "crypto_sign_keypair", "sign": "crypto_sign", "verify": "crypto_sign_open"}
_ROUNDS = ("round_keypair", "round_send", "round_receive")  # of mupq/crypto_sign/rounds.c
_DEFAULT_RUNS, _MAX_RUNS = 8, 1 << 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scheme", metavar="SCHEME")
    parser.add_argument("operation", choices=ALL_OPERATIONS)
    selection.add_scheme_dir(parser)
    _views.configure(parser)
    parser.add_argument(
        "-i",
        "--iterations",
        type=arguments.whole_number(1, _MAX_RUNS),
        metavar="N",
        help=f"calls to average; default: {_DEFAULT_RUNS}, but 1 for a key, a stateless signature "
        "or a hand-written scheme",
    )
    selection.add_platform_name(parser, simulator_names())
    selection.add_build(parser)
    arguments.add_mhz(parser)
    arguments.add_operation_timeout(parser)
    parser.set_defaults(lto=False)


def run(args: argparse.Namespace) -> int:
    with _views.picture(args) as picture:
        return _run(args, picture)


def _scheme(args: argparse.Namespace) -> build.Entry:
    found = selection.directories_named(args.scheme, args.scheme_dirs)
    if len(found) > 1:
        labels = ", ".join(directory.label for directory in found)
        raise UsageError(f"{args.scheme} matches {labels}; name one")
    scheme = found[0] if found else catalog.parse(args.scheme)
    selection.require_directory_for_common(args, [scheme])
    if args.operation not in _operations(scheme):
        raise UsageError(
            f"{scheme.label} has no {args.operation}; choose from {', '.join(_operations(scheme))}"
        )
    why = never_measured(scheme).get(args.operation)
    if why and isinstance(scheme, handwritten.Directory):  # _run has advice for a set of ours
        raise UsageError(f"{scheme.label}: {why}; profile sign")
    return selection.as_built(scheme, args)


def _operations(scheme: build.Entry) -> Sequence[str]:
    return KEM_OPERATIONS if scheme.kind == handwritten.KEM else OPERATIONS


def _run(args: argparse.Namespace, picture: Draft | None) -> int:
    scheme = _scheme(args)
    arguments.require_clock_for_ram(args.opt, args.mhz)
    platform = args.platform or platform_names.DEFAULT
    target = Simulated(targets.Request(platform, mhz=args.mhz, timeout=args.timeout))
    is_ours, verifies = isinstance(scheme, Scheme), args.operation == "verify"
    if isinstance(scheme, Scheme) and not verifies and effort.is_too_tall(scheme, target):
        raise UsageError(
            f"a tree of {scheme.name} takes too long to build; profile one of height"
            f" {target.tallest_tree} or less, whose cycles divide up alike"
        )
    config = selection.chosen_config(args, target.board)
    program = "verify" if is_ours and verifies else "speed"

    def attempt(rig: Rig) -> tuple[Path, Profiler]:
        assert isinstance(rig.target, Simulated)
        image = build.image(scheme, program, rig.config)
        return image, _profile(args, scheme, rig.target, rig.config, image)

    asked = Rig(target, config, finds_room=not args.platform)
    try:
        rig, (image, profiler) = room.attempt_with_room(asked, scheme, attempt)
    except build.DoesNotFit as reason:
        raise Error(f"{scheme.label}: {reason}") from None
    runs = len(profiler.calls)
    title = f"{scheme.label} {args.operation}: {profiler.tree().cycles // runs:,} cycles"
    without_kernels = "plain C" if build.is_ours(scheme) else "no kernel of hbsm4"
    code = "with kernels" if build.kernels(image) else without_kernels
    basis = (
        f"Simulated {platform_names.core_title(rig.target.core)}, {rig.target.name} "
        f"{boards.simulated_clock(rig.target.name, rig.target.mhz or 0)}, mean of {runs}; "
        f"{config.summary}, {code}."
    )
    moved = [f"It ran {platform_names.MOVED}."] * (rig is not asked)
    print(_views.show(args, profiler, title, [basis, *moved, *_remarks(image)], picture))
    return 0


def _profile(
    args: argparse.Namespace,
    scheme: build.Entry,
    target: Simulated,
    config: build.Config,
    image: Path,
) -> Profiler:
    is_verifier = args.operation == "verify"
    is_stateful = isinstance(scheme, Scheme) and scheme.stateful
    varies = isinstance(scheme, Scheme) and (
        is_verifier or (args.operation == "sign" and is_stateful)
    )
    runs = args.iterations or (_DEFAULT_RUNS if varies else 1)
    inputs: list[Input] = [METER_CYCLES, runs]
    if isinstance(scheme, Scheme) and is_verifier:
        inputs += itertools.chain(
            *verifier.host_cases(scheme, runs, config.message_bytes, config.seed)
        )
    if len(encode(inputs)) > elf.input_capacity(image):
        raise UsageError(f"{runs} signatures do not fit in flash; lower -i")
    machine = target.machine(image)
    if isinstance(scheme, Scheme):
        function = _FUNCTIONS[args.operation]
    else:
        function = _measured_in(machine, _ROUNDS[_operations(scheme).index(args.operation)])
    profiler = Profiler(machine, function, _views.need_instructions(args), limit=runs)
    try:
        ended = run_guarded(machine, encode(inputs), Limit(NO_CYCLE_LIMIT, target.timeout))
    except Enough:
        return profiler
    if ended.ended_in not in ("main", "board_halt"):
        raise Error(ended.backtrace.after(f"the firmware waits for good in {ended.ended_in}"))
    if not profiler.calls:
        last_words = last_line(machine)
        raise Error(
            ended.backtrace.after(f"the firmware ended before {args.operation}: {last_words}")
        )
    return profiler


def _measured_in(machine: Machine, step: str) -> str:
    """The function that a round calls just before it stops the meter. An api.h may give that any
    name, by a macro."""
    unit = machine.code.unit_at(machine.address_of(step) & ~1)
    calls = (each for each in unit.steps if each.instruction.name == "bl")
    called = (
        machine.image.function_at(unit.base + each.offset + (each.instruction.target or 0))
        for each in calls
    )
    names = [plain_name(function.symbol) for function in called if function]
    return names[names.index(METER[1]) - 1]


def _remarks(image: Path) -> Iterator[str]:
    if kernels := build.kernels(image):
        yield f"Kernels: {', '.join(kernels)}."
    if not counts_hashes(image).calls_are_whole:
        yield "A permutation is inlined, split or nested, so its calls are not the hash calls."
