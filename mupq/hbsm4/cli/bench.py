"""Measures cycles, stack and sizes, prints them, and merges them into results.csv."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hbsm4 import build, results
from hbsm4.cli import _wolfssl, arguments, selection
from hbsm4.errors import Error, UsageError, suggestion
from hbsm4.measure import hashes, room
from hbsm4.measure.benchmark import DEFAULT_MESSAGES, benchmark
from hbsm4.measure.jobs import run_jobs
from hbsm4.measure.programs import Rig
from hbsm4.measure.rows import Measurement
from hbsm4.platform_names import core_title
from hbsm4.report import boards, summary
from hbsm4.report.tables import Cell, Table, as_text
from hbsm4.results import raw
from hbsm4.results.row import NO_KERNELS, OPERATIONS, Row

HEADLINE = ("lms-sha256-h5-w4", "lms-sha256-h10-w4", "xmss-sha256-h5", "xmss-sha256-h10")
_PHASE_OF_TABLE = {
    "speed": "speed",
    "spread": "speed",
    "time": "speed",
    "memory": "stack",
    "security": "speed",
    "code": "size",
}
MAX_MESSAGES = 1 << 20
_MAX_MESSAGE_BYTES = 1 << 21


def _operations(text: str) -> tuple[str, ...]:
    words = text.lower().replace(",", " ").split()
    for word in words or [text]:
        if word not in OPERATIONS:
            advice = suggestion(word, OPERATIONS) or f"use {','.join(OPERATIONS)}"
            raise argparse.ArgumentTypeError(f"there is no operation {word!r}; {advice}")
    return tuple(operation for operation in OPERATIONS if operation in words)


def configure(parser: argparse.ArgumentParser) -> None:
    selection.add_schemes(parser)
    selection.add_hashes(parser, "measure a hash alone, and print its figures")
    arguments.add_mhz(selection.add_platform(parser))
    group = parser.add_argument_group("measurement")
    group.add_argument(
        "-i",
        "--iterations",
        type=arguments.whole_number(1, MAX_MESSAGES),
        default=DEFAULT_MESSAGES,
        metavar="N",
        help="messages to sign and verify; default: %(default)s",
    )
    group.add_argument(
        "--operations",
        type=_operations,
        default=OPERATIONS,
        metavar="LIST",
        help=f"any of {','.join(OPERATIONS)}; verify alone takes its signatures from the host",
    )
    group.add_argument(
        "--message-bytes",
        type=arguments.whole_number(0, _MAX_MESSAGE_BYTES),
        default=build.DEFAULT_MESSAGE_BYTES,
        metavar="N",
        help="default: %(default)s",
    )
    for phase in raw.PHASES:
        group.add_argument(
            f"--no{phase}", action="store_true", help=f"leave out pqm4's {phase} phase"
        )
    arguments.add_out(group, results.FOLDER, f"the folder of {results.FILE_NAME}")


def run(args: argparse.Namespace) -> int:
    return measure_and_show(args, ["speed", "spread", "time", "memory"])


def _show_hashes(args: argparse.Namespace) -> None:
    named, rig = selection.chosen_hashes(args), selection.chosen_rig(args, args.mhz)
    if rig.target.source == "simulated":
        arguments.require_clock_for_ram(args.opt, args.mhz)
    unit = "cycles" if rig.target.mhz else "instructions"
    header = ("hash", "block bytes", f"{unit} a block", "a byte", f"{hashes.SHORT_BYTES} bytes")
    rows: list[list[Cell]] = []
    for hash_ in named:
        block, byte, *others, kernels, _ = hashes.costs(rig, hash_)
        rows.append(
            [hash_.name, hash_.block_bytes, round(block), byte, *others, kernels or NO_KERNELS]
        )
    notes = [f"{_setting(rig)}.", "Stack includes the state, and stack and flash are in bytes."]
    print(as_text(Table("A hash alone", [*header, "stack", "flash", "kernels"], rows, notes)))


def _table_command(path: Path) -> str:
    """As it must be typed: the launchers' hbsm4 is not on the PATH."""
    beside_python = Path(sys.executable).with_name("hbsm4")
    hidden = beside_python.exists() and shutil.which("hbsm4") is None
    elsewhere = [] if path.parent == results.FOLDER else ["--results", str(path)]
    return shlex.join([os.path.relpath(beside_python) if hidden else "hbsm4", "table", *elsewhere])


def _setting(rig: Rig) -> str:
    target = rig.target
    clock = f" at {target.mhz:g} MHz" if target.mhz else ""
    if target.source == "simulated" and target.mhz:
        clock = f" {boards.simulated_clock(target.name, target.mhz)}"
    return (
        f"{target.source} ({target.name}{clock}); {core_title(target.core)}; {rig.config.summary}"
    )


