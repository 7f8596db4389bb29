"""ARMed SPHINCS (Hülsing, Rijneveld and Schwabe, PKC 2016): signing in 16 KB on a Cortex-M3."""

from collections.abc import Sequence

from hbsm4 import catalog
from hbsm4.report.section import Line, Measured, Section, beside, decimal, millions, ratio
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
    def line(scheme: str, operation: str, theirs: int, own: int | None) -> Line:
        return {
            "scheme": _named(scheme),
            "operation": operation,
            **beside(theirs, own, shown=millions),
            "permutations": ours.figure(scheme, operation, "hash_calls"),
            "cycles per permutation": decimal(ours.cycles_per_hash_call(scheme, operation), 0),
        }

    lines = [line(*case, theirs, ours.figure(*case)) for case, theirs in CYCLES.items()]
    worst = ours.figure(XMSSMT, "sign", "cycles_max")
    lines.insert(-1, line(XMSSMT, "sign, worst", CHANGE_OF_TREE_CYCLES, worst))
    return ours.table(
        "Without communication, in millions of cycles",
        lines,
        f"The paper counts {SIGNING_PERMUTATIONS:,} permutations in a SPHINCS-256 signature, "
        f"at {PERMUTATION_CYCLES} cycles each. Our counts include BLAKE's compressions, and "
        "our cycles per permutation include all the work between permutations. Both are means "
        "over the messages that were run.",
        "The XMSS^MT signatures that we measure are spread evenly over the first bottom tree, "
        "and the last of them switches to the next tree. The paper's worst case is that "
        "switch; ours is the slowest signature that we measured.",
        text_columns=2,
    )


def _line(ours: Measured, with_line: Measured) -> Table:
    def line(scheme: str, operation: str) -> Line:
        theirs, own = CYCLES_WITH_LINE.get((scheme, operation)), with_line.figure(scheme, operation)
        return {
            "scheme": _named(scheme),
            "operation": operation,
            "without": millions(ours.figure(scheme, operation)),
            "with": millions(own),
            "with, worst": millions(with_line.figure(scheme, operation, "cycles_max")),
            "ms": with_line.figure(scheme, operation, "cycles_in_milliseconds"),
            "paper, with": millions(theirs),
            "ratio": ratio(theirs, own),
        }

    return with_line.table(
        "With communication, in millions of cycles",
        [line(scheme, operation) for scheme in _SCHEMES for operation in ("sign", "verify")],
        "The paper's firmware computes while DMA moves its bytes. Ours polls the UART, so the "
        "time on the serial line adds to the computation. The simulated host answers at once.",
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
    def line(label: str, stateless: str, stateful: str, published: bool = False) -> Line:
        figure = (lambda *key: CYCLES[key]) if published else ours.figure
        return {
            "figures of": label,
            "stateless": _named(stateless),
            "stateful": _named(stateful),
            **{op: ratio(figure(stateless, op), figure(stateful, op)) for op in ("sign", "verify")},
            "signature": ratio(*(catalog.parse(s).signature_bytes for s in (stateless, stateful))),
        }

    return ours.table(
        "The price of having no state: stateless cost divided by stateful cost",
        [
            line("the paper", SPHINCS, XMSSMT, True),
            line("the paper's schemes, our code", SPHINCS, XMSSMT),
            *(line("today's standards", s, _HSS) for s in _SCHEMES if s.startswith("slh-dsa")),
        ],
        "Sign and verify compare mean cycles without communication. Both stateful keys give "
        "2^20 signatures from two levels of trees, with nodes of 32 bytes. SLH-DSA's nodes "
        "have 32 bytes in its 256 sets, and 16 in its 128 sets.",
        text_columns=3,
    )
