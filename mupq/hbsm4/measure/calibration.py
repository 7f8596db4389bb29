"""Figures that a board and the simulator should agree on, from the same image and inputs."""

from hbsm4.catalog import Scheme
from hbsm4.measure import verifier
from hbsm4.measure.programs import METER_CYCLES, Rig
from hbsm4.measure.readings import Cost

_MESSAGES = 2
_UNIT = " cycles:"


def instruction_timings(rig: Rig, scheme: Scheme) -> dict[str, float]:
    """The cycles of each run of mupq/crypto_sign/timing.c, which is built beside any scheme."""
    transcript = rig.run(scheme, "timing", [METER_CYCLES], hash_calls=0)
    (copies,) = transcript.numbers("copies")
    labels = [line.removesuffix(_UNIT) for line in transcript.lines if line.endswith(_UNIT)]
    spacer, *totals = (transcript.numbers(f"{label} cycles")[0] for label in labels)
    return {
        label: (total - spacer) / copies for label, total in zip(labels[1:], totals, strict=True)
    }


def verification(rig: Rig, scheme: Scheme) -> Cost:
    """Mean cycles, and peak stack as the target measures it.

    It draws no random bytes, so every target does the same work.
    """
    cases = verifier.host_cases(scheme, _MESSAGES, rig.config.message_bytes)
    costs = verifier.costs_of_valid(rig, scheme, cases)
    stack = max(cost.painted_bytes or cost.stack_bytes for cost in costs)
    return Cost(sum(cost.cycles for cost in costs) // len(costs), stack)
