"""Other implementations on the Cortex-M4, and the headline against them and the paper."""

from collections.abc import Sequence
from typing import NamedTuple

from hbsm4.paths import DATA
from hbsm4.report.charts import Bars, Panel
from hbsm4.report.publications.lms_vs_xmss import published as paper
from hbsm4.report.section import MILLION, Line, Measured, Section, millions, quotient, ratio
from hbsm4.report.tables import Cell, Table
from hbsm4.results.row import Row
from hbsm4.text import csv_records


class Peer(NamedTuple):
    """The columns of peers.csv, in their order."""

    scheme: str
    operation: str
    opt: str
    name: str
    cycles: int | None
    code_bytes: int | None
    stack_bytes: int | None
    source: str


PEERS = [Peer(*line.values()) for line in csv_records(DATA / "peers.csv")]

_HEADLINE = {
    ("lms-sha256-h5-w4", "keygen"): "LMS key generation\nh5, W4",
    ("lms-sha256-h10-w4", "verify"): "LMS verification\nh10, W4",
    ("xmss-sha256-h5", "keygen"): "XMSS key generation\nh5",
    ("xmss-sha256-h10", "verify"): "XMSS verification\nh10",
}
_NOTES = (
    "A peer is another implementation of the same scheme. Where its figure is published, its "
    "authors measured it on silicon. Where its figure is simulated, we built it with GCC 12.2 and "
    "counted cycles with no wait states, by this project's timing rules or by simpler ones that "
    "agree with them within 4%. A simulated peer's verification is a mean over 30 messages of 59 "
    "bytes, or over 10 for SLH-DSA.",
    "wolfSSL is measured in its fastest configuration on this core, which is its C code with "
    "SHA256_MANY_REGISTERS and not its assembly. Its signing figure is the lowest that we saw. In "
    "the table of sizes it is wolfSSL's small build. In the table of speeds, hash-sigs and "
    "xmss-reference use pqm4's SHA-256. pqm4's SPHINCS+ is the simple variant.",
)


def fastest(scheme: str, operation: str) -> Peer:
    rivals = (peer for peer in PEERS if peer[:3] == (scheme, operation, "speed"))
    return min(rivals, key=lambda peer: peer.cycles or 0)


def section(rows: Sequence[Row]) -> Section:
    schemes = {peer.scheme for peer in PEERS}
    ours = {
        opt: Measured.fittest((row for row in rows if row.opt == opt), schemes)
        for opt in ("speed", "size")
    }
    commands = []
    for opt, measured in ours.items():
        wanted = (peer for peer in PEERS if peer.opt == opt)
        if absent := dict.fromkeys(p.scheme for p in wanted if p[:2] not in measured.rows):
            flags = " -o size --operations verify" if opt == "size" else ""
            commands.append(f"'hbsm4 bench {' '.join(absent)}{flags}'")
    return Section(
        name="peers",
        title="Other implementations",
        notes=_NOTES,
        tables={
            "headline": _headline(ours["speed"]),
            "peers-speed": _speed(ours["speed"]),
            "peers-size": _size(ours["size"]),
        },
        charts={"headline-plot": _chart(ours["speed"])},
        missing=f"Some of our figures are missing; run {' and '.join(commands)}."
        if commands
        else "",
        verdicts=["headline"],
    )


def _headline(ours: Measured) -> Table:
    rows: list[list[Cell]] = []
    for case in _HEADLINE:
        own, theirs, peer = ours.figure(*case), paper.cycles(*case), fastest(*case).cycles
        times = (millions(own), millions(theirs), millions(peer))
        rows.append([*case, *times, ratio(theirs, own), ratio(peer, own)])
    rival = fastest(*next(iter(_HEADLINE))).name
    note = (
        "Times are in millions of cycles. The paper is LMS vs XMSS (2020), which measured single "
        "runs on silicon. wolfSSL's figures are simulated."
    )
    return Table(
        "The headline",
        ["scheme", "operation", "hbsm4", "the paper", rival, "paper / hbsm4", "wolfSSL / hbsm4"],
        rows,
        [" ".join([note, *ours.only(_HEADLINE).provenance])],
        text_columns=2,
    )


def _chart(ours: Measured) -> Bars:
    def panel(case: tuple[str, str], title: str) -> Panel:
        peer = fastest(*case)
        cycles = {
            f"hbsm4 ({ours.source})": ours.figure(*case),
            f"{peer.name} ({peer.source})": peer.cycles,
            "LMS vs XMSS, 2020 (silicon)": paper.cycles(*case),
        }
        return Panel(title, [""], {name: [quotient(n, MILLION)] for name, n in cycles.items()})

    panels = [panel(case, title) for case, title in _HEADLINE.items() if case in ours.rows]
    title = "SHA-256 signatures on a Cortex-M4: lower is faster"
    return Bars(title, "millions of cycles", panels, columns=len(panels))


def _speed(ours: Measured) -> Table:
    def line(peer: Peer) -> Line:
        own = ours.figure(peer.scheme, peer.operation)
        return {
            "scheme": peer.scheme,
            "operation": peer.operation,
            "peer": peer.name,
            "its figure is": peer.source,
            "peer's": millions(peer.cycles),
            "ours": millions(own),
            "ratio": ratio(peer.cycles, own),
            "our secret key": ours.secret_key(peer.scheme, peer.operation),
        }

    return ours.table(
        "Speed against each peer, in millions of cycles",
        [line(peer) for peer in PEERS if peer.opt == "speed"],
        "Each ratio is the peer's figure divided by ours. Key sizes are in bytes.",
        text_columns=4,
    )


def _size(ours: Measured) -> Table:
    def line(peer: Peer) -> Line:
        return {
            "scheme": peer.scheme,
            "peer": peer.name,
            "its flash": peer.code_bytes,
            "our flash": ours.figure(peer.scheme, peer.operation, "code_bytes"),
            "its stack": peer.stack_bytes,
            "our stack": ours.figure(peer.scheme, peer.operation, "stack_bytes"),
            "its time": millions(peer.cycles),
            "our time": millions(ours.figure(peer.scheme, peer.operation)),
        }

    return ours.table(
        "The smallest verifiers, hash included",
        [line(peer) for peer in PEERS if peer.opt == "size"],
        "Sizes are in bytes, and times in millions of cycles.",
        text_columns=2,
    )
