"""Tables 3 to 12, with our figures beside the published."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import MILLION, Line, Measured, beside, decimal, millions, quotient, ratio
from hbsm4.report.tables import Table
from hbsm4.results.row import OPERATIONS

RATIO = "Each ratio is the paper's figure divided by ours."
SECRET_KEY = "The secret key's size is in bytes, and includes our traversal state."


def tables(ours: Measured) -> dict[str, Table]:
    gimli = published.having(hash="gimli", layers=2)
    made = [
        _sizes(ours),
        _speedups(ours),
        _hash_calls(ours),
        _against_lms(ours),
        _hashing_share(ours),
        _stack(ours, "Stack bytes of two layers with Gimli", gimli),
        _speed(ours, "Cycles, one tree of height 5", published.having(height=5)),
        _speed(ours, "Cycles, one tree of height 10", published.having(height=10, layers=1)),
        _speed(ours, "Cycles, two layers of height 5", published.having(layers=2)),
        _stack(ours, "Stack bytes", published.having()),
    ]
    return {
        f"table-{number:02}": replace(table, title=f"Table {number}: {table.title}")
        for number, table in enumerate(made, start=3)
    }


def _sizes(ours: Measured) -> Table:
    def line(scheme: str) -> Line:
        row, own = published.ROWS[scheme], ours.size(scheme, "signature_bytes")
        return {
            "scheme": scheme,
            "w": row["chain_length"],
            "h": row["height"],
            "layers": row["layers"],
            "signature paper": row["signature_bytes"],
            "signature ours": own,
            "ratio": ratio(row["signature_bytes"], own),
            "public key": ours.size(scheme, "public_key_bytes"),
            "secret key": ours.size(scheme, "secret_key_bytes"),
        }

    schemes = published.having(hash="sha256")
    return ours.table(
        "Parameter sets, and sizes in bytes",
        [line(s) for s in schemes if published.ROWS[s]["variant"] in (None, "robust")],
        "The paper's heading says bits, but its figures are bytes. n is 256 bits.",
    )


def _speedups(ours: Measured) -> Table:
    def line(scheme: str, robust: str, operation: str) -> Line:
        theirs, own = published.cycles(scheme, operation), ours.figure(scheme, operation)
        return {
            "scheme": scheme,
            "operation": operation,
            **beside(theirs, own, shown=millions),
            "speed-up paper": ratio(published.cycles(robust, operation), theirs),
            "speed-up ours": ratio(ours.figure(robust, operation), own),
            "secret key": ours.secret_key(scheme, operation),
        }

    robusts = published.having(hash="sha256", variant="robust")
    cases = product(robusts, OPERATIONS, published.XMSS_SUFFIXES.values())
    return ours.table(
        "Speed-up of the XMSS variants with SHA-256, in millions of cycles",
        [line(robust + suffix, robust, operation) for robust, operation, suffix in cases],
        RATIO,
        "A speed-up is relative to the robust variant, which is RFC 8391's XMSS.",
        SECRET_KEY,
        text_columns=2,
    )


def _hash_calls(ours: Measured) -> Table:
    def line(scheme: str, operation: str) -> Line:
        theirs = published.HASH_CALLS[scheme][operation]
        their_cost = round(published.ROWS[scheme][f"{operation}_cycles"] / theirs)
        return {
            "scheme": scheme,
            "operation": operation,
            **beside(theirs, ours.figure(scheme, operation, "hash_calls"), "calls"),
            **beside(their_cost, ours.cycles_per_hash_call(scheme, operation), "cycles per call"),
            "secret key": ours.secret_key(scheme, operation),
        }

    return ours.table(
        "Hash calls with SHA-256, and cycles per call",
        [line(scheme, operation) for scheme in published.HASH_CALLS for operation in OPERATIONS],
        "The paper prints running totals, from which we subtract the earlier operations. It "
        "counts whole hashes, whereas we count compressions, and a long input takes several. "
        "Our figures here are means over the messages that were run.",
        RATIO,
        SECRET_KEY,
        text_columns=2,
    )


def _against_lms(ours: Measured) -> Table:
    def line(scheme: str, operation: str) -> Line:
        theirs, their_lms = (printed[name][OPERATIONS.index(operation)] for name in (scheme, lms))
        own = ours.figure(scheme, operation)
        return {
            "scheme": scheme,
            "operation": operation,
            **beside(theirs, quotient(own, MILLION), shown=decimal),
            "over LMS paper": ratio(theirs, their_lms),
            "over LMS ours": ratio(own, ours.figure(lms, operation)),
            "secret key": ours.secret_key(scheme, operation),
        }

    printed = published.TABLE_6_MILLIONS
    lms = next(iter(printed))
    return ours.table(
        "XMSS against LMS with SHA-256 at height 10, in millions of cycles",
        [line(scheme, operation) for operation in OPERATIONS for scheme in printed],
        RATIO,
        "The columns 'over LMS' divide each scheme's cycles by those of LMS.",
        "Some of the paper's figures here differ from those of its Table 10.",
        SECRET_KEY,
        text_columns=2,
    )


def _hashing_share(ours: Measured) -> Table:
    lines: list[Line] = []
    for scheme, shares in published.HASHING_PERCENT.items():
        for operation, theirs in zip(OPERATIONS, shares, strict=True):
            own = ours.figure(scheme, operation, "hashing_percent")
            lines.append({"scheme": scheme, "operation": operation, **beside(theirs, own)})
    return ours.table(
        "Percentage of the time that is spent hashing",
        lines,
        "Ours is the time inside the kernels. For a fused kernel, that includes the padding "
        "and the loop over a chain's steps.",
        text_columns=2,
    )


def _misprints(schemes: Sequence[str], about_stack: bool) -> list[str]:
    notes = {scheme: published.ROWS[scheme]["note"] for scheme in schemes}
    return [
        f"In the paper's row of {scheme}, {note}."
        for scheme, note in notes.items()
        if note and ("stack" in note) == about_stack
    ]


def _speed(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    def line(scheme: str) -> Line:
        keygen, sign, verify = (
            beside(published.cycles(scheme, op), ours.figure(scheme, op), op) for op in OPERATIONS
        )
        key = ours.secret_key(scheme, "sign")
        return {"scheme": scheme, **keygen, **sign, "secret key": key, **verify}

    notes = [RATIO, SECRET_KEY, *_misprints(schemes, about_stack=False)]
    return ours.table(title, map(line, schemes), *notes)


def _stack(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    def line(scheme: str) -> Line:
        cells: Line = {"scheme": scheme}
        for op in OPERATIONS:
            cells |= beside(published.stack(scheme, op), ours.figure(scheme, op, "stack_bytes"), op)
        return cells

    notes = [RATIO, "Keys, message and signature are not counted as stack."]
    return ours.table(title, map(line, schemes), *notes, *_misprints(schemes, about_stack=True))
