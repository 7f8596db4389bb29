"""Hex in its usual layouts: plain, dumped with offsets, and beside labels."""

import re
from itertools import pairwise

from hbsm4.keys.problems import Malformed

_SEPARATORS = re.compile(r"""[\s:,;"'-]+|0[xX]|\\x""")
_DIGITS = re.compile(r"[0-9a-fA-F]+")
_DUMP_ROW = re.compile(r"\s*(?:0x)?([0-9a-fA-F]{4,16})(:|(?=\s)|$)(.*)")
_ONE_XXD_ROW = re.compile(r"0{8}:((?: (?:[0-9a-fA-F]{2})+)+)  ")
_PLAIN_HEXDUMP_OFFSET_DIGITS = 7
_MIN_LABELLED_DIGITS = 8  # a type code; "April 2019" in a page header is shorter
_NEARLY_ALL = 0.85
_MAX_DUMP_BYTES = 1 << 20  # what `*` lines may expand to


def _is_bytes(token: str) -> bool:
    return len(token) % 2 == 0 and _DIGITS.fullmatch(token) is not None


def _tokens(text: str) -> list[str]:
    return [token for token in _SEPARATORS.split(text) if token]


def plain(lines: list[str]) -> bytes | None:
    """Digits with any separators, wrapped anywhere."""
    digits = "".join(_tokens(" ".join(lines)))
    if not _DIGITS.fullmatch(digits):
        return None
    if len(digits) % 2:
        raise Malformed(f"it has an odd number of hex digits ({len(digits)}); is it cut short?")
    return bytes.fromhex(digits)


def labelled(lines: list[str]) -> bytes | None:
    """Titles, and labels before the hex, as in RFC 8554's test cases and `openssl -text`."""
    pieces: list[str] = []
    mistyped = None
    for number, line in enumerate(lines, 1):
        label = _tokens(line.replace("=", " "))
        digits = []
        while label and _is_bytes(label[-1]):
            digits.append(label.pop())
        if not label or sum(map(len, digits)) >= _MIN_LABELLED_DIGITS:
            pieces += reversed(digits)
        if mistyped is None and is_nearly_hex(label):
            mistyped = number
    if mistyped:
        raise Malformed(f"line {mistyped} is damaged hex: a digit is missing or mistyped")
    return bytes.fromhex("".join(pieces)) if pieces else None


def is_nearly_hex(words: list[str]) -> bool:
    """A label has far fewer hex digits, and a third of base64's characters are."""
    text = "".join(words)
    digits = sum(map(len, _DIGITS.findall(text)))
    return digits >= _MIN_LABELLED_DIGITS and digits >= _NEARLY_ALL * len(text)


def dump(lines: list[str]) -> bytes | None:
    """The output of xxd, hexdump, od, certutil and Format-Hex. The offsets must add up."""
    rows: list[tuple[str, str]] = []  # offset and the rest
    repeated = set()  # rows that a `*` follows
    for line in lines:
        if line.strip() == "*":
            repeated.add(len(rows) - 1)
        elif (match := _DUMP_ROW.fullmatch(line)) and (rows or int(match[1], 16) == 0):
            rows.append((match[1], match[3]))
    if len(rows) == 1 and (match := _ONE_XXD_ROW.match("".join(lines))):
        return bytes.fromhex(match[1])
    if len(rows) < 2:
        return None
    for base in (16, 8):
        if base == 16 or all(set(offset) <= set("01234567") for offset, _ in rows):
            data = _join_rows([(int(offset, base), rest) for offset, rest in rows], repeated)
            if data is not None:
                return _in_byte_order(data, rows)
    return None


def _join_rows(rows: list[tuple[int, str]], repeated: set[int]) -> bytes | None:
    width = next(
        (b - a for i, ((a, _), (b, _)) in enumerate(pairwise(rows)) if i not in repeated), 0
    )
    # The text column can look like hex, so every row is cut where the first one's hex ends.
    column = digits = 0
    for token in re.finditer(r"\S+", rows[0][1]):
        if digits < 2 * width and _is_bytes(token[0]):
            column, digits = token.end(), digits + len(token[0])
    if width == 0 or digits != 2 * width or max(rows)[0] > _MAX_DUMP_BYTES:
        return None

    data = bytearray()
    for index, (offset, rest) in enumerate(rows):
        if index - 1 in repeated and offset > len(data):
            data += data[-width:] * ((offset - len(data)) // width)
        padded_end = not rest.strip() and len(data) == offset + 1  # hexdump fills its last word
        tokens = rest[:column].split()
        if (len(data) != offset and not padded_end) or not all(map(_is_bytes, tokens)):
            return None
        data += bytes.fromhex("".join(tokens))
    return bytes(data)


def _in_byte_order(data: bytes, rows: list[tuple[str, str]]) -> bytes:
    """hexdump without options, and od -x, print 16-bit words of a little-endian machine."""
    offset, rest = rows[0]
    if len(offset) != _PLAIN_HEXDUMP_OFFSET_DIGITS or {len(word) for word in rest.split()} != {4}:
        return data
    if len(data) % 2 or rows[-1][1].strip():
        raise Malformed("the dump lacks its last line, which holds the length")
    swapped = bytearray(data)
    swapped[0::2], swapped[1::2] = data[1::2], data[0::2]
    padded = int(rows[-1][0][-1], 16) % 2
    return bytes(swapped[: len(data) - padded])
