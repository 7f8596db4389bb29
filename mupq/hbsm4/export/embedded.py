"""The C for an export's public keys."""

import hashlib
import textwrap
from collections.abc import Sequence

from hbsm4.catalog.named import c_name
from hbsm4.export.request import Key, Request
from hbsm4.export.templates import filled

_BYTES_PER_LINE = 12


def declarations(request: Request) -> str:
    if not (keys := request.keys):
        return ""
    scheme, raw = keys[0]
    alone = filled("one_key.h.in", name=scheme.name, set=c_name(scheme), size=len(raw))
    hardened = "\n" + filled("hardened.h.in", twice=int(not request.counts_bits))
    shared = filled("keys.h.in", count=len(keys))
    return alone * (len(keys) == 1) + shared + hardened * request.hardened


def array(declaration: str, raw: bytes) -> str:
    text = " ".join(f"{byte:#04x}," for byte in raw)
    rows = "".join(f"    {row}\n" for row in textwrap.wrap(text, _BYTES_PER_LINE * len("0x00, ")))
    return f"{declaration}[{len(raw)}] = {{\n{rows}}};\n"


def source(keys: Sequence[Key]) -> str:
    """One key keeps a verifier of its own, which is smaller than the loop over many."""
    alone = len(keys) == 1
    named = {"hbs_public_key" if alone else f"key_{i}": key for i, key in enumerate(keys)}
    kind = "const uint8_t" if alone else "static const uint8_t"
    rows = (f"    {{&{c_name(key.scheme)}, {name}, sizeof {name}}}," for name, key in named.items())
    return filled(
        "keys.c.in",
        arrays="\n".join(array(f"{kind} {name}", key.raw) for name, key in named.items()),
        rows="\n".join(rows),
        verify_embedded=filled("one_key.c.in" if alone else "many_keys.c.in"),
    )


def hardened_source(request: Request) -> str:
    return filled("hardened.c.in", sha2='#include "hash/sha2.h"\n' * request.counts_bits)


def guide(request: Request) -> str:
    keys = request.keys
    rows = (
        f"| {number} | {scheme.name} | `{hashlib.sha256(raw).hexdigest()}` |"
        for number, (scheme, raw) in enumerate(keys)
    )
    text = filled("key.md", keys="\n".join(rows), bare=" --bare" * request.bare)
    return text * bool(keys) + filled("hardened.md") * request.hardened
