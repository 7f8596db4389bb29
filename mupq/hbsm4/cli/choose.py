"""Lists the NIST-approved and draft hash-based sets that fit a budget, best first, from the figures
that ship with hbsm4. If none fits, it says which limit to relax and how far, and exits with 1."""

import argparse
import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

from hbsm4.catalog import security
from hbsm4.cli import quantities
from hbsm4.cli.arguments import add_json, print_json, typed, whole_number
from hbsm4.errors import Error, UsageError
from hbsm4.estimate import baselines, rates
from hbsm4.estimate import budget as budgets
from hbsm4.estimate.baselines import Classical
from hbsm4.estimate.budget import Budget, Option
from hbsm4.platform_names import core_title
from hbsm4.report.tables import FORMATS, Cell, Table
from hbsm4.results import shipped

_SPANS = {"years": 365.25 * 86400, "days": 86400, "h": 3600, "min": 60, "s": 1}
_SHORTLIST = 10


def configure(parser: argparse.ArgumentParser) -> None:
    size = typed(quantities.size)
    add = parser.add_argument_group("the job").add_argument
    add(
        "--signatures",
        type=typed(quantities.count),
        default="1000",
        metavar="N",
        help="that one key must give, such as 1e6 or 2^20; default: %(default)s",
    )
    add(
        "--image",
        "--image-size",
        type=size,
        default="256 KiB",
        metavar="SIZE",
        help="of the signed image; default: %(default)s",
    )
    add(
        "--clock",
        "--mhz",
        type=typed(quantities.megahertz),
        default="24MHz",
        help="default: %(default)s",
    )
    add("--core", choices=rates.PARTS, default="m4", help="default: %(default)s")
    add("--no-fpu", action="store_true", help="the FPU is off or absent; no listed build needs it")
    add(
        "--wait-states",
        type=whole_number(0, 15),
        metavar="N",
        help="of the flash; default: those of the core's simulated part at that clock",
    )

    add = parser.add_argument_group("limits").add_argument
    add("--max-time", type=typed(quantities.seconds), metavar="TIME", help="to verify, at worst")
    add("--max-signature", type=size, metavar="SIZE")
    add("--max-ram", type=size, metavar="SIZE", help="the verifier's stack and static data")
    add("--max-flash", type=size, metavar="SIZE", help="the verifier's code, hash included")
    add("--bits", type=int, choices=(128, 192, 256), default=0, help="the least bits of security")
    add("--cnsa2", action="store_true", help="what CNSA 2.0 allows: LMS and XMSS with one tree")
    add("--approved", action="store_true", help="what NIST has approved, and so no draft set")
    add("--stateless", action="store_true", help="what needs no state: SLH-DSA")

    add = parser.add_argument_group("output").add_argument
    add("--sort", choices=budgets.ORDERS, default="time", help="default: %(default)s")
    add("--all", action="store_true", help="every set and build that fits")
    add("--format", choices=FORMATS, default="text", help="default: %(default)s")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    budget = _budget(args)
    measured = rates.load(shipped.RATES)
    options = budgets.options(budget, measured)
    fitting = budgets.fitting(budget, options, args.sort)
    if not fitting:
        cures = [_cure(budget, option) for option in budgets.nearest(budget, options)]
        raise Error("\n  ".join([f"nothing fits {_job(budget)}; one of these would:", *cures]))
    shown = fitting if args.all else budgets.best_of_each_kind(fitting)[:_SHORTLIST]
    notes = _notes(budget, measured[0].compiler)
    today = baselines.best_builds(budget, measured, args.sort)
    if args.json:
        sets = [_as_json(option, _export_command(option, budget, args.no_fpu)) for option in shown]
        print_json(
            projected=True,
            fitting=len(fitting),
            sets=sets,
            baselines=[*map(_baseline_as_json, today)],
            notes=notes,
        )
        return 0
    if any(option.scheme.draft for option in shown):
        notes.append(
            "A draft set is from SP 800-230, which may change. --approved leaves them out."
        )
    if len(shown) < len(fitting):
        notes.append(f"These are the best of their kinds; --all lists the {len(fitting)} that fit.")
    notes.append("Beside today's signatures, which a quantum computer breaks, the first line has:")
    notes += (_cost_of_leaving(each, shown[0]) for each in today)
    if not all(each.is_tuned for each in today):
        notes.append("An untuned build is in plain C. Tuned, it would be several times as fast.")
    others = "For another line, give its scheme and its -o. " * (len(shown) > 1)
    notes.append(f"{others}This exports the build that the first line times:")
    notes.append(_export_command(shown[0], budget, args.no_fpu))
    print(FORMATS[args.format](_table(budget, shown, notes, args.format == "csv")), end="")
    return 0


def _as_json(option: Option, export: str) -> dict[str, object]:
    return {
        "scheme": option.scheme.name,
        "draft": option.scheme.draft,
        "opt": option.opt,
        "bits": security.bits(option.scheme),
        "signatures": option.signatures,
        "mean_seconds": option.mean,
        "bound_seconds": option.time,
        "keygen_seconds": option.keygen,
        "signature_bytes": option.signature,
        "public_key_bytes": option.scheme.public_key_bytes,
        "ram_bytes": option.ram,
        "flash_bytes": option.flash,
        "export": export,
    }


