"""Hex under titles and beside labels, as in RFC 8554's test cases and `openssl -text`."""

import re
from contextlib import suppress

from hbsm4.keys.contents import SMALLEST_KEY_BYTES, Contents
from hbsm4.keys.formats.hexadecimal import MIN_DIGITS, is_bytes, is_nearly_hex, tokens
from hbsm4.keys.problems import Malformed

RANK = 80  # it finds hex in any text

_OPENSSL_KEY = re.compile(r"^pub:\s*?((?:\n[ \t]+[0-9a-f:]+[ \t]*$)+)\nK:", re.MULTILINE)


def _read(contents: Contents) -> Contents | None:
    if not contents.is_text:
        return None
    if block := _OPENSSL_KEY.search("\n".join(contents.lines)):  # it may show parts of it too
        with suppress(ValueError):
            return contents.inner(bytes.fromhex(block[1].replace(":", "")), "labelled hex")
    pieces: list[str] = []
    for number, line in enumerate(contents.uncommented_lines, 1):
        label = tokens(line.replace("=", " "))
        digits = []
        while label and is_bytes(label[-1]):
            digits.append(label.pop())
        if is_nearly_hex(label):
            raise Malformed(f"line {number} is damaged hex: a digit is missing or mistyped")
        if not label or sum(map(len, digits)) >= MIN_DIGITS:
            pieces += reversed(digits)
    data = bytes.fromhex("".join(pieces))
    return contents.inner(data, "labelled hex") if len(data) >= SMALLEST_KEY_BYTES else None


read_key = read_signature = _read
