"""Hex digits with any separators, wrapped anywhere."""

import re

from hbsm4.keys.contents import Contents
from hbsm4.keys.problems import Malformed

RANK = 60  # before base64, which has every hex digit

MIN_DIGITS = 8
"""Of hex among other words: a type code. "April 2019" in a page header is shorter."""
_NEARLY_ALL = 0.85
_SEPARATORS = re.compile(r"""[\s:,;"'-]+|0[xX]|\\x""")
_DIGITS = re.compile(r"[0-9a-fA-F]+")


def is_bytes(token: str) -> bool:
    return len(token) % 2 == 0 and _DIGITS.fullmatch(token) is not None


def tokens(text: str) -> list[str]:
    return [token for token in _SEPARATORS.split(text) if token]


def is_nearly_hex(words: list[str]) -> bool:
    """A label has far fewer hex digits, and a third of base64's characters are."""
    text = "".join(words)
    digits = sum(map(len, _DIGITS.findall(text)))
    return digits >= MIN_DIGITS and digits >= _NEARLY_ALL * len(text)


def decode(text: str) -> bytes | None:
    digits = "".join(tokens(text))
    if not _DIGITS.fullmatch(digits):
        return None
    if len(digits) % 2:
        raise Malformed(f"it has an odd number of hex digits ({len(digits)}); is it cut short?")
    return bytes.fromhex(digits)


def _read(contents: Contents) -> Contents | None:
    data = decode(" ".join(contents.uncommented_lines))
    return contents.inner(data, "hex") if data else None


read_key = read_signature = _read
