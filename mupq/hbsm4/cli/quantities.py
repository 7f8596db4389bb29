"""Quantities as people type them: 2^20, 1e6, 1,000,000, 256 KiB, 168MHz, 50ms."""

import re
import unicodedata
from collections.abc import Mapping
from fractions import Fraction

from hbsm4.text import MAX_NUMBER_LENGTH, readings

_LARGEST = 2**128
_QUANTITY = re.compile(
    r"""(?: (?P<base>[0-9]{1,3}) \s* (?:\^|\*\*) \s* (?P<power>[0-9]{1,3})
          | 1 \s* << \s* (?P<shift>[0-9]{1,3})
          | 0x (?P<hex>[0-9a-f]+)
          | (?P<digits>[0-9.][0-9.,_'\u2019 ]*?) (?:e (?P<exponent>[+-]?[0-9]{1,2}))? )
        \s* (?P<unit>[^\W\d_]*)""",
    re.VERBOSE,
)

Units = Mapping[str, int | Fraction]
_COUNTS: Units = {
    **{"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30},
    **{"thousand": 10**3, "million": 10**6, "billion": 10**9},
}
_BYTES: Units = {
    # A kilobyte of flash or RAM is 1,024 bytes, however it is spelt.
    **dict.fromkeys(("", "b", "byte", "bytes"), 1),
    **{
        prefix + rest: 1024**power
        for power, prefix in enumerate("kmg", start=1)
        for rest in ("", "i", "b", "ib", "byte", "bytes")
    },
}
_MEGAHERTZ: Units = {
    **dict.fromkeys(("", "m", "mhz"), 1),
    **{"hz": Fraction(1, 10**6), "khz": Fraction(1, 10**3), "ghz": 10**3},
}
_SECONDS: Units = {
    **dict.fromkeys(("us", "\u03bcs"), Fraction(1, 10**6)),
    **dict.fromkeys(("ms", "msec", "milliseconds"), Fraction(1, 10**3)),
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1),
    "min": 60,
}
_LEAST_HERTZ = 100_000
"""A bare clock from here up is in Hz, as C headers give it."""


def count(text: str) -> int:
    value = _whole(text, _COUNTS, "a number, such as 1000, 1e6 or 2^20")
    if value < 1:
        raise ValueError(f"{text!r} is not a whole number above 0")
    return value


def index(text: str) -> int:
    return _whole(text, {"": 1}, "an index, such as 0, 1000 or 2^20")


def size(text: str) -> int:
    """In bytes. 1.3k is rounded to the nearest."""
    wanted = "a size, such as 2048, 256k or 1 MiB"
    value, unit = _parse(text, _BYTES, wanted)
    return _whole(text, _BYTES, wanted) if _BYTES[unit] == 1 else round(value)


def megahertz(text: str) -> float:
    value, unit = _parse(text, _MEGAHERTZ, "a clock, such as 168MHz")
    if value == 0:
        raise ValueError("the clock must be above 0")
    return float(value / 10**6 if not unit and value >= _LEAST_HERTZ else value)


def seconds(text: str) -> float:
    return float(_parse(text, _SECONDS, "a time with its unit, such as 50ms or 2s")[0])


def percent(text: str) -> float:
    """Nobody means thousands of percent, so a comma is the decimal mark."""
    number = text.strip().removesuffix("%").replace(",", ".")
    return float(_parse(number, {"": 1}, "a percentage, such as 0.5")[0])


def _whole(text: str, units: Units, wanted: str) -> int:
    value, _ = _parse(text, units, wanted)
    if value.denominator != 1:
        raise ValueError(f"{text!r} is not a whole number")
    # Zeros that were read as decimals may have been meant as thousands, or be mistyped ones.
    if re.search(r"(\.000|,0+)\s*$", text) and value != int(re.sub(r"\D", "", text)):
        raise ValueError(f"{text!r} may be read in two ways; write it with digits alone")
    return int(value)


def _parse(text: str, units: Units, wanted: str) -> tuple[Fraction, str]:
    if len(text) > MAX_NUMBER_LENGTH:
        raise ValueError(f"that is over {MAX_NUMBER_LENGTH} characters, and so not {wanted}")
    raised = re.sub("[\u00b9\u00b2\u00b3\u2070\u2074-\u2079]+", r"^\g<0>", text)
    match = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", raised).strip().lower())
    number = _number(match) if match else None
    if match is None or number is None or match["unit"] not in units:
        raise ValueError(f"{text!r} is not {wanted}")
    if number > _LARGEST:
        raise ValueError(f"{text!r} is too large")
    return number * units[match["unit"]], match["unit"]


def _number(match: re.Match[str]) -> Fraction | None:
    if match["base"]:
        return Fraction(int(match["base"]) ** int(match["power"]))
    if match["shift"]:
        return Fraction(1 << int(match["shift"]))
    if match["hex"]:
        return Fraction(int(match["hex"], 16))
    digits = match["digits"].strip()
    if not (numbers := readings(digits)):
        return None
    # As in English: one point is the decimal mark, and a comma parts thousands wherever it can.
    number = numbers[0] if digits.count(".") == 1 else numbers[-1]
    return Fraction(f"{number:f}e{match['exponent'] or 0}")
