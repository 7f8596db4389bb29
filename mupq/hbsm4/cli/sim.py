"""Runs firmware in the simulator: its UART on standard output, its cycles on standard error."""

import argparse
import sys
from pathlib import Path

from hbsm4 import simulator
from hbsm4.cli.arguments import add_mhz
from hbsm4.simulator import parts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("elf", type=Path, metavar="FILE.elf")
    parser.add_argument(
        "--part", choices=parts.names(), default="stm32f407", help="default: %(default)s"
    )
    parser.add_argument(
        "--engine",
        choices=simulator.ENGINES,
        default="auto",
        help="all give the same counts; 'auto' translates the functions that are worth it",
    )
    parser.add_argument(
        "--max-cycles",
        type=cycle_count,
        default=simulator.DEFAULT_MAX_CYCLES,
        metavar="N",
        help="end a run that lasts longer, such as 5e9 (default: %(default).0e)",
    )
    add_mhz(parser)
    parser.add_argument(
        "--no-fitted-rules",
        action="store_true",
        help="use only the timing rules from Arm's manual and from direct measurement",
    )
    parser.add_argument(
        "--watch",
        action="append",
        default=[],
        metavar="FUNCTION",
        help="report the cycles and the stack of this function's calls; may be repeated",
    )
    parser.add_argument("--input", type=Path, metavar="FILE", help="bytes for the UART to receive")


def cycle_count(text: str) -> int:
    try:
        count = int(float(text.replace(",", "")))
    except (ValueError, OverflowError):
        count = 0
    if count < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of cycles, such as 5e9")
    return count


def run(args: argparse.Namespace) -> int:
    result = simulator.run(
        args.elf,
        args.part,
        args.engine,
        max_cycles=args.max_cycles,
        mhz=args.mhz,
        fitted=not args.no_fitted_rules,
        watch=args.watch,
        uart_input=args.input.read_bytes() if args.input else b"",
        on_output=_show,
    )
    sys.stdout.flush()
    lines = [f"hbsm4: {notice}" for notice in result.notices]
    lines += [_describe(function, result.calls[function]) for function in args.watch]
    lines.append(f"{result.cycles:,} cycles (simulated), {result.stack_bytes:,} bytes of stack")
    if result.hashing_cycles:
        share = result.hashing_cycles / result.cycles
        lines.append(f"{result.hash_calls:,} hash calls, {share:.1%} of the cycles")
    if args.mhz:
        lines.append(
            f"{result.cycles / args.mhz / 1000:,.3f} ms at {args.mhz:g} MHz;"
            " wait states are not checked against silicon"
        )
    print(*lines, sep="\n", file=sys.stderr)
    return 0


def _show(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    if data.endswith(b"\n"):
        sys.stdout.buffer.flush()


def _describe(function: str, calls: list[simulator.Call]) -> str:
    if not calls:
        return f"{function}: no calls; it may be misspelt, or inlined"
    cycles = [call.cycles for call in calls]
    spent = f"1 call of {cycles[0]:,} cycles"
    if len(calls) > 1:
        spent = f"{len(calls):,} calls of {min(cycles):,} to {max(cycles):,} cycles"
        spent += f" (mean {sum(cycles) // len(cycles):,})"
    return f"{function}: {spent}, {max(call.stack_bytes for call in calls):,} bytes of stack"