def _baseline_as_json(each: Classical) -> dict[str, object]:
    return {
        "scheme": each.name,
        "opt": each.opt,
        "tuned": each.is_tuned,
        "mean_seconds": each.mean,
        "signature_bytes": each.signature,
        "public_key_bytes": each.public_key,
        "ram_bytes": each.ram,
        "flash_bytes": each.flash,
    }


def _cost_of_leaving(old: Classical, new: Option) -> str:
    build = f"-o {old.opt}" + ", untuned" * (not old.is_tuned)
    time = f"{new.mean / old.mean:.2f} times its {1e3 * old.mean:,.1f} ms"
    return (
        f"  {old.name} ({build}): {time}; signature {new.signature - old.signature:+,}, "
        f"flash {new.flash - old.flash:+,}, RAM {new.ram - old.ram:+,}."
    )


def _budget(args: argparse.Namespace) -> Budget:
    if args.cnsa2 and args.stateless:
        raise UsageError("CNSA 2.0 allows no stateless hash-based set; drop --cnsa2 or --stateless")
    part = rates.PARTS[args.core]
    top, most = part.clocks[-1], part.wait_states(part.clocks[-1])
    if args.wait_states is None and args.clock > top:
        raise UsageError(
            f"the {part.title} runs at up to {top} MHz; for another part at "
            f"{args.clock:g} MHz, give its --wait-states"
        )
    if (args.wait_states or 0) > most:
        raise UsageError(
            f"the {part.title}, whose figures these are, has no flash that slow; "
            f"give --wait-states from 0 to {most}"
        )
    limits = {name: getattr(args, f"max_{name}") for name in budgets.LIMITS}
    return Budget(
        args.signatures,
        args.image,
        args.clock,
        part.wait_states(args.clock) if args.wait_states is None else args.wait_states,
        {name: limit for name, limit in limits.items() if limit is not None},
        args.cnsa2,
        args.stateless,
        args.bits,
        args.core,
        args.approved,
    )


def _export_command(option: Option, budget: Budget, no_fpu: bool) -> str:
    flags = f"--verify-only -o {option.opt} --core {budget.core}{' --no-fpu' * no_fpu}"
    flags += " --research" * option.scheme.draft
    return f"hbsm4 export {option.scheme.name} {flags} --out hbs"


def _job(budget: Budget) -> str:
    signatures = f"{budget.signatures:,} signature{'s' * (budget.signatures != 1)}"
    return f"{signatures} on {budget.image_bytes:,} bytes at {budget.mhz:g} MHz"


def _cure(budget: Budget, option: Option) -> str:
    """The flags with which the option would fit."""
    flags = []
    for name in budget.breaches(option):
        if name == "signatures":
            flags.append(f"--signatures {_capacity(option)}")
        elif name == "time":
            flags.append(
                f"--max-time {Context(3, ROUND_CEILING).create_decimal(1e3 * option.time):f}ms"
            )
        else:
            flags.append(f"--max-{name} {getattr(option, name)}")
    return f"{' '.join(flags)}  (for {option.scheme.marked_name}, -o {option.opt})"


def _capacity(option: Option) -> str:
    return f"2^{option.signatures.bit_length() - 1}"


def _span(seconds: float) -> str:
    unit = next((name for name, length in _SPANS.items() if seconds >= 2 * length), "s")
    return f"{seconds / _SPANS[unit]:,.1f} {unit}"


def _table(budget: Budget, options: Sequence[Option], notes: Sequence[str], plain: bool) -> Table:
    """A plain table has numbers alone, for a spreadsheet."""

    def line(option: Option) -> list[Cell]:
        return [
            option.scheme.name if plain else option.scheme.marked_name,
            option.opt,
            security.bits(option.scheme),
            option.signatures if plain else _capacity(option),
            round(1e3 * option.mean, 1),
            math.ceil(1e4 * option.time) / 10,
            option.signature,
            option.scheme.public_key_bytes,
            option.ram,
            option.flash,
            round(option.keygen, 1) if plain else _span(option.keygen),
            *[option.scheme.mark] * plain,
        ]

    header = ["scheme", "-o" if not plain else "opt", "bits", "signs", "mean ms", "bound ms"]
    header += [
        "signature",
        "key",
        "RAM",
        "flash",
        "keygen s" if plain else "keygen",
        *["note"] * plain,
    ]
    return Table(f"For {_job(budget)}", header, list(map(line, options)), notes, text_columns=2)


def _notes(budget: Budget, compiler: str) -> list[str]:
    waits = f"{budget.wait_states} flash wait state{'s' * (budget.wait_states != 1)}"
    part = f"{rates.PARTS[budget.core].title} ({core_title(budget.core)})"
    return [
        f"Projected from parts measured on a simulated {part} with {waits}; {compiler}.",
        "Times include hashing the image. The mean, by which time is ranked, is over all messages.",
        "The bound is for the slowest signature possible, and is what --max-time limits.",
        "Sizes are in bytes. Keygen is on the device; a PC or an HSM is far quicker.",
    ]
