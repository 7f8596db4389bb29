"""wolfSSL's table for the STM32F439, with our figures beside it and hash-based signatures added."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from hbsm4 import results
from hbsm4.build import DEFAULT_MESSAGE_BYTES
from hbsm4.catalog.selection import natural_order
from hbsm4.catalog.wolfssl import BOARD, MHZ, SCHEMES, post_quantum_name
from hbsm4.paths import DATA
from hbsm4.platform_names import board_of
from hbsm4.report import boards, summary
from hbsm4.report.section import Section, decimal, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results import shipped
from hbsm4.results.row import ALL_OPERATIONS, STREAMED, Row
from hbsm4.text import csv_records

PUBLISHED = {(n["scheme"], n["operation"]): n for n in csv_records(DATA / "wolfssl-stm32.csv")}
_MEMORY = csv_records(DATA / "wolfssl-memory.csv")
_TODAY = {"rsa2048-pss": "RSA-2048", "ecdsa-p256": "ECDSA"}
_SHIPPED = "shipped with hbsm4"

_NOTES = (
    "wolfSSL's post, Updated Post-Quantum Benchmarks for ML-KEM and ML-DSA on STM32, times its own "
    "library on a NUCLEO-F439ZI at 168 MHz, with no hardware cryptography. Ours are at the same "
    "clock, with the part's flash wait states and its hash unit off. Each scheme has its fastest "
    "build that was measured, and a ratio is the post's time divided by ours.",
    "Not like for like: the post's times are from silicon. It builds its RSA and ECC with "
    "WOLFSSL_SP_SMALL, and its ML-DSA from small C code with no assembly. It times RSA's public "
    "and private operations, and ours are whole PSS verification and signing. It does not give the "
    "length of its DH exponent. Its memory figures come from another post, and from a Raspberry "
    "Pi 5 with 64-bit words, where they cover wolfSSL's whole test of a scheme.",
    "ML-KEM, ML-DSA and HQC are not hbsm4's: their rows are from the directories given with "
    "--scheme-dir, on hbsm4's hashes, or else are those that ship. The post has no figure for HQC.",
)
_CREDIT = (
    f"The rows that are {_SHIPPED} are of pqm4 at commit cc2c1b9, by Kannwischer, Petri, "
    "Rijneveld, Schwabe and Stoffelen and the authors whom its README credits. Its HQC is "
    "PQClean's."
)

Cases = dict[tuple[str, str], Row]
"""By scheme, as the post names it, and operation."""


def _name(row: Row) -> str | None:
    """None if it has no place in the tables."""
    if not row.is_ours:
        return post_quantum_name(row.scheme)
    return row.scheme if row.scheme in SCHEMES else None


def _is_comparable(row: Row) -> bool:
    is_there = (board_of(row.platform), row.mhz) == (BOARD, MHZ)
    is_alike = row.message_bytes == DEFAULT_MESSAGE_BYTES and row.mode != STREAMED
    return is_there and is_alike and "hash_unit" not in row.kernels and _name(row) is not None


def _builds(rows: Iterable[Row]) -> dict[str, list[list[Row]]]:
    """Of each scheme, the rows of each implementation and configuration."""
    return {
        _name(own[0]) or "": summary.grouped(own, lambda row: (row.scheme, row.configuration))
        for own in summary.grouped(filter(_is_comparable, rows), _name)
    }


def _fitness(build: list[Row]) -> tuple[int, int]:
    """A whole one goes first, and then the one that verifies or decapsulates soonest."""
    last = max(build, key=lambda row: ALL_OPERATIONS.index(row.operation))
    return len(build), -last.cycles


def section(rows: Sequence[Row]) -> Section:
    """A post-quantum scheme that was not measured has the figures that ship."""
    theirs = (replace(row, label=_SHIPPED) for row in results.load(shipped.OF_PQM4_ON_F439))
    builds = _builds(theirs) | _builds(rows)
    names = [name for name in SCHEMES if name in builds]
    names += sorted(builds.keys() - names, key=natural_order)
    fastest = {(n, row.operation): row for n in names for row in max(builds[n], key=_fitness)}
    absent = [name for name in SCHEMES if name not in builds]
    missing = (
        f"{len(absent)} of its {len(SCHEMES)} schemes are missing; 'hbsm4 bench --set wolfssl' "
        "measures them."
    )
    return Section(
        "wolfssl",
        "wolfSSL's table for the STM32F439",
        _NOTES,
        {
            "wolfssl-verifiers": _verifiers(fastest),
            "wolfssl-speed": _speed(fastest),
            "wolfssl-memory": _memory(builds),
        },
        missing=missing if absent else "",
        verdicts=["wolfssl-verifiers"] * (len(absent) < len(SCHEMES)),
    )


class _Notes:
    """The notes under a table of these rows, and the names that point to them."""

    def __init__(self, rows: Collection[Row]) -> None:
        self._numbers, settings = summary.numbered_settings(rows, "Ours: ")
        self.texts = [*summary.baseline_notes(rows), *settings]
        if any(row.label == _SHIPPED for row in rows):
            self.texts.append(_CREDIT)
        if slow := ", ".join(dict.fromkeys(map(summary.name_of, filter(boards.slow_banks, rows)))):
            self.texts.append(f"Too large for SRAM1, and so partly in slower banks: {slow}.")

    def named(self, row: Row) -> str:
        name = summary.name_of(row)
        draft = " (draft)" * (summary.mark_of(name) == "draft")
        return f"{name}{draft} [{self._numbers[summary.setting(row)]}]"


def _speed(fastest: Cases) -> Table:
    """The post's rows in its order, and then those that it lacks."""
    notes, lines = _Notes(fastest.values()), list[list[Cell]]()
    for case in dict.fromkeys([*PUBLISHED, *fastest]):
        post, row = PUBLISHED.get(case, {}), fastest.get(case)
        theirs = float(post["milliseconds"]) if post else None
        own = row.cycles_in_milliseconds if row else None
        title = f"{post['algorithm']} {post['its_operation']}" if post else None
        times = decimal(theirs, 3), decimal(own, 3), ratio(theirs, own)
        costs = (row.runs, row.stack_bytes, row.heap_bytes) if row else (None,) * 3
        lines.append([title, notes.named(row) if row else case[0], case[1], *times, *costs])
    header = ("the post's row", "scheme", "operation", "the post", "ours", "ratio")
    note = (
        "A time is the mean of so many runs, or for hash-based verification the expected one. "
        "ML-DSA's signing varies widely. LMS and XMSS make a key's first signatures. Stack and "
        "heap are ours, in bytes."
    )
    title = "Milliseconds on the STM32F439 at 168 MHz"
    return Table(title, (*header, "runs", "stack", "heap"), lines, [note, *notes.texts], 3)


