"""The flags that bench, stack and test share: which schemes, where, and how they are built."""

import argparse
import difflib
from collections.abc import Sequence
from pathlib import Path

from hbsm4 import build, catalog, platform_names, targets
from hbsm4.build import common, flags
from hbsm4.build.make import ONLY_FOR_DIRECTORIES
from hbsm4.catalog import Scheme, handwritten, hashes
from hbsm4.catalog.handwritten import Directory
from hbsm4.catalog.hashes import Hash
from hbsm4.catalog.names import find, no_match
from hbsm4.catalog.selection import swept
from hbsm4.cli import _sets, _wolfssl
from hbsm4.cli.arguments import timeout_seconds, typed, whole_number
from hbsm4.errors import UsageError
from hbsm4.measure.programs import DEFAULT_TIMEOUT_SECONDS, Rig
from hbsm4.results import spreadsheet
from hbsm4.results.row import is_like_ours
from hbsm4.targets.hardware import find_board
from hbsm4.toolchain import find_compiler, make
from hbsm4.toolchain.processors import available_processors

_MAX_JOBS = 256
_MAX_SEED = 2**32 - 2  # common/hal/shared/no_rng.c has a state for each
_MAX_LABEL_LENGTH = 100
_PLATFORM_OF_SET = {"armed": "sim-stm32l100c", "wolfssl": _wolfssl.PLATFORM}
"""The part of its publication, on which a set runs unless another platform is named."""


def add_scheme_dir(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--scheme-dir",
        action="append",
        default=[],
        type=Path,
        dest="scheme_dirs",
        metavar="DIR",
        help="a directory that follows pqm4's contract, or a folder of them",
    )


def add_schemes(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("schemes")
    group.add_argument(
        "schemes",
        nargs="*",
        metavar="SCHEME",
        help="a name, ours or a standard's; a pattern such as 'lms-*'; or a sweep such as "
        "'lms-sha256-h{8..12}-w{2,4}'",
    )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        choices=catalog.SETS,
        dest="sets",
        help="the rows of a publication; pareto is every standard set",
    )
    group.add_argument(
        "--all", action="store_true", help="every directory under crypto_sign/ and crypto_kem/"
    )
    add_scheme_dir(group)
    group.add_argument("--exclude", action="store_true", help="leave out the named schemes")


def add_hashes(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--hash", action="append", default=[], dest="hashes", metavar="NAME", help=what
    )


def chosen_hashes(args: argparse.Namespace) -> list[Hash]:
    return [hashes.hash_named(name.lower()) for name in swept(args.hashes)]


def add_board(group: argparse._ArgumentGroup) -> None:
    group.add_argument("-u", "--uart", metavar="PORT", help="a board's serial port")
    group.add_argument(
        "--flasher",
        choices=targets.FLASHER_NAMES,
        help="default: pqm4's for the board; virtual puts the simulator behind a pseudo-terminal",
    )
    group.add_argument(
        "--timeout",
        type=timeout_seconds,
        metavar="SECONDS",
        help=f"how long one operation may take; default: {DEFAULT_TIMEOUT_SECONDS} or 10^11 cycles "
        "for a hand-written scheme in the simulator, and otherwise judged from its work",
    )


def _label(text: str) -> str:
    text = text.strip()
    if not text.isprintable() or len(text) > _MAX_LABEL_LENGTH:
        raise ValueError(f"a label is one line of at most {_MAX_LABEL_LENGTH} printable characters")
    if text and spreadsheet.is_empty(text):
        raise ValueError(f"{text!r} is how spreadsheets write an empty cell; choose another label")
    return text


def add_build(group: argparse._ActionsContainer) -> None:
    builds = build.OPTIMISATIONS
    group.add_argument("-o", "--opt", choices=builds, help="default: speed")
    group.add_argument("--portable", action="store_true", help="C only, with no assembly")
    group.add_argument(
        "--common",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="link hand-written schemes with your own shared hashes: a checkout of pqm4, or a "
        "folder with files such as keccakf1600.S",
    )
    group.add_argument(
        "--no-fpu", action="store_true", help="leave the FPU off, and compile with soft float"
    )
    group.add_argument(
        "--no-fused", action="store_true", help="keep the tuned permutation, but no fused kernel"
    )
    _sets.add_tier_height(group)
    group.add_argument(
        "--cflags",
        action="append",
        default=[],
        type=typed(flags.parse),
        metavar="FLAGS",
        help="further flags for the compiler, which win over ours",
    )
    group.add_argument(
        "--seed",
        type=whole_number(0, _MAX_SEED),
        default=0,
        metavar="N",
        help="other keys, messages and random bytes; default: 0",
    )
    group.add_argument(
        "--label", type=typed(_label), default="", metavar="TEXT", help="your name for this run"
    )


