"""A study's tables and plots, and the macros that hold its figures."""

import re
import shlex
from collections.abc import Iterator
from itertools import product

from hbsm4.catalog import hashes
from hbsm4.platform_names import core_title
from hbsm4.report import boards, looks, summary
from hbsm4.report.charts import Bars, Chart, Panel, Point, Scatter
from hbsm4.report.section import Section, averaging
from hbsm4.report.tables import Cell, Table, escape_latex, show
from hbsm4.results.row import KEM_OPERATIONS, Row
from hbsm4.study.figures import CYCLES, FIGURES, OF_HASHES, UNITS, Key, Value
from hbsm4.study.measuring import Findings
from hbsm4.study.plan import Exhibit, Study

_SOURCES = {"simulated": "simulated", "board": "measured on a board"}


class Exhibits:
    def __init__(self, study: Study, found: Findings) -> None:
        self._study, self._found = study, found

    def section(self) -> Section:
        study = self._study
        tables = {name: self._table(name, table) for name, table in study.tables.items()}
        charts = {name: self._chart(name, plot) for name, plot in study.plots.items()}
        return Section(study.name, study.title, (), tables, charts)

    def _rows(self, exhibit: Exhibit, *subjects: str) -> list[Row]:
        cases = product(subjects or exhibit.subjects, exhibit.configurations)
        return [row for case in cases for row in self._found.rows[case]]

    def _mark(self, exhibit: Exhibit, subject: str) -> str:
        is_kem = any(row.operation in KEM_OPERATIONS[1:] for row in self._rows(exhibit, subject))
        return "KEM" if is_kem else summary.mark_of(subject)

    def _name(self, subject: str) -> str:
        return self._study.hashes[subject].title if subject in self._study.hashes else subject

    def _source(self, exhibit: Exhibit) -> str:
        targets = (self._study.settings[name].rig.target for name in exhibit.configurations)
        return " or ".join(dict.fromkeys(_SOURCES[target.source] for target in targets))

    def _notes(self, exhibit: Exhibit) -> Iterator[str]:
        """How the figures were measured."""
        places: dict[str, list[str]] = {}
        compared = filter(None, [*exhibit.configurations, exhibit.baseline.configuration])
        for name in dict.fromkeys(compared):
            setting = self._study.settings[name]
            target, compiler = setting.rig.target, setting.rig.config.compiler
            clock = f"at {target.mhz:g} MHz"
            if target.source == "simulated":
                clock = boards.simulated_clock(target.name, target.mhz or 0)
            place = (
                f"{_SOURCES[target.source].capitalize()}: {core_title(target.core)} "
                f"({target.board} {clock}), {compiler.name}"
            )
            flags = shlex.join(setting.flags)
            is_alone = len(self._study.settings) == 1
            places.setdefault(place, []).append(
                flags if is_alone else f"{name}: {flags or 'the default build'}"
            )
        yield from ("; ".join([place, *filter(None, said)]) + "." for place, said in places.items())
        yield from summary.baseline_notes(self._rows(exhibit))
        figures = [FIGURES[name] for name in exhibit.figures]
        timed = {figure.operation for figure in figures if figure.is_work}
        rows = [row for row in self._rows(exhibit) if row.operation in timed]
        groups = summary.grouped(rows, lambda row: row.message_bytes)
        yield from (note for group in groups for note in averaging(group))
        yield from summary.slow_memory(rows)
        values = [self._found.values.get(key) for key in exhibit.keys]
        if any(value and value.is_projected for value in values):
            yield summary.PROJECTED_NOTE
        if None in values:
            yield "A figure that is missing could not be measured in that configuration."
        if "security" in exhibit.figures:
            yield summary.SECURITY_NOTE

    def _ratio(self, key: Key, below: Key | None) -> Value | None:
        value = self._found.values.get(key)
        return value.over(self._found.values.get(below)) if value and below else None

    def _table(self, name: str, table: Exhibit) -> Table:
        marks = [self._mark(table, subject) for subject in table.subjects]
        rows: list[list[Cell]] = [
            [self._name(subject) + f" ({mark})" * bool(mark)]
            for subject, mark in zip(table.subjects, marks, strict=True)
        ]
        header, groups = ["hash" if table.figures[0] in OF_HASHES else "scheme"], [""]
        best: list[tuple[int, int]] = []
        units: dict[str, list[str]] = {}
        for configuration, figure in product(table.configurations, table.figures):
            keys = [Key(subject, configuration, figure) for subject in table.subjects]
            values = [self._found.values.get(key) for key in keys]
            numbers = [value.number for value in values if value]
            if len(set(numbers)) > 1:
                top = max(numbers) if figure == "security" else min(numbers)
                best += [(n, len(header)) for n, v in enumerate(values) if v and v.number == top]
            title, divisor = FIGURES[figure].title, _divisor(table, figure)
            units.setdefault(_unit(table, figure), []).append(title)
            columns = {title: [value.cell(divisor) if value else None for value in values]}
            if any(table.baseline.of(key) not in (None, key) for key in keys):
                ratios = (self._ratio(key, table.baseline.of(key)) for key in keys)
                said = "ratio" if len(table.figures) == 1 else f"{title} ratio"
                columns[said] = [ratio.cell() if ratio else None for ratio in ratios]
            for heading, cells in columns.items():
                header.append(heading)
                groups.append(configuration * (len(table.configurations) > 1))
                for row, cell in zip(rows, cells, strict=True):
                    row.append(cell)
        notes = [
            f"In {unit}" + f": {', '.join(dict.fromkeys(titles))}" * (len(units) > 1) + "."
            for unit, titles in units.items()
        ]
        if any(heading.endswith("ratio") for heading in header):
            notes.append(f"A ratio is the figure divided by that of {table.baseline.words}.")
        notes += ["The best of each column is bold."] * bool(best)
        notes += [*self._notes(table), *(n for m, n in summary.MARKS.items() if m in marks)]
        label, source = f"tab:{self._study.name}-{name}", self._source(table)
        return Table(
            table.caption, header, rows, notes, groups=groups, best=best, source=source, label=label
        )

    def _chart(self, name: str, plot: Exhibit) -> Chart:
        def number(key: Key) -> float | None:
            value = self._found.values.get(key)
            return value.number / _divisor(plot, key.figure) if value else None

        def named(subject: str) -> str:
            values = (self._found.values.get(key) for key in plot.keys if key.subject == subject)
            return "~" * any(v and v.is_projected for v in values) + self._name(subject)

        def axis(figure: str) -> str:
            source = f" ({self._source(plot)})" * FIGURES[figure].is_work
            return f"{FIGURES[figure].title}, {_unit(plot, figure)}{source}"

        look = {}
        for subject in plot.subjects:
            rows, hash_ = self._rows(plot, subject), hashes.find(subject)
            alone = ("hash", hash_.function) if hash_ else (looks.OTHER, "")
            look[subject] = (looks.family_of(rows[0]), looks.hash_of(rows[0])) if rows else alone
        research = [subject for subject in plot.subjects if summary.mark_of(subject) == "research"]
        notes = [*self._notes(plot), *[f"Research sets: {', '.join(research)}."] * bool(research)]
        caption = " ".join([plot.caption.removesuffix(".") + ".", *notes])
        label = f"fig:{self._study.name}-{name}"
        if len(plot.figures) == 1:
            series = {
                c: [number(Key(subject, c, plot.figures[0])) for subject in plot.subjects]
                for c in plot.configurations
            }
            colours = [hash_name for _, hash_name in look.values()]
            panel = Panel("", [*map(named, plot.subjects)], series, hashes=colours)
            unit = axis(plot.figures[0])
            return Bars(caption, unit, [panel], sideways=True, width=plot.width, label=label)
        points = []
        for configuration, subject in product(plot.configurations, plot.subjects):
            x, y = (number(Key(subject, configuration, figure)) for figure in plot.figures)
            if x and y:
                family, hash_name = look[subject]
                points.append(Point(named(subject), family, x, y, hash_name, configuration))
        x_label, y_label = map(axis, plot.figures)
        return Scatter(caption, x_label, y_label, points, (), points, plot.width, label)

    def macros(self) -> str:
        """One command, whose argument names a figure. An unknown one stops LaTeX."""
        study = self._study
        command = re.sub("[^A-Za-z]", "", study.name) + "Result"
        texts: dict[str, Cell] = {}
        for key, value in self._found.values.items():
            texts[str(key)] = value.cell()
            if FIGURES[key.figure].unit == CYCLES:
                texts |= {f"{key}/{unit}": value.cell(n) for unit, n in UNITS.items() if n > 1}
            baselines = {
                f"{name}/{key}": table.baseline
                for name, table in study.tables.items()
                if key in table.keys
            }
            for name, baseline in {str(key): study.baseline, **baselines}.items():
                if (below := baseline.of(key)) and (ratio := self._ratio(key, below)):
                    texts[f"{name}/ratio"] = ratio.cell()
                    if inverse := self._ratio(below, key):
                        texts[f"{name}/gain"] = inverse.cell()
        stored = rf"\csname {command}:\detokenize{{%s}}\endcsname"
        lines = [
            rf"% Written by hbsm4 study. \{command}{{SCHEME/CONFIGURATION/FIGURE}} gives a figure.",
            rf"\DeclareRobustCommand{{\{command}}}[1]{{\expandafter\ifx{stored % '#1'}\relax",
            r"  \PackageError{hbsm4}{The study has no figure \detokenize{#1}}{}%",
            rf"  \else{stored % '#1'}\fi}}",
        ]
        for name, cell in texts.items():
            text = escape_latex(show(cell)).replace(",", "{,}")
            text = text.replace(r"\textasciitilde{}", r"\ensuremath{\sim}")
            lines.append(
                rf"\expandafter\def{stored % re.sub(r'[^A-Za-z0-9_/.+-]', '-', name)}{{{text}}}"
            )
        return "\n".join(lines) + "\n"


def _divisor(exhibit: Exhibit, figure: str) -> int:
    return UNITS[exhibit.unit] if FIGURES[figure].unit == CYCLES else 1


def _unit(exhibit: Exhibit, figure: str) -> str:
    return f"{exhibit.unit} of cycles" if _divisor(exhibit, figure) > 1 else FIGURES[figure].unit
