"""Hex under titles and beside labels, as in RFC 8554's test cases and `openssl -text`."""

from hbsm4.keys.contents import SMALLEST_KEY_BYTES, Contents
from hbsm4.keys.formats.hexadecimal import MIN_DIGITS, is_bytes, is_nearly_hex, tokens
from hbsm4.keys.problems import Malformed

RANK = 80  # it finds hex in any text


def _read(contents: Contents) -> Contents | None:
    if not contents.is_text:
        return None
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
