"""ARMed SPHINCS (Hülsing, Rijneveld and Schwabe, PKC 2016): signing in 16 KB on a Cortex-M3."""

from collections.abc import Sequence

from hbsm4 import catalog
from hbsm4.report.section import Measured, Section, decimal, millions, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import OPERATIONS, Row

SPHINCS, XMSSMT = "sphincs256", "xmssmt-chacha12-h20-d2"
_HSS = "hss-sha256-h10-w4-h10-w4"
_SCHEMES = catalog.SETS["armed"]

# Sections 4.2 and 5.3. The paper's figures for XMSS^MT do not say whether they include the line.
CYCLES = {
    (SPHINCS, "keygen"): 35_423_182,
    (SPHINCS, "sign"): 725_933_925,
    (SPHINCS, "verify"): 8_263_801,
    (XMSSMT, "keygen"): 10_590_816_803,
    (XMSSMT, "sign"): 22_725_092,
    (XMSSMT, "verify"): 5_528_712,
}
CYCLES_WITH_LINE = {(SPHINCS, "sign"): 729_942_616, (SPHINCS, "verify"): 17_707_814}
CHANGE_OF_TREE_CYCLES = 33_003_958
SIGNING_PERMUTATIONS = 685_818
PERMUTATION_CYCLES = 738
SIGNING_STACK_BYTES = 6_619
FLASH_BYTES = 19 * 1024

_NOTES = (
    "The published figures are from ARMed SPHINCS: Computing a 41 KB Signature in 16 KB of RAM "
    "(Hülsing, Rijneveld and Schwabe, PKC 2016), measured on an STM32L100C at 32 MHz. Each ratio "
    "is the paper's figure divided by ours.",
    "The paper's board had one flash wait state and our simulation has none, which accounts for "
    "part of any gain. The counts of permutations do not depend on wait states.",
    "None of our figures includes saving the index. The paper gives 216,500 cycles for each word "
    "that it writes to non-volatile memory.",
)


def section(rows: Sequence[Row]) -> Section:
    ours, with_line = (
        Measured.fittest(rows, _SCHEMES, core="m3", streamed=True, with_line=wanted)
        for wanted in (False, True)
    )
    complete = not (ours.missing(_SCHEMES, "armed") or with_line.missing(_SCHEMES, "armed"))
    return Section(
        name="armed",
        title="ARMed SPHINCS",
        notes=_NOTES,
        tables={
            "armed-speed": _speed(ours),
            "armed-line": _line(ours, with_line),
            "armed-memory": _memory(ours, with_line),
            "armed-price": _price(ours),
        },
        missing="" if complete else "Figures are missing; 'hbsm4 bench --set armed' makes them.",
        verdicts=["armed-speed"] if ours.rows else [],
    )


def _named(scheme: str) -> str:
    return catalog.parse(scheme).marked_name


def _speed(ours: Measured) -> Table:
    def line(scheme: str, operation: str) -> list[Cell]:
        theirs, own = CYCLES[scheme, operation], ours.figure(scheme, operation)
        calls = ours.figure(scheme, operation, "hash_calls")
        each = decimal(ours.cycles_per_hash_call(scheme, operation), 0)
        name = _named(scheme)
        return [name, operation, millions(theirs), millions(own), ratio(theirs, own), calls, each]

    worst = ours.figure(XMSSMT, "sign", "cycles_max")
    rows = [line(scheme, operation) for scheme, operation in CYCLES]
    rows.insert(
        -1,
        [
            *(_named(XMSSMT), "sign, worst", millions(CHANGE_OF_TREE_CYCLES)),
            *(millions(worst), ratio(CHANGE_OF_TREE_CYCLES, worst), None, None),
        ],
    )
    return Table(
        "Without communication, in millions of cycles",
        ["scheme", "operation", "paper", "ours", "ratio", "permutations", "cycles per permutation"],
        rows,
        [
            f"The paper counts {SIGNING_PERMUTATIONS:,} permutations in a SPHINCS-256 signature, "
            f"at {PERMUTATION_CYCLES} cycles each. Our counts include BLAKE's compressions, and "
            "our cycles per permutation include all the work between permutations. Both are means "
            "over the messages that were run.",
            "The XMSS^MT signatures that we measure are spread evenly over the first bottom tree, "
            "and the last of them switches to the next tree. The paper's worst case is that "
            "switch; ours is the slowest signature that we measured.",
            *ours.provenance,
        ],
        text_columns=2,
    )


