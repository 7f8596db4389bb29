"""Skips one instruction at a time in the simulator, and lists each skip that turns a refusal into
an acceptance. Exit code 1 means that there is one.

A SCHEME is exported, compiled, and given several bad inputs. A FILE.elf runs from reset until it
calls --function, on input that it must refuse; if it never does, that is called with no arguments.
"""

import argparse
import hashlib
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hbsm4 import catalog, export, native, paths
from hbsm4.build import flags
from hbsm4.catalog import Scheme
from hbsm4.cli import arguments
from hbsm4.errors import Error, UsageError
from hbsm4.export import kernels, trial
from hbsm4.files import read_limited, shown
from hbsm4.measure.jobs import run_jobs
from hbsm4.platform_names import core_title
from hbsm4.simulator import parts
from hbsm4.simulator.glitch import Campaign, End, Glitched, Goal
from hbsm4.simulator.listing import text_of
from hbsm4.simulator.source import Source
from hbsm4.toolchain import find_compiler
from hbsm4.toolchain.processors import available_processors

_PARTS = {"m4": "stm32f407", "m3": "stm32l100", "m0plus": "stm32g071"}
_IMAGE_BYTES = 5 * trial.BUFFER_BYTES
_MAX_LOADED_BYTES = 16 << 20
_FOR_SCHEMES = ("hardened", "stream", "opt", "core", "cflags")
_FOR_FILES = ("function", "accept", "reach", "load", "part")


def _word(text: str) -> int:
    try:
        if -(2**31) <= (number := int(text, 0)) < 2**32:
            return number % 2**32
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a word of 32 bits, such as 0 or 0x3ca5965a")


def _placed(text: str) -> tuple[Path, int]:
    name, _, address = text.rpartition("@")
    if not name:
        raise argparse.ArgumentTypeError("write FILE@ADDRESS, such as image.bin@0x08020000")
    return paths.expanded(name), _word(address)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subject", metavar="SCHEME|FILE.elf")
    add = parser.add_argument_group("a scheme").add_argument
    add("--hardened", action="store_true", help="try hbs_verify_hardened")
    add("--stream", action="store_true", help="read in pieces, as from external flash")
    add("-o", "--opt", choices=("speed", "looped", "size"), help="the export's; default: speed")
    add("--core", choices=kernels.OF_CORE, help="default: m4")
    add("--cflags", type=arguments.typed(flags.parse), metavar="FLAGS", help="such as -O2")
    add = parser.add_argument_group("an ELF file").add_argument
    add(
        "--function",
        metavar="NAME",
        help="the one whose instructions are skipped, with its callees",
    )
    add("--accept", type=_word, metavar="VALUE", help="what it returns when it accepts")
    add("--reach", metavar="PLACE", help="or the function or address that it then comes to")
    add(
        "--load",
        type=_placed,
        action="append",
        metavar="FILE@ADDRESS",
        help="put into memory first",
    )
    add("--part", choices=parts.chips(), help="default: stm32f407")
    arguments.add_threads(parser)


@dataclass(frozen=True)
class _Case:
    title: str
    image: Path
    part: str
    function: str
    goal: Goal
    good: tuple[bytes, bytes]
    bad: tuple[bytes, bytes]
    """Each is a message and a signature."""


def _changed(data: bytes) -> bytes:
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def _bad_inputs(
    scheme: Scheme, key: bytes, image: bytes, signature: bytes
) -> dict[str, tuple[bytes, bytes]]:
    foreign = native.samples(scheme, [image], b"another key").signatures[0]
    inputs = {
        "a changed image": (_changed(image), signature),
        "a changed signature": (image, _changed(signature)),
        "another key's signature": (image, foreign),
        "appended data": (image + image[: trial.BUFFER_BYTES], signature),
    }
    if export.can_be_hardened(scheme):
        end = len(key) - scheme.n * (scheme.binding.folder == "xmss")  # which has its seed last
        forged = signature[: -scheme.n] + key[end - scheme.n : end]
        inputs["a forgery that ends in the key's root"] = _changed(image), forged
    return inputs


def _campaign(case: _Case) -> Campaign:
    """A good image goes first, and leaves on the stack whatever might help a bad one."""
    with closing(Glitched(case.image, case.part)) as machine:

        def placed(message: bytes, signature: bytes) -> tuple[int, ...]:
            start = max(s.load_address + len(s.data) for s in machine.image.segments if s.data)
            start += -start % trial.BUFFER_BYTES
            machine.write(start, message + signature)
            return start, len(message), start + len(message), len(signature)

        if machine.call(trial.FUNCTION, *placed(*case.good)).result != case.goal.value:
            raise Error("the verifier refuses a valid signature")
        machine.enter(trial.FUNCTION, *placed(*case.bad))
        if not machine.run_into(case.function):
            raise UsageError(f"these flags leave no call of {case.function}; drop --cflags")
        return machine.campaign(case.goal)