def _provenance(rig: Rig, is_plain_c: bool = False) -> str:
    messages = f"messages of {rig.config.message_bytes} bytes"
    messages += "; fixed seed" * (not rig.target.has_rng)
    return f"{_setting(rig)}{', plain C' * is_plain_c}; {messages}."


def _save(measurement: Measurement, path: Path, rig: Rig, phases: Sequence[str]) -> list[Row]:
    """Writes pqm4's raw files beside results.csv, and returns the rows as that file has them."""
    rows = measurement.rows
    if measurement.record:
        is_plain_c = any(row.is_ours and row.kernels == NO_KERNELS for row in rows)
        provenance = _provenance(measurement.moved_to or rig, is_plain_c)
        provenance += f" It ran {room.where(measurement.moved_to)}." if measurement.moved_to else ""
        raw.write(path.parent, measurement.record, phases, provenance)
    return results.merge(path, rows) if rows else []


def _measure(
    operations: Sequence[str],
    messages: int,
    phases: Sequence[str],
    stream: bool,
    case: tuple[Rig, build.Entry],
) -> Measurement:
    return benchmark(*case, operations, messages, phases, stream)


def measure_and_show(args: argparse.Namespace, kinds: Sequence[str]) -> int:
    """Saves each scheme's rows as they come, and prints the given kinds of table at the end."""
    if "wolfssl" in args.sets and selection.chosen_platform(args) == _wolfssl.PLATFORM:
        args.mhz = args.mhz or _wolfssl.MHZ
    kinds = [kind for kind in kinds if kind != "time" or args.mhz]
    if args.hashes:
        _show_hashes(args)
        if selection.is_default(args):
            return 0
    phases = [phase for phase in raw.PHASES if not getattr(args, f"no{phase}")]
    if not phases:
        raise UsageError("all four phases are left out; keep one")
    schemes = selection.chosen_schemes(args, HEADLINE)
    rig = selection.chosen_rig(args, args.mhz, args.message_bytes)
    if args.stream and not rig.target.observes:
        raise UsageError("only the simulator can tell the line's cycles apart; leave out --stream")
    if rig.target.source == "simulated":
        arguments.require_clock_for_ram(args.opt, args.mhz)
    path = results.prepare(args.out)
    stream = args.stream or (selection.is_armed(args) and rig.target.observes)
    cases = [(_wolfssl.rig_for(scheme, rig, args), scheme) for scheme in schemes]
    job = partial(_measure, args.operations, args.iterations, phases, stream)
    jobs = selection.chosen_jobs(args, rig)

    measured: dict[str, list[Row]] = {}
    failed, recorded = [], False
    for (used, scheme), outcome in run_jobs(job, cases, jobs, "Measuring"):
        name = scheme.label
        if isinstance(outcome, Error) and len(schemes) == 1:
            raise type(outcome)(f"{name} FAILED: {outcome}")
        if isinstance(outcome, build.NoEffect):
            print(f"{name} is skipped: {outcome}", file=sys.stderr)
            continue
        if isinstance(outcome, Error):
            failed.append(name)
            print(f"{name} FAILED: {outcome}", file=sys.stderr)
            continue
        for operation, reason in outcome.skipped.items():
            print(f"{name}: {operation} is skipped: {reason}", file=sys.stderr)
        recorded |= outcome.record is not None
        if outcome.moved_to and outcome.record:
            print(f"{name} ran {room.where(outcome.moved_to)}", file=sys.stderr)
        if saved := _save(outcome, path, used, phases):
            measured[name] = saved
            if len(schemes) > 1 and not sys.stderr.isatty():  # a log has no progress bar
                print(f"{name}: done, {len(measured)} of {len(schemes)}", file=sys.stderr)

    rows = [row for scheme in schemes for row in measured.get(scheme.label, ())]
    if any(summary.mark_of(row.scheme) in ("research", "draft") for row in rows):
        kinds = [*kinds, "security"]  # a standard set's name tells it
    for table in summary.tables(rows, [k for k in kinds if _PHASE_OF_TABLE[k] in phases]):
        print(as_text(table))
    if rows and "wolfssl" in args.sets:
        _wolfssl.show(rows, rig)
    if rows:
        print(f"Saved in {path}. For every figure: {_table_command(path)} --format md")
    elif recorded:
        print(f"Saved under {path.parent} as raw files alone: a row needs the speed phase.")
    if selection.is_default(args):
        print("This is the headline set. For more: name schemes, or add --set paper or --all.")
    if failed:
        raise Error(f"{len(failed)} of {len(schemes)} failed: {', '.join(failed)}")
    if not rows and not recorded:
        raise Error("nothing was measured")
    return 0
