"""Our results beside what others have published. A further publication is one more module."""

from collections.abc import Sequence

from hbsm4.report.publications import (
    armed,
    cores,
    draft,
    further_hashes,
    lms_vs_xmss,
    peers,
    pqm4,
    standards,
    wolfssl,
)
from hbsm4.report.section import Section
from hbsm4.results.row import Row

PUBLICATIONS = (
    peers.section,
    cores.section,
    lms_vs_xmss.section,
    further_hashes.section,
    standards.section,
    draft.section,
    armed.section,
    wolfssl.section,
    pqm4.section,
)
"""Each takes all rows, and picks its own. `paper`, `report` and the docs show all with tables."""


def sections(rows: Sequence[Row]) -> list[Section]:
    made = (section(rows) for section in PUBLICATIONS)
    return [section for section in made if section.tables]
