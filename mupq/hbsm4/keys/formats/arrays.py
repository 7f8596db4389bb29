"""The one long list of numbers in C, Java or JSON. Sizes and other fields are shorter."""

import re

from hbsm4.keys.contents import SMALLEST_KEY_BYTES, Contents
from hbsm4.keys.problems import Malformed

RANK = 50  # before hex, as which 0x1, 0x2 would be one byte

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*|#[^\n]*", re.DOTALL)
_INNERMOST_LIST = re.compile(r"[{\[]([^{}\[\]]*)[}\]]")
_NUMBER = re.compile(r"(?:\(\w+\)\s*)?(0[xX][0-9a-fA-F]{1,16}|-?[1-9][0-9]{0,19}|0)[uU]?8?")
_HEX_BYTE = re.compile(r"0[xX][0-9a-fA-F]{1,2}")


def _read(contents: Contents) -> Contents | None:
    arrays = []
    code = _COMMENT.sub(" ", "\n".join(contents.lines))
    # A file for #include has no braces. Its numbers are told from plain hex by their 0x.
    bare = [code] if all(map(_HEX_BYTE.fullmatch, code.replace(",", " ").split())) else []
    for inside in _INNERMOST_LIST.findall(code) or bare:
        items = inside.replace("\\\n", " ").strip().removesuffix(",").split(",")
        numbers = [_NUMBER.fullmatch(item.strip()) for item in items]
        if len(items) >= SMALLEST_KEY_BYTES and all(numbers):
            arrays.append([int(number[1], 0) for number in numbers if number])
    if len(arrays) > 1:
        raise Malformed(f"it holds {len(arrays)} arrays; keep only the one that you mean")
    if not arrays:
        return None
    if not all(-0x80 <= value <= 0xFF for value in arrays[0]):  # Java's bytes are signed
        raise Malformed("its array has values that are not bytes, so their byte order is unknown")
    return contents.inner(bytes(value & 0xFF for value in arrays[0]), "C array")


read_key = read_signature = _read
