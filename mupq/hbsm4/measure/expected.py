"""cycles_expected: the mean of a verifier's cycles over all messages and keys.

Two verifications of one scheme differ only in how many Winternitz chains they start and how many
steps they take, and the expectation of both is known exactly. So a few signatures, the probes, are
measured, their cycles are fitted to their counts, and the fit is read off at that expectation.

    cases = probes(scheme, message_bytes)
    costs = verifier.costs_of_valid(rig, scheme, cases)
    figure = cycles_expected(scheme, cases, [cost.cycles for cost in costs])
"""

from collections.abc import Sequence

import numpy

from hbsm4 import native
from hbsm4.catalog import Scheme
from hbsm4.errors import Error
from hbsm4.estimate import work
from hbsm4.measure import verifier
from hbsm4.measure.verifier import Case

_PROBES, _STATELESS_PROBES = 6, 4
"""The fit has three unknowns. A stateless signature may take the host seconds."""
_DISTINCT_STEP_COUNTS = 3
"""With W = 8 a signature's steps have few likely values, so several probes may have the same."""
_MOST_PROBES = 32
_LONG_MESSAGE_BYTES, _SHORT_MESSAGE_BYTES = 1024, 64


def probes(scheme: Scheme, message_bytes: int) -> list[Case]:
    """The valid signatures to measure, the same at every call; none for a scheme without chains.

    The first has a message of the given length, and the others usually do. But they have short
    ones in place of long ones, which are slow to flash and to stream, and in place of the empty
    one, whose stateless signatures would all be the same.
    """
    if not scheme.widths:
        return []
    length = message_bytes if 0 < message_bytes <= _LONG_MESSAGE_BYTES else _SHORT_MESSAGE_BYTES
    cases = verifier.host_cases(scheme, _PROBES if scheme.stateful else _STATELESS_PROBES, length)
    while len({native.count_chains(scheme, *case).steps for case in cases}) < _DISTINCT_STEP_COUNTS:
        if len(cases) == _MOST_PROBES:
            raise Error(
                f"the chains of {scheme.name} are not those of common/core/tree.c, and cannot be "
                "counted; give its sets no widths"
            )
        cases = verifier.host_cases(scheme, len(cases) + 1, length)
    if length != message_bytes:
        return verifier.host_cases(scheme, 1, message_bytes) + cases
    return cases


def cycles_expected(scheme: Scheme, cases: Sequence[Case], cycles: Sequence[int]) -> int | None:
    """From the scheme's probes and the cycles that each took. None if there are no probes.

    The figure is of whatever was counted: verify the probes in the way that the row's calls were,
    in a buffer or over the serial line, with the line's time or without.
    """
    if not cases:
        return None
    mean = work.mean_chains(scheme)
    expectation = numpy.array([mean.start, mean.step, len(cases[0].message)])
    counts = numpy.array([[*native.count_chains(scheme, *c), len(c.message)] for c in cases])
    # The fit passes through the probes' centre. A count that they all share then gets no weight,
    # and with W = 1, where every start is one step, the two counts share theirs.
    centre, mean_cycles = counts.mean(axis=0), numpy.mean(cycles)
    each = numpy.linalg.lstsq(counts - centre, numpy.array(cycles) - mean_cycles, rcond=1e-11)[0]
    return round(float(mean_cycles + each @ (expectation - centre)))
