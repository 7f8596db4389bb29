"""A hash's known answers, in the form of NIST's response files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hbsm4.errors import UsageError
from hbsm4.files import read_limited, shown
from hbsm4.text import decode

MAX_DIGEST_BYTES = 256
"""Of a longer answer, only so much is compared: mupq/crypto_sign/digest.c."""
_FEWEST_DIGEST_BYTES = 16
_MAX_BYTES = 8 << 20
_FIELD = re.compile(r"(\w+)\s*=\s*(.*)")
_DIGESTS, _IGNORED = ("md", "output"), ("count", "outputlen")
_FORM = "an answer is the lines 'Len = BITS', which may be left out, 'Msg = HEX' and 'MD = HEX'"


class Answer(NamedTuple):
    place: str
    """The file, and the line of the digest."""
    message: bytes
    digest: bytes


def read(path: Path) -> list[Answer]:
    if not path.is_file():
        raise UsageError(f"{shown(path)} is missing, and a hash needs known answers; {_FORM}")
    content = read_limited(path, _MAX_BYTES)
    answers = [*_answers(path, decode(content).removeprefix("\ufeff").splitlines())]
    if not answers:
        raise UsageError(f"{shown(path)} has no known answer, and a hash needs some; {_FORM}")
    return answers


def _answers(path: Path, lines: list[str]) -> Iterator[Answer]:
    bits: int | None = None
    message: bytes | None = None
    place = ""
    for number, text in enumerate(lines, 1):
        line = text.partition("#")[0].strip()
        if not line or line.startswith("["):
            continue
        place, field = f"{shown(path)}, line {number}", _FIELD.fullmatch(line)
        name, value = (field[1].lower(), field[2]) if field else ("", "")
        if name == "len" and message is None:
            if not re.fullmatch("[0-9]{1,9}", value) or (bits := int(value)) % 8:
                raise UsageError(f"{place}: Len is a multiple of 8; take the byte-oriented vectors")
        elif name == "msg" and message is None:
            message = b"" if bits == 0 else _bytes(value, place)
            if bits not in (None, 8 * len(message)):
                raise UsageError(f"{place}: Msg has {8 * len(message)} bits; correct it or its Len")
        elif name in _DIGESTS and message is not None:
            if len(digest := _bytes(value, place)) < _FEWEST_DIGEST_BYTES:
                raise UsageError(
                    f"{place}: a digest has at least {_FEWEST_DIGEST_BYTES} bytes; give all of it"
                )
            yield Answer(place, message, digest[:MAX_DIGEST_BYTES])
            bits = message = None
        elif name not in _IGNORED:
            raise UsageError(f"{place}: this line is out of place; {_FORM}")
    if message is not None or bits is not None:
        raise UsageError(f"{place}: the last answer is cut short; {_FORM}")


def _bytes(value: str, place: str) -> bytes:
    try:
        return bytes.fromhex(value)
    except ValueError:
        raise UsageError(f"{place}: this is not whole bytes in hex; correct it") from None
