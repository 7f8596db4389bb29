"""Which of this processor's extensions the library uses. docs/design/host.md has their speeds."""

import ctypes as c
import os
from collections.abc import Iterable

from hbsm4.errors import UsageError

VARIABLE = "HBSM4_CPU"
NONE = "portable"
BITS = {"vectors": 1, "sha": 2, "avx2": 4, "avx512": 8}
"""Of common/hash/host/cpu.h."""


def _features(library: c.CDLL) -> c.c_uint:
    return c.c_uint.in_dll(library, "hbs_cpu_features")


def in_use(library: c.CDLL) -> list[str]:
    return [name for name, bit in BITS.items() if _features(library).value & bit]


def use(library: c.CDLL, names: Iterable[str]) -> None:
    """The processor must have them, and no other thread may be in the library."""
    _features(library).value = sum(BITS[name] for name in set(names))


def restrict(library: c.CDLL) -> None:
    """Leaves on only those that the environment names, if it names any."""
    if named := os.environ.get(VARIABLE, "").lower().replace(",", " ").split():
        present = in_use(library)
        if lacking := [name for name in named if name not in (*present, NONE)]:
            raise UsageError(
                f"{VARIABLE} names {lacking[0]!r}, which this processor does not have; choose from "
                f"{', '.join([*present, NONE])}"
            )
        use(library, (name for name in named if name != NONE))
