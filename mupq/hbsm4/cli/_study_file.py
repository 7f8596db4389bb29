"""Reads a study's TOML file, whose configurations are the flags of bench. docs/reference/study.md
has its keys."""

import argparse
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from hbsm4 import build, catalog, paths
from hbsm4.catalog import hash_folders, hashes, names
from hbsm4.catalog.choices import Choices
from hbsm4.catalog.selection import swept
from hbsm4.cli import arguments, bench, selection
from hbsm4.errors import UsageError, suggestion
from hbsm4.measure.benchmark import DEFAULT_MESSAGES
from hbsm4.report.charts import WIDTHS
from hbsm4.report.looks import HATCHES
from hbsm4.results.row import OPERATIONS
from hbsm4.study.figures import CYCLES, FIGURES, OF_HASHES, UNITS
from hbsm4.study.plan import Baseline, Exhibit, Setting, Study

_SWITCHES = ("portable", "no_fused", "no_fpu", "lto", "stream")
_VALUES = (
    *("platform", "mhz", "opt", "cflags", "tier_height", "seed", "message_bytes"),
    *("uart", "flasher", "timeout"),
)
_SETTING = (*_SWITCHES, *_VALUES, "compiler")
_TOP = (
    *("title", "schemes", "hashes", "hash_dirs", "scheme_dirs", "messages", "baseline"),
    *("configurations", "tables", "plots"),
)
_EXHIBIT = ("caption", "schemes", "hashes", "configurations", "unit")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
_TAKEN = ("study", "macros", "results", "record")
_NO_BASELINE = "none"
_MAX_MEASUREMENTS = 1000


@contextmanager
def opened(path: Path) -> Iterator[Study]:
    """Its hashes are known until the block ends."""
    file = Choices.read(path)
    file.allow([*_TOP, *_SETTING])
    folders = {
        key: {word: path.parent / paths.expanded(word) for word in file.words(key)}
        for key in ("hash_dirs", "scheme_dirs")
    }
    with ExitStack() as stack:
        for word, folder in folders["hash_dirs"].items():
            with file.blaming("hash_dirs", word):
                stack.enter_context(hash_folders.added([folder]))
        yield _Reader(file, [*folders["scheme_dirs"].values()]).study(
            folders["hash_dirs"] | folders["scheme_dirs"]
        )


def _named(file: Choices, key: str) -> dict[str, Choices]:
    found = file.tables(key)
    for name, table in found.items():
        if not _NAME.fullmatch(name) or name == _NO_BASELINE:
            raise table.mistake(
                None,
                f"{name!r} cannot name a file or a macro; take a letter, and up to 39 more "
                "letters, "
                "digits, hyphens or underscores",
            )
    return found


def _flags(table: Choices, parser: argparse.ArgumentParser) -> dict[str, str]:
    """By their keys. A switch that is off has an empty one."""
    flags = {}
    for key, value in table.table.items():
        flag = f"--{key.replace('_', '-')}"
        if key in _SWITCHES:
            flags[key] = flag * table.get(key, bool)
        elif key in _VALUES:
            if type(value) not in (str, int, float):
                raise table.mistake(key, f'{key} must be a number, or text in "quotes"')
            flags[key] = f"{flag}={value}"
            try:
                parser.parse_args([flags[key]])
            except argparse.ArgumentError as error:
                raise table.mistake(key, f"{key}: {error.message}") from None
    return flags


