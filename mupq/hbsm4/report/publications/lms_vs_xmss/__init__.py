"""Campos, Kohlstadt, Reith and Stöttinger, LMS vs XMSS (AFRICACRYPT 2020)."""

from collections.abc import Sequence

from hbsm4.report.publications.lms_vs_xmss import findings, published, tables
from hbsm4.report.section import Measured, Section
from hbsm4.results.row import OPERATIONS, Row

_NOTES = (
    "The published figures are from Campos, Kohlstadt, Reith and Stöttinger, LMS vs XMSS: "
    "Comparison of Stateful Hash-Based Signature Schemes on ARM Cortex-M4, AFRICACRYPT 2020. "
    "The comparison is not like for like in four ways.",
    "Hardware: the paper measured an STM32F4DISCOVERY. Unless they are labelled as a board's, our "
    "figures come from a simulation of that board with no flash wait states.",
    "Compiler: the paper used GCC 9.2.1 at -O3.",
    "Messages: the paper verifies a single signature, which is not a typical one. Its Table 5 "
    "implies 791 hash calls for LMS and 951 for HSS, where a random message takes about 520 for "
    "each level. Our figures are means, so compare the cycles per hash call too.",
    "Traversal: the paper's signer rebuilds its trees for every signature. Ours keeps tree nodes "
    "in the secret key, so the key's size stands beside each signing figure.",
    "These are research sets, which no standard defines: those with Gimli or Keccak-p[800], the "
    "simple and simplepre variants, XMSS with h5, and XMSS^MT with h10-d2. They are not known to "
    "interoperate with the authors' code.",
    tables.RATIO,
    tables.SECRET_KEY,
)


def section(rows: Sequence[Row]) -> Section:
    ours = Measured.fittest(rows, published.ROWS)
    return Section(
        name="lms-vs-xmss",
        title="LMS vs XMSS (2020)",
        notes=_NOTES,
        tables={
            "margins": findings.margins(ours),
            "lms-against-xmss": findings.gap(ours),
            "best-hash": findings.best_hash(ours),
            **tables.tables(ours),
        },
        charts={
            f"{operation}-by-hash": findings.chart(ours, operation) for operation in OPERATIONS
        },
        missing=ours.missing(list(published.ROWS), "paper"),
        verdicts=["margins"],
    )
