"""Measures what each part of a verification costs, from whole verifications alone.

A few valid signatures are picked that differ in their chain steps, height and message length. The
parts of each are counted on the host, and the rates are the solution of the resulting equations.
So nothing here depends on how the library is divided into functions.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy

from hbsm4 import build, catalog, native
from hbsm4.catalog import Scheme
from hbsm4.catalog.stateful import LMS_HASHES, XMSS_HASHES
from hbsm4.errors import Error
from hbsm4.estimate import rates, work
from hbsm4.estimate.rates import Rates
from hbsm4.estimate.work import Work
from hbsm4.measure import verifier
from hbsm4.measure.programs import Cost, Rig
from hbsm4.measure.verifier import Case
from hbsm4.targets import open_target
from hbsm4.toolchain import find_compiler

BUILDS = ("speed", "looped", "size")

# Both are longer than the firmware's buffer, so they are verified in flash, as a bootloader does.
_SHORT_BYTES, _LONG_BYTES = 64, 64 << 10
_MESSAGES_TO_PICK_FROM = 12
_SLHDSA_BITS = (128, 192, 256)


@dataclass(frozen=True)
class Plan:
    """The sets that are run for one group. The first also takes the long message."""

    pairs: tuple[str, ...] = ()
    """Each verifies two messages, with few steps and with many."""
    singles: tuple[str, ...] = ()
    levels: str | None = None
    """A set with several levels, whose parts cost the same but whose memory does not."""


PLANS = (
    *(
        Plan((f"lms-{h}-h5-w1", f"lms-{h}-h5-w4"), (f"lms-{h}-h25-w1",), f"hss-{h}-h5-w1-h5-w1")
        for h in LMS_HASHES
    ),
    *(
        Plan((f"xmss-{h}-h10",), (f"xmss-{h}-h20",), f"xmssmt-{h}-h20-d2")
        for h, (_, approved) in XMSS_HASHES.items()
        if approved
    ),
    *(Plan(singles=(f"slh-dsa-sha2-{bits}s", f"slh-dsa-sha2-{bits}f")) for bits in _SLHDSA_BITS),
    # Here a node is the same permutation as a step, so no second set need tell them apart.
    *(Plan(singles=(f"slh-dsa-shake-{bits}s",)) for bits in _SLHDSA_BITS),
)


def measure(
    plan: Plan, builds: Sequence[str] = BUILDS, clocks: Sequence[int] = rates.MEASURED_MHZ
) -> list[Rates]:
    cases = _cases(plan)
    uses_sha256 = next(iter(cases)).hash.startswith("sha2")
    measured: list[Rates] = []
    for opt in builds:
        if opt == "looped" and not uses_sha256:
            continue  # it is the same firmware as for speed
        config = build.Config(find_compiler(), opt=opt)
        # Compact code stays in the cache, and the clocks between would add nothing.
        some = sorted({min(clocks), max(clocks)}) if opt == "size" else clocks
        single = [_solve(Rig(open_target("sim", mhz=mhz), config), cases) for mhz in some]
        measured += single
        if plan.levels:
            scheme, rig = catalog.parse(plan.levels), Rig(open_target("sim"), config)
            one = verifier.host_cases(scheme, 1, _SHORT_BYTES)
            ram, code = _memory(rig, scheme, verifier.costs_of_valid(rig, scheme, one))
            group = rates.group_of(scheme)
            measured += [replace(r, group=group, ram_bytes=ram, code_bytes=code) for r in single]
    return measured


def _cases(plan: Plan) -> dict[Scheme, list[Case]]:
    chosen = {}
    for place, name in enumerate([*plan.pairs, *plan.singles]):
        scheme = catalog.parse(name)
        short = _MESSAGES_TO_PICK_FROM if name in plan.pairs else 1
        lengths = [_SHORT_BYTES] * short + [_LONG_BYTES] * (place == 0)
        messages = [hashlib.shake_256(b"%d" % n).digest(size) for n, size in enumerate(lengths)]
        made = native.samples(scheme, messages)
        cases = [Case(made.public_key, *c) for c in zip(messages, made.signatures, strict=True)]
        if name in plan.pairs:
            steps = {case: count_parts(scheme, case).step for case in cases[:short]}
            cases[:short] = [pick(steps, key=steps.__getitem__) for pick in (min, max)]
        chosen[scheme] = cases
    return chosen


def count_parts(scheme: Scheme, case: Case) -> Work:
    """Of a signature of a stateful scheme."""
    chains = native.count_chains(scheme, *case)
    usual = work.mean_verification(scheme, len(case.message))
    return usual._replace(start=chains.starts, step=chains.steps)


def _terms(scheme: Scheme, case: Case, cost: Cost) -> Work:
    """The parts that a group's signatures can tell apart."""
    if not scheme.stateful:
        known = work.slhdsa_work(scheme, 0, len(case.message))
        calls = (cost.hash_calls or 0) - known.byte // work.BLOCK_BYTES[scheme.binding.hash]
        nodes = 0 if scheme.hash == "shake" else known.node
        return known._replace(step=calls - nodes, node=nodes)
    parts = count_parts(scheme, case)
    # XMSS has one number of chains, and a start is small beside its steps.
    return parts if scheme.family == "lms" else parts._replace(tree=0, start=0)


def _memory(rig: Rig, scheme: Scheme, costs: Sequence[Cost]) -> tuple[int, int]:
    footprint = build.footprint(scheme, "verify", rig.config)
    return max(cost.stack_bytes for cost in costs) + footprint.static_bytes, footprint.code_bytes


def _solve(rig: Rig, cases: dict[Scheme, list[Case]]) -> Rates:
    terms, costs = [], []
    for scheme, some in cases.items():
        for case, cost in zip(some, verifier.costs_of_valid(rig, scheme, some), strict=True):
            terms.append(_terms(scheme, case, cost))
            costs.append(cost)
    cycles = [cost.cycles for cost in costs]
    solution, _, rank, _ = numpy.linalg.lstsq(numpy.array(terms), numpy.array(cycles))
    if rank < len(terms):
        raise Error(f"the signatures of {scheme.name} are too much alike to tell their parts apart")
    each = Work(*(round(float(part), 2) + 0.0 for part in solution))
    ram, code = _memory(rig, scheme, costs)
    return Rates(
        rates.group_of(scheme),
        rig.config.opt,
        rates.wait_states(rig.target.mhz or 0),
        rig.config.compiler.name,
        ram,
        code,
        each._replace(node=each.node or each.step),
    )
