"""The output of xxd, hexdump, od, certutil and Format-Hex. The offsets must add up."""

import re
from itertools import pairwise

from hbsm4.keys.contents import Contents
from hbsm4.keys.formats.hexadecimal import is_bytes
from hbsm4.keys.problems import Malformed

RANK = 40  # before arrays and hex, since its text column can hold anything

_DUMP_ROW = re.compile(r"\s*(?:0x)?([0-9a-fA-F]{4,16})(:|(?=\s)|$)(.*)")
_ONE_XXD_ROW = re.compile(r"0{8}:((?: (?:[0-9a-fA-F]{2})+)+)  ")
_PLAIN_HEXDUMP_OFFSET_DIGITS = 7
_MAX_DUMP_BYTES = 1 << 20  # what `*` lines may expand to


def _read(contents: Contents) -> Contents | None:
    data = _decode(contents.lines)
    return contents.inner(data, "hex dump") if data else None


read_key = read_signature = _read


def _decode(lines: list[str]) -> bytes | None:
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
        if digits < 2 * width and is_bytes(token[0]):
            column, digits = token.end(), digits + len(token[0])
    if width == 0 or digits != 2 * width or max(rows)[0] > _MAX_DUMP_BYTES:
        return None

    data = bytearray()
    for index, (offset, rest) in enumerate(rows):
        if index - 1 in repeated and offset > len(data):
            data += data[-width:] * ((offset - len(data)) // width)
        padded_end = not rest.strip() and len(data) == offset + 1  # hexdump fills its last word
        tokens = rest[:column].split()
        if (len(data) != offset and not padded_end) or not all(map(is_bytes, tokens)):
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
