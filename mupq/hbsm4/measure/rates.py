"""Measures what each part of a verification costs, from whole verifications alone.

A few valid signatures are picked that differ in their chain steps, height and message length. The
parts of each are counted on the host, and the rates are the solution of the resulting equations.
So nothing here depends on how the library is divided into functions.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy

from hbsm4 import build, catalog, native
from hbsm4.catalog import Scheme, families, handwritten
from hbsm4.catalog.family import RatePlan, Work
from hbsm4.errors import Error
from hbsm4.estimate import rates, work
from hbsm4.estimate.rates import Rates
from hbsm4.measure import verifier
from hbsm4.measure.benchmark import benchmark
from hbsm4.measure.programs import Rig
from hbsm4.measure.readings import Cost
from hbsm4.measure.verifier import Case
from hbsm4.targets import open_target
from hbsm4.toolchain import find_compiler, make

# Both are longer than the firmware's buffer, so they are verified in flash, as a bootloader does.
_SHORT_BYTES, _LONG_BYTES = 64, 32 << 10
_MESSAGES_TO_PICK_FROM = 12
_BASELINE_RUNS = 8

PLANS = tuple(plan for family in families.every() for plan in family.rate_plans())


def _builds(parts: Mapping[str, rates.Part]) -> Iterator[list[Rig]]:
    """Each at each of its clocks. The FPU is off, since an export does not use it."""
    for core, part, opt in ((c, p, opt) for c, p in parts.items() for opt in p.builds):
        # Compact code stays in the cache, and the clocks between would add nothing.
        clocks = sorted({part.clocks[0], part.clocks[-1]}) if opt == "size" else part.clocks
        targets = [open_target(part.platform, mhz=mhz) for mhz in clocks]
        config = build.Config(find_compiler(), targets[0].board, opt, no_fpu=make.has_fpu(core))
        yield [Rig(target, config) for target in targets]


def _rates(rig: Rig, group: str, ram: int, code: int, each: Work) -> Rates:
    core, config = rig.target.core, rig.config
    waits = rates.PARTS[core].wait_states(rig.target.mhz or 0)
    return Rates(group, core, config.opt, waits, config.compiler.name, ram, code, each)


def measure_baseline(name: str) -> list[Rates]:
    """The mean verification of an empty message. ECDSA gains from the FPU, and so has it."""
    scheme, phases = handwritten.ours(name), ["speed", "stack", "size"]
    measured = []
    for rig in chain.from_iterable(_builds(rates.PARTS)):
        rig = replace(rig, config=replace(rig.config, message_bytes=0, no_fpu=False))
        (row,) = benchmark(rig, scheme, ["verify"], _BASELINE_RUNS, phases).rows
        ram = (row.stack_bytes or 0) + (row.static_bytes or 0)
        measured.append(_rates(rig, name, ram, row.code_bytes or 0, Work(tree=row.cycles)))
    return measured


def measure(plan: RatePlan, parts: Mapping[str, rates.Part] = rates.PARTS) -> list[Rates]:
    cases = _cases(plan)
    uses_sha256 = next(iter(cases)).hash.startswith("sha2")
    measured: list[Rates] = []
    for rigs in _builds(parts):
        if rigs[0].config.opt == "looped" and not uses_sha256:
            continue  # it is the same firmware as for speed
        single = [_solve(rig, cases) for rig in rigs]
        measured += single
        if plan.levels:
            scheme, rig = catalog.parse(plan.levels), rigs[0]
            one = verifier.host_cases(scheme, 1, _SHORT_BYTES)
            ram, code = _memory(rig, scheme, verifier.costs_of_valid(rig, scheme, one))
            group = rates.group_of(scheme)
            measured += [replace(r, group=group, ram_bytes=ram, code_bytes=code) for r in single]
    return measured


def _cases(plan: RatePlan) -> dict[Scheme, list[Case]]:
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
    chains = native.count_chains(scheme, *case)
    usual = work.mean_verification(scheme, len(case.message))
    return usual._replace(start=chains.starts, step=chains.steps)


def _terms(scheme: Scheme, case: Case, cost: Cost) -> Work:
    return families.of(scheme).separable(scheme, count_parts(scheme, case), cost.hash_calls or 0)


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
    each = each._replace(node=each.node or each.step)
    return _rates(rig, rates.group_of(scheme), *_memory(rig, scheme, costs), each)