def _of_scheme(args: argparse.Namespace, folder: Path) -> tuple[Path, str, dict[str, Campaign]]:
    scheme, core, opt = catalog.parse(args.subject), args.core or "m4", args.opt or "speed"
    if args.hardened and not export.can_be_hardened(scheme):
        raise UsageError(f"--hardened is for LMS, XMSS and SLH-DSA, and not {scheme.name}; drop it")
    if opt == "looped" and core != "m4":
        raise UsageError(f"-o looped needs a Cortex-M4; leave it out for --core {core}")
    compiler, message = find_compiler(), hashlib.shake_256(b"an image").digest(_IMAGE_BYTES)
    if args.cflags:
        flags.check(args.cflags, compiler, core)
    made = native.samples(scheme, [message])
    keys = (export.Key(scheme, made.public_key),)
    request = export.Request((scheme,), True, opt, keys, core=core, hardened=args.hardened)
    image = trial.image(request, compiler, args.cflags or "", args.stream, folder)
    goal, good = Goal(trial.ACCEPT * args.hardened), (message, made.signatures[0])
    inputs = _bad_inputs(scheme, made.public_key, *good)
    function = trial.VERIFIERS[args.hardened, args.stream]
    cases = [
        _Case(title, image, _PARTS[core], function, goal, good, bad)
        for title, bad in inputs.items()
    ]
    words = ["hardened" if args.hardened else "not hardened", *["streamed"] * args.stream]
    build = " ".join(filter(None, [f"{compiler.name}, -o {opt}", args.cflags]))
    print(f"{scheme.name}, {', '.join(words)}: simulated {core_title(core)}; {build}.", flush=True)
    found = {}
    for case, outcome in run_jobs(
        _campaign, cases, args.jobs or available_processors(), "Skipping"
    ):
        if isinstance(outcome, Error):
            raise outcome
        found[case.title] = outcome
    return image, _PARTS[core], {title: found[title] for title in inputs}


def _of_file(args: argparse.Namespace) -> tuple[Path, str, dict[str, Campaign]]:
    if not args.function or (args.accept is None) == (args.reach is None):
        raise UsageError("name --function, and either --accept VALUE or --reach PLACE")
    image, part = paths.expanded(args.subject), args.part or _PARTS["m4"]
    with closing(Glitched(image, part)) as machine:
        for path, address in args.load or ():
            machine.write(address, read_limited(path, _MAX_LOADED_BYTES))
        goal = Goal(args.accept)
        if args.reach:
            is_number = args.reach[0].isdigit()
            try:
                goal = Goal(
                    address=machine.address_of(_word(args.reach) if is_number else args.reach) & ~1
                )
            except argparse.ArgumentTypeError as error:
                raise UsageError(f"--reach: {error}") from None
        how = "as it is first called after a reset"
        if machine.has_vector_table:
            machine.reset()
        if not (machine.has_vector_table and machine.run_into(args.function)):
            how = "called with no arguments, since no run from reset calls it"
            machine.enter(args.function, 0, 0, 0, 0)
        print(f"{args.function} of {shown(image)}, {how}: simulated {part}.", flush=True)
        return image, part, {"its input": machine.campaign(goal)}


def _places(image: Path, part: str, campaigns: dict[str, Campaign]) -> Iterator[Sequence[str]]:
    """The lines for each instruction whose skip is enough."""
    cases: dict[int, Counter[str]] = defaultdict(Counter)
    for title, campaign in campaigns.items():
        for skip in campaign.accepting:
            cases[skip.address][title] += 1
    with closing(Glitched(image, part, "unicorn")) as machine:
        source = Source(machine.image)
        for address, titles in sorted(cases.items()):
            place, *callers = source.places(address)
            text = text_of(machine.code.unit_at(address), machine.code.step_at(address))
            yield [
                f"\n{text!r} at {address:#010x}, in {place}",
                *(f"    inlined into {caller}" for caller in callers),
                f"    accepts {'; '.join(titles)}",
            ]


def run(args: argparse.Namespace) -> int:
    is_file = args.function or args.subject.lower().endswith(".elf") or "/" in args.subject
    for name in _FOR_SCHEMES if is_file else _FOR_FILES:
        if (value := getattr(args, name)) is not None and value is not False:
            kind = "a scheme" if is_file else "an ELF file with --function"
            raise UsageError(f"--{name} is for {kind}; leave it out")
    with tempfile.TemporaryDirectory() as folder:
        image, part, campaigns = (
            _of_file(args) if is_file else _of_scheme(args, Path(folder).resolve())
        )
        for title, found in campaigns.items():
            ends = ", ".join(f"{found.ends[end]:,} {end}" for end in End)
            print(
                f"On {title}: {found.ends.total():,} skips among {found.instructions:,} "
                f"instructions: {ends}."
            )
        places = [*_places(image, part, campaigns)]
    for lines in places:
        print(*lines, sep="\n")
    count = f"any one of {len(places)} instructions" if len(places) > 1 else "this instruction"
    print(f"\nSkipping {count} makes it accept." if places else "No skip makes it accept.")
    return 1 if places else 0
