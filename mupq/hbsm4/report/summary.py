"""The tables of a set of results: one of each kind for each configuration."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from hbsm4.build import common, flags
from hbsm4.catalog import hashes, names
from hbsm4.catalog.baselines import BASELINES
from hbsm4.platform_names import core_title, is_simulated
from hbsm4.report import boards
from hbsm4.report.tables import Cell, Table, show
from hbsm4.results.row import (
    DIRECTORY,
    FPU_OFF,
    KEM_OPERATIONS,
    LIBRARY,
    NO_KERNELS,
    OPERATIONS,
    WITH_LINE,
    Row,
)

_SOURCES = {
    "simulated": "Simulated",
    "board": "Measured on a board",
    "instructions": "Instructions counted by QEMU, not cycles",
    "projected": "Projected",
}
PROJECTED_FIGURES = ("cycles_mean", "cycles_median", "cycles_max", "milliseconds", "hash_calls")
PROJECTED_NOTE = "~ Projected from measured leaves and nodes: the tree is too tall to build."
_EXPECTED_NOTE = "Expected is the mean over all possible messages. Use it to compare schemes."
_NO_SPREAD_NOTE = "A single call or a projection has no standard deviation."
_HEAP_NOTE = "Heap is the most bytes that one call had allocated and not yet freed."
_UNKNOWN = "not recorded"
_ORIGINS = {LIBRARY: "the library", DIRECTORY: "a hand-written directory"}
_SIGNER_CODE_NOTE = (
    "The library's keygen and sign each link the other and the verifier, so do not add the columns."
)
SECURITY_NOTE = (
    "Security is computed from the parameters, against a classical attacker who has seen all of a "
    "key's signatures. A quantum attacker faces about half as many bits."
)
FIXED_SEED_NOTE = "This part has no random generator: its keys came from a fixed seed."
MARKS = {
    "research": "(research) No standard defines this set.",
    "draft": "(draft) The set is from NIST's draft SP 800-230, which may change.",
    "baseline": "(baseline) A classical scheme, for comparison.",
    "KEM": "(KEM) The sign columns show encapsulation, the verify columns decapsulation, and the "
    "signature column the ciphertext.",
}
_COLUMN_OF = dict(zip(KEM_OPERATIONS, OPERATIONS, strict=True))


class Column(NamedTuple):
    title: str
    figure: str
    operation: str | None = None
    """None: any of the scheme's rows has the figure."""


def _each(title: str, figure: str) -> list[Column]:
    return [Column(f"{name} {title}".strip(), figure, name) for name in OPERATIONS]


_SIZES = [
    Column("public key", "public_key_bytes"),
    Column("secret key", "secret_key_bytes"),
    Column("signature", "signature_bytes"),
]
KINDS: dict[str, tuple[str, list[Column]]] = {
    "speed": (
        "Cycles",
        [
            Column("keygen", "cycles_mean", "keygen"),
            Column("sign mean", "cycles_mean", "sign"),
            Column("sign max", "cycles_max", "sign"),
            Column("verify mean", "cycles_mean", "verify"),
            Column("verify max", "cycles_max", "verify"),
            Column("verify expected", "cycles_expected", "verify"),
        ],
    ),
    "spread": (
        "Median and standard deviation of the cycles",
        [
            Column(f"{name} {title}", f"cycles_{title}", name)
            for name in OPERATIONS
            for title in ("median", "stdev")
        ],
    ),
    "time": (
        "Mean milliseconds",
        [*_each("", "milliseconds"), Column("verify expected", "milliseconds_expected", "verify")],
    ),
    "memory": (
        "Stack and sizes in bytes",
        [*_each("stack", "stack_bytes"), *_each("heap", "heap_bytes"), *_SIZES],
    ),
    "security": (
        "Security by the generic bounds",
        [Column("classical bits", "security_bits"), Column("at signatures", "rated_signatures")],
    ),
    "code": (
        "Code and static data in bytes",
        [*_each("code", "code_bytes"), *_each("static", "static_bytes")],
    ),
    "hashing": (
        "Hash calls, and their share of the cycles",
        [*_each("calls", "hash_calls"), *_each("%", "hashing_percent")],
    ),
}

Operations = Mapping[str, Row]
"""The rows of one line of a table, by the operation under which each stands."""