def _line(ours: Measured, with_line: Measured) -> Table:
    def line(scheme: str, operation: str) -> list[Cell]:
        theirs, own = CYCLES_WITH_LINE.get((scheme, operation)), with_line.figure(scheme, operation)
        return [
            _named(scheme),
            operation,
            millions(ours.figure(scheme, operation)),
            millions(own),
            millions(with_line.figure(scheme, operation, "cycles_max")),
            with_line.figure(scheme, operation, "cycles_in_milliseconds"),
            millions(theirs),
            ratio(theirs, own),
        ]

    return Table(
        "With communication, in millions of cycles",
        ["scheme", "operation", "without", "with", "with, worst", "ms", "paper, with", "ratio"],
        [line(scheme, operation) for scheme in _SCHEMES for operation in ("sign", "verify")],
        [
            "The paper's firmware computes while DMA moves its bytes. Ours polls the UART, so the "
            "time on the serial line adds to the computation. The simulated host answers at once.",
            *with_line.provenance,
        ],
        text_columns=2,
    )


def _memory(ours: Measured, with_line: Measured) -> Table:
    def line(scheme: str) -> list[Cell]:
        return [
            _named(scheme),
            catalog.parse(scheme).signature_bytes,
            *(ours.figure(scheme, operation, "stack_bytes") for operation in OPERATIONS),
            ours.figure(scheme, "sign", "code_bytes"),
            with_line.size(scheme, "static_bytes"),
            with_line.size(scheme, "code_bytes"),
        ]

    published: list[Cell] = [f"{SPHINCS}, in the paper", catalog.parse(SPHINCS).signature_bytes]
    published += [None, SIGNING_STACK_BYTES, None, None, None, FLASH_BYTES]
    return Table(
        "Memory in bytes",
        [
            *("scheme", "signature", "keygen stack", "sign stack", "verify stack"),
            *("signer's code", "image's static RAM", "image's flash"),
        ],
        [published, *map(line, _SCHEMES)],
        [
            "The image holds all three operations, the keys, the serial protocol and the HAL. Its "
            "static RAM and its stack share 16,384 bytes. The paper's figures are those of its "
            "smallest build, which has no inlining. It gives its flash as 19 KB.",
            *ours.provenance[:1],
        ],
    )


def _price(ours: Measured) -> Table:
    def line(label: str, stateless: str, stateful: str, published: bool = False) -> list[Cell]:
        figure = (lambda *key: CYCLES[key]) if published else ours.figure
        return [
            *(label, _named(stateless), _named(stateful)),
            *(ratio(figure(stateless, op), figure(stateful, op)) for op in ("sign", "verify")),
            ratio(*(catalog.parse(name).signature_bytes for name in (stateless, stateful))),
        ]

    today = [
        line("today's standards", name, _HSS) for name in _SCHEMES if name.startswith("slh-dsa")
    ]
    return Table(
        "The price of having no state: stateless cost divided by stateful cost",
        ["figures of", "stateless", "stateful", "sign", "verify", "signature"],
        [
            line("the paper", SPHINCS, XMSSMT, True),
            line("the paper's schemes, our code", SPHINCS, XMSSMT),
            *today,
        ],
        [
            "Sign and verify compare mean cycles without communication. Both stateful keys give "
            "2^20 signatures from two levels of trees, with nodes of 32 bytes. SLH-DSA's nodes "
            "have 32 bytes in its 256 sets, and 16 in its 128 sets.",
            *ours.provenance,
        ],
        text_columns=3,
    )
