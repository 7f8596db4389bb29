"""PEM (RFC 7468), also with text around it, quoted in mail, or inside JSON or C."""

import base64
import re

from hbsm4.catalog import names
from hbsm4.keys.contents import Contents
from hbsm4.keys.formats import base_64, der
from hbsm4.keys.problems import Malformed, Private

RANK = 20  # the text around a block can hold anything

_MARKER = re.compile(r"-----(BEGIN|END) ([A-Za-z0-9 :+._-]{1,60}?)-----")
_OPENTITAN = re.compile(r"RAW:(\S+) PUBLIC KEY")
_LINE = 64  # RFC 7468, section 2


def write(label: str, data: bytes) -> bytes:
    body = base64.b64encode(data).decode()
    lines = [body[start : start + _LINE] for start in range(0, len(body), _LINE)]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def blocks_of(text: str) -> list[tuple[str, str]]:
    """The label and the body of each."""
    markers, blocks = list(_MARKER.finditer(text)), []
    for begin, end in zip(markers[::2], [*markers[1::2], None], strict=False):
        if end is None or (begin[1], end[1]) != ("BEGIN", "END") or begin[2] != end[2]:
            raise Malformed(f"its PEM block {begin[2]} lacks a BEGIN or END line; is it cut short?")
        blocks.append((begin[2], text[begin.end() : end.start()]))
    return blocks


def decoded(label: str, body: str) -> bytes:
    # Mail quotes each line with ">", and JSON and C write line ends as escapes.
    data = base_64.decode(re.sub(r'\\[rn]|[\s>"\\]', "", body))
    if not data:
        raise Malformed(f"its PEM block {label} is empty or damaged")
    return data


def read_key(contents: Contents) -> Contents | None:
    saved = contents.data
    if contents.text is None and b"-----BEGIN " in saved and saved[0] not in (0, der.SEQUENCE):
        raise Malformed("it has control characters around its PEM block; save the block alone")
    if not (blocks := blocks_of(contents.text or "")):
        return None
    usable = [block for block in blocks if not re.search("PRIVATE|PARAMETERS", block[0])]
    if not usable:
        if any("PRIVATE" in label for label, _ in blocks):
            raise Private
        raise Malformed("its PEM block holds parameters, and no key or signature")
    label, body = usable[0]
    layer = "PEM"
    if len(set(usable)) > 1:
        if any(other != "CERTIFICATE" for other, _ in usable):
            raise Malformed(f"it holds {len(usable)} PEM blocks; keep only the one that you mean")
        layer += f", first of a chain of {len(usable)}"
    data = decoded(label, body)
    if label == "TRUSTED CERTIFICATE":  # OpenSSL puts its settings of trust after it
        data = der.first_value(data)
    if labelled := _OPENTITAN.fullmatch(label):
        scheme = names.find(labelled[1].replace("_", "-"))
        return contents.inner(data, "OpenTitan's PEM", scheme=scheme)
    return contents.inner(data, layer)


read_signature = read_key