def grouped(rows: Iterable[Row], key: Callable[[Row], Hashable]) -> list[list[Row]]:
    """The groups, and the rows in each, keep their order."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def tables(rows: Iterable[Row], kinds: Iterable[str] = KINDS) -> list[Table]:
    """Schemes keep the order of the rows. A table with no figure is left out."""
    made = [
        _table(kind, lines) for lines in map(lines_of, grouped(rows, setting)) for kind in kinds
    ]
    return [table for table in made if table]


def lines_of(rows: Iterable[Row]) -> list[Operations]:
    """One for each scheme and setting, and a further one for a row whose place in it is taken."""
    schemes: dict[object, list[dict[str, Row]]] = defaultdict(list)
    for row in rows:
        lines = schemes[row.scheme, row.implementation, row.is_ours, setting(row)]
        column = _COLUMN_OF.get(row.operation, row.operation)
        line = next((line for line in lines if column not in line), None)
        if line is None:
            lines.append(line := {})
        line[column] = row
    return [line for lines in schemes.values() for line in lines]


def is_portable(row: Row) -> bool:
    """Whether it was built with --portable. A directory may merely have that name."""
    return (
        row.implementation == "portable"
        if row.is_ours
        else row.implementation.endswith("+portable")
    )


def setting(row: Row) -> Hashable:
    """What the rows of one table or plot share. Hand-written directories stand beside ours."""
    return row.configuration._replace(
        platform=row.place, implementation="", origin=""
    ), is_portable(row)


def name_of(row: Row) -> str:
    return row.scheme if row.is_ours else f"{row.scheme}/{row.implementation}"


def is_on_users_hash(name: str) -> bool:
    """Whether it has the form of our names, with a hash that hbsm4 does not bring."""
    hash_ = names.hash_in(name) if "/" not in name else ""
    found = hashes.find(hash_)
    return found.is_users if found else bool(hash_) and not names.find(name)


def mark_of(name: str) -> str:
    """One of the marks, or nothing, which is also what a name from elsewhere gets."""
    scheme = names.find(name)
    if scheme is None:
        return "baseline" if name in BASELINES else "research" * is_on_users_hash(name)
    return scheme.mark or "baseline" * scheme.baseline


def _cell(operations: Operations, column: Column) -> Cell:
    row = operations.get(column.operation or next(iter(operations)))
    value: Cell = getattr(row, column.figure, None)
    if row and value is not None and _is_projected(row, column):
        return f"~{show(value)}"
    return value


def _is_projected(row: Row, column: Column) -> bool:
    return row.source == "projected" and column.figure in PROJECTED_FIGURES


def _mark(line: Operations) -> str:
    rows = list(line.values())
    return mark_of(name_of(rows[0])) if all(row.operation in OPERATIONS for row in rows) else "KEM"


def _said_of(line: Operations, fact: str) -> str:
    """The value that its rows share, or else that of each operation."""
    operations = defaultdict(list)
    for row in line.values():
        operations[getattr(row, fact) or _UNKNOWN].append(row.operation)
    if len(operations) == 1:
        return str(next(iter(operations)))
    between = ". " if fact == "memory" else "; "  # its cells have semicolons of their own
    return between.join(f"{' and '.join(each)}: {value}" for value, each in operations.items())


def _flavours(rows: Iterable[Row]) -> list[str]:
    return sorted({kernel.partition("/")[0] for row in rows for kernel in row.kernels.split()})


def _differing(lines: Sequence[Operations]) -> tuple[dict[str, list[str]], list[str]]:
    """A column for each fact in which the rows differ, and the notes that name the kernels.

    Rows of another core or mode have a table of their own, and its first note says which.
    """
    rows = [row for line in lines for row in line.values()]
    columns = {
        fact: [_said_of(line, fact) for line in lines]
        for fact in ("origin", "kernels")
        if len({getattr(row, fact) for row in rows}) > 1
    }
    if len({row.memory for row in rows if row.memory}) > 1:
        columns["memory"] = [_said_of(line, "memory") for line in lines]
    if "kernels" not in columns:
        shared = rows[0].kernels
        return columns, [] if shared in ("", NO_KERNELS) else [f"Kernels: {shared}."]
    numbers: dict[str, int] = {}
    for place, (line, kernels) in enumerate(zip(lines, columns["kernels"], strict=True)):
        if kernels not in (NO_KERNELS, _UNKNOWN):
            number = numbers.setdefault(kernels, len(numbers) + 1)
            columns["kernels"][place] = f"{'+'.join(_flavours(line.values()))} [{number}]"
    return columns, [f"[{number}] {kernels}." for kernels, number in numbers.items()]


def _table(kind: str, lines: Sequence[Operations]) -> Table | None:
    title, columns = KINDS[kind]
    rows = [row for line in lines for row in line.values()]
    if kind == "speed" and rows[0].mhz is None:
        title = "Instructions"
    if kind == "spread" and rows[0].mhz is None:
        title = title.replace("cycles", "instructions")
    if kind == "spread" and all(row.cycles_stdev is None for row in rows):
        return None
    if not any(row.heap_bytes for row in rows):
        columns = [column for column in columns if column.figure != "heap_bytes"]
    columns = [c for c in columns if any(_cell(line, c) is not None for line in lines)]
    if not columns:
        return None
    marks = [_mark(line) for line in lines]
    facts, legend = ({}, []) if kind == "security" else _differing(lines)
    body = [
        [
            name_of(next(iter(line.values()))) + f" ({mark})" * bool(mark),
            *(_cell(line, column) for column in columns),
            *said,
        ]
        for line, mark, *said in zip(lines, marks, *facts.values(), strict=True)
    ]
    notes = [SECURITY_NOTE if kind == "security" else provenance(rows)]
    if kind in ("speed", "time"):
        notes += slow_memory(rows)
    if kind != "security" and any(row.has_fixed_seed for row in rows):
        notes.append(FIXED_SEED_NOTE)
    if kind in ("speed", "time"):
        notes += averaging(rows)
    if any(column.figure.endswith("_expected") for column in columns):
        notes.append(_EXPECTED_NOTE)
    if kind == "spread" and any(row.cycles_stdev is None for row in rows):
        notes.append(_NO_SPREAD_NOTE)
    if any(column.figure == "heap_bytes" for column in columns):
        notes.append(_HEAP_NOTE)
    if kind == "code" and any(
        row.operation != "verify" and row.is_ours and row.scheme not in BASELINES for row in rows
    ):
        notes.append(_SIGNER_CODE_NOTE)
    if any(_is_projected(row, column) for row in rows for column in columns):
        notes.append(PROJECTED_NOTE)
    notes += [note for mark, note in MARKS.items() if mark in marks]
    notes += baseline_notes(rows)
    header = ["scheme", *(column.title for column in columns), *facts]
    return Table(title, header, body, notes, legend=legend)


def _is_simulated(row: Row) -> bool:
    """Only its platform tells where a projected row ran."""
    if row.source == "projected":
        return is_simulated(row.platform)
    return row.source == "simulated"


def provenance(rows: Sequence[Row]) -> str:
    row = next((row for row in rows if row.source != "projected"), rows[0])
    simulated = _is_simulated(row)
    source = _SOURCES["simulated" if simulated else row.source]
    clock = f" at {row.mhz:g} MHz" if row.mhz else ""
    if simulated and row.mhz:
        clock = f" {boards.simulated_clock(row.platform, row.mhz)}"
    if row.platform.endswith(WITH_LINE):
        clock += " with no wait states, and the time of a line at 921,600 baud"
    core = core_title(row.core) if row.core else f"core {_UNKNOWN}"
    core += " with its FPU off" * (row.fpu == FPU_OFF)
    build = ", ".join([row.compiler, f"-o {row.opt}", _code(rows)])
    if row.common:
        build += f", with the hashes of {row.common}"
    build += flags.said(row.cflags, row.seed or 0, row.label)
    return f"{source} ({row.platform}{clock}); {core}, {_mode(rows)}; {build}; {_origin(rows)}."


def numbered_settings(rows: Iterable[Row], lead: str = "") -> tuple[dict[Hashable, int], list[str]]:
    """For a table that mixes settings: the number of each, and the notes that say what they are."""
    groups = dict(enumerate(grouped(rows, setting), 1))
    notes = [f"[{number}] {lead}{provenance(group)}" for number, group in groups.items()]
    return {setting(group[0]): number for number, group in groups.items()}, notes


def baseline_notes(rows: Iterable[Row]) -> list[str]:
    own = (BASELINES.get(row.scheme) for row in rows if row.is_ours)
    return [*dict.fromkeys(baseline.note for baseline in own if baseline)]


def slow_memory(rows: Sequence[Row]) -> list[str]:
    """A note, if a slow bank has added to some of these cycles."""
    slow = sorted({bank for row in rows for bank in boards.slow_banks(row)})
    if not slow:
        return []
    cells = {row.memory for row in rows if row.memory}
    shared = f"Memory: {cells.pop()}. " if len(cells) == 1 else ""
    return [f"{shared}Loads and stores take longer in {' and '.join(slow)}."]


def _mode(rows: Sequence[Row]) -> str:
    known = [row.mode for row in rows if row.mode]
    if len(known) == len(rows):
        return " and ".join(sorted(set(known)))
    if not known:
        return f"mode {_UNKNOWN}"
    return f"{known[0]} where the mode was recorded"


def _code(rows: Sequence[Row]) -> str:
    """The flavours of the kernels that were really linked, whatever the implementation's name."""
    if is_portable(rows[0]):
        return "portable C" if all(row.is_ours for row in rows) else "hbsm4's hashes in portable C"
    flavours = _flavours(rows)
    tuned = [flavour for flavour in flavours if flavour not in (NO_KERNELS, common.NAME)]
    parts = [f"{' and '.join(tuned)} kernels"] if tuned else []
    if NO_KERNELS in flavours:  # a directory may have assembly of its own
        is_plain = all(row.is_ours for row in rows if row.kernels == NO_KERNELS)
        parts.append("plain C" if is_plain else "no kernel of hbsm4")
    if not all(row.kernels for row in rows):
        parts.append(f"kernels {_UNKNOWN}")
    return " or ".join(parts) or "no kernel of hbsm4"


def _origin(rows: Sequence[Row]) -> str:
    origins = {row.origin for row in rows}
    said = [f"from {words}" for origin, words in _ORIGINS.items() if origin in origins]
    return " or ".join(said + [f"origin {_UNKNOWN}"] * ("" in origins))


def averaging(rows: Sequence[Row]) -> list[str]:
    runs = sorted({row.runs for row in rows if row.operation != "keygen"})
    if not runs:
        return []
    count = f"{runs[0]:,}" if len(runs) == 1 else f"{runs[0]:,} to {runs[-1]:,}"
    noun = "message" if runs == [1] else "messages"
    return [f"Means are over {count} {noun} of {rows[0].message_bytes:,} bytes."]