def _verifiers(fastest: Cases) -> Table:
    rows = sorted((r for r in fastest.values() if r.operation == "verify"), key=lambda r: r.cycles)
    today = [getattr(fastest.get((name, "verify")), "cycles", None) for name in _TODAY]
    notes = _Notes(rows)
    lines: list[list[Cell]] = [
        [
            notes.named(row),
            decimal(row.cycles_in_milliseconds),
            *(ratio(row.cycles, cycles) for cycles in today),
            *(row.signature_bytes, row.public_key_bytes, row.code_bytes, row.stack_bytes),
        ]
        for row in rows
    ]
    header = ["scheme", "ms", *(f"times {title}'s" for title in _TODAY.values())]
    header += ["signature", "public key", "flash", "stack"]
    note = (
        f"The fastest is first. The message has {DEFAULT_MESSAGE_BYTES} bytes: a firmware image "
        "adds the time to hash it, which 'hbsm4 choose' includes. Sizes are in bytes, and flash "
        "includes the hash."
    )
    return Table("Verifying on the STM32F439 at 168 MHz", header, lines, [note, *notes.texts])


def _memory(builds: dict[str, list[list[Row]]]) -> Table:
    def deepest(build: list[Row]) -> Row:
        return max(build, key=lambda row: row.stack_bytes or 0)

    def smallest(name: str) -> list[Row]:
        known = (b for b in builds.get(name, ()) if all(row.stack_bytes for row in b))
        return min(known, key=lambda b: (-len(b), deepest(b).stack_bytes), default=[])

    chosen = {name: smallest(name) for name in (line["scheme"] for line in _MEMORY)}
    notes = _Notes([deepest(build) for build in chosen.values() if build])
    lines: list[list[Cell]] = []
    for name, build in chosen.items():
        post = (line for line in _MEMORY if line["scheme"] == name)
        theirs = [line[figure] for line in post for figure in ("stack_bytes", "heap_bytes")]
        heap = max((row.heap_bytes for row in build if row.heap_bytes is not None), default=None)
        stack = deepest(build).stack_bytes if build else None
        lines.append([notes.named(deepest(build)) if build else name, stack, heap, *theirs])
    sides = ["Cortex-M4", *dict.fromkeys(f"Pi, {line['build']}" for line in _MEMORY)]
    note = (
        "On the Cortex-M4 it is the implementation with the least stack, and the most that any "
        "one of its operations takes, without keys or messages. The Pi's figures are wolfSSL's, "
        "in its three builds."
    )
    return Table(
        "Stack and heap in bytes, beside those on a Raspberry Pi 5",
        ["scheme", *["stack", "heap"] * len(sides)],
        lines,
        [note, *notes.texts],
        groups=["", *(side for side in sides for _ in range(2))],
    )
