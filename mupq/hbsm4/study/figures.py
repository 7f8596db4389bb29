"""The figures that a study can name, and how each is written."""

import math
from typing import NamedTuple

from hbsm4.measure.hashes import SHORT_BYTES
from hbsm4.results.row import OPERATIONS

CYCLES = "cycles"
UNITS = {CYCLES: 1, "thousands": 1_000, "millions": 1_000_000}


class Figure(NamedTuple):
    title: str
    unit: str
    attribute: str
    """Of a Row, or of a hash's Costs."""
    operation: str | None = None
    """None for a hash alone."""

    @property
    def is_work(self) -> bool:
        """Such a figure of a projected row is projected too."""
        return self.unit in (CYCLES, "milliseconds", "hash calls")


def _of(op: str) -> dict[str, Figure]:
    return {
        op: Figure(op, CYCLES, "cycles", op),
        f"{op}_max": Figure(f"{op} max", CYCLES, "cycles_max", op),
        f"{op}_ms": Figure(f"{op} ms", "milliseconds", "cycles_in_milliseconds", op),
        f"{op}_calls": Figure(f"{op} calls", "hash calls", "hash_calls", op),
        f"{op}_stack": Figure(f"{op} stack", "bytes", "stack_bytes", op),
        f"{op}_flash": Figure(f"{op} flash", "bytes", "code_bytes", op),
        f"{op}_static": Figure(f"{op} static", "bytes", "static_bytes", op),
    }


OF_SCHEMES = {
    **{name: figure for op in OPERATIONS for name, figure in _of(op).items()},
    "signature": Figure("signature", "bytes", "signature_bytes", "verify"),
    "public_key": Figure("public key", "bytes", "public_key_bytes", "verify"),
    "secret_key": Figure("secret key", "bytes", "secret_key_bytes", "verify"),
    "security": Figure("security", "bits", "security_bits", "verify"),
}
OF_HASHES = {
    "block": Figure("a block", CYCLES, "block"),
    "byte": Figure("a byte", CYCLES, "byte"),
    "short": Figure(f"{SHORT_BYTES} bytes", CYCLES, "short"),
    "hash_stack": Figure("stack", "bytes", "stack_bytes"),
    "hash_flash": Figure("flash", "bytes", "code_bytes"),
}
FIGURES = OF_SCHEMES | OF_HASHES


class Key(NamedTuple):
    subject: str
    """A scheme or a hash."""
    configuration: str
    figure: str

    def __str__(self) -> str:
        return "/".join(self)


class Value(NamedTuple):
    number: float
    is_projected: bool = False

    def over(self, other: "Value | None") -> "Value | None":
        if other is None or not other.number:
            return None
        return Value(self.number / other.number, self.is_projected or other.is_projected)

    def cell(self, divisor: int = 1) -> str | int:
        """A fraction has at least three significant digits, and no separators."""
        number = self.number if divisor == 1 else self.number / divisor
        if isinstance(number, int):
            return f"~{number:,}" if self.is_projected else number
        places = max(0, 2 - math.floor(math.log10(number))) if number else 0
        return f"{'~' * self.is_projected}{number:.{places}f}"
