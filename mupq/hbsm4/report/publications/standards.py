"""Stateful Hash-Based Signature (SHBS) Benchmark Data for XMSS and LMS: its sets, on the M4."""

from collections.abc import Sequence

from hbsm4 import catalog
from hbsm4.catalog.baselines import BASELINES
from hbsm4.paths import DATA
from hbsm4.report import summary
from hbsm4.report.publications import peers
from hbsm4.report.section import Line, Measured, Section, millions, ratio
from hbsm4.report.tables import Table
from hbsm4.results.row import Row
from hbsm4.text import csv_records

PUBLISHED = {row["scheme"]: row for row in csv_records(DATA / "shbs-benchmark-data.csv")}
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
    tables = {
        "baseline": _baseline(ours.only([(_BASELINE, "verify")])),
        "baselines": _baselines(rows),
    }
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
    line: Line = {"scheme": _named(_BASELINE), "published record": record.cycles, "ours": own}
    return ours.table(
        "The classical baseline: cycles to verify ECDSA on P-256",
        [line | {"ratio": ratio(record.cycles, own)}],
        f"The record is that of {record.name}, on silicon.",
        "The ratio is the record divided by our figure.",
    )


def _baselines(rows: Sequence[Row]) -> Table:
    ours = Measured.fittest(rows, {_BASELINE, *BASELINES})
    records = {(p.scheme, p.operation): p.cycles for p in peers.PEERS if p.scheme == _BASELINE}
    lines: list[Line] = [
        {
            "scheme": case[0],
            "operation": case[1],
            "published record": records.get(case),
            "ours": ours.figure(*case),
            "ratio": ratio(records.get(case), ours.figure(*case)),
            "stack": ours.figure(*case, "stack_bytes"),
            "flash": ours.figure(*case, "code_bytes"),
        }
        for case in dict.fromkeys([*records, *ours.rows])
    ]
    return ours.table(
        "The classical baselines, in cycles and in bytes",
        lines,
        f"The record is that of {peers.fastest(_BASELINE, 'verify').name}, on silicon. Its signing "
        "is given the nonce, and ours derives it. The ratio is the record divided by our figure.",
        *summary.baseline_notes(ours.rows.values()),
        text_columns=2,
    )


def _verification(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    def line(scheme: str) -> Line:
        theirs, known = PUBLISHED[scheme], catalog.parse(scheme)
        cycles, x86 = ours.figure(scheme, "verify"), theirs["x86_verify_mcycles"]
        return {
            "scheme": _named(scheme),
            "published as": theirs["published_name"],
            "NIST": "yes" if known.nist_approved else "no",
            "log2 signatures": sum(known.heights) if known.stateful else None,
            "sig. published": theirs["signature_kib"],
            "sig. ours": ratio(known.signature_bytes, _KIB),
            "key published": theirs["public_key_bytes"],
            "key ours": known.public_key_bytes,
            "x86": x86,
            "M4": millions(cycles),
            "M4 over x86": ratio(cycles, float(x86 or 0) * 1e6),
            "stack": ours.figure(scheme, "verify", "stack_bytes"),
            "code": ours.figure(scheme, "verify", "code_bytes"),
        }

    notes = ["Signatures are in KiB; keys, stack and code in bytes; times in millions of cycles."]
    if _BASELINE in schemes:
        notes.append(
            "The publication gives ECDSA's key as 32 bytes here and as 65 in its Table 1. It "
            "rounds some SPHINCS+ signatures up and others down."
        )
    return ours.table(f"Verification of {title}", map(line, schemes), *notes, text_columns=3)


def _signing(ours: Measured) -> Table:
    def line(scheme: str) -> Line:
        sources = (ours.rows.get((scheme, operation)) for operation in ("keygen", "sign"))
        return {
            "scheme": _named(scheme),
            "source": next((row.source for row in sources if row), None),
            "keygen": millions(ours.figure(scheme, "keygen")),
            "sign mean": millions(ours.figure(scheme, "sign")),
            "sign max": millions(ours.figure(scheme, "sign", "cycles_max")),
            "secret key": catalog.parse(scheme).secret_key_bytes,
            "keygen stack": ours.figure(scheme, "keygen", "stack_bytes"),
            "sign stack": ours.figure(scheme, "sign", "stack_bytes"),
        }

    return ours.table(
        "Key generation and signing, which the publication leaves out",
        map(line, PUBLISHED),
        "Times are in millions of cycles, and sizes in bytes. The first signature of a key "
        "with several levels also builds the lower trees, and is part of the mean.",
        text_columns=2,
    )
