"""From a file as it was saved to the bytes that it stands for."""

import base64
import binascii
import re
from dataclasses import dataclass

from hbsm4 import text as saved_text
from hbsm4.keys import hexadecimal
from hbsm4.keys.contents import DER_SEQUENCE
from hbsm4.keys.problems import Malformed, Private, Unrecognised

_LONE_NUL = re.compile(r"(?<!\0)\0(?!\0)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad]|\x1b\\[[0-9;]*[mK]")  # and a terminal's colours
_PEM_MARKER = re.compile(r"-----(BEGIN|END) ([A-Z0-9 ._-]{1,60}?)-----")
_C_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*|#[^\n]*", re.DOTALL)
_INNERMOST_LIST = re.compile(r"[{\[]([^{}\[\]]*)[}\]]")
_C_NUMBER = re.compile(r"(?:\(\w+\)\s*)?(0[xX][0-9a-fA-F]{1,16}|-?[1-9][0-9]{0,19}|0)[uU]?8?")
_HEX_BYTE = re.compile(r"0[xX][0-9a-fA-F]{1,2}")
_SMALLEST_KEY_BYTES = 32  # SLH-DSA at 128 bits
# The largest signature has 104,520 bytes, and a C array takes over six characters for each.
_MAX_CHARACTERS, _MAX_LINES = 1_000_000, 50_000
_MIN_BASE64_LINE = 16
_PEM_LINE = 64  # RFC 7468, section 2
RAW = "raw"


@dataclass(frozen=True)
class Decoded:
    data: bytes
    form: str
    """How it was saved, in words."""


def decode(saved: bytes) -> Decoded:
    """Bytes that are in no known text form stand for themselves."""
    text = _as_text(saved)
    if not saved or (text is not None and not text.strip() and saved.strip(b"\0")):
        raise Malformed("the file is empty")
    if text is None and saved[0] not in (0, DER_SEQUENCE) and b"-----BEGIN " in saved:
        raise Malformed("it has control characters around its PEM block; save the block alone")
    decoded = None if text is None else _decode_text(text)
    if decoded is None:
        return Decoded(saved, RAW)
    if decoded.data.startswith(b"-----BEGIN "):  # as secret stores keep a PEM file
        inner = _pem(decoded.data.decode("latin-1"))
        if inner:
            return Decoded(inner.data, f"{inner.form} in {decoded.form}")
    return decoded


def is_text(saved: bytes) -> bool:
    text = _as_text(saved)
    return text is not None and 4 * len(text.encode("ascii", "ignore")) >= 3 * len(text) > 0


def pem(label: str, data: bytes) -> bytes:
    body = base64.b64encode(data).decode()
    lines = [body[start : start + _PEM_LINE] for start in range(0, len(body), _PEM_LINE)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def _as_text(saved: bytes) -> str | None:
    if saved.startswith(bytes(3)):  # as type codes do
        return None
    text = saved_text.decode(saved).rstrip("\0\x1a")  # C's and DOS's ends of text
    text = _INVISIBLE.sub("", _LONE_NUL.sub("", text))
    return None if _CONTROL.search(text) else text


def _decode_text(text: str) -> Decoded | None:
    if found := _pem(text):
        return found
    lines = text.splitlines()
    if len(text) > _MAX_CHARACTERS or len(lines) > _MAX_LINES:
        raise Unrecognised("it is text, and longer than any key or signature written out")
    if data := hexadecimal.dump(lines):  # first, because its text column can hold anything
        return Decoded(data, "hex dump")
    if data := _array("\n".join(lines)):
        return Decoded(data, "C array")
    lines = [re.split(r"#|(?:^|\s)//(?:\s|$)", line, maxsplit=1)[0] for line in lines]
    if data := hexadecimal.plain(lines):
        return Decoded(data, "hex")
    words = " ".join(lines).split()
    in_long_lines = all(len(word) >= _MIN_BASE64_LINE for word in words[:-1])
    could_be = in_long_lines and not hexadecimal.is_nearly_hex(words)
    if could_be and (data := _base64("".join(words).strip("\"'"))):
        return Decoded(data, "base64")
    # Random bytes read as text now and then, but not as text with a key's worth of hex in it.
    data = hexadecimal.labelled(lines) if is_text(text.encode()) else None
    if data and len(data) >= _SMALLEST_KEY_BYTES:
        return Decoded(data, "labelled hex")
    return None


def _base64(digits: str) -> bytes | None:
    """Standard or URL-safe, with or without padding."""
    digits = digits.rstrip("=").replace("-", "+").replace("_", "/")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except (binascii.Error, ValueError):
        return None


def _pem(text: str) -> Decoded | None:
    markers = list(_PEM_MARKER.finditer(text))
    if not markers:
        return None
    blocks = []
    for begin, end in zip(markers[::2], [*markers[1::2], None], strict=False):
        if end is None or (begin[1], end[1]) != ("BEGIN", "END") or begin[2] != end[2]:
            raise Malformed(f"its PEM block {begin[2]} lacks a BEGIN or END line; is it cut short?")
        blocks.append((begin[2], text[begin.end() : end.start()]))

    usable = [block for block in blocks if not re.search("PRIVATE|PARAMETERS", block[0])]
    if not usable:
        if any("PRIVATE" in label for label, _ in blocks):
            raise Private
        raise Malformed("its PEM block holds parameters, and no key or signature")
    label, body = usable[0]
    form = "PEM"
    if len(set(usable)) > 1:
        if any(other != "CERTIFICATE" for other, _ in usable):
            raise Malformed(f"it holds {len(usable)} PEM blocks; keep only the one that you mean")
        form += f", first of a chain of {len(usable)}"
    # Mail quotes each line with ">", and JSON and C write line ends as escapes.
    data = _base64(re.sub(r'\\[rn]|[\s>"\\]', "", body))
    if not data:
        raise Malformed(f"its PEM block {label} is empty or damaged")
    return Decoded(data, form)


def _array(text: str) -> bytes | None:
    """The one long list of numbers in source code. Sizes and other fields are shorter."""
    arrays = []
    code = _C_COMMENT.sub(" ", text)
    # A file for #include has no braces. Its numbers are told from plain hex by their 0x.
    bare = [code] if all(map(_HEX_BYTE.fullmatch, code.replace(",", " ").split())) else []
    for inside in _INNERMOST_LIST.findall(code) or bare:
        items = inside.replace("\\\n", " ").strip().removesuffix(",").split(",")
        numbers = [_C_NUMBER.fullmatch(item.strip()) for item in items]
        if len(items) >= _SMALLEST_KEY_BYTES and all(numbers):
            arrays.append([int(number[1], 0) for number in numbers if number])
    if len(arrays) > 1:
        raise Malformed(f"it holds {len(arrays)} arrays; keep only the one that you mean")
    if not arrays:
        return None
    if not all(-0x80 <= value <= 0xFF for value in arrays[0]):  # Java's bytes are signed
        raise Malformed("its array has values that are not bytes, so their byte order is unknown")
    return bytes(value & 0xFF for value in arrays[0])
