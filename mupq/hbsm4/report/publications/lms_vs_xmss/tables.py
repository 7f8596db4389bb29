"""Tables 3 to 12, with our figures beside the published."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hbsm4.report.publications.lms_vs_xmss import published
from hbsm4.report.section import MILLION, Measured, decimal, millions, quotient, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import OPERATIONS

RATIO = "Each ratio is the paper's figure divided by ours."
SECRET_KEY = "The secret key's size is in bytes, and includes our traversal state."


def tables(ours: Measured) -> dict[str, Table]:
    made = [
        _sizes(ours),
        _speedups(ours),
        _hash_calls(ours),
        _against_lms(ours),
        _hashing_share(ours),
        _stack(
            ours, "Stack bytes of two layers with Gimli", published.having(hash="gimli", layers="2")
        ),
        _speed(ours, "Cycles, one tree of height 5", published.having(height="5")),
        _speed(ours, "Cycles, one tree of height 10", published.having(height="10", layers="1")),
        _speed(ours, "Cycles, two layers of height 5", published.having(layers="2")),
        _stack(ours, "Stack bytes", published.having()),
    ]
    return {
        f"table-{number:02}": replace(
            table, title=f"Table {number}: {table.title}", notes=[*table.notes, *ours.provenance]
        )
        for number, table in enumerate(made, start=3)
    }


def _sizes(ours: Measured) -> Table:
    rows: list[list[Cell]] = []
    for scheme, row in published.ROWS.items():
        if row["hash"] == "sha256" and row["variant"] in ("", "robust"):
            theirs, own = int(row["signature_bytes"]), ours.size(scheme, "signature_bytes")
            shape = (int(row[column]) for column in ("chain_length", "height", "layers"))
            keys = (ours.size(scheme, f"{key}_key_bytes") for key in ("public", "secret"))
            rows.append([scheme, *shape, theirs, own, ratio(theirs, own), *keys])
    header = ["scheme", "w", "h", "layers", "signature paper", "signature ours", "ratio"]
    return Table(
        "Parameter sets, and sizes in bytes",
        [*header, "public key", "secret key"],
        rows,
        ["The paper's heading says bits, but its figures are bytes. n is 256 bits."],
    )


def _secret_key(ours: Measured, scheme: str, operation: str) -> int | None:
    return ours.figure(scheme, "sign", "secret_key_bytes") if operation == "sign" else None


def _speedups(ours: Measured) -> Table:
    def lines(robust: str, operation: str) -> Iterator[list[Cell]]:
        for suffix in published.XMSS_SUFFIXES.values():
            scheme = robust + suffix
            theirs, own = published.cycles(scheme, operation), ours.figure(scheme, operation)
            yield [
                scheme,
                operation,
                millions(theirs),
                millions(own),
                ratio(theirs, own),
                ratio(published.cycles(robust, operation), theirs),
                ratio(ours.figure(robust, operation), own),
                _secret_key(ours, scheme, operation),
            ]

    robusts = published.having(hash="sha256", variant="robust")
    return Table(
        "Speed-up of the XMSS variants with SHA-256, in millions of cycles",
        [
            "scheme",
            "operation",
            "paper",
            "ours",
            "ratio",
            "speed-up paper",
            "speed-up ours",
            "secret key",
        ],
        [line for robust in robusts for op in OPERATIONS for line in lines(robust, op)],
        [
            RATIO,
            "A speed-up is relative to the robust variant, which is RFC 8391's XMSS.",
            SECRET_KEY,
        ],
        text_columns=2,
    )


def _hash_calls(ours: Measured) -> Table:
    def whole(cycles: float | None) -> int | None:
        return round(cycles) if cycles else None

    rows: list[list[Cell]] = []
    for scheme, counts in published.HASH_CALLS.items():
        for operation, theirs in counts.items():
            own = ours.figure(scheme, operation, "hash_calls")
            their_cost = whole(quotient(published.cycles(scheme, operation), theirs))
            own_cost = whole(ours.cycles_per_hash_call(scheme, operation))
            rows.append(
                [
                    *(scheme, operation, theirs, own, ratio(theirs, own)),
                    *(their_cost, own_cost, ratio(their_cost, own_cost)),
                    _secret_key(ours, scheme, operation),
                ]
            )
    return Table(
        "Hash calls with SHA-256, and cycles per call",
        ["scheme", "operation", *_beside("calls"), *_beside("cycles per call"), "secret key"],
        rows,
        [
            "The paper prints running totals, from which we subtract the earlier operations. It "
            "counts whole hashes, whereas we count compressions, and a long input takes several. "
            "Our figures here are means over the messages that were run.",
            RATIO,
            SECRET_KEY,
        ],
        text_columns=2,
    )


def _against_lms(ours: Measured) -> Table:
    lms = next(iter(published.TABLE_6_MILLIONS))
    rows: list[list[Cell]] = []
    for place, operation in enumerate(OPERATIONS):
        for scheme, printed in published.TABLE_6_MILLIONS.items():
            own = quotient(ours.figure(scheme, operation), MILLION)
            rows.append(
                [
                    *(scheme, operation, decimal(printed[place]), decimal(own)),
                    ratio(printed[place], own),
                    ratio(printed[place], published.TABLE_6_MILLIONS[lms][place]),
                    ratio(ours.figure(scheme, operation), ours.figure(lms, operation)),
                    _secret_key(ours, scheme, operation),
                ]
            )
    return Table(
        "XMSS against LMS with SHA-256 at height 10, in millions of cycles",
        [
            "scheme",
            "operation",
            "paper",
            "ours",
            "ratio",
            "over LMS paper",
            "over LMS ours",
            "secret key",
        ],
        rows,
        [
            RATIO,
            "The columns 'over LMS' divide each scheme's cycles by those of LMS.",
            "Some of the paper's figures here differ from those of its Table 10.",
            SECRET_KEY,
        ],
        text_columns=2,
    )


def _hashing_share(ours: Measured) -> Table:
    rows: list[list[Cell]] = []
    for scheme, shares in published.HASHING_PERCENT.items():
        for operation, theirs in zip(OPERATIONS, shares, strict=True):
            own = ours.figure(scheme, operation, "hashing_percent")
            rows.append([scheme, operation, theirs, own, ratio(theirs, own)])
    return Table(
        "Percentage of the time that is spent hashing",
        ["scheme", "operation", "paper", "ours", "ratio"],
        rows,
        [
            "Ours is the time inside the kernels. For a fused kernel, that includes the padding "
            "and the loop over a chain's steps."
        ],
        text_columns=2,
    )


def _beside(title: str) -> list[str]:
    return [f"{title} paper", f"{title} ours", f"{title} ratio"]


def _misprints(schemes: Sequence[str], about_stack: bool) -> list[str]:
    notes = {scheme: published.ROWS[scheme]["note"] for scheme in schemes}
    return [
        f"In the paper's row of {scheme}, {note}."
        for scheme, note in notes.items()
        if note and ("stack" in note) == about_stack
    ]


def _speed(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    def cells(scheme: str, operation: str) -> list[Cell]:
        theirs, own = published.cycles(scheme, operation), ours.figure(scheme, operation)
        return [theirs, own, ratio(theirs, own)]

    return Table(
        title,
        ["scheme", *_beside("keygen"), *_beside("sign"), "secret key", *_beside("verify")],
        [
            [
                s,
                *cells(s, "keygen"),
                *cells(s, "sign"),
                _secret_key(ours, s, "sign"),
                *cells(s, "verify"),
            ]
            for s in schemes
        ],
        [RATIO, SECRET_KEY, *_misprints(schemes, about_stack=False)],
    )


def _stack(ours: Measured, title: str, schemes: Sequence[str]) -> Table:
    def cells(scheme: str) -> Iterator[Cell]:
        for operation in OPERATIONS:
            theirs = published.stack(scheme, operation)
            own = ours.figure(scheme, operation, "stack_bytes")
            yield from (theirs, own, ratio(theirs, own))

    return Table(
        title,
        ["scheme", *(title for operation in OPERATIONS for title in _beside(operation))],
        [[scheme, *cells(scheme)] for scheme in schemes],
        [
            RATIO,
            "Keys, message and signature are not counted as stack.",
            *_misprints(schemes, about_stack=True),
        ],
    )
