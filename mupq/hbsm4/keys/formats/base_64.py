"""Base64: standard or URL-safe, wrapped or not, padded or not."""

import base64

from hbsm4.keys.contents import Contents
from hbsm4.keys.formats.hexadecimal import is_nearly_hex

RANK = 70

_MIN_LINE = 16


def decode(digits: str) -> bytes | None:
    digits = digits.rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        return None


def _read(contents: Contents) -> Contents | None:
    words = " ".join(contents.uncommented_lines).split()
    if any(len(word) < _MIN_LINE for word in words[:-1]) or is_nearly_hex(words):
        return None
    data = decode("".join(words).strip("\"'"))
    return contents.inner(data, "base64") if data else None


read_key = read_signature = _read