def add_platform_name(group: argparse._ActionsContainer, names: Sequence[str]) -> None:
    help = f"one of {', '.join(names)}; default: {platform_names.DEFAULT}"
    group.add_argument("-p", "--platform", choices=names, metavar="PLATFORM", help=help)


def add_platform(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("platform and build")
    add_platform_name(group, targets.platforms())
    add_board(group)
    add_build(group)
    group.add_argument("-l", "--lto", action="store_true", help="link-time optimisation")
    group.add_argument(
        "--no-aio", action="store_true", help="pqm4's; sources are always compiled one by one"
    )
    group.add_argument(
        "--stream",
        action="store_true",
        help="pass messages and signatures over the serial line, with no buffer for either",
    )
    group.add_argument(
        "-j",
        "--jobs",
        type=whole_number(1, _MAX_JOBS),
        metavar="N",
        help="schemes at a time; default: one for each core",
    )
    return group


def is_default(args: argparse.Namespace) -> bool:
    return not (args.schemes or args.sets or args.all or args.exclude or args.scheme_dirs)


def is_armed(args: argparse.Namespace) -> bool:
    """That set is streamed."""
    return "armed" in args.sets


def handwritten_directories(folders: Sequence[Path]) -> tuple[list[Directory], list[Directory]]:
    """Those of --scheme-dir, and all that are known."""
    given = [*dict.fromkeys(found for folder in folders for found in handwritten.under(folder))]
    return given, [*dict.fromkeys([*handwritten.in_tree(), *given])]


def directories_named(word: str, folders: Sequence[Path]) -> list[Directory]:
    """With --scheme-dir, a hand-written directory goes before a set of the library of its name."""
    given, known = handwritten_directories(folders)
    found = handwritten.matching(word, given)
    if not found and (given or not find(word)):
        found = handwritten.matching(word, known)
    if given and not found:
        raise no_match(word, {directory.label for directory in given})
    return found


def select(
    words: Sequence[str], ours: Sequence[str], theirs: Sequence[Directory]
) -> list[build.Entry]:
    """catalog.select, with hand-written directories too."""
    chosen: list[build.Entry] = []
    for word in words:
        found = handwritten.matching(word, theirs)
        try:
            chosen += catalog.select([word], ours)
        except UsageError:
            if not found:
                _advise(word, ours, theirs)
                raise
        chosen += found
    return [*dict.fromkeys(chosen)]


def of_set(name: str) -> list[build.Entry]:
    return [*map(handwritten.ours, catalog.SETS[name])]


def _advise(word: str, ours: Sequence[str], theirs: Sequence[Directory]) -> None:
    """Where a word is most like a hand-written name, the catalog's advice would mislead."""
    names = {directory.label if "/" in word else directory.name for directory in theirs}
    if names.intersection(difflib.get_close_matches(word, [*ours, *names], n=1)):
        raise no_match(word, names) from None


def chosen_schemes(
    args: argparse.Namespace, default: Sequence[str] | None = None
) -> list[build.Entry]:
    """Sets and names add up. With --exclude, the names are taken from the sets, or from all.

    The directories of --scheme-dir take the place of all, and are all added unless one is named.
    """
    for name in sorted(_PLATFORM_OF_SET.keys() & args.sets):
        if set(args.sets) != {name} or args.all:
            raise UsageError(
                f"--set {name} is measured as in its publication, on {_PLATFORM_OF_SET[name]}, and "
                "the other sets are not; give it a run of its own"
            )
    ours = catalog.directories()
    every_given, theirs = handwritten_directories(args.scheme_dirs)
    named = select(_sets.expanded(args.schemes), ours, theirs)
    if args.exclude and not named:
        raise UsageError("--exclude leaves out the named schemes, and none is named")
    schemes = [scheme for chosen in args.sets for scheme in of_set(chosen)]
    given = _wolfssl.post_quantum(every_given) if "wolfssl" in args.sets else every_given
    if given and not args.all:
        schemes += given if args.exclude or set(every_given).isdisjoint(named) else []
    elif args.all or (args.exclude and not schemes) or (is_default(args) and default is None):
        schemes += [*catalog.select(ours, ours), *theirs]
    elif is_default(args):
        schemes += catalog.select(default or (), ours)
    schemes = [s for s in schemes if s not in named] if args.exclude else schemes + named
    if not schemes:
        raise UsageError("no scheme is left; exclude fewer")
    require_directory_for_common(args, schemes)
    return [as_built(scheme, args) for scheme in _distinct(schemes)]


def as_built(scheme: build.Entry, args: argparse.Namespace) -> build.Entry:
    return scheme if isinstance(scheme, Directory) else _sets.with_tiers(scheme, args)


def require_directory_for_common(args: argparse.Namespace, schemes: Sequence[build.Entry]) -> None:
    if args.common and all(map(build.is_ours, schemes)):
        raise UsageError(f"{ONLY_FOR_DIRECTORIES}; add --scheme-dir, or leave it out")


def title(scheme: build.Entry, config: build.Config) -> str:
    """pqm4's, with a mark where a hand-written directory would pass for one of the library's."""
    words = f"{scheme.name} - {build.implementation(scheme, config)}"
    if isinstance(scheme, Scheme) or scheme.is_baseline:
        return words
    return words + " (hand-written)" * is_like_ours(scheme.name, scheme.implementation)


def _distinct(schemes: Sequence[build.Entry]) -> list[build.Entry]:
    """No two may share their rows."""
    labelled: dict[str, build.Entry] = {}
    for scheme in schemes:
        other = labelled.setdefault(scheme.label, scheme)
        if isinstance(scheme, Directory) and isinstance(other, Directory) and other != scheme:
            raise UsageError(f"{other.path} and {scheme.path} have the same name; rename one")
    return [*labelled.values()]


def chosen_platform(args: argparse.Namespace) -> str | None:
    implied = () if args.uart or args.flasher else map(_PLATFORM_OF_SET.get, args.sets)
    return next(filter(None, (args.platform, *implied)), None)


def chosen_rig(
    args: argparse.Namespace,
    mhz: float | None = None,
    message_bytes: int = build.DEFAULT_MESSAGE_BYTES,
) -> Rig:
    target = targets.open_target(chosen_platform(args), args.uart, mhz, args.flasher, args.timeout)
    finds_room = not args.platform and target.name == platform_names.DEFAULT
    rig = Rig(target, chosen_config(args, target.board, message_bytes), finds_room)
    if args.seed and not rig.takes_seed:
        raise UsageError(
            f"{target.name} draws from a true random generator, which takes no seed; leave out "
            f"--seed, or use -p sim-{target.board}"
        )
    return rig


def chosen_config(
    args: argparse.Namespace, board: str, message_bytes: int = build.DEFAULT_MESSAGE_BYTES
) -> build.Config:
    compiler = find_compiler(getattr(args, "compiler", None))  # which only a study has
    if args.lto and not compiler.name.startswith("gcc"):
        raise UsageError("--lto needs GCC; install gcc-arm-none-eabi, or leave it out")
    if args.lto and (args.stream or is_armed(args)):
        raise UsageError("--lto hides the calls by which a stream is timed; leave it out")
    given = common.folders(args.common)
    core = find_board(board).core
    if cflags := " ".join(filter(None, args.cflags)):
        flags.check(cflags, compiler, core)
    return build.Config(
        compiler,
        board,
        args.opt or "speed",
        args.portable,
        message_bytes,
        lto=args.lto,
        common=given,
        no_fpu=args.no_fpu and make.has_fpu(core),
        no_fused=args.no_fused,
        cflags=cflags,
        seed=args.seed,
        tier_height=args.tier_height,
        label=args.label,
    )


def chosen_jobs(args: argparse.Namespace, rig: Rig) -> int:
    return (args.jobs or available_processors()) if rig.target.parallel else 1