class _Reader:
    def __init__(self, file: Choices, scheme_dirs: Sequence[Path]) -> None:
        self._file = file
        with file.blaming("scheme_dirs"):
            self._theirs = selection.handwritten_directories(scheme_dirs)[1]
        self._schemes = self._chosen_schemes(file, catalog.directories())
        self._hashes = self._chosen_hashes(file)
        if not self._schemes and not self._hashes:
            raise file.mistake("schemes", 'there is nothing to measure; add schemes = ["..."]')
        described = _named(file, "configurations")
        if len(described) * len(self._schemes) > _MAX_MEASUREMENTS:
            raise file.mistake(
                "schemes",
                f"a study has at most {_MAX_MEASUREMENTS:,} schemes times configurations; split it",
            )
        for table in described.values():
            table.allow(_SETTING)
        self._settings = {
            name: self._setting(name, table)
            for name, table in (described or {"default": file}).items()
        }

    def _chosen_schemes(self, table: Choices, among: Sequence[str]) -> dict[str, build.Entry]:
        chosen: dict[str, build.Entry] = {}
        for word in table.words("schemes"):
            with table.blaming("schemes", word):
                chosen |= {s.label: s for s in selection.select([word], among, self._theirs)}
        return chosen

    @staticmethod
    def _chosen_hashes(table: Choices) -> dict[str, hashes.Hash]:
        chosen: dict[str, hashes.Hash] = {}
        for word in table.words("hashes"):
            with table.blaming("hashes", word):
                chosen |= {name: hashes.hash_named(name) for name in swept([word.lower()])}
        return chosen

    def _setting(self, name: str, table: Choices) -> Setting:
        """The keys at the top of the file hold wherever a configuration lacks them."""
        parser = argparse.ArgumentParser(exit_on_error=False)
        bench.configure(parser)
        flags = [*filter(None, (_flags(self._file, parser) | _flags(table, parser)).values())]
        args = parser.parse_args([*flags, f"--label={name}"])
        for source in (self._file, table):
            if "compiler" in source.table:
                args.compiler = source.word("compiler", ("gcc", "clang"))
        with table.blaming(None):
            rig = selection.chosen_rig(args, args.mhz, args.message_bytes)
            if not rig.target.mhz:
                raise UsageError(f"{rig.target.name} counts no cycles; choose another platform")
            if args.stream and not rig.target.observes:
                raise UsageError("only the simulator can time a stream; leave out stream")
            if rig.target.source == "simulated":
                arguments.require_clock_for_ram(args.opt, args.mhz)
        built = {label: selection.as_built(each, args) for label, each in self._schemes.items()}
        return Setting(replace(rig, finds_room=False), flags, args.stream, built)

    def _baseline(self, table: Choices, otherwise: Baseline) -> Baseline:
        word = table.get("baseline", str, "")
        if word in ("", _NO_BASELINE):
            return Baseline() if word else otherwise
        on_hash = word in self._hashes or (
            word in map(names.hash_in, self._schemes) and bool(hashes.find(word))
        )
        if word in self._settings and on_hash:
            raise table.mistake("baseline", f"{word!r} is a hash too; rename the configuration")
        if word in self._settings or on_hash:
            return Baseline(hash=word) if on_hash else Baseline(configuration=word)
        scheme = word if word in self._schemes else names.our_name(word)
        if scheme not in self._schemes:
            known = [*self._settings, *self._hashes, *self._schemes]
            cure = suggestion(word, known) or "add it to the study"
            raise table.mistake(
                "baseline",
                f"{word!r} is none of the study's schemes, hashes or configurations; {cure}",
            )
        return Baseline(scheme=scheme)

    def _subjects(self, table: Choices, figures: Sequence[str]) -> list[str]:
        of_hashes = {figure in OF_HASHES for figure in figures}
        if len(of_hashes) > 1:
            raise table.mistake(None, "it has figures of schemes and of hashes; make two of it")
        key, other = ("hashes", "schemes") if True in of_hashes else ("schemes", "hashes")
        whole = self._hashes if key == "hashes" else self._schemes
        if table is self._file:
            return [*whole]
        if other in table.table:
            raise table.mistake(other, f"these are figures of {key}; leave out {other}")
        ours = [label for label in self._schemes if names.find(label)]
        chosen = self._chosen_hashes(table) or self._chosen_schemes(table, ours) or whole
        if not chosen:
            raise table.mistake(None, f"these are figures of {key}; add {key} = [...] at the top")
        for name in chosen:
            if name not in whole:
                raise table.mistake(
                    key, f"{name} is not among the study's {key}; add it at the top"
                )
        return [*chosen]

    def _exhibit(
        self, name: str, table: Choices, figures: Sequence[str], baseline: Baseline, width: str = ""
    ) -> Exhibit:
        is_own = table is not self._file
        exhibit = Exhibit(
            table.get("caption", str, name),
            self._subjects(table, figures),
            (is_own and table.words("configurations", self._settings)) or [*self._settings],
            figures,
            table.word(
                "unit", UNITS, "millions" if width and figures[-1] not in OF_HASHES else CYCLES
            ),
            baseline,
            width,
        )
        for key in exhibit.keys:
            below = baseline.of(key)
            if below and below.subject not in (*self._schemes, *self._hashes):
                blamed = table if "baseline" in table.table else self._file
                raise blamed.mistake(
                    "baseline",
                    f"{key.subject} would be divided by {below.subject}, which the study lacks; "
                    "add "
                    f'it, or give the table {name} another baseline, or "{_NO_BASELINE}"',
                )
        return exhibit

    def _table(self, name: str, table: Choices, baseline: Baseline) -> Exhibit:
        table.allow([*_EXHIBIT, "figures", "baseline"])
        figures = table.words("figures", FIGURES) or OPERATIONS
        return self._exhibit(name, table, figures, self._baseline(table, baseline))

    def _plot(self, name: str, table: Choices) -> Exhibit:
        keys = ("x", "y") if {"x", "y"} & table.table.keys() else ("figure",)
        table.allow([*_EXHIBIT, *keys, "width"])
        figures = [table.word(key, FIGURES) for key in keys]
        plot = self._exhibit(
            name, table, figures, Baseline(), table.word("width", WIDTHS, "column")
        )
        if len(plot.configurations) > len(HATCHES):
            raise table.mistake(
                "configurations", f"a plot tells {len(HATCHES)} configurations apart; name fewer"
            )
        return plot

    def study(self, folders: Mapping[str, Path]) -> Study:
        file = self._file
        baseline = self._baseline(file, Baseline())
        tables, plots, taken = _named(file, "tables"), _named(file, "plots"), {*_TAKEN}
        for name, table in (*tables.items(), *plots.items()):
            if name.lower() in taken:
                raise table.mistake(None, f"another file is named {name}; choose another name")
            taken.add(name.lower())
        made = {name: self._table(name, table, baseline) for name, table in tables.items()}
        if not tables and not plots:
            usual = {
                "cycles": OPERATIONS * bool(self._schemes),
                "hashes": (*OF_HASHES,) * bool(self._hashes),
            }
            made = {
                n: self._exhibit(n, file, figures, baseline)
                for n, figures in usual.items()
                if figures
            }
        name = re.sub(r"[^A-Za-z0-9]+", "-", file.path.stem).strip("-") or "study"
        return Study(
            name,
            file.get("title", str, name),
            "\n".join(file.lines),
            folders,
            self._hashes,
            self._settings,
            file.number("messages", range(1, bench.MAX_MESSAGES + 1), DEFAULT_MESSAGES),
            baseline,
            made,
            {name: self._plot(name, table) for name, table in plots.items()},
        )
