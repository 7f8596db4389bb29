"""Stateful Hash-Based Signature (SHBS) Benchmark Data for XMSS and LMS: its sets, on the M4."""

from collections.abc import Sequence

from hbsm4 import catalog
from hbsm4.report.publications import peers
from hbsm4.report.section import Measured, Section, millions, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results import shipped
from hbsm4.results.row import Row

PUBLISHED = {record["scheme"]: record for record in shipped.records("shbs-benchmark-data")}
_BASELINE = "ecdsa-p256"
_KIB = 1024
_PARTS = {
    "xmss": ("XMSS and XMSS^MT", ("xmss", "xmssmt")),
    "lms": ("LMS and HSS", ("lms", "hss")),
    "stateless": ("ECDSA and SLH-DSA", ("ecdsa", "slhdsa")),
}
_NOTES = (
    "The published figures are from Stateful Hash-Based Signature (SHBS) Benchmark Data for XMSS "
    "and LMS, which timed liboqs and OpenSSL on an x86 processor. They show how the sets rank "
    "there. The ratio of the two processors' cycles says nothing of the quality of either code.",
    "SLH-DSA stands in for the published SPHINCS+ simple sets, whose sizes are the same. The "
    "publication has no timing for three LMS sets of height 25.",
    "Verification is never projected. Where a tree is too tall to build, key generation and "
    "signing are projected from measured leaves and nodes, and marked so.",
)


def section(rows: Sequence[Row]) -> Section:
    ours = Measured.fittest(rows, PUBLISHED)
    tables = {"baseline": _baseline(ours.only([(_BASELINE, "verify")]))}
    for name, (title, families) in _PARTS.items():
        schemes = [scheme for scheme in PUBLISHED if catalog.parse(scheme).family in families]
        verified = ours.only((scheme, "verify") for scheme in schemes)
        tables[f"standards-{name}"] = _verification(verified, title, schemes)
    tables["standards-signing"] = _signing(ours)
    return Section(
        name="standards",
        title="The standard parameter sets",
        notes=_NOTES,
        tables=tables,
        missing=ours.missing(list(PUBLISHED), "standards"),
    )


def _named(scheme: str) -> str:
    return f"{scheme} (baseline)" if scheme == _BASELINE else scheme


def _baseline(ours: Measured) -> Table:
    record = peers.fastest(_BASELINE, "verify")
    own = ours.figure(_BASELINE, "verify")
    return Table(
        "The classical baseline: cycles to verify ECDSA on P-256",
        ["scheme", "published record", "ours", "ratio"],
        [[_named(_BASELINE), record.cycles, own, ratio(record.cycles, own)]],
        [
            f"The record is that of {record.name}, on silicon.",
            "The ratio is the record divided by our figure.",
            *ours.provenance,
        ],
    )


def _verification(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    rows: list[list[Cell]] = []
    for scheme in schemes:
        theirs, known = PUBLISHED[scheme], catalog.parse(scheme)
        cycles, x86 = ours.figure(scheme, "verify"), theirs["x86_verify_mcycles"]
        rows.append(
            [
                _named(scheme),
                theirs["published_name"],
                "yes" if known.nist_approved else "no",
                sum(known.heights) if known.stateful else None,
                theirs["signature_kib"],
                ratio(known.signature_bytes, _KIB),
                int(theirs["public_key_bytes"]),
                known.public_key_bytes,
                x86 or None,
                millions(cycles),
                ratio(cycles, float(x86 or 0) * 1e6),
                ours.figure(scheme, "verify", "stack_bytes"),
                ours.figure(scheme, "verify", "code_bytes"),
            ]
        )
    notes = ["Signatures are in KiB; keys, stack and code in bytes; times in millions of cycles."]
    if _BASELINE in schemes:
        notes.append(
            "The publication gives ECDSA's key as 32 bytes here and as 65 in its Table 1. It "
            "rounds some SPHINCS+ signatures up and others down."
        )
    header = ["scheme", "published as", "NIST", "log2 signatures", "sig. published", "sig. ours"]
    header += ["key published", "key ours", "x86", "M4", "M4 over x86", "stack", "code"]
    return Table(
        f"Verification of {title}", header, rows, [*notes, *ours.provenance], text_columns=3
    )


def _signing(ours: Measured) -> Table:
    def line(scheme: str) -> list[Cell]:
        sources = (ours.rows.get((scheme, operation)) for operation in ("keygen", "sign"))
        return [
            _named(scheme),
            next((row.source for row in sources if row), None),
            millions(ours.figure(scheme, "keygen")),
            millions(ours.figure(scheme, "sign")),
            millions(ours.figure(scheme, "sign", "cycles_max")),
            catalog.parse(scheme).secret_key_bytes,
            ours.figure(scheme, "keygen", "stack_bytes"),
            ours.figure(scheme, "sign", "stack_bytes"),
        ]

    return Table(
        "Key generation and signing, which the publication leaves out",
        [
            "scheme",
            "source",
            "keygen",
            "sign mean",
            "sign max",
            "secret key",
            "keygen stack",
            "sign stack",
        ],
        [line(scheme) for scheme in PUBLISHED],
        [
            "Times are in millions of cycles, and sizes in bytes. The first signature of a key "
            "with several levels also builds the lower trees, and is part of the mean.",
            *ours.provenance,
        ],
        text_columns=2,
    )
