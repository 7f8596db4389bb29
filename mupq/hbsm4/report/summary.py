"""The tables of a set of results: one of each kind for each configuration."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from hbsm4 import catalog, rates
from hbsm4.errors import UsageError
from hbsm4.report.tables import Cell, Table, show
from hbsm4.results import KEM_OPERATIONS, OPERATIONS, WITH_LINE, Row

_SOURCES = {
    "simulated": "Simulated",
    "board": "Measured on a board",
    "instructions": "Instructions counted by QEMU, not cycles",
    "projected": "Projected",
}
_PROJECTED_FIGURES = ("cycles_mean", "cycles_max", "milliseconds", "hash_calls")
_PROJECTED_NOTE = "~ Projected from measured leaves and nodes: the tree is too tall to build."
_SIGNER_CODE_NOTE = "hbsm4's keygen and sign each link the other, and the verifier too."
WAIT_STATES_NOTE = "with flash wait states, a model not checked against silicon"
FIXED_SEED_NOTE = "This part has no random generator: its keys came from a fixed seed."
_MARKS = {
    "research": "(research) No standard defines this set.",
    "baseline": "(baseline) A classical scheme, for comparison.",
    "KEM": "(KEM) Encapsulation stands under sign, decapsulation under verify, and the "
    "ciphertext under signature.",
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
        ],
    ),
    "time": ("Mean milliseconds", _each("", "milliseconds")),
    "memory": ("Stack and sizes in bytes", [*_each("stack", "stack_bytes"), *_SIZES]),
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


def has_wait_states(row: Row) -> bool:
    return (row.mhz or 0) > rates.MHZ_PER_WAIT_STATE and not row.platform.endswith(WITH_LINE)


def tables(rows: Iterable[Row], kinds: Iterable[str] = KINDS) -> list[Table]:
    """Schemes keep the order of the rows. A table with no figure is left out."""
    configurations: dict[object, dict[str, dict[str, Row]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        column = _COLUMN_OF.get(row.operation, row.operation)
        configurations[setting(row)][name_of(row)][column] = row
    made = [_table(kind, schemes) for schemes in configurations.values() for kind in kinds]
    return [table for table in made if len(table.header) > 1]


def _kernels(row: Row) -> str:
    """A hand-written implementation stands beside ours that have the same hashes."""
    return "portable" if row.implementation.endswith("portable") else "m4"


def setting(row: Row) -> object:
    """What the rows of one table or plot share."""
    return replace(row, implementation=_kernels(row)).configuration


def _is_ours(row: Row) -> bool:
    return row.implementation == _kernels(row)


def name_of(row: Row) -> str:
    return row.scheme if _is_ours(row) else f"{row.scheme}/{row.implementation}"


def mark_of(name: str) -> str:
    """One of the marks, or nothing, which is also what a name from elsewhere gets."""
    try:
        scheme = catalog.parse(name)
    except UsageError:
        return ""
    return "research" if scheme.research else "baseline" if scheme.baseline else ""


def _cell(operations: Operations, column: Column) -> Cell:
    row = operations.get(column.operation or next(iter(operations)))
    value: Cell = getattr(row, column.figure, None)
    if row and value is not None and _is_projected(row, column):
        return f"~{show(value)}"
    return value


def _is_projected(row: Row, column: Column) -> bool:
    return row.source == "projected" and column.figure in _PROJECTED_FIGURES


def _table(kind: str, schemes: Mapping[str, Operations]) -> Table:
    title, columns = KINDS[kind]
    rows = [row for operations in schemes.values() for row in operations.values()]
    if kind == "speed" and rows[0].mhz is None:
        title = "Instructions"
    columns = [c for c in columns if any(_cell(o, c) is not None for o in schemes.values())]
    marks = {
        name: mark_of(name) if all(row.operation in OPERATIONS for row in each.values()) else "KEM"
        for name, each in schemes.items()
    }
    body = [
        [f"{name} ({marks[name]})" if marks[name] else name, *(_cell(each, c) for c in columns)]
        for name, each in schemes.items()
    ]
    notes = [provenance(rows)]
    if any(row.has_fixed_seed for row in rows):
        notes.append(FIXED_SEED_NOTE)
    if kind in ("speed", "time"):
        notes += averaging(rows)
    if kind == "code" and any(row.operation != "verify" and _is_ours(row) for row in rows):
        notes.append(_SIGNER_CODE_NOTE)
    if any(_is_projected(row, column) for row in rows for column in columns):
        notes.append(_PROJECTED_NOTE)
    notes += [note for mark, note in _MARKS.items() if mark in marks.values()]
    return Table(title, ["scheme", *(column.title for column in columns)], body, notes)


def _is_simulated(row: Row) -> bool:
    """Only its platform tells where a projected row ran."""
    if row.source == "projected":
        return row.platform == "sim" or row.platform.startswith("sim-")
    return row.source == "simulated"


def provenance(rows: Sequence[Row]) -> str:
    row = next((row for row in rows if row.source != "projected"), rows[0])
    simulated = _is_simulated(row)
    source = _SOURCES["simulated" if simulated else row.source]
    clock = f" at {row.mhz:g} MHz" if row.mhz else ""
    if simulated and has_wait_states(row):
        clock += f" {WAIT_STATES_NOTE}"
    if row.platform.endswith(WITH_LINE):
        clock += " with no wait states, and the time of a line at 921,600 baud"
    code = "portable C" if _kernels(row) == "portable" else "m4"
    return f"{source} ({row.platform}{clock}); {row.compiler}, -o {row.opt}, {code}."


def averaging(rows: Sequence[Row]) -> list[str]:
    runs = sorted({row.runs for row in rows if row.operation != "keygen"})
    if not runs:
        return []
    count = f"{runs[0]:,}" if len(runs) == 1 else f"{runs[0]:,} to {runs[-1]:,}"
    noun = "message" if runs == [1] else "messages"
    return [f"Means are over {count} {noun} of {rows[0].message_bytes:,} bytes."]
