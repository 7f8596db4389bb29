"""The sets of draft SP 800-230, beside those of FIPS 205 that verify soonest."""

from collections.abc import Sequence

from hbsm4 import catalog
from hbsm4.catalog import security
from hbsm4.report.section import Line, Measured, Section, millions, ratio
from hbsm4.results.row import Row

_BESIDE = {name: name.removesuffix("-24") + "s" for name in catalog.SETS["draft"]}
_NOTES = (
    "NIST's draft SP 800-230 gives a key at most 2^24 signatures, and may change. Its sets sign on "
    "the host. The ratio is the cycles of FIPS 205's small set of the same hash and strength to "
    "the draft's.",
)


def section(rows: Sequence[Row]) -> Section:
    """It has no table unless one of its verifications was measured."""
    verifications = (row for row in rows if row.operation == "verify")
    ours = Measured.fittest(verifications, {*_BESIDE, *_BESIDE.values()})
    lines: list[Line] = [
        {
            "scheme": catalog.parse(name).marked_name,
            "security bits": security.bits(catalog.parse(name)),
            "signature": row.signature_bytes,
            "verify": millions(row.cycles),
            "FIPS 205's": millions(ours.figure(standard, "verify")),
            "ratio": ratio(ours.figure(standard, "verify"), row.cycles),
            "stack": row.stack_bytes,
            "flash": row.code_bytes,
        }
        for name, standard in _BESIDE.items()
        if (row := ours.rows.get((name, "verify")))
    ]
    title = "Verification of the draft sets, in millions of cycles and in bytes"
    tables = {"draft-verify": ours.table(title, lines)} if lines else {}
    return Section("draft", "SLH-DSA for few signatures", _NOTES, tables)
