"""A row of results.csv: the figures of one operation, and what they were measured on."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hbsm4.catalog import names, security
from hbsm4.catalog.baselines import BASELINES
from hbsm4.catalog.selection import natural_order
from hbsm4.platform_names import canonical

OPERATIONS = ("keygen", "sign", "verify")
KEM_OPERATIONS = ("keygen", "encaps", "decaps")
ALL_OPERATIONS = tuple(dict.fromkeys(OPERATIONS + KEM_OPERATIONS))
SOURCES = ("simulated", "board", "instructions", "projected")
MODES = BUFFERED, STREAMED = ("buffered", "streamed")
ORIGINS = LIBRARY, DIRECTORY = ("library", "directory")
FPU_STATES = FPU_ON, FPU_OFF, NO_FPU = ("on", "off", "absent")
LIBRARY_IMPLEMENTATIONS = ("m4", "portable")
NO_KERNELS = "none"
WITH_LINE = "+uart"
"""Ends the platform of a row that includes the serial line's time, and an image's sizes."""
FIXED_SEED = {"rng": "none: fixed seed"}
"""The extra cell of a row from a part with no random generator."""


def is_like_ours(scheme: str, implementation: str) -> bool:
    """Whether these names are also those of one of the library's implementations."""
    is_known = scheme in BASELINES or names.find(scheme) is not None
    return implementation in LIBRARY_IMPLEMENTATIONS and is_known


def milliseconds_of(cycles: int | None, mhz: float | None) -> float | None:
    return round(cycles / mhz / 1000, 3) if cycles is not None and mhz else None


def memory_cell(stack: Sequence[str], data: Sequence[str]) -> str:
    """From the names of the banks that held each, such as "stack SRAM1+SRAM2; data SRAM1"."""
    return f"stack {'+'.join(stack)}; data {'+'.join(data)}" if stack and data else ""


def banks_in(memory: str) -> set[str]:
    return set(re.findall(r"(?<=[ +])\w+", memory.replace("; ", ";")))


class Configuration(NamedTuple):
    """How a row was measured. A row with no recorded mode stands with the buffered ones."""

    platform: str
    compiler: str
    opt: str
    implementation: str
    mhz: float
    message_bytes: int
    core: str
    fpu: str
    mode: str
    origin: str
    common: str
    cflags: str
    seed: int
    label: str


@dataclass(frozen=True, kw_only=True)
class Row:
    """docs/reference/results-file.md defines the columns. None is a figure that was not
    measured."""

    scheme: str
    implementation: str
    operation: str
    runs: int
    cycles_mean: int
    cycles_min: int
    cycles_max: int
    stack_bytes: int | None
    static_bytes: int | None
    code_bytes: int | None
    hash_calls: int | None
    hashing_percent: float | None
    public_key_bytes: int
    secret_key_bytes: int
    signature_bytes: int
    message_bytes: int
    source: str
    mhz: float | None
    milliseconds: float | None
    platform: str
    compiler: str
    opt: str
    version: str
    core: str = ""
    """This and the texts below are empty where they were not recorded."""
    fpu: str = ""
    """One of FPU_STATES. Only a row with --no-fpu stands apart from those that record none."""
    mode: str = ""
    origin: str = ""
    kernels: str = ""
    """Each as flavour/stem, with spaces between them, or NO_KERNELS."""
    memory: str = ""
    """As memory_cell writes it."""
    common: str = ""
    """The folders of --common. Empty for a row on our own hashes."""
    cycles_expected: int | None = None
    cycles_median: int | None = None
    cycles_stdev: int | None = None
    heap_bytes: int | None = None
    cflags: str = ""
    seed: int | None = None
    """None for a real generator, and in older files. It stands with the default, which is 0."""
    label: str = ""
    image_sha256: str = ""
    samples: Sequence[int] = field(default=(), compare=False, repr=False)
    """The cycles of each call, for samples.csv. A row that was read from a file has none."""
    extra: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Cells of further columns: FIXED_SEED, and those that the user has added."""

    @cached_property
    def configuration(self) -> Configuration:
        return Configuration(
            self.platform,
            self.compiler,
            self.opt,
            self.implementation,
            self.mhz or 0,
            self.message_bytes,
            self.core,
            FPU_OFF if self.fpu == FPU_OFF else FPU_ON,
            self.mode or BUFFERED,
            LIBRARY if self.is_ours else DIRECTORY,
            self.common,
            self.cflags,
            self.seed or 0,
            self.label,
        )

    @property
    def key(self) -> tuple[str, str, Configuration]:
        """A new row replaces the one with the same key."""
        return (self.scheme, self.operation, self.configuration)

    @property
    def place(self) -> str:
        """The platform, by one name where it has two."""
        plain = self.platform.removesuffix(WITH_LINE)
        return canonical(plain) + self.platform.removeprefix(plain)

    @property
    def cycles(self) -> int:
        """The count to rank by: unlike a mean, the expected one does not vary with the messages."""
        return self.cycles_mean if self.cycles_expected is None else self.cycles_expected

    @property
    def cycles_in_milliseconds(self) -> float | None:
        """The time of that count."""
        return self.milliseconds if self.cycles_expected is None else self.milliseconds_expected

    @property
    def milliseconds_expected(self) -> float | None:
        return milliseconds_of(self.cycles_expected, self.mhz)

    @property
    def is_ours(self) -> bool:
        """Whether it measures the library, and not a hand-written directory of any name.

        With no recorded origin, it must have the name and all three sizes of one of our sets.
        """
        if self.origin == DIRECTORY or self.implementation not in LIBRARY_IMPLEMENTATIONS:
            return False
        if self.origin == LIBRARY:
            return True
        scheme = names.find(self.scheme)
        return scheme is not None and all(
            getattr(self, size) == getattr(scheme, size)
            for size in ("public_key_bytes", "secret_key_bytes", "signature_bytes")
        )

    @property
    def security_bits(self) -> int | None:
        """Of one of the library's sets, at its number of signatures; or of a baseline."""
        if self.is_ours and self.scheme in BASELINES:
            return BASELINES[self.scheme].strength
        scheme = names.find(self.scheme) if self.is_ours else None
        return security.bits(scheme) if scheme else None

    @property
    def rated_signatures(self) -> str | None:
        scheme = names.find(self.scheme) if self.is_ours else None
        return security.rated_signatures(scheme) if scheme else None

    @property
    def has_fixed_seed(self) -> bool:
        return FIXED_SEED.items() <= self.extra.items()


TYPES = {column.name: column.type for column in dataclasses.fields(Row) if column.compare}
COLUMNS = tuple(TYPES)
REQUIRED_COLUMNS = COLUMNS[: COLUMNS.index("core")]
"""Those that every results file has."""
OPTIONAL_COLUMNS = COLUMNS[len(REQUIRED_COLUMNS) :]


def order(row: Row) -> tuple[object, ...]:
    return (row.configuration, natural_order(row.scheme), ALL_OPERATIONS.index(row.operation))
