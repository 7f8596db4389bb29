"""What a study asks for, once its file has been read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from hbsm4 import build
from hbsm4.catalog import hashes, names
from hbsm4.catalog.hashes import Hash
from hbsm4.measure.programs import Rig
from hbsm4.study.figures import OF_HASHES, Key


@dataclass(frozen=True)
class Setting:
    """One configuration."""

    rig: Rig
    flags: Sequence[str]
    """Those with which `hbsm4 bench` measures the same."""
    stream: bool
    schemes: Mapping[str, build.Entry]
    """As this configuration builds them, by their labels."""


@dataclass(frozen=True)
class Baseline:
    """At most one of the three is given."""

    scheme: str = ""
    hash: str = ""
    configuration: str = ""

    def of(self, key: Key) -> Key | None:
        """The figure that divides this one."""
        is_of_hash = key.figure in OF_HASHES
        if self.configuration:
            return key._replace(configuration=self.configuration)
        if self.hash and (is_of_hash or names.hash_in(key.subject)):
            twin = self.hash if is_of_hash else names.with_hash(key.subject, self.hash)
            return key._replace(subject=twin)
        return key._replace(subject=self.scheme) if self.scheme and not is_of_hash else None

    @property
    def words(self) -> str:
        if self.configuration:
            return f"the configuration {self.configuration}"
        return self.scheme or f"its counterpart on {hashes.hash_named(self.hash).title}"


@dataclass(frozen=True)
class Exhibit:
    """A table or a plot. A plot has one figure for bars, or two for points."""

    caption: str
    subjects: Sequence[str]
    configurations: Sequence[str]
    figures: Sequence[str]
    unit: str
    baseline: Baseline
    width: str = ""

    @property
    def keys(self) -> list[Key]:
        return [Key(*each) for each in product(self.subjects, self.configurations, self.figures)]


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    text: str
    """Of its file."""
    folders: Mapping[str, Path]
    """Those of the user's hashes and schemes, by what the file calls them."""
    hashes: Mapping[str, Hash]
    settings: Mapping[str, Setting]
    messages: int
    baseline: Baseline
    tables: Mapping[str, Exhibit]
    plots: Mapping[str, Exhibit]

    def needed(self) -> Iterator[Key]:
        for exhibit in (*self.tables.values(), *self.plots.values()):
            for key in exhibit.keys:
                yield from filter(None, (key, exhibit.baseline.of(key)))
