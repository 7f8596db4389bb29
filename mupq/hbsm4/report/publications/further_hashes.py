"""The question of LMS vs XMSS, asked of hashes that it did not have: Ascon, and a user's own."""

from collections.abc import Sequence

from hbsm4.catalog import hashes, names
from hbsm4.report import summary
from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import Line, Measured, Section, ratio
from hbsm4.report.tables import Table
from hbsm4.results.row import OPERATIONS, Row

_NOTES = (
    "These are research sets on hashes that no publication here has measured. A ratio is the "
    "cycles "
    "divided by those of the same set on SHA-256, where the same configuration has that.",
)


def _is_further(row: Row) -> bool:
    name = names.hash_in(row.scheme)
    is_folder = name in hashes.folders() or summary.is_on_users_hash(row.scheme)
    return row.is_ours and is_folder and name not in published.HASHES


def section(rows: Sequence[Row]) -> Section:
    """A table for each configuration that has such a row."""
    tables: dict[str, Table] = {}
    for group in summary.grouped((row for row in rows if row.is_ours), summary.setting):
        ours = Measured(group)
        lines: dict[str, Line] = {}
        for name in dict.fromkeys(row.scheme for row in group if _is_further(row)):
            line = lines.setdefault(name, {"scheme": f"{name} (research)"})
            for op in OPERATIONS:
                own, usual = (
                    ours.figure(each, op) for each in (name, names.with_hash(name, "sha256"))
                )
                is_projected = own and ours.rows[name, op].source == "projected"
                line |= {op: f"~{own:,}" if is_projected else own, f"{op} ratio": ratio(own, usual)}
            line["verify stack"] = ours.figure(name, "verify", "stack_bytes")
            line["verify flash"] = ours.figure(name, "verify", "code_bytes")
        if lines:
            shown = ours.only((name, op) for name in lines for op in OPERATIONS)
            projected = any(row.source == "projected" for row in shown.rows.values())
            unit = "Cycles" if group[0].mhz else "Instructions"
            suffix = f"-{len(tables) + 1}" if tables else ""
            tables[f"further-hashes{suffix}"] = shown.table(
                f"{unit} and bytes with further hashes",
                lines.values(),
                *[summary.PROJECTED_NOTE] * projected,
            )
    return Section("hashes", "Further hashes", _NOTES, tables)
